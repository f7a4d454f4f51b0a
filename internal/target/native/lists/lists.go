// Package lists has operations on slices that add little to a program's size.
//
// Go expands append, and much of package slices, at each use. These are plain calls, and
// all slices of pointers share one copy. In a hot loop, append is still the faster.
package lists

import "slices"

// Push appends x to a list.
//
//go:noinline
func Push[E any](list *[]E, x E) { *list = append(*list, x) }

// PushAll appends xs to a list.
//
//go:noinline
func PushAll[E any](list *[]E, xs ...E) { *list = append(*list, xs...) }

// Concat returns a new list of the parts, or nil if they are empty.
//
//go:noinline
func Concat[E any](parts ...[]E) (all []E) {
	for _, part := range parts {
		PushAll(&all, part...)
	}
	return all
}

// DeleteFunc is [slices.DeleteFunc].
//
//go:noinline
func DeleteFunc[E any](list []E, del func(E) bool) []E { return slices.DeleteFunc(list, del) }

// Clone is [Concat] for one part.
//
//go:noinline
func Clone[E any](list []E) (all []E) {
	PushAll(&all, list...)
	return all
}
