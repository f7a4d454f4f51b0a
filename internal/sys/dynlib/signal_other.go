//go:build !linux || !(amd64 || arm64)

package dynlib

// KeepSignals runs fn. Signal handlers are guarded on Linux only.
func KeepSignals(fn func()) { fn() }
