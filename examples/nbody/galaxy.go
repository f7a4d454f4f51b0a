package main

//go:generate go tool cleat gen galaxy.go

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/kern"
)

const (
	tileSize  = 64   // the work-items in a group, and the bodies that they share
	softening = 0.05 // keeps the force finite when two bodies meet
	shades    = 8    // the colors in the palette
)

type vec struct{ X, Y, Z float32 }

func (v vec) minus(w vec) vec   { return vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }
func (v vec) dot(w vec) float32 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// move adds a multiple of w.
func (v *vec) move(by float32, w vec) { *v = vec{v.X + by*w.X, v.Y + by*w.Y, v.Z + by*w.Z} }

type point struct {
	Position vec
	Mass     float32
}

type body struct {
	point
	Velocity vec
}

// Advance moves the bodies on by the time dt, each pulled by all the others. Its groups
// have tileSize items.
//
//cleat:kernel
func Advance(it kern.Item, in, out []body, dt float32) {
	tile := kern.Shared[[tileSize]point](it)
	i, lane := it.Global(0), it.Local(0)
	me := in[min(i, len(in)-1)] // items past the end still help to fill the tile

	var pull vec
	for first := 0; first < len(in); first += tileSize {
		tile[lane] = point{}
		if first+lane < len(in) {
			tile[lane] = in[first+lane].point
		}
		it.Barrier()
		for _, other := range tile {
			d := other.Position.minus(me.Position)
			inverse := kern.Rsqrt(d.dot(d) + softening*softening)
			pull.move(other.Mass*inverse*inverse*inverse, d)
		}
		it.Barrier()
	}
	me.Velocity.move(dt, pull)
	me.Position.move(dt, me.Velocity)
	if i < len(out) {
		out[i] = me
	}
}

// Plot counts the bodies in each pixel of a square picture that is span wide.
//
//cleat:kernel
func Plot(it kern.Item, bodies []body, counts []uint32, size int, span float32) {
	at, side := bodies[it.Global(0)].Position, float32(size)
	x, y := (at.X/span+0.5)*side, (at.Y/span+0.5)*side
	if 0 <= x && x < side && 0 <= y && y < side {
		atomic.AddUint32(&counts[int(y)*size+int(x)], 1)
	}
}

// Shade turns the counts into a palette's indices, and clears them for the next frame.
//
//cleat:kernel
func Shade(it kern.Item, counts []uint32, pixels []uint8) {
	i := it.Global(0)
	pixels[i], counts[i] = uint8(min(counts[i], shades-1)), 0
}
