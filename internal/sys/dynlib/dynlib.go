// Package dynlib loads shared libraries and calls their functions without cgo.
//
// It works on 64-bit Linux, macOS and Windows. Elsewhere, and under the build
// tag cleat_static, it links no foreign-call machinery and [Open] fails with
// [ErrUnsupported].
package dynlib

import (
	"errors"
	"io/fs"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// ErrUnsupported reports a build that cannot load libraries.
var ErrUnsupported = errs.Errorf("this build cannot load shared libraries: %w", errors.ErrUnsupported)

// ErrNotFound reports that a library itself is absent, as opposed to present
// and unusable.
var ErrNotFound error = notFound{}

type notFound struct{}

func (notFound) Error() string        { return "not found" }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

// A Library is a loaded shared library. It is never unloaded: drivers start
// threads and register exit handlers that would outlive their code.
type Library uintptr

// A Func is the address of a C function whose parameters and result are
// integers or pointers. The zero Func is a missing function.
type Func uintptr

// Pointer converts an address that C returned.
func Pointer(addr uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&addr))
}

// GoString copies the NUL-terminated string at addr, which may be null.
func GoString(addr uintptr) string {
	if addr == 0 {
		return ""
	}
	p, n := Pointer(addr), 0
	for *(*byte)(unsafe.Add(p, n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(p), n))
}
