package host

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages where they fit in b. A kernel that walks
// a column or a table then spends less time translating addresses.
func preferHugePages(b []byte) {
	const huge = 2 << 20
	if skip := int(-uintptr(unsafe.Pointer(&b[0])) % huge); len(b) >= skip+huge {
		_ = unix.Madvise(b[skip:][:(len(b)-skip)&^(huge-1)], unix.MADV_HUGEPAGE) // only advice
	}
}
