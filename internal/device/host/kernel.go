package host

import (
	"context"
	"errors"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A program keeps the engine's program open while launches of it are queued.
type program struct {
	driver.Program
	mu    sync.Mutex
	users int
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	k, err := p.Program.Kernel(name)
	if err != nil {
		return nil, err
	}
	return &kernel{Kernel: k, program: p}, nil
}

func (p *program) Close() { p.use(-1) }

// use counts users. A function has no program, so p may be nil.
func (p *program) use(n int) {
	if p == nil {
		return
	}
	p.mu.Lock()
	p.users += n
	last := p.users == 0
	p.mu.Unlock()
	if last {
		p.Program.Close()
	}
}

// A kernel hands the engine nothing but host memory that is ready for use.
type kernel struct {
	driver.Kernel
	program *program
}

func (k *kernel) Run(ctx context.Context, l *driver.Launch) error {
	k.prepare(l.Args)
	return k.runPrepared(ctx, l, trace.Calls)
}

func (k *kernel) runPrepared(ctx context.Context, l *driver.Launch, lane trace.Lane) error {
	if l.Trace != nil {
		defer l.Trace.Time().Record(l.Command(lane, k.Signature().Name))
	}
	err := k.Kernel.Run(ctx, l)
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*driver.Fault](err); ok {
		f.Kernel = k.Signature().Name
	}
	return err
}

func (k *kernel) prepare(args []driver.Arg) {
	params := k.Signature().Params
	for i := range args {
		switch a := &args[i]; {
		case a.Kind == driver.ArgMemory:
			if a.Memory != nil {
				a.Image = a.Memory.(*memory).image
			}
			a.Kind, a.Data, a.Region = driver.ArgHost, bytesOf(a.Region), driver.Region{}
		case a.Kind != driver.ArgHost:
		case a.Zero:
			clear(a.Data)
			a.Zero = false
		case !a.Writable && (i >= len(params) || !params[i].Type.ReadOnly()):
			protect(args, a)
		}
	}
}

// protect gives the kernel a copy of a slice that it could write to but must
// not change.
func protect(args []driver.Arg, a *driver.Arg) {
	original, scratch := a.Data, allocate(len(a.Data), a.Data)
	for i := range args {
		if b := &args[i]; b.Kind == driver.ArgHost && driver.SameMemory(b.Data, original) {
			b.Data, b.Writable = scratch, true
		}
	}
	a.Writable = true
}
