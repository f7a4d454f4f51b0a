//go:build !linux

package hostmem

func protection([]byte) (readable, writable, known bool) { return false, false, false }
