package amd

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// thread takes all the work with comgr, which has global state and must stay on
// the thread that loaded it. It also owns what the callbacks work on.
var thread = sync.OnceValue(func() chan<- func() {
	work := make(chan func())
	go func() {
		runtime.LockOSThread()
		for f := range work {
			f()
		}
	}()
	return work
})

// A handle is one of comgr's opaque 64-bit structs, which pass as integers.
type handle = uintptr

// A session is a run of calls into comgr. After one fails, the rest do nothing.
type session struct {
	dynlib.Frame
	c    *Compiler
	err  error
	undo []func()
}

// with runs a session, frees what it made, and returns its first failure.
func (c *Compiler) with(run func(*session)) error {
	done := make(chan error)
	thread() <- func() {
		s := &session{c: c}
		dynlib.KeepSignals(func() {
			run(s)
			for _, free := range slices.Backward(s.undo) {
				free()
			}
		})
		s.Release()
		done <- s.err
	}
	return <-done
}

// A status is an amd_comgr_status_t.
type status uint32

const failed status = 1

func (s status) Error() string {
	if names := []string{1: "failed", 2: "invalid argument", 3: "out of resources"}; int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("status %d", uint32(s))
}

// try calls a function and leaves its failure to the caller.
func (s *session) try(name string, args ...uintptr) status {
	if s.err != nil {
		return failed
	}
	return status(s.c.funcs[name].Call(args))
}

func (s *session) call(name string, args ...uintptr) {
	if result := s.try(name, args...); result != 0 && s.err == nil {
		s.err = fmt.Errorf("amd_comgr_%s: %w", name, result)
	}
}

// get calls a function whose last parameter receives a word, or less.
func (s *session) get(name string, args ...uintptr) uintptr {
	out := new(uintptr)
	s.call(name, append(args, dynlib.Addr(&s.Frame, out))...)
	return *out
}

// own is get for an object that the function destroy frees.
func (s *session) own(name, destroy string, args ...uintptr) handle {
	h := s.get(name, args...)
	if s.err == nil {
		s.undo = append(s.undo, func() { s.c.funcs[destroy].Call([]uintptr{h}) })
	}
	return h
}

// read calls a function once for a size, and again for that many bytes.
func (s *session) read(name string, h handle) []byte {
	size := new(uintptr)
	s.call(name, h, dynlib.Addr(&s.Frame, size), 0)
	data := make([]byte, *size)
	s.call(name, h, dynlib.Addr(&s.Frame, size), s.Bytes(data))
	return data
}

// callback returns a C function that is made on first use, since a process has
// room for only so many.
func callback(fn any) func() uintptr {
	return sync.OnceValue(func() uintptr { return uintptr(dynlib.Callback(fn)) })
}
