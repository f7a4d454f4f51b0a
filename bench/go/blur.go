// global: 2048,1024
// args: f32[2097152]=rand f32[2097152]=0 i32=2048 i32=1024 i32=2

package main

import "github.com/cleat-go/cleat/kern"

// Blur averages the square around each pixel.
//
//cleat:kernel
func Blur(it kern.Item, in, out []float32, w, h, radius int) {
	x, y := it.Global(0), it.Global(1)
	var sum float32
	for dy := -radius; dy <= radius; dy++ {
		for dx := -radius; dx <= radius; dx++ {
			sum += in[min(max(y+dy, 0), h-1)*w+min(max(x+dx, 0), w-1)]
		}
	}
	out[y*w+x] = sum / float32((2*radius+1)*(2*radius+1))
}
