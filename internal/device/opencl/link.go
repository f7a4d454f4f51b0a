package opencl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
)

// A linker has the steps that only a program of several units needs.
type linker struct {
	prepare func(units front.Units, version int, extensions []string, imports front.Imports) error
	build   func(*program, context.Context, front.Units, func(*front.Flat) string, *lang.Options) (*program, error)
}

// linking is nil until [EnableLinking].
var linking atomic.Pointer[linker]

// EnableLinking lets devices build a source from [front.Link]; see [lang.ErrNoLinker].
func EnableLinking() {
	front.EnableLinking()
	linking.Store(&linker{front.Units.ForLinker, (*program).buildUnits})
}

// buildUnits has the driver compile each unit, from the text given for it, and link them.
func (p *program) buildUnits(ctx context.Context, units front.Units, text func(*front.Flat) string, opts *lang.Options) (*program, error) {
	d := p.d
	if d.version < 120 {
		return nil, fmt.Errorf("%w: linking needs a driver of OpenCL 1.2 or later", errors.ErrUnsupported)
	}
	if d.AbortsOnExtern { // or else its optimiser takes a weak definition's zeros for the value
		plain := *opts
		plain.DriverFlags, opts = append(slices.Clip(opts.DriverFlags), "-cl-opt-disable"), &plain
	}
	var objects []*program
	var logs []string
	for _, unit := range units {
		object, err := (&program{d: d, source: unit.Name, compile: (*program).compileUnit}).buildFlat(ctx, unit, text(unit), opts)
		if err != nil {
			closeAll(objects)
			return nil, err
		}
		objects, logs = append(objects, object), append(logs, object.log)
	}
	p, err := p.link(ctx, objects)
	if err == nil {
		p.log = strings.Join(slices.DeleteFunc(append(logs, p.log), func(log string) bool { return log == "" }), "\n")
	}
	return p, err
}

func (p *program) compileUnit(flags string) error {
	return cl.CompileProgram(p.handle, []cl.DeviceID{p.d.id}, flags, nil, nil, nil)
}

// link takes the objects over, and closes them when the driver is done with them.
func (p *program) link(ctx context.Context, objects []*program) (*program, error) {
	d, started := p.d, false
	linked, err := p.await(ctx, func() (cl.Program, error) { started = true; return 0, nil }, func() (err error) {
		defer closeAll(objects)
		handles := make([]cl.Program, len(objects))
		for i, o := range objects {
			handles[i] = o.handle
		}
		p.handle, err = cl.LinkProgram(d.context, []cl.DeviceID{d.id}, "", handles, nil)
		if p.handle != 0 {
			p.log = strings.TrimSpace(p.readLog())
		}
		if errors.Is(err, cl.LINK_PROGRAM_FAILURE) || errors.Is(err, cl.BUILD_PROGRAM_FAILURE) {
			return &lang.BuildError{Source: p.source, Diagnostics: parseLog(p.log), Log: cmp.Or(p.log, "error: the driver cannot link the units")}
		} else if err != nil {
			return err
		}
		return p.listKernels()
	})
	if !started {
		closeAll(objects)
	}
	return linked, err
}

func closeAll(programs []*program) {
	for _, p := range programs {
		p.Close()
	}
}
