package cl

import (
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// A frame is the heap memory of one call into a driver. C must never get the
// address of a Go stack, which can move. So small values are copied into the
// frame, which spares the caller an allocation, and other pointers are held
// by it, which puts their targets on the heap and keeps them alive.
//
// Every binding calls the methods below, so the larger ones are not inlined.
type frame struct {
	fn      dynlib.Func
	guarded bool
	args    [maxArgs]uintptr
	held    []unsafe.Pointer
	used    int // words of scratch
	scratch [64]uint64
	code    int32 // where errcode_ret points
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame(fn dynlib.Func) *frame {
	f := frames.Get().(*frame)
	f.fn, f.guarded, f.code = fn, false, SUCCESS
	return f
}

// begin prepares a call to a function of the driver that owns object. It
// returns invalid if no driver does.
func begin(id funcID, object uintptr, invalid Error) (*frame, error) {
	s := current()
	if len(s.platforms) == 0 {
		return nil, INVALID_OPERATION
	}
	p := s.owner(object)
	if p == nil {
		return nil, invalid
	}
	return p.begin(id)
}

func (p *platform) begin(id funcID) (*frame, error) {
	if p.funcs[id] == 0 {
		return nil, lacks(functions[id].name)
	}
	f := newFrame(p.funcs[id])
	f.guarded = functions[id].guarded
	return f, nil
}

// end recycles the frame. If a panic skips it, the collector takes the frame.
//
//go:noinline
func (f *frame) end() {
	clear(f.held)
	f.held, f.used = f.held[:0], 0
	frames.Put(f)
}

// finish ends the frame, and converts the status of its call.
//
//go:noinline
func (f *frame) finish(code uintptr) error {
	f.end()
	return status(code)
}

// callOn is the whole binding of a function that takes only an object.
//
//go:noinline
func callOn(id funcID, object uintptr, invalid Error) error {
	f, err := begin(id, object, invalid)
	if err != nil {
		return err
	}
	return f.finish(f.call(object))
}

func (f *frame) codeAddress() uintptr { return uintptr(unsafe.Pointer(&f.code)) }

func (f *frame) call(args ...uintptr) (r uintptr) {
	list := f.args[:copy(f.args[:], args)]
	if f.guarded {
		dynlib.KeepSignals(func() { r = f.fn.Call(list) })
		return r
	}
	return f.fn.Call(list)
}

// hold returns the address of memory that stays in place until the call ends.
//
//go:noinline
func (f *frame) hold(p unsafe.Pointer) uintptr {
	f.held = append(f.held, p)
	return uintptr(p)
}

// copyOf returns a copy of size bytes without pointers, or nil if p is nil.
//
//go:noinline
func (f *frame) copyOf(p unsafe.Pointer, size uintptr) unsafe.Pointer {
	if p == nil {
		return nil
	}
	var dst unsafe.Pointer
	if words := int(size/8 + 1); words <= len(f.scratch)-f.used {
		dst = unsafe.Pointer(&f.scratch[f.used])
		f.used += words
	} else {
		dst = unsafe.Pointer(&make([]uint64, words)[0])
		f.hold(dst)
	}
	copyBytes(dst, p, size)
	return dst
}

// copyList returns the address of a copy of n elements, or null if there are none, as
// OpenCL requires.
//
//go:noinline
func (f *frame) copyList(first unsafe.Pointer, n int, size uintptr) uintptr {
	if n == 0 {
		return 0
	}
	return uintptr(f.copyOf(first, uintptr(n)*size))
}

//go:noinline
func copyBytes(dst, src unsafe.Pointer, size uintptr) {
	if dst != nil {
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
	}
}

func (f *frame) text(s string) uintptr {
	return f.hold(unsafe.Pointer(unsafe.StringData(s + "\x00")))
}

func (f *frame) texts(list []string) uintptr {
	addrs := make([]uintptr, len(list))
	for i, s := range list {
		addrs[i] = f.text(s)
	}
	return holdSlice(f, addrs)
}

// stage returns a copy of *p for C to read or write, or nil if p is nil.
func stage[T any](f *frame, p *T) *T {
	return (*T)(f.copyOf(unsafe.Pointer(p), unsafe.Sizeof(*p)))
}

func unstage[T any](dst, staged *T) {
	if dst != nil {
		*dst = *staged
	}
}

func addr[T any](staged *T) uintptr { return uintptr(unsafe.Pointer(staged)) }

// copySlice and holdSlice give null for an empty slice, as OpenCL requires.
func copySlice[T any](f *frame, s []T) uintptr {
	return f.copyList(unsafe.Pointer(unsafe.SliceData(s)), len(s), unsafe.Sizeof(s[0]))
}

func holdSlice[T any](f *frame, s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return f.hold(unsafe.Pointer(&s[0]))
}

// terminated adds the closing zero to a property list.
func terminated[T ~int | ~uint64](f *frame, list []T) uintptr {
	if len(list) == 0 {
		return 0
	}
	return copySlice(f, append(list[:len(list):len(list)], 0))
}

func boolean(b bool) uintptr {
	if b {
		return TRUE
	}
	return FALSE
}

func first[T ~uintptr](objects []T) uintptr {
	if len(objects) == 0 {
		return 0
	}
	return uintptr(objects[0])
}
