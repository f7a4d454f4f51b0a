// Package lists has operations on slices that add little to a program's size.
//
// Go expands append, and much of package slices, at each use, and links the rest once
// for each type of slice. These are plain calls, and all slices of pointers share one
// copy. In a hot loop, append is still the faster.
package lists

import (
	"slices"
	"sort"
)

// Push appends x to a list.
//
//go:noinline
func Push[E any](list *[]E, x E) { *list = append(*list, x) }

// PushAll appends xs to a list.
//
//go:noinline
func PushAll[E any](list *[]E, xs ...E) { *list = append(*list, xs...) }

// Pop takes the last element off a list.
func Pop[E any](list *[]E) E {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}

// EndsIn reports whether x is the last element of a list. Where equal elements
// are added in a row, that tells whether the list has x at all.
func EndsIn[E comparable](list []E, x E) bool { return len(list) > 0 && list[len(list)-1] == x }

// Concat returns a new list of the parts, or nil if they are empty.
//
//go:noinline
func Concat[E any](parts ...[]E) (all []E) {
	for _, part := range parts {
		PushAll(&all, part...)
	}
	return all
}

// Clone is [Concat] for one part.
//
//go:noinline
func Clone[E any](list []E) (all []E) {
	PushAll(&all, list...)
	return all
}

// DeleteFunc is [slices.DeleteFunc].
//
//go:noinline
func DeleteFunc[E any](list []E, del func(E) bool) []E {
	kept := 0
	for _, x := range list {
		if !del(x) {
			list[kept] = x
			kept++
		}
	}
	clear(list[kept:])
	return list[:kept]
}

// Insert is [slices.Insert] for elements that do not lie in the list's own array.
//
//go:noinline
func Insert[E any](list []E, i int, xs ...E) []E {
	tail := list[i:]
	PushAll(&list, xs...)
	copy(list[i+len(xs):], tail)
	copy(list[i:], xs)
	return list
}

// Contains is [slices.Contains] for strings.
//
//go:noinline
func Contains(list []string, s string) bool { return slices.Contains(list, s) }

// Sort sorts strings in place, with the code that archive/zip links anyway.
//
//go:noinline
func Sort(list []string) {
	sort.Sort(sort.StringSlice(list)) //nolint:staticcheck // sort.Strings links a sort of its own
}

// SortInts is [Sort] for numbers.
//
//go:noinline
func SortInts(list []int) {
	if !slices.IsSorted(list) { // most are, and the call below allocates
		sort.Sort(sort.IntSlice(list)) //nolint:staticcheck // sort.Ints links a sort of its own
	}
}

// Sorted returns a sorted copy of a list, or nil if it is empty.
func Sorted(list []string) []string {
	list = Clone(list)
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

// Any is [slices.ContainsFunc], which is expanded twice over at each use.
func Any[E any](list []E, test func(E) bool) bool {
	for _, x := range list {
		if test(x) {
			return true
		}
	}
	return false
}
