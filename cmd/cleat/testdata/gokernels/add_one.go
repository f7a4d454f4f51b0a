// global: 64
// args: f32[64]=iota f32[64]=0 i32=1

package gokernels

import "github.com/cleat-go/cleat/kern"

//cleat:kernel
func AddOne(it kern.Item, x, y []float32, n int) {
	y[it.Global(0)] = pick(x, it.Global(0)) + float32(n)
}

func pick(x []float32, i int) float32 {
	return x[i]
}
