// Package clock times short things. Package time will not do on Windows, where
// it advances by half a millisecond at best.
package clock

import "time"

// Now returns a positive time since some fixed moment. It never goes back.
//
//go:noinline
func Now() time.Duration { return now() }
