// Package once computes values when they are first needed.
package once

import "sync"

// Value is [sync.OnceValue], which links three functions and their types for each call
// of it. Here all calls share most of that.
func Value[T any](f func() T) func() T {
	var value T
	fill := Func(func() { value = f() })
	return func() T {
		fill()
		return value
	}
}

// Func is [sync.OnceFunc], as a plain call.
//
//go:noinline
func Func(f func()) func() { return sync.OnceFunc(f) }
