//go:build (linux || freebsd) && (amd64 || arm64)

package jit

import (
	"golang.org/x/sys/unix"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

func mapCode(code []byte) (executable, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, errs.Errorf("mapping machine code: %w", err)
	}
	copy(pages, code)
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		executable(pages).unmap()
		return nil, errs.Errorf("mapping machine code: %w", err)
	}
	flush(&pages[0], len(pages))
	return pages, nil
}

// unmap cannot fail for a whole mapping.
func (e executable) unmap() { _ = unix.Munmap(e) }
