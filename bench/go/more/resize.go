// global: 1920,1080
// args: u8[3686400]=rand u8[8294400]=0 i32=1280 i32=720

package main

import "github.com/cleat-go/cleat/kern"

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

// Resize scales a picture, with the four nearest pixels for each.
//
//cleat:kernel
func Resize(it kern.Item, in, out [][4]uint8, w, h int) {
	x, y := it.Global(0), it.Global(1)
	u := float32(x) * float32(w-1) / float32(it.GlobalSize(0))
	v := float32(y) * float32(h-1) / float32(it.GlobalSize(1))
	left, top := int(u), int(v)
	i := top*w + left
	a, b, c, d := in[i], in[i+1], in[i+w], in[i+w+1]
	var pixel [4]uint8
	for k := range pixel {
		above := lerp(float32(a[k]), float32(b[k]), u-float32(left))
		below := lerp(float32(c[k]), float32(d[k]), u-float32(left))
		pixel[k] = uint8(lerp(above, below, v-float32(top)) + 0.5)
	}
	out[y*it.GlobalSize(0)+x] = pixel
}
