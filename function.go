package cleat

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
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
	runner, ok := d.drv.(driver.FunctionRunner)
	if !ok {
		return errs.Errorf("register %s: %w: only the built-in device runs Go functions", name, errors.ErrUnsupported)
	}
	f := reflect.ValueOf(fn)
	params, err := functionParams(f)
	if err != nil {
		return wrap("register "+name, err)
	}
	sig := &driver.Signature{Name: name, Params: params, MaxGroupSize: d.info.MaxGroupSize, PreferredGroup: 1}
	k := runner.Function(sig, func(ctx context.Context, l *driver.Launch) driver.Body { return goBody(ctx, f, l) })
	if !d.functions.add(name, k) {
		return errs.Errorf("register %s: the name is taken", name)
	}
	return nil
}

// A functionSet holds a device's registered functions.
type functionSet struct {
	mu     sync.Mutex
	byName map[string]driver.Kernel
}

// add reports whether the name was free.
func (s *functionSet) add(name string, k driver.Kernel) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byName[name] != nil {
		return false
	}
	if s.byName == nil {
		s.byName = map[string]driver.Kernel{}
	}
	s.byName[name] = k
	return true
}

func (s *functionSet) all() map[string]driver.Kernel {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.byName)
}

func functionParams(f reflect.Value) ([]lang.Param, error) {
	if f.Kind() != reflect.Func || f.IsNil() {
		return nil, errors.New("the kernel is not a function")
	}
	t := f.Type()
	if t.NumIn() == 0 || t.In(0) != reflect.TypeFor[*Work]() || t.IsVariadic() ||
		t.NumOut() > 1 || t.NumOut() == 1 && t.Out(0) != reflect.TypeFor[error]() {
		return nil, errs.Errorf("%v is not a func(*cleat.Work, parameters) that returns nothing or an error", t)
	}
	var params []lang.Param
	for i := 1; i < t.NumIn(); i++ {
		g := typeOf(t.In(i))
		p := lang.Param{Name: "#" + strconv.Itoa(i)}
		switch {
		case g.elem != nil && g.elem.errInC == nil:
			p.Type = &lang.Type{Kind: lang.Pointer, Space: lang.Global, Elem: deviceType(g.elem.Type)}
		case g.elem != nil:
			return nil, wrap("parameter "+p.Name, g.elem.errInC)
		case g.number != lang.Unknown:
			p.Type = lang.Scalar(g.number) // int will do for a value
		case g.errInC != nil || g.Kind() == reflect.Bool:
			return nil, errs.Errorf("parameter %s: a kernel cannot take a %v", p.Name, g)
		default:
			p.Type = deviceType(g.Type)
		}
		params = append(params, p)
	}
	return params, nil
}

func goBody(ctx context.Context, f reflect.Value, l *driver.Launch) driver.Body {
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
				err = &Fault{Kind: Panic, Access: Access{Pos: panicPosition(), WorkItem: w.current}, Detail: fmt.Sprint(p)}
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
func panicPosition() Position {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strs.HasPrefix(frame.Function, "runtime.") {
			return Position{File: frame.File, Line: frame.Line}
		}
	}
}

// Symbols lets [Program.Kernel] look last among the C functions of a shared
// library, or of the running process if the name is empty. It is for the
// built-in device; others ignore it. Such a kernel has this form:
//
//	struct cleat_work { size_t begin, end, size[3], offset[3]; };
//	void name(const struct cleat_work *work, void *const *args);
//
// A launch calls it from several threads, each time for the work-items from
// begin up to end, counted through the grid with dimension 0 varying fastest.
// args[i] points to the elements of a slice or a buffer (null if there are
// none), or to a value in its Go type.
//
// This code is trusted: nothing checks its arguments or its accesses, and its
// crash ends the process.
func Symbols(library string) BuildOption {
	return func(c *buildConfig) error {
		names, _ := c.symbols.(libraryNames)
		c.symbols = append(names, library)
		return nil
	}
}

// A symbolSource is libraryNames. As an interface, it lets only a program that calls
// [Symbols] link the code for C functions.
type symbolSource interface {
	open(d *Device) ([]driver.Library, error)
	typedFor(k *Kernel, args []operand) (*Kernel, error)
}

type libraryNames []string

// open opens nothing on a device that cannot run C functions.
func (names libraryNames) open(d *Device) (libraries []driver.Library, err error) {
	runner, ok := d.drv.(driver.FunctionRunner)
	if !ok {
		return nil, nil
	}
	for _, name := range names {
		l, err := runner.OpenLibrary(name)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, l)
	}
	return libraries, nil
}

// hostKernel finds a kernel that is not in the program's source.
func (p *Program) hostKernel(name string) (driver.Kernel, error) {
	registered := p.dev.functions.all()
	if k, ok := registered[name]; ok {
		return k, nil
	}
	sig := &driver.Signature{Name: name, Untyped: true, MaxGroupSize: p.dev.info.MaxGroupSize, PreferredGroup: 1}
	for _, l := range p.libraries {
		if k := l.Kernel(sig); k != nil {
			return k, nil
		}
	}
	places := []string{fmt.Sprintf("in %s (which has %s)", p.source, listOrNone(p.names))}
	if _, ok := p.dev.drv.(driver.FunctionRunner); ok {
		places = append(places, fmt.Sprintf("among the registered functions (%s)", listOrNone(lists.SortedKeys(registered))))
	}
	for _, l := range p.libraries {
		places = append(places, fmt.Sprintf("among the symbols of %v", l))
	}
	return nil, errs.Errorf("no kernel %q %s", name, strings.Join(places, ", nor "))
}

// typedFor returns a stand-in for a C function's kernel, with the parameters
// that the arguments imply. It shares k's handle, so k must be acquired.
func (libraryNames) typedFor(k *Kernel, args []operand) (*Kernel, error) {
	sig := *k.sig
	for i := range args {
		p := lang.Param{Name: "#" + strconv.Itoa(i+1), Type: &lang.Type{Kind: lang.Unknown, Name: "a C value"}}
		switch args[i].kind {
		case argSlice, argBuffer:
			p.Type = &lang.Type{Kind: lang.Pointer, Space: lang.Global, Elem: lang.Scalar(lang.Void)}
		case argValue:
		default:
			return nil, errors.New("a C function takes only slices, buffers and values, not " + args[i].typeName())
		}
		sig.Params = append(sig.Params, p)
	}
	return &Kernel{handle: k.handle, drv: k.drv, sig: &sig, nonUniform: k.nonUniform, matched: make([]atomic.Pointer[goType], len(args)), standsFor: k}, nil
}
