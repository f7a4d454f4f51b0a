// Mandelbrot draws the Mandelbrot set, with a kernel in Go that fills a plain slice.
//
//	go run ./examples/mandelbrot -o mandelbrot.png
package main

import (
	"context"
	"flag"
	"image"
	"image/color"
	"log"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/picture"
)

func main() {
	log.SetFlags(0)
	out := flag.String("o", "mandelbrot.png", "the picture `file` to write")
	width := flag.Uint("width", 1200, "width in pixels")
	height := flag.Uint("height", 800, "height in pixels")
	flag.Parse()
	if err := run(*out, int(*width), int(*height)); err != nil {
		log.Fatal(err)
	}
}

func run(path string, width, height int) error {
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	drawing, err := draw(context.Background(), dev, width, height)
	if err != nil {
		return err
	}
	if err := picture.WriteFile(path, drawing); err != nil {
		return err
	}
	log.Printf("drew %s on %s", path, dev.Name())
	return nil
}

func draw(ctx context.Context, dev *cleat.Device, width, height int) (*image.RGBA, error) {
	kernels, err := NewMandelbrot(ctx, dev)
	if err != nil {
		return nil, err
	}
	defer kernels.Close()
	pixels := make([]color.RGBA, width*height)
	if err := kernels.Mandelbrot(ctx, cleat.Grid(width, height), cleat.Out(pixels), -0.7, 3.6, 200); err != nil {
		return nil, err
	}
	drawing := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, p := range pixels {
		drawing.SetRGBA(i%width, i/width, p)
	}
	return drawing, nil
}
