package host

import (
	"context"
	"errors"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/hostmem"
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

// Private implements [driver.PrivateProgram].
func (p *program) Private() bool { return driver.IsPrivate(p.Program) }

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
	params := k.Signature().Params
	for i := range l.Args {
		switch a := &l.Args[i]; {
		case a.Kind != driver.ArgHost:
		case a.Zero:
			clear(a.Data)
			a.Zero = false
		case a.Writable || i < len(params) && params[i].Type.ReadOnly():
		case len(a.Data) == 0:
			a.Writable = true
		default:
			scratch, err := protect(l.Args, a.Data)
			if err != nil {
				return err
			}
			defer scratch.Release()
		}
	}
	exposeMemory(l.Args)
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
	if f, ok := errors.AsType[*lang.Fault](err); ok {
		f.Kernel = k.Signature().Name
	}
	return err
}

// exposeMemory replaces buffers and images by their bytes.
func exposeMemory(args []driver.Arg) {
	for i := range args {
		a := &args[i]
		if a.Kind != driver.ArgMemory {
			continue
		}
		a.Kind, a.Data, a.Region = driver.ArgHost, bytesOf(a.Region), driver.Region{}
	}
}

// protect gives the kernel a copy of a slice that it could write to but must
// not change.
func protect(args []driver.Arg, slice []byte) (*hostmem.Block, error) {
	scratch, err := allocate(len(slice), slice)
	if err != nil {
		return nil, err
	}
	for i := range args {
		if a := &args[i]; a.Kind == driver.ArgHost && driver.SameMemory(a.Data, slice) {
			a.Data, a.Writable = scratch.Data, true
		}
	}
	return scratch, nil
}
