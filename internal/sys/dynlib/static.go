//go:build cleat_static || !(linux || darwin || windows) || android || ios || !(amd64 || arm64)

package dynlib

// Supported reports whether this build can load libraries.
const Supported = false

// Open fails with [ErrUnsupported].
func Open(string) (Library, error) { return 0, ErrUnsupported }

// Process fails with [ErrUnsupported].
func Process() (Library, error) { return 0, ErrUnsupported }

// Func finds nothing, since no library is ever loaded.
func (Library) Func(string) Func { return 0 }

// Call panics: this build has no way to obtain a function.
func (Func) Call([]uintptr) uintptr { panic(ErrUnsupported) }

// Callback returns zero, since nothing could call it.
func Callback(any) Func { return 0 }

// VersionedFunc finds nothing, as Func does.
func (Library) VersionedFunc(_, _ string) Func { return 0 }

// Close has nothing to unload.
func (Library) Close() error { return nil }

// CallPair panics, as Call does.
func (Func) CallPair([]uintptr) [2]uintptr { panic(ErrUnsupported) }

// OpenApart fails, as Open does.
func OpenApart(string) (Library, error) { return 0, ErrUnsupported }
