package dynlib

import (
	"cmp"
	"runtime"
	"sync"
)

var (
	fflush         Func
	standardOutput uintptr
	lookUpOutput   sync.Once
	flushArgs      = sync.Pool{New: func() any { return new([1]uintptr) }}
)

// FlushOutput writes what the C library holds back of standard output. That is up to
// a block when the output is a pipe or a file, and a Go program's exit loses it.
func FlushOutput() {
	lookUpOutput.Do(func() { fflush, standardOutput = findOutput() })
	if fflush == 0 || standardOutput == 0 {
		return
	}
	args := flushArgs.Get().(*[1]uintptr)
	args[0] = standardOutput
	fflush.Call(args[:])
	flushArgs.Put(args)
}

// findOutput returns C's fflush and stdout, or zeros.
func findOutput() (fflush Func, stream uintptr) {
	if runtime.GOOS == "windows" {
		libc, err := Open("ucrtbase.dll")
		if err != nil || libc.Func("__acrt_iob_func") == 0 {
			return 0, 0
		}
		return libc.Func("fflush"), libc.Func("__acrt_iob_func").Call([]uintptr{1})
	}
	process, _ := Process()                                               // if that fails, it has no symbols
	variable := cmp.Or(process.Func("stdout"), process.Func("__stdoutp")) // the second is macOS's
	if variable == 0 {
		return 0, 0
	}
	return process.Func("fflush"), *(*uintptr)(Pointer(uintptr(variable)))
}
