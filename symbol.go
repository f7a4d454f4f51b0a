package cleat

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/host"
)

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
	return func(c *buildConfig) error { c.libraries = append(c.libraries, library); return nil }
}

func openLibraries(names []string) ([]host.Library, error) {
	var libraries []host.Library
	for _, name := range names {
		l, err := host.OpenLibrary(name)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, l)
	}
	return libraries, nil
}

// hostKernel finds a kernel that is not in the program's source.
func (p *Program) hostKernel(name string) (driver.Kernel, error) {
	if k, ok := p.dev.functions.Load(name); ok {
		return k.(driver.Kernel), nil
	}
	sig := &driver.Signature{Name: name, Untyped: true, MaxGroupSize: p.dev.info.MaxGroupSize, PreferredGroup: 1}
	for _, l := range p.libraries {
		if k := l.Kernel(sig); k != nil {
			return k, nil
		}
	}
	places := []string{fmt.Sprintf("in %s (which has %s)", p.source, listOrNone(p.names))}
	if p.dev.info.Kind == driver.Builtin {
		var registered []string
		for name := range maps.Collect(p.dev.functions.Range) {
			registered = append(registered, name.(string))
		}
		slices.Sort(registered)
		places = append(places, fmt.Sprintf("among the registered functions (%s)", listOrNone(registered)))
	}
	for _, l := range p.libraries {
		places = append(places, fmt.Sprintf("among the symbols of %v", l))
	}
	return nil, fmt.Errorf("no kernel %q %s", name, strings.Join(places, ", nor "))
}

// typedFor returns a stand-in for a C function's kernel, with the parameters
// that the arguments imply. It shares k's handle, so k must be acquired.
func (k *Kernel) typedFor(args []Arg) (*Kernel, error) {
	sig := *k.sig
	for i := range args {
		p := driver.Param{Name: "#" + strconv.Itoa(i+1), Type: &driver.Type{Kind: driver.Unknown, Name: "a C value"}}
		switch args[i].op.kind {
		case argSlice, argBuffer:
			p.Type = &driver.Type{Kind: driver.Pointer, Space: driver.Global, Elem: driver.Scalar(driver.Void)}
		case argValue:
		default:
			return nil, errors.New("a C function takes only slices, buffers and values, not " + args[i].op.typeName())
		}
		sig.Params = append(sig.Params, p)
	}
	return &Kernel{handle: k.handle, drv: k.drv, sig: &sig, nonUniform: k.nonUniform, matched: make([]atomic.Pointer[goType], len(args))}, nil
}
