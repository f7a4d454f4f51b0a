// global: 1024
// args: i32[4194304]=rand i32[1024]=0 i32=4096

package main

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

// RowMax finds the greatest integer of a row.
//
//cleat:kernel
func RowMax(it kern.Item, in, out []int32, n int) {
	r := it.Global(0)
	top := int32(math.MinInt32)
	for i := range n {
		top = max(top, in[r*n+i])
	}
	out[r] = top
}
