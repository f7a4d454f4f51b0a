// global: 4194304
// local: 256
// args: f32[4194304]=rand f32[16384]=0 local=1024

package main

import "github.com/cleat-go/cleat/kern"

// Reduce sums the elements of each group.
//
//cleat:kernel
func Reduce(it kern.Item, in, partial []float32, scratch kern.Local[float32]) {
	me := it.Local(0)
	scratch[me] = in[it.Global(0)]
	for step := it.LocalSize(0) / 2; step > 0; step /= 2 {
		it.Barrier()
		if me < step {
			scratch[me] += scratch[me+step]
		}
	}
	if me == 0 {
		partial[it.Group(0)] = scratch[0]
	}
}
