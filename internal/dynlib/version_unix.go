//go:build !cleat_static && (linux || darwin) && !android && !ios && (amd64 || arm64)

package dynlib

import "github.com/ebitengine/purego"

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
