package main

import (
	"image"
	"image/color"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestFilter(t *testing.T) {
	stripes := image.NewGray(image.Rect(0, 0, 40, 40))
	for i := 0; i < len(stripes.Pix); i += 2 {
		stripes.Pix[i] = 200
	}
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		photo, err := cleat.FromImage[uint8](dev, stripes)
		if err != nil {
			t.Fatal(err)
		}
		defer photo.Close()
		result, err := filter(t.Context(), dev, photo, settings{focus: 0.5, blur: 0.05, saturation: 1.4})
		if err != nil {
			t.Fatal(err)
		}
		gray := func(x, y int) uint8 { return color.GrayModel.Convert(result.At(x, y)).(color.Gray).Y }
		// The stripes stay in the band of focus, and average out far from it.
		cleattest.Equal(t, []uint8{gray(20, 20), gray(21, 20), gray(20, 0), gray(21, 39)}, []uint8{200, 0, 100, 100}, cleattest.ULP(1))
	})
}

func TestTownHasRoofsAndGardens(t *testing.T) {
	dev, err := cleat.Open(cleat.Select("builtin"))
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	town, err := drawTown(t.Context(), dev, 60, 40)
	if err != nil {
		t.Fatal(err)
	}
	pixels := make([]uint8, town.Len())
	if err := town.Read(t.Context(), pixels); err != nil {
		t.Fatal(err)
	}
	red, green := 0, 0
	for _, p := range cleat.Vectors[cleat.UChar4](pixels) {
		if d := int(p[0]) - int(p[1]); d > 60 {
			red++
		} else if d < -15 {
			green++
		}
	}
	if red < 50 || green < 50 {
		t.Errorf("of 2400 pixels, %d are red and %d green", red, green)
	}
}
