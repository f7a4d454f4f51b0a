// Package gokernels has kernels for the command's tests.
package gokernels

import (
	"image/color"
	"sync/atomic"

	"github.com/cleat-go/cleat/kern"
)

//cleat:kernel
func Saxpy(it kern.Item, a float32, x, y []float32) {
	i := it.Global(0)
	y[i] += a * x[i]
}

//cleat:kernel
func Sum(it kern.Item, tile kern.Local[float32], x, sums []float32) {
	l := it.Local(0)
	tile[l] = x[it.Global(0)]
	for half := it.LocalSize(0) / 2; half > 0; half /= 2 {
		it.Barrier()
		if l < half {
			tile[l] += tile[l+half]
		}
	}
	if l == 0 {
		sums[it.Group(0)] = tile[0]
	}
}

//cleat:kernel
func Count(it kern.Item, in []uint8, bins []uint32) {
	atomic.AddUint32(&bins[in[it.Global(0)]], 1)
}

//cleat:kernel
func Rows(it kern.Item, out []int, width int) {
	out[it.Global(1)*width+it.Global(0)] = it.Global(1)
}

//cleat:kernel
func Swap(it kern.Item, in []color.RGBA, out [][3]uint8) {
	c := in[it.Global(0)]
	out[it.Global(0)] = [3]uint8{c.B, c.G, c.R}
}

type Options struct {
	Negate bool
	Add    int
	Gain   float32
}

//cleat:kernel
func Größe(it kern.Item, o Options, turn complex64, größe []complex64, keep []bool, h kern.Half) {
	i := it.Global(0)
	if keep[i] != o.Negate {
		größe[i] = größe[i]*turn + complex(float32(o.Add)*o.Gain, h.Float32())
	}
}

//cleat:kernel
func Pick(it kern.Item, x, out []float32, at int) {
	out[it.Global(0)] = pick(x, at)
}

//cleat:kernel
func Paint(it kern.Item, out kern.Image[uint32]) {
	out.Set(it.Global(0), it.Global(1), [4]uint32{uint32(it.Global(0)), 7, 8, 9})
}

//cleat:kernel
func Between(it kern.Item, s kern.Sampler, in kern.Image[float32], out []float32) {
	out[it.Global(0)] = in.Sample(s, 1, 0.5)[0]
}
