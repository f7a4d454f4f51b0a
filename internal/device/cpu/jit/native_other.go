//go:build !((linux || darwin || freebsd || windows) && !ios && (amd64 || arm64))

package jit

import "errors"

// Targets returns the instruction sets that run here: none.
func Targets() []Target { return nil }

type executable struct{}

func mapCode([]byte) (executable, error) { return executable{}, errors.ErrUnsupported }
func (executable) unmap()                {}
func (executable) call(*uint64)          {}
