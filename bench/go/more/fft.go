// global: 1048576
// args: f32[4194304]=rand f32[4194304]=0 i32=256

package main

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

// FFT is one pass of a Fourier transform.
//
//cleat:kernel
func FFT(it kern.Item, in, out []complex64, span int) {
	i := it.Global(0)
	k := i & (span - 1)
	angle := -math.Pi * float32(k) / float32(span)
	a, b := in[i], in[i+it.GlobalSize(0)]*complex(kern.Cos(angle), kern.Sin(angle))
	out[2*i-k] = a + b
	out[2*i-k+span] = a - b
}
