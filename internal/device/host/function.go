package host

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/cpu/sched"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// A Body runs the work-items from begin up to end of one launch, counted with
// dimension 0 varying fastest. It is called from many goroutines at once.
type Body func(begin, end int) error

// Function returns a kernel that is host code. For each launch, start is given
// the arguments, all in host memory, and a context that ends if the launch is
// stopped.
func Function(sig *driver.Signature, start func(context.Context, *driver.Launch) Body) driver.Kernel {
	return &kernel{Kernel: &function{sig: sig, start: start}}
}

type function struct {
	sig   *driver.Signature
	start func(context.Context, *driver.Launch) Body
	pace  sched.Pace
}

func (f *function) Signature() *driver.Signature { return f.sig }

func (f *function) Run(ctx context.Context, l *driver.Launch) error {
	stopped, stop := context.WithCancel(ctx)
	defer stop()
	j := &job{items: int64(l.Global[0] * l.Global[1] * l.Global[2]), body: f.start(stopped, l), stop: stop}
	err := sched.Run(ctx, l.Life, j, j.items, &f.pace)
	if ctx.Err() != nil {
		return ctx.Err() // the body may have left early, before the scheduler noticed
	}
	return err
}

type job struct {
	items int64
	body  Body
	stop  func()
}

func (j *job) Units() int64           { return j.items }
func (j *job) Run(lo, hi int64) error { return j.body(int(lo), int(hi)) }
func (j *job) Stop()                  { j.stop() }
func (j *job) Release()               {}
