// global: 4194304
// args: u8[12582912]=rand u8[12582912]=0 u32=4194304

package main

import "github.com/cleat-go/cleat/kern"

// YCbCr converts pixels of three bytes.
//
//cleat:kernel
func YCbCr(it kern.Item, rgb, out []byte, n int) {
	i := it.Global(0)
	if i >= n {
		return
	}
	r, g, b := int(rgb[3*i]), int(rgb[3*i+1]), int(rgb[3*i+2])
	out[3*i] = byte((77*r + 150*g + 29*b) >> 8)
	out[3*i+1] = byte(128 + (128*b-43*r-85*g)>>8)
	out[3*i+2] = byte(128 + (128*r-107*g-21*b)>>8)
}
