//go:build !race

package sample

import (
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestLaunchesAllocateNothing(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		if t.Name() == "TestLaunchesAllocateNothing/checking" || !dev.Info().Has("cl_khr_fp64") {
			t.Skip("the checking mode keeps books, and the kernels need doubles")
		}
		defer dev.Close()
		ctx := t.Context()
		p, q := must(NewShapes(ctx, dev)), must(dev.NewQueue())
		shapes, in, out := must(cleat.Alloc[ShapesShape](dev, 2)), must(cleat.Alloc[int32](dev, 4)), must(cleat.Alloc[int32](dev, 1))
		for name, launch := range map[string]func() error{
			"run": func() error {
				return p.MoveShapes(ctx, cleat.Grid(2), shapes, cleat.Float3{1}, ShapesFillSolid, ShapesHeader{Version: 1})
			},
			"queue": func() error { return p.QueueSum(q, cleat.Grid(4), in, out, cleat.Local[int32](4)) },
		} {
			for range 1000 { // pools grow, and the built-in device specialises
				check(t, launch())
			}
			check(t, q.Wait(ctx))
			// A backlog that is longer than any before it makes a pool grow again.
			n := 1.0
			for try := 0; try < 5 && n != 0; try++ {
				n = testing.AllocsPerRun(200, func() { check(t, launch()) })
				check(t, q.Wait(ctx))
			}
			if n != 0 {
				t.Errorf("%s: %v allocations a launch", name, n)
			}
		}
	})
}
