//go:build !cleat_static && (linux || darwin) && !android && !ios && (amd64 || arm64)

package dynlib

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// VersionedFunc returns an exported function at a symbol version, or zero.
// Where the C library has no dlvsym, it is [Library.Func].
func (l Library) VersionedFunc(name, version string) Func {
	dlvsym, _ := purego.Dlsym(purego.RTLD_DEFAULT, "dlvsym")
	if dlvsym == 0 {
		return l.Func(name)
	}
	var held Frame
	defer held.Release()
	return Func(Func(dlvsym).Call([]uintptr{uintptr(l), held.String(name), held.String(version)}))
}

// Close unloads a library that is known to leave no thread or handler behind.
func (l Library) Close() error { return purego.Dlclose(uintptr(l)) }

// CallPair calls a function that returns a struct of two words of integers.
func (f Func) CallPair(args []uintptr) [2]uintptr {
	low, high, _ := purego.SyscallN(uintptr(f), args...)
	return [2]uintptr{low, high}
}

// OpenApart is [Open] in a namespace of the library's own, where the C library
// has those. It then shares nothing with the rest of the process, not even the C
// library, whose new copy is set up only for the calling thread. A process has
// room for only a few namespaces.
func OpenApart(name string) (Library, error) {
	dlmopen, _ := purego.Dlsym(purego.RTLD_DEFAULT, "dlmopen")
	dlerror, _ := purego.Dlsym(purego.RTLD_DEFAULT, "dlerror")
	if dlmopen == 0 || dlerror == 0 {
		return Open(name)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var held Frame
	defer held.Release()
	const newNamespace = ^uintptr(0)
	l := Library(Func(dlmopen).Call([]uintptr{newNamespace, held.String(name), purego.RTLD_NOW}))
	if l == 0 {
		return 0, openError(name, GoString(Func(dlerror).Call(nil)))
	}
	// The new C library borrows the table of the environment, which the old one
	// may free. A change makes it take a copy.
	if setenv := l.Func("setenv"); setenv != 0 {
		setenv.Call([]uintptr{held.String("CLEAT_NAMESPACE"), held.String(name), 1})
	}
	return l, nil
}
