//go:build !cleat_static && (linux || darwin) && !android && !ios && (amd64 || arm64)

package dynlib

import (
	"errors"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Open loads a library by path, or by name from the system's search path.
// Its initialisers run, so call it inside [KeepSignals].
func Open(name string) (Library, error) {
	// The text of a failure is kept per thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// Binding now turns a missing symbol into an error here, not an exit later.
	// Local symbols let two drivers each bring their own LLVM.
	h, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err == nil {
		return Library(h), nil
	}
	return 0, openError(name, err.Error())
}

func openError(name, text string) error {
	text = strs.TrimPrefix(text, name+": ")
	if strs.HasPrefix(text, "cannot open shared object file: No such file") || absent(name) {
		return ErrNotFound
	}
	return errors.New(text)
}

// Process returns the program and the libraries that it has loaded globally.
func Process() (Library, error) { return purego.RTLD_DEFAULT, nil }

// Func returns the exported function name, or zero.
func (l Library) Func(name string) Func {
	addr, _ := purego.Dlsym(uintptr(l), name)
	return Func(addr)
}
