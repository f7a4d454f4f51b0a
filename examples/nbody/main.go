// Nbody makes two galaxies collide, and writes an animated GIF. The kernels are
// in Go. The bodies stay on the device, and only the frames come back.
//
//	go run ./examples/nbody -o galaxies.gif
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/gif"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/cleat-go/cleat"
)

const (
	stepsPerFrame = 8
	timeStep      = 0.015
	span          = 6 // the picture's width in space
)

func main() {
	log.SetFlags(0)
	out := flag.String("o", "galaxies.gif", "the GIF `file` to write")
	bodies := flag.Uint("bodies", 6000, "the number of bodies")
	size := flag.Uint("size", 400, "the width and height in pixels")
	frames := flag.Uint("frames", 64, "the number of frames")
	flag.Parse()
	if err := run(*out, int(*bodies), int(*size), int(*frames)); err != nil {
		log.Fatal(err)
	}
}

func run(path string, bodies, size, frames int) error {
	dev, err := cleat.Open()
	if err != nil {
		return err
	}
	defer dev.Close()
	start := append(disc(bodies/2, 1), disc(bodies-bodies/2, -1)...)
	film, err := simulate(context.Background(), dev, start, size, frames)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, film); err != nil {
		return err
	}
	// The film takes its name only when it is whole.
	part := path + "." + strconv.Itoa(os.Getpid())
	defer os.Remove(part)
	if err := os.WriteFile(part, file.Bytes(), 0o666); err != nil {
		return err
	}
	if err := os.Rename(part, path); err != nil {
		return err
	}
	log.Printf("made %s on %s", path, dev.Name())
	return nil
}

// disc returns a heavy core with stars around it, on one side of the centre.
func disc(n int, side float32) []body {
	random := rand.New(rand.NewPCG(1, uint64(math.Float32bits(side))))
	bodies := make([]body, n)
	for i := range bodies {
		b := &bodies[i]
		*b = body{point{vec{1.2 * side, -0.7 * side, 0}, 1}, vec{-0.05 * side, 0.42 * side, 0}}
		if i == 0 {
			continue
		}
		radius := 0.02 + 0.8*random.Float64()
		speed := radius / math.Pow(radius*radius+softening*softening, 0.75) // of a circular orbit
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		b.Position.X += float32(radius * cos)
		b.Position.Y += float32(radius * sin)
		b.Velocity.X -= float32(speed * sin)
		b.Velocity.Y += float32(speed * cos)
		b.Mass = 0.05 / float32(n)
	}
	return bodies
}

func simulate(ctx context.Context, dev *cleat.Device, start []body, size, frames int) (*gif.GIF, error) {
	galaxy, err1 := NewGalaxy(ctx, dev)
	now, err2 := cleat.Upload(dev, start)
	next, err3 := cleat.Alloc[body](dev, len(start))
	counts, err4 := cleat.Alloc[uint32](dev, size*size)
	q, err5 := dev.NewQueue()
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return nil, err
	}
	defer galaxy.Close()
	defer now.Close()
	defer next.Close()
	defer counts.Close()
	defer q.Close()

	film, n := new(gif.GIF), len(start)
	for range frames {
		err := galaxy.QueuePlot(q, cleat.Grid(n), now, counts, size, span)
		for range stepsPerFrame {
			err = errors.Join(err, galaxy.QueueAdvance(q, cleat.Grid(n).Local(tileSize).RoundUp(), now, next, timeStep))
			now, next = next, now
		}
		frame := image.NewPaletted(image.Rect(0, 0, size, size), palette())
		// A blocking call waits for the queued work on its buffers.
		if err := errors.Join(err, galaxy.Shade(ctx, cleat.Grid(size*size), counts, cleat.Out(frame.Pix))); err != nil {
			return nil, err
		}
		film.Image, film.Delay = append(film.Image, frame), append(film.Delay, 7)
	}
	return film, q.Wait(ctx)
}

// palette runs from night through blue to a warm white.
func palette() color.Palette {
	colors := color.Palette{color.RGBA{8, 10, 24, 255}}
	for i := range shades - 1 {
		t := math.Sqrt(float64(i) / (shades - 2))
		colors = append(colors, color.RGBA{uint8(80 + 175*t), uint8(120 + 120*t), uint8(220 - 10*t), 255})
	}
	return colors
}
