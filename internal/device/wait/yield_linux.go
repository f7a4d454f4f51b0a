package wait

import (
	"syscall"
	"time"
)

// yield offers this core to another thread: the driver's worker, if the system
// woke it here.
func yield() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }

// nap sleeps for at most about d, more exactly than time.Sleep.
func nap(d time.Duration) {
	t := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&t, nil)
}
