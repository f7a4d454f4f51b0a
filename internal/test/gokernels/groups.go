package gokernels

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/kern"
)

// GroupSize is the size that the tests give to a group.
const GroupSize = 16

func groupSum(it kern.Item, x int64) int64 {
	tile := kern.Shared[[GroupSize]int64](it)
	l := it.Local(0)
	tile[l] += x
	for half := it.LocalSize(0) / 2; half > 0; half /= 2 {
		it.Barrier()
		if l < half {
			tile[l] += tile[l+half]
		}
	}
	it.Barrier()
	return tile[0]
}

//cleat:kernel
func Groups(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	put(r, groupSum(it, a), groupSum(it, b))
	for dim := -1; dim < 4; dim++ {
		put(r, it.Global(dim), it.Local(dim), it.Group(dim), it.GlobalSize(dim), it.LocalSize(dim), it.Groups(dim))
	}
}

type totals struct {
	count    atomic.Int32
	seen     uint32
	sum      int64
	weight   float32
	least    int32
	greatest float64
}

//cleat:kernel
func Atomics(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	t := kern.Shared[totals](it)
	t.count.Add(2)
	atomic.OrUint32(&t.seen, 1<<(a&31))
	atomic.AddInt64(&t.sum, a)
	kern.AtomicAdd(&t.weight, float32(b%100))
	kern.AtomicMin(&t.least, int32(b))
	kern.AtomicMax(&t.greatest, float64(a))
	it.Barrier()
	put(r, int64(t.count.Load()), int64(t.seen), t.sum, int64(t.least))
	floats(r, float64(t.weight), t.greatest)

	// An item's own memory, in an argument and in a variable.
	own := int32(a)
	put(r, atomic.AddInt64(&r.out[Width-1], b), atomic.SwapInt64(&r.out[Width-1], 5), int64(atomic.AddInt32(&own, 1)))
	r.flags(atomic.CompareAndSwapInt64(&r.out[Width-1], a&7, 9), atomic.CompareAndSwapInt32(&own, 1, 2))
	put(r, own)
}
