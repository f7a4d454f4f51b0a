// Photo makes a photograph look like a miniature: sharp along one band, blurred
// above and below, with stronger colors. Three kernels are queued on images
// that stay on the device. Without a photograph it draws a town to work on.
//
//	go run ./examples/photo -o miniature.png photo.jpg
package main

//go:generate go tool cleat gen tiltshift.cl town.cl

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"log"
	"os"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/picture"
)

type settings struct{ focus, blur, saturation float32 }

func main() {
	log.SetFlags(0)
	out := flag.String("o", "miniature.png", "the picture `file` to write")
	focus := flag.Float64("focus", 0.55, "the row in focus, from 0 at the top to 1")
	blur := flag.Float64("blur", 0.008, "the strongest blur, as a fraction of the height")
	saturation := flag.Float64("saturation", 1.4, "0 is gray and 1 is unchanged")
	width := flag.Uint("width", 1200, "the town's width in pixels")
	flag.Parse()
	if flag.NArg() > 1 || !(0 <= *blur && *blur <= 1) {
		fmt.Fprintln(os.Stderr, "usage: photo [flags] [PHOTO]")
		flag.PrintDefaults()
		os.Exit(2)
	}
	s := settings{float32(*focus), float32(*blur), float32(*saturation)}
	if err := run(context.Background(), flag.Arg(0), *out, int(*width), s); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, in, out string, width int, s settings) error {
	if sameFile(in, out) {
		return fmt.Errorf("the result would replace %s; name another file with -o", in)
	}
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close() // and with it the photo
	var photo *cleat.Image[uint8]
	if in == "" {
		photo, err = drawTown(ctx, dev, width, width*2/3)
	} else {
		photo, err = load(dev, in)
	}
	if err != nil {
		return err
	}
	result, err := filter(ctx, dev, photo, s)
	if err != nil {
		return err
	}
	if err := picture.WriteFile(out, result); err != nil {
		return err
	}
	log.Printf("made %s on %s", out, dev.Name())
	return nil
}

func load(dev *cleat.Device, path string) (*cleat.Image[uint8], error) {
	photo, err := picture.ReadFile(path) // upright, and in sRGB
	if err != nil {
		return nil, err
	}
	return cleat.FromImage[uint8](dev, photo)
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

func drawTown(ctx context.Context, dev *cleat.Device, width, height int) (*cleat.Image[uint8], error) {
	town, err := NewTown(ctx, dev)
	if err != nil {
		return nil, err
	}
	defer town.Close()
	photo, err := cleat.AllocImage[uint8](dev, cleat.ImageSpec{Width: width, Height: height})
	if err != nil {
		return nil, err
	}
	return photo, town.Draw(ctx, cleat.Grid(width, height), photo)
}

// filter uses photo as scratch space.
func filter(ctx context.Context, dev *cleat.Device, photo *cleat.Image[uint8], s settings) (image.Image, error) {
	kernels, err1 := NewTiltshift(ctx, dev)
	other, err2 := cleat.AllocImage[uint8](dev, photo.Spec())
	q, err3 := dev.NewQueue()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	defer kernels.Close()
	defer other.Close()
	defer q.Close()

	grid := cleat.Grid(photo.Spec().Width, photo.Spec().Height)
	err := errors.Join(
		kernels.QueueDefocus(q, grid, photo, other, cleat.Int2{1, 0}, s.focus, s.blur),
		kernels.QueueDefocus(q, grid, other, photo, cleat.Int2{0, 1}, s.focus, s.blur),
		kernels.QueueSaturate(q, grid, photo, other, s.saturation),
		q.Wait(ctx),
	)
	if err != nil {
		return nil, err
	}
	return other.ToImage(ctx)
}
