package main

import "github.com/cleat-go/cleat/kern"

//go:generate go tool cleat gen kernels.go

// Multiply sets dst to A·x, for a matrix in the padded layout with rows of that width.
//
//cleat:kernel
func Multiply(it kern.Item, dst []float64, width int, column []int32, value, x []float64) {
	row, sum := it.Global(0), 0.0
	for k := range width {
		at := k*len(dst) + row
		sum += value[at] * x[column[at]]
	}
	dst[row] = sum
}

// The scalars of a step are buffers of one element, so that they never leave the device.

// Advance moves the solution x along the direction p, as far as lowers the error most,
// and updates the residual r to match. ap is A·p, pap is p·ap, and rr is r·r.
//
//cleat:kernel
func Advance(it kern.Item, x, r, p, ap, rr, pap []float64) {
	i, alpha := it.Global(0), ratio(rr[0], pap[0])
	x[i] += alpha * p[i]
	r[i] -= alpha * ap[i]
}

// Turn makes p the next direction. rr is r·r, and last is what that was a step ago.
//
//cleat:kernel
func Turn(it kern.Item, p, r, rr, last []float64) {
	i := it.Global(0)
	p[i] = r[i] + ratio(rr[0], last[0])*p[i]
}

// ratio is a/b, but 0 where b is: steps go on for a while after the exact solution.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
