// global: 2048
// args: f32[4194304]=rand f32[2048]=rand f32[2048]=0 i32=2048

package main

import "github.com/cleat-go/cleat/kern"

// MatVec multiplies a vector by a square matrix.
//
//cleat:kernel
func MatVec(it kern.Item, m, v, out []float32, n int) {
	r := it.Global(0)
	var sum float32
	for k, x := range m[r*n : (r+1)*n] {
		sum += x * v[k]
	}
	out[r] = sum
}
