// Package errs makes errors with a plain call. Go expands [fmt.Errorf] at each use,
// which adds up in code that every program carries.
package errs

import (
	"cmp"
	"errors"
	"fmt"
)

// Join is [errors.Join].
//
//go:noinline
func Join(errs ...error) error { return errors.Join(errs...) }

// Errorf is [fmt.Errorf].
//
//go:noinline
func Errorf(format string, args ...any) error { return fmt.Errorf(format, args...) }

// First returns the first error that is not nil, as cmp.Or would.
//
//go:noinline
func First(errs ...error) error { return cmp.Or(errs...) }
