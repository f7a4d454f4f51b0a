//go:build (linux || darwin || freebsd || windows) && !ios

package jit

import "github.com/cleat-go/cleat/internal/target/native/x86"

func supported() (targets []Target) {
	for _, level := range []x86.Level{x86.AVX512, x86.AVX2} {
		if level.Supported() {
			targets = append(targets, level)
		}
	}
	return targets
}
