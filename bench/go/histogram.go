// global: 65536
// local: 256
// args: u8[16777216]=rand u32[256]=0 i32=16777216

package main

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/kern"
)

// Histogram counts bytes, first in the memory of each group of 256.
//
//cleat:kernel
func Histogram(it kern.Item, in []byte, bins []uint32, n int) {
	mine := kern.Shared[[256]uint32](it)
	me := it.Local(0)
	share := n / it.Groups(0)
	first := it.Group(0) * share
	for i := first + me; i < first+share; i += 256 {
		atomic.AddUint32(&mine[in[i]], 1)
	}
	it.Barrier()
	atomic.AddUint32(&bins[me], mine[me])
}
