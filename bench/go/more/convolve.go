// global: 1024,1024
// local: 8,8
// args: f32[4194304]=rand f32[49]=rand f32[4194304]=0 i32=1024 i32=1024 i32=3

package main

import "github.com/cleat-go/cleat/kern"

// Convolve filters a picture of four channels, which is black beyond its edges.
//
//cleat:kernel
func Convolve(it kern.Item, in [][4]float32, weights []float32, out [][4]float32, w, h, r int) {
	x, y := it.Global(0), it.Global(1)
	var sum [4]float32
	for dy := -r; dy <= r; dy++ {
		for dx := -r; dx <= r; dx++ {
			if x+dx < 0 || x+dx >= w || y+dy < 0 || y+dy >= h {
				continue
			}
			weight := weights[(dy+r)*(2*r+1)+dx+r]
			for c, v := range in[(y+dy)*w+x+dx] {
				sum[c] += v * weight
			}
		}
	}
	out[y*w+x] = sum
}
