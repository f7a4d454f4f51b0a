// Package lists has operations on slices that add little to a program's size.
//
// Go expands much of package slices at each use, and links the rest once for each
// type of slice. These are plain calls, and all slices of pointers share one copy.
package lists

import (
	"slices"
	"sort"
)

// Contains is [slices.Contains] for strings.
//
//go:noinline
func Contains(list []string, s string) bool { return slices.Contains(list, s) }

// Clone is [slices.Clone] for pointers.
//
//go:noinline
func Clone[E any](list []E) []E { return slices.Clone(list) }

// Concat is [slices.Concat] for pointers.
//
//go:noinline
func Concat[E any](parts ...[]E) []E { return slices.Concat(parts...) }

// DeleteFunc is [slices.DeleteFunc] for pointers.
//
//go:noinline
func DeleteFunc[E any](list []E, del func(E) bool) []E { return slices.DeleteFunc(list, del) }

// Sort sorts strings in place, with the code that archive/zip links anyway.
//
//go:noinline
func Sort(list []string) {
	sort.Sort(sort.StringSlice(list)) //nolint:staticcheck // sort.Strings links a sort of its own
}

// Sorted returns a sorted copy of a list, or nil if it is empty.
//
//go:noinline
func Sorted(list []string) []string {
	list = append([]string(nil), list...)
	Sort(list)
	return list
}

// SortedKeys returns the keys of m in order, or nil if there are none.
func SortedKeys[V any](m map[string]V) (keys []string) {
	for key := range m {
		Push(&keys, key)
	}
	Sort(keys)
	return keys
}

// Push appends s to a list.
//
//go:noinline
func Push(list *[]string, s string) { *list = append(*list, s) }
