package cpu

import (
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

type program struct {
	checked  *front.Program
	settings driver.Settings
	engine   engine
	checking bool // the engine reports races and reads of uninitialised memory
	marks    bool // the engine counts statements

	mu      sync.Mutex
	kernels []*kernel
	statics map[string][]byte // program-scope variables
}

func (d *device) Build(ctx context.Context, src *lang.Source, opts *lang.Options, run driver.Settings) (driver.Program, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	checked, err := front.CheckToRun(src, opts)
	if err != nil {
		return nil, err
	}
	p := &program{checked: checked, settings: run, engine: d.engine, statics: map[string][]byte{}}
	if run.Check != nil {
		run.Check(p, src)
	}
	return driver.Initialize(ctx, p, checked.Initializers())
}

func (p *program) KernelNames() []string { return p.checked.KernelNames() }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	f, err := p.checked.Lower(name, front.LowerOptions{Uninitialised: p.checking, Marks: p.marks})
	if _, pastLimit := errors.AsType[*lang.BuildError](err); pastLimit {
		sig := driver.Signature{Name: name, Params: p.checked.Params(name), MaxGroupSize: maxGroupSize, PreferredGroup: preferredMultiple}
		return &oversized{sig, err}, nil
	}
	if err != nil {
		return nil, err
	}
	k := newKernel(p, f, p.checked.Params(name))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k)
	return k, nil
}

func (p *program) Log() string { return p.checked.Warnings }

// Private implements [driver.PrivateProgram].
func (p *program) Private() bool { return p.checked.HasVariables() }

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
