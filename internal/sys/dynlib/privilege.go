package dynlib

import "os"

// Privileged reports whether the process has rights that whoever set its
// environment may lack: it is setuid or setgid, has file capabilities, or is elevated.
func Privileged() bool { return privileged() }

// Getenv reads a variable that says where to find code. In a [Privileged] process it
// is empty, as the variables of the system's linker and of Khronos's loader are.
func Getenv(name string) string {
	if value := os.Getenv(name); value != "" && !Privileged() {
		return value
	}
	return ""
}
