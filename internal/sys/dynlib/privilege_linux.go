package dynlib

import (
	"slices"

	"golang.org/x/sys/unix"
)

// privileged asks the kernel, which also knows of capabilities, and remembers
// how the process started after it has changed its IDs.
func privileged() bool {
	const atSecure = 23
	vector, err := unix.Auxv()
	if err != nil { // Go is not the main program
		return unix.Getuid() != unix.Geteuid() || unix.Getgid() != unix.Getegid()
	}
	return slices.Contains(vector, [2]uintptr{atSecure, 1})
}
