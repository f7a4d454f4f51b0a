package sample

import (
	"image/color"

	"github.com/cleat-go/cleat/kern"
)

// Point is a generic type that a buffer holds.
type Point[T any] struct{ X, Y T }

type path []Point[float32]

// Orbit turns each point by a quarter. The bindings' type gives way to its name.
//
//cleat:kernel
func Orbit(it kern.Item, points path, about Point[float32]) {
	p := &points[it.Global(0)]
	p.X, p.Y = about.X-(p.Y-about.Y), about.Y+(p.X-about.X)
}

//cleat:kernel
func shade(it kern.Item, ctx, grid, q, p, cleat, context uint8, _ kern.Local[int], shade []color.RGBA) {
	shade[it.Global(0)] = color.RGBA{ctx + grid, q + p, cleat, context}
}
