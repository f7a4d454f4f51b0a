//go:build (linux || darwin || freebsd || windows) && !ios

package jit

import (
	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/target/native/arm64"
)

func supported() []Target {
	return []Target{arm64.NEON{Atomics: cpu.ARM64.HasATOMICS, Dots: cpu.ARM64.HasASIMDDP}}
}
