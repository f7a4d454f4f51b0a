package bus

import "unsafe"

const cacheLine = 64

// copyPastCache is copy for slices of one length, with stores that do not first
// read each line of dst into the cache. That halves the time of a long copy.
func copyPastCache(dst, src []byte) {
	head := min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(dst)))%cacheLine), len(dst))
	tail := head + (len(dst)-head)&^(cacheLine-1)
	copy(dst[:head], src)
	if tail > head {
		streamLines(&dst[head], &src[head:tail][0], tail-head)
	}
	copy(dst[tail:], src[tail:])
}

// streamLines copies n > 0 bytes, in whole lines, to an aligned dst.
//
//go:noescape
func streamLines(dst, src *byte, n int)
