//go:build unix

package hostmem

import (
	"golang.org/x/sys/unix"
)

const canMap = true

func mapPages(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func unmapPages(b []byte) { _ = unix.Munmap(b) } // it fails only for what was not mapped
