//go:build !windows

package clock

import "time"

var epoch = time.Now().Add(-time.Nanosecond)

func now() time.Duration { return time.Since(epoch) }
