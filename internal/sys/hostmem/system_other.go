//go:build !linux

package hostmem

import "math"

func processLimit() uint64 { return math.MaxUint64 }

func preferHugePages([]byte) {}
