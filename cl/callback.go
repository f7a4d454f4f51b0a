package cl

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/once"
)

// A process can make only a few C function pointers, so there is one for each
// number of parameters. The user data, always last, is a key into callbacks.
var (
	callbacks    sync.Map // uintptr to callback
	lastCallback atomic.Uintptr

	entry2 = entry(func(a, key uintptr) uintptr { return invoke(key, a, 0, 0) })
	entry3 = entry(func(a, b, key uintptr) uintptr { return invoke(key, a, b, 0) })
	entry4 = entry(func(a, b, c, key uintptr) uintptr { return invoke(key, a, b, c) })

	// A native kernel has no user data, so its key leads its arguments.
	entryNative = entry(func(args uintptr) uintptr { return invoke(word(args, 0), args+nativeHeader, 0, 0) })
)

const nativeHeader = 16

type callback struct {
	run     func(a, b, c uintptr)
	repeats bool
}

// A closure is a C function pointer and the user data that goes with it.
type closure struct{ fn, key uintptr }

//go:noinline
func entry(fn any) func() dynlib.Func {
	return once.Value(func() dynlib.Func { return dynlib.Callback(fn) })
}

func register(entry func() dynlib.Func, c callback) closure {
	key := lastCallback.Add(1)
	callbacks.Store(key, c)
	return closure{uintptr(entry()), key}
}

func invoke(key, a, b, c uintptr) uintptr {
	if v, ok := callbacks.Load(key); ok {
		cb := v.(callback)
		if !cb.repeats {
			callbacks.Delete(key)
		}
		cb.run(a, b, c)
	}
	return 0
}

// settle forgets the callback if the call that took it failed.
func (c closure) settle(err error) error {
	if err != nil {
		callbacks.Delete(c.key)
	}
	return err
}

func objectClosure[H ~uintptr](fn func(H)) closure {
	if fn == nil {
		return closure{}
	}
	return register(entry2, callback{run: func(object, _, _ uintptr) { fn(H(object)) }})
}

func eventClosure(fn func(Event, int32)) closure {
	if fn == nil {
		return closure{}
	}
	return register(entry3, callback{run: func(event, status, _ uintptr) { fn(Event(event), int32(status)) }})
}

// noticeClosure lasts as long as the process: before OpenCL 3.0 nothing tells
// when a context is gone.
func noticeClosure(fn func(string, []byte)) closure {
	if fn == nil {
		return closure{}
	}
	return register(entry4, callback{repeats: true, run: func(text, data, size uintptr) {
		var private []byte
		if data != 0 {
			private = bytes.Clone(unsafe.Slice((*byte)(dynlib.Pointer(data)), size))
		}
		fn(dynlib.GoString(text), private)
	}})
}

func freeClosure(fn func(CommandQueue, []unsafe.Pointer)) closure {
	if fn == nil {
		return closure{}
	}
	return register(entry4, callback{run: func(queue, n, list uintptr) {
		fn(CommandQueue(queue), unsafe.Slice((*unsafe.Pointer)(dynlib.Pointer(list)), uint32(n)))
	}})
}
