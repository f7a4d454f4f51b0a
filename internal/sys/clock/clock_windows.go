package clock

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter").Addr()
	frequency = query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
	epoch     = query(counter) - 1
)

// query calls a function that cannot fail.
func query(function uintptr) (n time.Duration) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&n)))
	return n
}

func now() time.Duration {
	ticks := query(counter) - epoch
	return ticks/frequency*time.Second + ticks%frequency*time.Second/frequency
}
