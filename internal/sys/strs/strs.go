// Package strs has some of package strings as plain calls. Go expands these two or three
// levels deep at each use, which adds up in code that every program carries.
package strs

import "strings"

// Contains is [strings.Contains].
//
//go:noinline
func Contains(s, part string) bool { return strings.Contains(s, part) }

// HasPrefix is [strings.HasPrefix].
//
//go:noinline
func HasPrefix(s, prefix string) bool { return strings.HasPrefix(s, prefix) }

// CutPrefix is [strings.CutPrefix].
//
//go:noinline
func CutPrefix(s, prefix string) (string, bool) { return strings.CutPrefix(s, prefix) }

// TrimPrefix is [strings.TrimPrefix].
//
//go:noinline
func TrimPrefix(s, prefix string) string { return strings.TrimPrefix(s, prefix) }

// HasSuffix is [strings.HasSuffix].
//
//go:noinline
func HasSuffix(s, suffix string) bool { return strings.HasSuffix(s, suffix) }

// CutSuffix is [strings.CutSuffix].
//
//go:noinline
func CutSuffix(s, suffix string) (string, bool) { return strings.CutSuffix(s, suffix) }

// TrimSuffix is [strings.TrimSuffix].
//
//go:noinline
func TrimSuffix(s, suffix string) string { return strings.TrimSuffix(s, suffix) }
