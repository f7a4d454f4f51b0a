package main

import (
	"math"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	_ "github.com/cleat-go/cleat/internal/test/testenv" // turns the cache off
)

// advance is the kernel in plain Go.
func advance(in []GalaxyBody, dt float64) []GalaxyBody {
	out := slices.Clone(in)
	for i := range out {
		me := &out[i]
		var pull [3]float64
		for _, other := range in {
			squared, d := GalaxySoftening*GalaxySoftening, [3]float64{}
			for c := range d {
				d[c] = float64(other.Position[c] - me.Position[c])
				squared += d[c] * d[c]
			}
			for c := range d {
				pull[c] += float64(other.Mass) * d[c] / math.Pow(squared, 1.5)
			}
		}
		for c := range pull {
			me.Velocity[c] += float32(dt * pull[c])
			me.Position[c] += float32(dt) * me.Velocity[c]
		}
	}
	return out
}

func TestAdvance(t *testing.T) {
	start := disc(GalaxyTile+7, 1)
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		galaxy, err := NewGalaxy(t.Context(), dev)
		if err != nil {
			t.Fatal(err)
		}
		defer galaxy.Close()
		got := make([]GalaxyBody, len(start))
		err = galaxy.Advance(t.Context(), cleat.Grid(len(got)).RoundUp(), cleat.In(start), cleat.Out(got), int32(len(got)), timeStep)
		if err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, got, advance(start, timeStep), cleattest.Abs(1e-5))
	})
}

func TestEachFrameShowsEachBody(t *testing.T) {
	start := []GalaxyBody{{Velocity: cleat.Float3{20}}, {Position: cleat.Float3{-2, -2}}, {Position: cleat.Float3{99}}}
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		film, err := simulate(t.Context(), dev, start, 3, 2)
		if err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, film.Image[0].Pix, []uint8{1, 0, 0, 0, 1, 0, 0, 0, 0})
		cleattest.Equal(t, film.Image[1].Pix, []uint8{1, 0, 0, 0, 0, 1, 0, 0, 0})
	})
}
