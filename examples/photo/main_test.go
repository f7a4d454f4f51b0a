package main

import (
	"image"
	"image/color"
	"testing"

	"github.com/cleat-go/cleat"
)

func TestFilter(t *testing.T) {
	dev, err := cleat.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	stripes := image.NewGray(image.Rect(0, 0, 40, 40))
	for i := 0; i < len(stripes.Pix); i += 2 {
		stripes.Pix[i] = 200
	}
	result, err := filter(t.Context(), dev, stripes, settings{focus: 0.5, blur: 0.05, saturation: 1.4})
	if err != nil {
		t.Fatal(err)
	}
	// The stripes stay in the band of focus, and average out far from it.
	for at, want := range map[image.Point]uint8{{20, 20}: 200, {21, 20}: 0, {20, 0}: 100, {21, 39}: 100} {
		if got := color.GrayModel.Convert(result.At(at.X, at.Y)).(color.Gray).Y; max(got, want)-min(got, want) > 1 {
			t.Errorf("at %v: got %d, want %d", at, got, want)
		}
	}
}
