package gokernels

import "github.com/cleat-go/cleat/kern"

// Rounding does what Go rounds correctly, and OpenCL need not.
//
//cleat:kernel
func Rounding(it kern.Item, x, y, quotient, root []float32) {
	i := it.Global(0)
	quotient[i], root[i] = x[i]/y[i], kern.Sqrt(x[i])
}
