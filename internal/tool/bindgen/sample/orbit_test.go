package sample

import (
	"image/color"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestKernelsInGo(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		k := must(NewOrbit(t.Context(), dev))
		defer k.Close()
		points := path{{2, 1}, {1, 3}}
		check(t, k.Orbit(t.Context(), cleat.Grid(2), cleat.InOut(points), Point[float32]{1, 1}))
		cleattest.Equal(t, points, path{{1, 2}, {-1, 1}})

		colours := make([]color.RGBA, 1)
		check(t, k.Shade(t.Context(), cleat.Grid(1), 1, 2, 3, 4, 5, 6, cleat.Local[int](1), cleat.Out(colours)))
		cleattest.Equal(t, colours, []color.RGBA{{3, 7, 5, 6}})
	})
}
