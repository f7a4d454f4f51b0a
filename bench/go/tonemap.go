// global: 2097152
// args: u8[8388608]=rand u8[8388608]=0 f32=1.8

package main

import "github.com/cleat-go/cleat/kern"

// A Pixel has red, green, blue and alpha.
type Pixel struct{ R, G, B, A uint8 }

func linear(c uint8) float32 { return kern.Pow(float32(c)/255, 2.2) }

func encode(light float32) uint8 { return uint8(min(kern.Sqrt(light)*255+0.5, 255)) }

// ToneMap changes the exposure of each pixel, and compresses its highlights.
//
//cleat:kernel
func ToneMap(it kern.Item, in, out []Pixel, exposure float32) {
	i := it.Global(0)
	p := in[i]
	r, g, b := linear(p.R)*exposure, linear(p.G)*exposure, linear(p.B)*exposure
	scale := 1 + (0.2126*r + 0.7152*g + 0.0722*b)
	out[i] = Pixel{encode(r / scale), encode(g / scale), encode(b / scale), p.A}
}
