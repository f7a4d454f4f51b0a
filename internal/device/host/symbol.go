package host

import (
	"context"
	"fmt"
	"runtime"
	"structs"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

type library struct {
	name string
	lib  dynlib.Library
}

// OpenLibrary implements [driver.FunctionRunner].
func (*device) OpenLibrary(name string) (driver.Library, error) {
	l := library{name: name}
	var err error
	switch {
	case !dynlib.Supported:
		err = dynlib.ErrUnsupported
	case name != "":
		dynlib.KeepSignals(func() { l.lib, err = dynlib.Open(name) })
	default:
		l.lib, err = dynlib.Process()
	}
	if err != nil {
		return nil, fmt.Errorf("loading %v: %w", l, err)
	}
	return l, nil
}

func (l library) String() string {
	if l.name == "" {
		return "the running process"
	}
	return l.name
}

// A span is the first parameter of a C kernel. Package cleat documents it.
type span struct {
	_            structs.HostLayout
	begin, end   uint
	size, offset [3]uint
}

// maxSpan bounds the work-items of one call, since a launch can be stopped
// only between calls.
const maxSpan = 1 << 16

func (l library) Kernel(sig *driver.Signature) driver.Kernel {
	fn := l.lib.Func(sig.Name)
	if fn == 0 {
		return nil
	}
	return newFunction(sig, func(ctx context.Context, l *driver.Launch) driver.Body {
		args := make([]unsafe.Pointer, len(l.Args)+1)
		for i, a := range l.Args {
			if len(a.Data) > 0 {
				args[i] = unsafe.Pointer(&a.Data[0])
			}
		}
		return func(begin, end int) error {
			s := new(span)
			for d := range s.size {
				s.size[d], s.offset[d] = uint(l.Global[d]), uint(l.Offset[d])
			}
			var pinner runtime.Pinner
			pinner.Pin(s)
			pinner.Pin(&args[0])
			defer pinner.Unpin()
			words := []uintptr{uintptr(unsafe.Pointer(s)), uintptr(unsafe.Pointer(&args[0]))}
			for ; begin < end && ctx.Err() == nil; begin += maxSpan {
				s.begin, s.end = uint(begin), uint(min(end, begin+maxSpan))
				fn.Call(words)
			}
			return nil
		}
	})
}
