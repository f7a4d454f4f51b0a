package main

import (
	"image/color"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestDraw(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		picture, err := draw(t.Context(), dev, 90, 60)
		if err != nil {
			t.Fatal(err)
		}
		inside := 0
		for y := range 60 {
			for x := range 90 {
				if picture.RGBAAt(x, y) == (color.RGBA{A: 255}) {
					inside++
				}
			}
		}
		// The set's area is about 1.51, and a pixel is 0.04 wide.
		if area := float64(inside) * 0.04 * 0.04; area < 1.45 || area > 1.62 {
			t.Errorf("the black area is %.3f, want about 1.51", area)
		}
	})
}
