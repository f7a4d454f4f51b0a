// global: 512,512
// args: f32[262144]=rand f32[262144]=rand f32[262144]=0 i32=512

package main

import "github.com/cleat-go/cleat/kern"

// MatMulNaive multiplies two square matrices.
//
//cleat:kernel
func MatMulNaive(it kern.Item, a, b, c []float32, n int) {
	col, row := it.Global(0), it.Global(1)
	var sum float32
	for k := range n {
		sum += a[row*n+k] * b[k*n+col]
	}
	c[row*n+col] = sum
}
