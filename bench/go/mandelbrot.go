// global: 1024,1024
// args: i32[1048576]=0 i32=1024 i32=256

package main

import "github.com/cleat-go/cleat/kern"

// Mandelbrot counts the steps until each point escapes.
//
//cleat:kernel
func Mandelbrot(it kern.Item, out []int32, side, limit int) {
	px, py := it.Global(0), it.Global(1)
	cr := -2 + 3*float32(px)/float32(side)
	ci := -1.5 + 3*float32(py)/float32(side)
	var r, i float32
	n := 0
	for n < limit && r*r+i*i <= 4 {
		r, i = r*r-i*i+cr, 2*r*i+ci
		n++
	}
	out[py*side+px] = int32(n)
}
