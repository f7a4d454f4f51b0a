package cpu

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
)

type program struct {
	checked *clc.Program
	opts    driver.Options
	engine  engine
	marks   bool // the engine counts statements

	mu      sync.Mutex
	kernels []*kernel
	statics map[string][]byte // program-scope variables
}

func (d *device) Build(ctx context.Context, src *driver.Source, opts *driver.Options) (driver.Program, error) {
	if m, err := driver.LoadModule(src, opts); err != nil {
		return nil, err
	} else if m != nil {
		return d.buildModule(ctx, m, src, opts)
	}
	checked, err := compile(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	p := d.newProgram(checked, opts)
	if opts.Check && opts.Watcher != nil {
		p.countStatements(src)
	}
	return p, nil
}

func (d *device) newProgram(checked *clc.Program, opts *driver.Options) *program {
	p := &program{checked: checked, opts: *opts, engine: d.engine, statics: map[string][]byte{}}
	if opts.Check {
		p.engine = checker
	}
	return p
}

// compile parses and checks a source.
func compile(ctx context.Context, src *driver.Source, opts *driver.Options) (*clc.Program, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o := clc.Options{FastMath: opts.FastMath, IncludeDirs: append(append([]string{}, opts.IncludeDirs...), ".")}
	for _, d := range opts.Defines {
		o.Defines = append(o.Defines, clc.Define{Name: d.Name, Value: d.Value})
	}
	if opts.Standard != "" {
		if err := o.SetVersion(opts.Standard); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(opts.DriverFlags); i++ {
		flag := opts.DriverFlags[i]
		if (flag == "-D" || flag == "-U" || flag == "-I") && i+1 < len(opts.DriverFlags) {
			i++
			flag += " " + opts.DriverFlags[i]
		}
		_ = o.Parse(flag) // a flag that OpenCL does not define is for some driver
	}
	if src.FS != nil {
		o.ReadFile = func(name string) ([]byte, error) {
			if !fs.ValidPath(name) {
				return nil, fs.ErrNotExist
			}
			return fs.ReadFile(src.FS, name)
		}
	}
	checked, err := clc.Compile(src.Name, string(src.Text), o)
	return checked, buildError(err)
}

// buildError turns the front end's report into the seam's. Other errors pass.
func buildError(err error) error {
	e, ok := errors.AsType[*clc.Error](err)
	if !ok {
		return err
	}
	out := &driver.BuildError{Log: e.Log()}
	for _, d := range e.Diagnostics {
		for _, d := range append([]clc.Diagnostic{d}, d.Notes...) {
			out.Diagnostics = append(out.Diagnostics,
				driver.Diagnostic{Pos: driver.Position(d.Position), Severity: d.Severity.String(), Message: d.Message})
		}
	}
	return out
}

func (p *program) KernelNames() []string { return kernelNames(p.checked.Kernels) }

func kernelNames(kernels []*ast.Func) []string {
	names := make([]string, len(kernels))
	for i, k := range kernels {
		names[i] = k.Name
	}
	return names
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	decl := p.checked.Kernel(name)
	f, err := p.checked.Lower(decl, clc.LowerOptions{Uninitialised: p.opts.Check, Marks: p.marks})
	if err != nil {
		return nil, buildError(err)
	}
	return p.addKernel(f, decl), nil
}

func (p *program) addKernel(f *ir.Func, decl *ast.Func) *kernel {
	k := newKernel(p, f, params(decl))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k)
	return k
}

func (p *program) Log() string {
	var log strings.Builder
	for _, d := range p.checked.Warnings {
		log.WriteString(d.String())
	}
	return log.String()
}

func (p *program) Close() {
	for _, k := range p.kernels {
		k.close()
	}
}

// static returns the memory of a program-scope variable.
func (p *program) static(r *ir.Region) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	data, ok := p.statics[r.Name]
	if !ok {
		data = alignedBytes(r.Size)
		copy(data, r.Init)
		p.statics[r.Name] = data
	}
	return data
}

// alignedBytes returns zeroed memory that is fit for atomics.
func alignedBytes(n int64) []byte {
	words := make([]uint64, (n+7)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), n)
}
