// global: 16777216
// args: f32[16777216]=rand f32[16777216]=rand f32[16777216]=0 f32=1.5 i32=16777216

package main

import "github.com/cleat-go/cleat/kern"

// Saxpy adds a multiple of one vector to another.
//
//cleat:kernel
func Saxpy(it kern.Item, x, y, out []float32, a float32, n int) {
	if i := it.Global(0); i < n {
		out[i] = a*x[i] + y[i]
	}
}
