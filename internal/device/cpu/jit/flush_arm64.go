//go:build linux || freebsd

package jit

// flush makes every core fetch the n bytes that were just written at the
// start of a page.
//
//go:noescape
func flush(code *byte, n int)
