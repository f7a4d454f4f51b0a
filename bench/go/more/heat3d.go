// global: 128,128,128
// args: f64[2097152]=rand f64[2097152]=0 i32=128

package main

import "github.com/cleat-go/cleat/kern"

// Heat3D is a step of diffusion in a cube that wraps around.
//
//cleat:kernel
func Heat3D(it kern.Item, in, out []float64, n int) {
	at := func(x, y, z int) float64 { return in[((z+n)%n*n+(y+n)%n)*n+(x+n)%n] }
	x, y, z := it.Global(0), it.Global(1), it.Global(2)
	around := at(x-1, y, z) + at(x+1, y, z) + at(x, y-1, z) + at(x, y+1, z) + at(x, y, z-1) + at(x, y, z+1)
	out[(z*n+y)*n+x] = 0.4*at(x, y, z) + 0.1*around
}
