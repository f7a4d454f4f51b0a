package cleat

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/host"
)

// A Work is a share of a launch's work-items, given to a kernel written in Go.
// It is valid only during that call, on its goroutine.
type Work struct {
	ctx          context.Context
	size, offset [3]int
	begin, end   int
	current      [3]int
}

// Items yields the global ids of the share's work-items. It ends early if the
// launch is stopped.
func (w *Work) Items() iter.Seq[[3]int] {
	return func(yield func([3]int) bool) {
		id := w.id(w.begin)
		for n := w.begin; n < w.end && w.ctx.Err() == nil; n++ {
			if w.current = id; !yield(id) {
				return
			}
			for d := range id {
				if id[d]++; id[d] < w.offset[d]+w.size[d] {
					break
				}
				id[d] = w.offset[d]
			}
		}
	}
}

func (w *Work) id(n int) (id [3]int) {
	for d, size := range w.size {
		id[d], n = w.offset[d]+n%size, n/size
	}
	return id
}

// Size returns the size of the whole grid; unused dimensions are 1.
func (w *Work) Size() [3]int { return w.size }

// Context ends when the launch is cancelled or another share fails. Go code
// cannot be stopped from outside, so a long work-item should watch it.
func (w *Work) Context() context.Context { return w.ctx }

// Register makes a Go function a kernel of the built-in device, which
// [Program.Kernel] finds when the program has none of that name. On any other
// device it fails with [errors.ErrUnsupported].
//
// The function takes a [*Work] and then the kernel's parameters: slices, which
// are global pointers, and values. It returns nothing or an error. A launch
// calls it from several goroutines, each time for a share of the work-items;
// there are no work-groups. A panic is a [*Fault].
func (d *Device) Register(name string, fn any) error {
	if err := d.use(); err != nil {
		return wrap("register "+name, err)
	}
	defer d.release()
	if d.info.Kind != driver.Builtin {
		return fmt.Errorf("register %s: %w: only the built-in device runs Go functions", name, errors.ErrUnsupported)
	}
	f := reflect.ValueOf(fn)
	params, err := functionParams(f)
	if err != nil {
		return wrap("register "+name, err)
	}
	sig := &driver.Signature{Name: name, Params: params, MaxGroupSize: d.info.MaxGroupSize, PreferredGroup: 1}
	k := host.Function(sig, func(ctx context.Context, l *driver.Launch) host.Body { return goBody(ctx, f, l) })
	if _, taken := d.functions.LoadOrStore(name, k); taken {
		return fmt.Errorf("register %s: the name is taken", name)
	}
	return nil
}

func functionParams(f reflect.Value) ([]driver.Param, error) {
	if f.Kind() != reflect.Func || f.IsNil() {
		return nil, errors.New("the kernel is not a function")
	}
	t := f.Type()
	if t.NumIn() == 0 || t.In(0) != reflect.TypeFor[*Work]() || t.IsVariadic() ||
		t.NumOut() > 1 || t.NumOut() == 1 && t.Out(0) != reflect.TypeFor[error]() {
		return nil, fmt.Errorf("%v is not a func(*cleat.Work, parameters) that returns nothing or an error", t)
	}
	var params []driver.Param
	for i := 1; i < t.NumIn(); i++ {
		g := typeOf(t.In(i))
		p := driver.Param{Name: "#" + strconv.Itoa(i)}
		switch {
		case g.elem != nil && g.elem.err == nil:
			p.Type = &driver.Type{Kind: driver.Pointer, Space: driver.Global, Elem: deviceType(g.elem.Type)}
		case g.elem != nil:
			return nil, wrap("parameter "+p.Name, g.elem.err)
		case g.number != driver.Unknown && g.size == driver.Scalar(g.number).Size:
			p.Type = driver.Scalar(g.number) // int will do for a value
		case g.Kind() == reflect.Int: // where it has 32 bits
			p.Type = driver.Scalar(driver.Int)
		case g.Kind() == reflect.Uint:
			p.Type = driver.Scalar(driver.UInt)
		case g.err != nil || g.Kind() == reflect.Bool:
			return nil, fmt.Errorf("parameter %s: a kernel cannot take a %v", p.Name, g)
		default:
			p.Type = deviceType(g.Type)
		}
		params = append(params, p)
	}
	return params, nil
}

// deviceType returns the OpenCL C type with the layout of plain data.
func deviceType(g reflect.Type) *driver.Type {
	size := int(g.Size())
	switch kind, n := lanesOf(g); {
	case g.Kind() == reflect.Struct:
		t := &driver.Type{Kind: driver.Struct, Name: g.String(), Size: size}
		for _, f := range dataFields(g) {
			t.Fields = append(t.Fields, driver.Field{Name: f.Name, Offset: int(f.Offset), Type: deviceType(f.Type)})
		}
		return t
	case kind > driver.Bool && n > 1 && driver.VectorOf(kind, n).Size == size:
		return driver.VectorOf(kind, n)
	case g.Kind() == reflect.Array:
		return &driver.Type{Kind: driver.Array, Size: size, Elem: deviceType(g.Elem()), Len: g.Len()}
	}
	return driver.Scalar(scalarKind(g))
}

func goBody(ctx context.Context, f reflect.Value, l *driver.Launch) host.Body {
	args := make([]reflect.Value, len(l.Args))
	for i, a := range l.Args {
		t, data := f.Type().In(i+1), unsafe.Pointer(unsafe.SliceData(a.Data))
		if t.Kind() == reflect.Slice {
			args[i] = reflect.SliceAt(t.Elem(), data, len(a.Data)/int(t.Elem().Size()))
		} else {
			args[i] = reflect.NewAt(t, data).Elem()
		}
	}
	return func(begin, end int) (err error) {
		w := &Work{ctx: ctx, size: l.Global, offset: l.Offset, begin: begin, end: end}
		w.current = w.id(begin)
		defer func() {
			if p := recover(); p != nil {
				err = &driver.Fault{Kind: driver.Panic, WorkItem: w.current, Pos: panicPosition(), Detail: fmt.Sprint(p)}
			}
		}()
		if out := f.Call(append([]reflect.Value{reflect.ValueOf(w)}, args...)); len(out) == 1 {
			err, _ = out[0].Interface().(error)
		}
		return err
	}
}

// panicPosition is called by a deferred function, and returns where the panic
// began.
func panicPosition() driver.Position {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return driver.Position{File: frame.File, Line: frame.Line}
		}
	}
}
