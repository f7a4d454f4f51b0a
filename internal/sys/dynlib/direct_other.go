//go:build !cleat_static && ((linux && arm64) || darwin || windows) && !android && !ios && (amd64 || arm64)

package dynlib

func (Func) direct([]uintptr) (uintptr, bool) { return 0, false }
