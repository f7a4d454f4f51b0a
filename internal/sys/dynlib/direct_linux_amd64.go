//go:build !cleat_static && !android

package dynlib

import "unsafe"

// A launch makes several short calls, and purego's general path, which moves
// 32 integer and 8 floating arguments through a pool, takes longer than they do.

// A directCall is read by the trampoline before it calls fn. A callback may
// then move the Go stack that it lies on, so the result goes elsewhere.
type directCall struct {
	fn     Func
	result *uintptr
	args   [9]uintptr
}

// trampoline is the address of a C function that takes a *directCall.
var trampoline uintptr

//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// direct makes the call if it can. It borrows args[0], which is on the heap,
// for the result.
func (f Func) direct(args []uintptr) (r uintptr, ok bool) {
	c := directCall{fn: f}
	if f == 0 || len(args) == 0 || len(args) > len(c.args) {
		return 0, false
	}
	c.result = &args[0]
	copy(c.args[:], args)
	cgocall(trampoline, unsafe.Pointer(&c))
	r, args[0] = args[0], c.args[0]
	return r, true
}
