package conformance

import (
	"slices"
	"sync/atomic"

	"github.com/cleat-go/cleat/kern"
)

// These kernels hold the go device against the devices that run their translation.

//go:generate go tool cleat gen --name probes probes_test.go

type whereabouts struct{ Global, Local, Group, GlobalSize, LocalSize, Groups [3]int64 }

//cleat:kernel
func locate(it kern.Item, next []int32, out []whereabouts) {
	w := &out[atomic.AddInt32(&next[0], 1)-1]
	for d := range 3 {
		w.Global[d], w.Local[d], w.Group[d] = int64(it.Global(d)), int64(it.Local(d)), int64(it.Group(d))
		w.GlobalSize[d], w.LocalSize[d], w.Groups[d] = int64(it.GlobalSize(d)), int64(it.LocalSize(d)), int64(it.Groups(d))
	}
}

// groupSums adds to its local memory, which so must start as zeros.
//
//cleat:kernel
func groupSums(it kern.Item, tile kern.Local[int32], x, sums []int32) {
	l := it.Local(0)
	items := kern.Shared[int32](it)
	atomic.AddInt32(items, 1)
	tile[l] += x[it.Global(0)]
	for half := it.LocalSize(0) / 2; half > 0; half /= 2 {
		it.Barrier()
		if l < half {
			tile[l] += tile[l+half]
		}
	}
	if l == 0 {
		sums[it.Group(0)] = tile[0] + 1000**items + 100000*int32(len(tile))
	}
}

func quotient(a, b int32) int32 { return a / b }

// mishap has one item go wrong in the way that it is asked to, while the others wait.
//
//cleat:kernel
func mishap(it kern.Item, way, item int32, x []int32) {
	if it.Global(0) == int(item) {
		switch way {
		case 0:
			x[len(x)] = 1
		case 1:
			x[0] = quotient(1, x[1])
		case 2:
			panic("it was asked for")
		case 3:
			x[0] = slices.Max(x[:x[1]])
		case 4:
			return
		}
	}
	it.Barrier()
}

//cleat:kernel
func overrun(it kern.Item, x []int32) { x[it.Global(0)]++ }

// endless lasts until it is stopped.
//
//cleat:kernel
func endless(it kern.Item, rounds []int32) {
	for {
		atomic.AddInt32(&rounds[0], 1)
		it.Barrier()
	}
}
