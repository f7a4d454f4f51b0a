package hostmem

import (
	"errors"
	"runtime/debug"
	"unsafe"
)

// ErrFault means that the system refused an access to memory.
var ErrFault = errors.New("the memory cannot be accessed")

// Guard calls use, and returns ErrFault if the system refuses one of its accesses to
// data, which would otherwise end the process. It covers only the calling goroutine.
func Guard(data []byte, use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		p := recover()
		fault, isFault := p.(interface{ Addr() uintptr })
		if isFault && fault.Addr()-uintptr(unsafe.Pointer(unsafe.SliceData(data))) < uintptr(len(data)) {
			err = ErrFault
		} else if p != nil {
			panic(p)
		}
	}()
	return use()
}

// Writable reports whether all of data, which is not empty, may be written. The error is
// ErrFault if it cannot even be read, as where a mapping reaches past the end of its file.
func Writable(data []byte) (bool, error) {
	ends := []*byte{&data[0], &data[len(data)-1]}
	if !allowed(func() { load(ends[0]); load(ends[1]) }) {
		return false, ErrFault
	}
	if readable, writable, known := protection(data); known && !readable {
		return false, ErrFault
	} else if known {
		return writable, nil
	}
	// Trying it out dirties the pages, and so is kept to those at the ends.
	return allowed(func() {
		for _, p := range ends {
			store(p, load(p))
		}
	}), nil
}

// allowed reports whether accesses that can fail in no other way go through. Unlike
// [Guard], it does not need a fault's address, which QEMU leaves out of a bus error.
func allowed(accesses func()) (ok bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { ok = recover() == nil }()
	accesses()
	return true
}

// The compiler would drop these accesses if it could see that they achieve nothing.

//go:noinline
func load(p *byte) byte { return *p }

//go:noinline
func store(p *byte, b byte) { *p = b }
