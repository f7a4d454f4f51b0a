//go:build !race

package sample

import (
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestLaunchesAllocateNothing(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		if t.Name() == "TestLaunchesAllocateNothing/checking" || dev.Name() == "go" || !dev.Info().Has("cl_khr_fp64") {
			t.Skip("the checking mode keeps books, the go device starts goroutines, and the kernels need doubles")
		}
		defer dev.Close()
		ctx := t.Context()
		p, q := must(NewShapes(ctx, dev)), must(dev.NewQueue())
		shapes, in, out := must(cleat.Alloc[ShapesShape](dev, 2)), must(cleat.Alloc[int32](dev, 4)), must(cleat.Alloc[int32](dev, 1))
		inGo, points := must(NewOrbit(ctx, dev)), must(cleat.Alloc[Point[float32]](dev, 2))
		for name, launch := range map[string]func() error{
			"run": func() error {
				return p.MoveShapes(ctx, cleat.Grid(2), shapes, cleat.Float3{1}, ShapesFillSolid, ShapesHeader{Version: 1})
			},
			"run in Go":   func() error { return inGo.Orbit(ctx, cleat.Grid(2), points, Point[float32]{}) },
			"queue in Go": func() error { return inGo.QueueOrbit(q, cleat.Grid(2), points, Point[float32]{}) },
			"queue":       func() error { return p.QueueSum(q, cleat.Grid(4), in, out, cleat.Local[int32](4)) },
		} {
			// A queue's pool grows with its backlog, so a wait now and then bounds both.
			launches := 0
			step := func() {
				check(t, launch())
				if launches++; launches%50 == 0 {
					check(t, q.Wait(ctx))
				}
			}
			for range 100 { // the built-in device compiles
				step()
			}
			n := testing.AllocsPerRun(2000, step)
			if n != 0 {
				t.Errorf("%s: %v allocations a launch", name, n)
			}
		}
	})
}
