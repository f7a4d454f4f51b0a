package cpu

import (
	"context"
	"errors"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/spirv"
)

// A moduleProgram is a program from SPIR-V.
type moduleProgram struct {
	*program
	declared []*ast.Func // with the initializers
	names    []string
	built    *spirv.Program
	log      string
}

func (d *device) buildModule(ctx context.Context, m *spirv.Module, src *driver.Source, opts *driver.Options) (driver.Program, error) {
	built, err := m.Build(src.Name, opts.FastMath || slices.Contains(opts.DriverFlags, "-cl-fast-relaxed-math"))
	if _, ok := errors.AsType[*clc.Error](err); ok {
		return nil, buildError(err)
	} else if err != nil {
		return nil, driver.ModuleError(src, err)
	}
	p := &moduleProgram{d.newProgram(nil, opts), slices.Concat(m.Kernels, m.Initializers), kernelNames(m.Kernels), built, driver.ModuleLog(src, built.Translation)}
	return driver.Initialize(ctx, p, m)
}

func (p *moduleProgram) KernelNames() []string { return p.names }

func (p *moduleProgram) Log() string { return p.log }

func (p *moduleProgram) Kernel(name string) (driver.Kernel, error) {
	decl := p.declared[slices.IndexFunc(p.declared, func(k *ast.Func) bool { return k.Name == name })]
	f, err := p.built.Lower(decl)
	if err != nil {
		return nil, buildError(err)
	}
	return p.addKernel(f, decl), nil
}
