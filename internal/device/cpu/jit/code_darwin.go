//go:build !ios

package jit

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// mapCode asks for MAP_JIT memory. Under the hardened runtime that fails
// cleanly without the allow-jit entitlement, where running any other memory
// would end the process.
func mapCode(code []byte) (executable, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_JIT)
	if err != nil {
		return nil, fmt.Errorf("mapping machine code: %w", err)
	}
	if err := install(pages, code); err != nil {
		executable(pages).unmap()
		return nil, fmt.Errorf("mapping machine code: %w", err)
	}
	return pages, nil
}

// unmap cannot fail for a whole mapping.
func (e executable) unmap() { _ = unix.Munmap(e) }
