package dynlib

import (
	"runtime"
	"unsafe"
)

// A Frame keeps Go memory in place while C has its address. It allocates, so
// it is for calls that are not on a hot path.
type Frame struct{ pinner runtime.Pinner }

// Release lets the memory go.
func (f *Frame) Release() { f.pinner.Unpin() }

// Addr returns the address of *p, which may be nil.
func Addr[T any](f *Frame, p *T) uintptr {
	if p != nil {
		f.pinner.Pin(p)
	}
	return uintptr(unsafe.Pointer(p))
}

// Bytes returns the address of b's first byte. It is never null.
func (f *Frame) Bytes(b []byte) uintptr {
	if len(b) == 0 {
		b = []byte{0}
	}
	return Addr(f, &b[0])
}

// String returns the address of a copy of s that ends in NUL.
func (f *Frame) String(s string) uintptr { return f.Bytes(append([]byte(s), 0)) }

// View returns size bytes of C's memory, without copying them.
func View(addr, size uintptr) []byte {
	if addr == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(Pointer(addr)), size)
}
