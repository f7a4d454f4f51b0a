//go:build !cleat_static && (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package dynlib

import "github.com/ebitengine/purego"

// Supported reports whether this build can load libraries.
const Supported = true

// Call calls f. The slice escapes, so a caller that must not allocate passes
// one that it reuses, though not for two calls at once.
// Go memory whose address is among the arguments must be
// on the heap and kept alive by the caller.
func (f Func) Call(args []uintptr) uintptr {
	if r, ok := f.direct(args); ok {
		return r
	}
	r, _, _ := purego.SyscallN(uintptr(f), args...)
	return r
}

// Callback makes a C function of fn, whose parameters and single result must
// be uintptr. A process has room for about 2000, and they are never freed.
func Callback(fn any) Func { return Func(purego.NewCallback(fn)) }
