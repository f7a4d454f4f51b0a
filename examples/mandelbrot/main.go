// Mandelbrot draws the Mandelbrot set, passing a picture's pixels to a kernel
// as a plain slice.
//
//	go run ./examples/mandelbrot -o mandelbrot.png
package main

import (
	"context"
	_ "embed"
	"flag"
	"image"
	"log"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/picture"
)

//go:embed mandelbrot.cl
var source string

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
	prog, err := dev.Compile(ctx, cleat.Text(source))
	if err != nil {
		return nil, err
	}
	k, err := prog.Kernel("mandelbrot")
	if err != nil {
		return nil, err
	}
	drawing := image.NewRGBA(image.Rect(0, 0, width, height))
	return drawing, k.Run(ctx, cleat.Grid(width, height), cleat.Out(drawing.Pix), cleat.Float2{-0.7, 0}, 3.6, 200)
}
