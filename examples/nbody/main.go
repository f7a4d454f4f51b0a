// Nbody makes two galaxies collide, and writes an animated GIF. The bodies are
// Go structs with the kernel's layout; they stay on the device, and only the
// frames come back.
//
//	go run ./examples/nbody -o galaxies.gif
package main

//go:generate go tool cleat gen galaxy.cl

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
func disc(n int, side float32) []GalaxyBody {
	random := rand.New(rand.NewPCG(1, uint64(math.Float32bits(side))))
	bodies := make([]GalaxyBody, n)
	for i := range bodies {
		b := &bodies[i]
		*b = GalaxyBody{Position: cleat.Float3{1.2 * side, -0.7 * side}, Velocity: cleat.Float3{-0.05 * side, 0.42 * side}, Mass: 1}
		if i == 0 {
			continue
		}
		radius := 0.02 + 0.8*random.Float64()
		speed := radius / math.Pow(radius*radius+GalaxySoftening*GalaxySoftening, 0.75) // of a circular orbit
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		b.Position[0] += float32(radius * cos)
		b.Position[1] += float32(radius * sin)
		b.Velocity[0] -= float32(speed * sin)
		b.Velocity[1] += float32(speed * cos)
		b.Mass = 0.05 / float32(n)
	}
	return bodies
}

func simulate(ctx context.Context, dev *cleat.Device, start []GalaxyBody, size, frames int) (*gif.GIF, error) {
	galaxy, err1 := NewGalaxy(ctx, dev)
	now, err2 := cleat.Upload(dev, start)
	next, err3 := cleat.Alloc[GalaxyBody](dev, len(start))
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
		err := galaxy.QueuePlot(q, cleat.Grid(n), now, counts, int32(size), span)
		for range stepsPerFrame {
			err = errors.Join(err, galaxy.QueueAdvance(q, cleat.Grid(n).RoundUp(), now, next, int32(n), timeStep))
			now, next = next, now
		}
		frame := image.NewPaletted(image.Rect(0, 0, size, size), shades())
		// A blocking call waits for the queued work on its buffers.
		if err := errors.Join(err, galaxy.Shade(ctx, cleat.Grid(size*size), counts, cleat.Out(frame.Pix))); err != nil {
			return nil, err
		}
		film.Image, film.Delay = append(film.Image, frame), append(film.Delay, 7)
	}
	return film, q.Wait(ctx)
}

// shades runs from night through blue to a warm white.
func shades() color.Palette {
	palette := color.Palette{color.RGBA{8, 10, 24, 255}}
	for i := range GalaxyShades - 1 {
		t := math.Sqrt(float64(i) / (GalaxyShades - 2))
		palette = append(palette, color.RGBA{uint8(80 + 175*t), uint8(120 + 120*t), uint8(220 - 10*t), 255})
	}
	return palette
}
