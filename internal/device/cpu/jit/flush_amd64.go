//go:build linux || freebsd

package jit

// flush has nothing to do, since the processor keeps its caches coherent.
func flush(*byte, int) {}
