// Package gokernels has kernels in Go, written by hand for each part of the language.
// Its tests run them on every device, and compare with what Go's compiler makes of them.
package gokernels

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

// Width is the room that each work-item has for its results.
const Width = 96

// A row takes a work-item's results.
type row struct {
	out []int64
	n   int
}

// begin returns an item's row, and two inputs that no compiler can know.
func begin(it kern.Item, in, out []int64) (r *row, a, b int64) {
	i := it.Global(0)
	return &row{out: out[i*Width:][:Width]}, in[i%len(in)], in[(i/len(in)+3*i)%len(in)]
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

func put[T integer](r *row, values ...T) {
	for _, v := range values {
		r.out[r.n] = int64(v)
		r.n++
	}
}

func (r *row) flags(values ...bool) {
	word := 1
	for _, v := range values {
		word <<= 1
		if v {
			word++
		}
	}
	put(r, word)
}

// floats keeps every bit, except those of a NaN.
func floats[T float32 | float64](r *row, values ...T) {
	for _, v := range values {
		if v != v {
			put(r, -1)
		} else {
			put(r, math.Float64bits(float64(v)))
		}
	}
}
