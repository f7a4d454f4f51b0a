//go:build linux || darwin || freebsd

package jit

import (
	"sync"

	"github.com/cleat-go/cleat/internal/x86"
)

// Targets returns the instruction sets that run here, the fastest first. There
// is none if the system forbids executable memory.
var Targets = sync.OnceValue(func() (targets []Target) {
	probe, err := mapCode([]byte{0})
	if err != nil {
		return nil
	}
	probe.unmap()
	for _, level := range []x86.Level{x86.AVX512, x86.AVX2} {
		if level.Supported() {
			targets = append(targets, level)
		}
	}
	return targets
})

func (e executable) call(frame *uint64) { enter(&e[0], frame) }

// enter runs code as if it were a system call, so that the collector and the
// scheduler go on without waiting for it.
func enter(code *byte, frame *uint64)
