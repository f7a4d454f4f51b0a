package hostmem

import (
	"math"
	"unsafe"

	"golang.org/x/sys/unix"
)

// processLimit returns the lesser of "ulimit -v" and "ulimit -d", in bytes.
func processLimit() uint64 {
	least := uint64(math.MaxUint64)
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			least = min(least, limit.Cur)
		}
	}
	return least
}

// preferHugePages asks for huge pages where they fit in b. A kernel that walks
// a column or a table then spends less time translating addresses.
func preferHugePages(b []byte) {
	const huge = 2 << 20
	if skip := int(-uintptr(unsafe.Pointer(&b[0])) % huge); len(b) >= skip+huge {
		_ = unix.Madvise(b[skip:][:(len(b)-skip)&^(huge-1)], unix.MADV_HUGEPAGE) // only advice
	}
}
