//go:build !cleat_static && (amd64 || arm64)

package dynlib

import (
	"runtime"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

// VersionedFunc is [Library.Func], since Windows has no symbol versions.
func (l Library) VersionedFunc(name, _ string) Func { return l.Func(name) }

// Close unloads a library that is known to leave no thread or handler behind.
func (l Library) Close() error { return windows.FreeLibrary(windows.Handle(l)) }

// CallPair calls a function that returns a struct of two words of integers.
func (f Func) CallPair(args []uintptr) [2]uintptr {
	if runtime.GOARCH == "arm64" {
		low, high, _ := purego.SyscallN(uintptr(f), args...)
		return [2]uintptr{low, high}
	}
	// The caller provides the memory, as a first argument.
	var held Frame
	defer held.Release()
	result := new([2]uintptr)
	f.Call(append([]uintptr{Addr(&held, result)}, args...))
	return *result
}

// OpenApart is [Open], since Windows has no namespaces of libraries.
func OpenApart(name string) (Library, error) { return Open(name) }
