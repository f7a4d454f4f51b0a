// Matmul multiplies two matrices in tiles of local memory, and draws the
// product. A plane wave cos(u+v) is cos u cos v - sin u sin v, so a sum of waves
// is a matrix product; seven of them make a quasicrystal.
//
//	go run ./examples/matmul -o waves.png
package main

//go:generate go tool cleat gen matmul.cl

import (
	"context"
	"flag"
	"image"
	"image/color"
	"log"
	"math"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/picture"
)

func main() {
	log.SetFlags(0)
	out := flag.String("o", "waves.png", "the picture `file` to write")
	size := flag.Uint("size", 800, "the width and height in pixels")
	count := flag.Uint("waves", 7, "the number of waves")
	flag.Parse()
	if err := run(*out, int(*size), int(*count)); err != nil {
		log.Fatal(err)
	}
}

func run(path string, size, count int) error {
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	a, b := waves(size, count)
	c, err := multiply(context.Background(), dev, a, b)
	if err != nil {
		return err
	}
	if err := picture.WriteFile(path, draw(c, math.Sqrt(float64(count)))); err != nil {
		return err
	}
	log.Printf("drew %s on %s", path, dev.Name())
	return nil
}

type matrix struct {
	rows, columns int
	data          []float32 // row by row
}

func newMatrix(rows, columns int) matrix { return matrix{rows, columns, make([]float32, rows*columns)} }

func multiply(ctx context.Context, dev *cleat.Device, a, b matrix) (matrix, error) {
	kernels, err := NewMatmul(ctx, dev)
	if err != nil {
		return matrix{}, err
	}
	defer kernels.Close()
	c := newMatrix(a.rows, b.columns)
	return c, kernels.Multiply(ctx, cleat.Grid(c.columns, c.rows).RoundUp(),
		cleat.In(a.data), cleat.In(b.data), cleat.Out(c.data), int32(c.rows), int32(c.columns), int32(a.columns))
}

// waves returns the factors of a sum of waves that run in all directions.
func waves(size, count int) (a, b matrix) {
	a, b = newMatrix(size, 2*count), newMatrix(2*count, size)
	for w := range count {
		dy, dx := math.Sincos(math.Pi * float64(w) / float64(count))
		for i := range size {
			at := 110 * ((float64(i)+0.5)/float64(size) - 0.5)
			sin, cos := math.Sincos(at * dy)
			a.data[i*a.columns+2*w], a.data[i*a.columns+2*w+1] = float32(cos), float32(-sin)
			sin, cos = math.Sincos(at * dx)
			b.data[2*w*size+i], b.data[(2*w+1)*size+i] = float32(cos), float32(sin)
		}
	}
	return a, b
}

// draw shows numbers below zero in blue and those above in gold.
func draw(m matrix, scale float64) image.Image {
	palette := make(color.Palette, 32)
	for i := range palette {
		t := float64(i) / float64(len(palette)-1)
		palette[i] = color.RGBA{uint8(10 + 245*t*t), uint8(25 + 200*t), uint8(70 + 90*math.Sin(2.6*t)), 255}
	}
	drawing := image.NewPaletted(image.Rect(0, 0, m.columns, m.rows), palette)
	for i, v := range m.data {
		drawing.Pix[i] = uint8((1 + math.Tanh(float64(v)/scale)) / 2 * float64(len(palette)-1))
	}
	return drawing
}
