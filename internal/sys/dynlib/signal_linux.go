//go:build amd64 || arm64

package dynlib

import (
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

// action is the kernel's struct sigaction.
type action struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// altStack is the kernel's stack_t.
type altStack struct {
	base  uintptr
	flags int32
	size  uintptr
}

const (
	sigDefault  = 0
	sigIgnore   = 1
	saOnStack   = 0x08000000
	saResetHand = 0x80000000
)

var guard struct {
	sync.Mutex
	active int
	saved  [32]action // taken when no guarded call was running
}

// KeepSignals runs fn and then puts back the signal handlers, and the thread's
// signal stack, that foreign code replaced meanwhile. Drivers that embed LLVM
// install its crash handlers, under which a nil dereference that Go would
// recover from ends the process. Calls may overlap.
func KeepSignals(fn func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var stack altStack
	sigaltstack(nil, &stack)
	defer sigaltstack(&stack, nil)

	guard.Lock()
	if guard.active == 0 {
		for sig := 1; sig < len(guard.saved); sig++ {
			sigaction(sig, nil, &guard.saved[sig])
		}
	}
	guard.active++
	guard.Unlock()
	defer restoreSignals()
	fn()
}

func restoreSignals() {
	guard.Lock()
	defer guard.Unlock()
	guard.active--
	goHandler := guard.saved[syscall.SIGSEGV].handler
	for sig := 1; sig < len(guard.saved); sig++ {
		var now action
		sigaction(sig, nil, &now)
		saved := &guard.saved[sig]
		switch {
		case now == *saved:
			continue
		case now.handler == sigIgnore, now.handler == goHandler && saved.handler <= sigIgnore:
			// The program called signal.Ignore or signal.Notify.
			*saved = now
		case sig == int(syscall.SIGFPE) && now.handler != sigDefault && now.flags&saResetHand == 0:
			// PoCL steps over a kernel's integer division by zero in this
			// handler. Go tests its divisors and needs none. A one-shot
			// handler is a crash reporter, and goes like the others.
			now.flags |= saOnStack
			*saved = now
		}
		sigaction(sig, saved, nil)
	}
}

// Neither call can fail with valid pointers and signals that were readable.

func sigaction(sig int, set, old *action) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(old.mask), 0, 0)
}

func sigaltstack(set, old *altStack) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), 0)
}
