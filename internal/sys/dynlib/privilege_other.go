//go:build !linux && !windows

package dynlib

import "os"

func privileged() bool { return os.Getuid() != os.Geteuid() || os.Getgid() != os.Getegid() }
