package main

//go:generate go tool cleat gen mandelbrot.go

import (
	"image/color"

	"github.com/cleat-go/cleat/kern"
)

// Mandelbrot draws the Mandelbrot set. The picture is span wide, around center.
//
//cleat:kernel
func Mandelbrot(it kern.Item, out []color.RGBA, center complex64, span float32, limit int) {
	x, y := it.Global(0), it.Global(1)
	width, height := it.GlobalSize(0), it.GlobalSize(1)
	half := span / float32(2*width) // of a pixel
	cr, ci := real(center)+half*float32(2*x+1-width), imag(center)+half*float32(height-2*y-1)

	out[y*width+x] = color.RGBA{A: 255}
	var re, im float32
	for n := range limit {
		re, im = re*re-im*im+cr, 2*re*im+ci
		if squared := re*re + im*im; squared >= 256 {
			// A fractional count of steps avoids bands of color.
			out[y*width+x] = shade(float32(n+3) - kern.Log2(kern.Log2(squared)))
			return
		}
	}
}

func shade(steps float32) color.RGBA {
	angle := 0.9 * kern.Sqrt(max(steps, 0))
	channel := func(phase float32) uint8 { return uint8(128 - 127.5*kern.Cos(angle+phase)) }
	return color.RGBA{channel(-1), channel(-0.5), channel(0.1), 255}
}
