// global: 2048,1024
// args: f32[2097152]=rand f32[2097152]=0 i32=2048 i32=1024

package main

import "github.com/cleat-go/cleat/kern"

// Jacobi replaces each inner point by the mean of its neighbours.
//
//cleat:kernel
func Jacobi(it kern.Item, in, out []float32, w, h int) {
	x, y := it.Global(0), it.Global(1)
	i := y*w + x
	if x == 0 || y == 0 || x == w-1 || y == h-1 {
		out[i] = in[i]
		return
	}
	out[i] = 0.25 * (in[i-1] + in[i+1] + in[i-w] + in[i+w])
}
