// Photo makes a photograph look like a miniature: sharp along one band, blurred
// above and below, with stronger colors. Three kernels are queued on images
// that stay on the device.
//
//	go run ./examples/photo -o miniature.png photo.jpg
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"image"
	_ "image/jpeg"
	"image/png"
	"log"
	"os"

	"github.com/cleat-go/cleat"
)

//go:embed *.cl
var kernels embed.FS

type settings struct{ focus, blur, saturation float64 }

func main() {
	log.SetFlags(0)
	var s settings
	out := flag.String("o", "miniature.png", "the PNG `file` to write")
	flag.Float64Var(&s.focus, "focus", 0.55, "the row in focus, from 0 at the top to 1")
	flag.Float64Var(&s.blur, "blur", 0.008, "the strongest blur, as a fraction of the height")
	flag.Float64Var(&s.saturation, "saturation", 1.4, "0 is gray and 1 is unchanged")
	flag.Parse()
	if flag.NArg() != 1 || !(0 <= s.blur && s.blur <= 1) {
		fmt.Fprintln(os.Stderr, "usage: photo [flags] PHOTO")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), *out, s); err != nil {
		log.Fatal(err)
	}
}

func run(in, out string, s settings) error {
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	photo, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close() // and with it everything that filter makes
	result, err := filter(context.Background(), dev, photo, s)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, result); err != nil {
		return err
	}
	if err := os.WriteFile(out, file.Bytes(), 0o666); err != nil {
		return err
	}
	log.Printf("made %s on %s", out, dev.Name())
	return nil
}

func filter(ctx context.Context, dev *cleat.Device, photo image.Image, s settings) (image.Image, error) {
	prog, err := dev.Compile(ctx, cleat.File(kernels, "tiltshift.cl"))
	if err != nil {
		return nil, err
	}
	a, err := cleat.FromImage[uint8](dev, photo)
	if err != nil {
		return nil, err
	}
	b, err1 := cleat.AllocImage[uint8](dev, a.Spec())
	defocus, err2 := prog.Kernel("defocus")
	saturate, err3 := prog.Kernel("saturate")
	q, err4 := dev.NewQueue()
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	grid := cleat.Grid(a.Spec().Width, a.Spec().Height)
	err = errors.Join(
		q.Launch(defocus, grid, a, b, cleat.Int2{1, 0}, s.focus, s.blur),
		q.Launch(defocus, grid, b, a, cleat.Int2{0, 1}, s.focus, s.blur),
		q.Launch(saturate, grid, a, b, s.saturation),
		q.Wait(ctx),
	)
	if err != nil {
		return nil, err
	}
	return b.ToImage(ctx)
}
