// global: 262144
// args: u32[4194304]=rand f64[4194304]=rand f64[262144]=rand f64[262144]=0 u32=262144

package main

import "github.com/cleat-go/cleat/kern"

// SpMV multiplies a vector by a sparse matrix with 4 to 16 elements in a row.
//
//cleat:kernel
func SpMV(it kern.Item, column []uint32, value, x, y []float64, n int) {
	row := it.Global(0)
	first := row * 16
	count := 4 + int(column[first]%13)
	var sum float64
	for k := first; k < first+count; k++ {
		sum += value[k] * x[int(column[k])&(n-1)]
	}
	y[row] = sum
}
