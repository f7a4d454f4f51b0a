//go:build !ios

package jit

import "golang.org/x/sys/unix"

// install copies code to pages that are not executable meanwhile.
func install(pages, code []byte) error {
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	copy(pages, code)
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
}
