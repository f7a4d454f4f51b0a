// global: 131072
// args: f32[1048576]=rand f32[512]=rand i32[131072]=0 i32=64 i32=8

package main

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

func distance(a, b []float32) (sum float32) {
	for d := range a {
		gap := a[d] - b[d]
		sum += gap * gap
	}
	return sum
}

// KMeans finds the nearest centre to each point.
//
//cleat:kernel
func KMeans(it kern.Item, points, centres []float32, out []int32, k, dims int) {
	i := it.Global(0)
	point := points[i*dims : (i+1)*dims]
	best, least := 0, float32(math.MaxFloat32)
	for c := range k {
		if sum := distance(point, centres[c*dims:(c+1)*dims]); sum < least {
			best, least = c, sum
		}
	}
	out[i] = int32(best)
}
