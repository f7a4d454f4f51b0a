package main

import (
	"math"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

// advance is what the kernel computes, with no tiles and in double precision.
func advance(in []body, dt float32) []body {
	out := slices.Clone(in)
	for i := range out {
		me := &out[i]
		var x, y, z float64
		for _, other := range in {
			d := other.Position.minus(me.Position)
			pull := float64(other.Mass) / math.Pow(float64(d.dot(d))+softening*softening, 1.5)
			x, y, z = x+pull*float64(d.X), y+pull*float64(d.Y), z+pull*float64(d.Z)
		}
		me.Velocity.move(dt, vec{float32(x), float32(y), float32(z)})
		me.Position.move(dt, me.Velocity)
	}
	return out
}

func TestAdvance(t *testing.T) {
	start := disc(tileSize+7, 1)
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		galaxy, err := NewGalaxy(t.Context(), dev)
		if err != nil {
			t.Fatal(err)
		}
		defer galaxy.Close()
		got := make([]body, len(start))
		err = galaxy.Advance(t.Context(), cleat.Grid(len(got)).Local(tileSize).RoundUp(), cleat.In(start), cleat.Out(got), timeStep)
		if err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, got, advance(start, timeStep), cleattest.Abs(1e-5))
	})
}

func TestEachFrameShowsEachBody(t *testing.T) {
	start := []body{{Velocity: vec{X: 20}}, {point: point{Position: vec{-2, -2, 0}}}, {point: point{Position: vec{X: 99}}}}
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		film, err := simulate(t.Context(), dev, start, 3, 2)
		if err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, film.Image[0].Pix, []uint8{1, 0, 0, 0, 1, 0, 0, 0, 0})
		cleattest.Equal(t, film.Image[1].Pix, []uint8{1, 0, 0, 0, 0, 1, 0, 0, 0})
	})
}
