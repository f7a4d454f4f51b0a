//go:build (linux || darwin || freebsd || windows) && !ios && (amd64 || arm64)

package jit

import "github.com/cleat-go/cleat/internal/sys/once"

// Targets returns the instruction sets that run here, the fastest first. There
// is none if the system forbids executable memory.
var Targets = once.Value(func() []Target {
	probe, err := mapCode(make([]byte, 4))
	if err != nil {
		return nil
	}
	probe.unmap()
	return supported()
})

// executable is mapped code. No thread can ever both write and run it.
type executable []byte

func (e executable) call(frame *uint64) { enter(&e[0], frame) }

// enter runs code as if it were a system call, so that the collector and the
// scheduler go on without waiting for it.
func enter(code *byte, frame *uint64)
