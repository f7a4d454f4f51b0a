package host

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/cpu/sched"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// Function implements [driver.FunctionRunner].
func (*device) Function(sig *driver.Signature, start func(context.Context, *driver.Launch) driver.Body) driver.Kernel {
	return newFunction(sig, start)
}

func newFunction(sig *driver.Signature, start func(context.Context, *driver.Launch) driver.Body) driver.Kernel {
	return &kernel{Kernel: &function{sig: sig, start: start, pace: sched.Pace{MayBlock: true}}}
}

type function struct {
	sig   *driver.Signature
	start func(context.Context, *driver.Launch) driver.Body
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
	body  driver.Body
	stop  func()
}

func (j *job) Units() int64           { return j.items }
func (j *job) Run(lo, hi int64) error { return j.body(int(lo), int(hi)) }
func (j *job) Stop()                  { j.stop() }
func (j *job) Release()               {}
