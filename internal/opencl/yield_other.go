//go:build !linux

package opencl

import "runtime"

func yield() { runtime.Gosched() }
