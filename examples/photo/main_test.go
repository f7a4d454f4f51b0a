package main

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	"github.com/cleat-go/cleat/picture"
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

func TestPhotoIsKeptAndComesOutUpright(t *testing.T) {
	t.Chdir(t.TempDir())
	var file bytes.Buffer
	if err := picture.Encode(&file, ".jpg", image.NewGray(image.Rect(0, 0, 16, 8))); err != nil {
		t.Fatal(err)
	}
	// An EXIF segment whose one entry turns the picture by a quarter.
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	if err := os.WriteFile("in.jpg", slices.Insert(file.Bytes(), 2, []byte(exif)...), 0o666); err != nil {
		t.Fatal(err)
	}
	s := settings{focus: 0.5, saturation: 1}
	if err := run(t.Context(), "in.jpg", "./in.jpg", 0, s); err == nil {
		t.Error("the photograph was replaced")
	}
	if err := run(t.Context(), "in.jpg", "out.png", 0, s); err != nil {
		t.Fatal(err)
	}
	if result, err := picture.ReadFile("out.png"); err != nil || result.Bounds() != image.Rect(0, 0, 8, 16) {
		t.Errorf("the result is not 8x16 (%v)", err)
	}
}
