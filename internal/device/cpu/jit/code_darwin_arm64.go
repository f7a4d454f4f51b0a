//go:build !ios

package jit

import (
	"errors"
	"runtime"
	"sync"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

type systemFuncs struct{ protect, invalidate dynlib.Func }

var system = sync.OnceValues(func() (systemFuncs, error) {
	lib, err := dynlib.Open("/usr/lib/libSystem.B.dylib")
	if err != nil {
		return systemFuncs{}, err
	}
	f := systemFuncs{lib.Func("pthread_jit_write_protect_np"), lib.Func("sys_icache_invalidate")}
	if f.protect == 0 || f.invalidate == 0 {
		return f, errors.ErrUnsupported
	}
	return f, nil
})

// install copies code to MAP_JIT pages. Each thread can either write all such
// pages or run them, and starts out running them.
func install(pages, code []byte) error {
	f, err := system()
	if err != nil {
		return err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	f.protect.Call([]uintptr{0})
	copy(pages, code)
	f.protect.Call([]uintptr{1})
	f.invalidate.Call([]uintptr{uintptr(addressOf(pages)), uintptr(len(pages))})
	return nil
}
