package opencl

import "syscall"

// yield offers this core to another thread: the driver's worker, if the system
// woke it here.
func yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
