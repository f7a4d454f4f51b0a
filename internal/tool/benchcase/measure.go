package benchcase

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/sys/clock"
)

// A Result is what a case gave on a device.
type Result struct {
	Build, Run time.Duration
	Outputs    []Digest
}

// Sums returns the sum of each output.
func (r *Result) Sums() []float64 { return sums(r.Outputs) }

func sums(outputs []Digest) (list []float64) {
	for _, d := range outputs {
		list = append(list, d.Sum)
	}
	return list
}

// Agree reports whether two lists of sums are finite, and the same within the
// tolerance for floating-point kernels.
func Agree(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(a, b float64) bool { return math.Abs(a-b) <= 1e-4*min(a, b) })
}

// Measure times compile, which builds the case's program on dev, and then the kernel.
func (c *Case) Measure(ctx context.Context, dev *cleat.Device, compile func() (*cleat.Program, error)) (*Result, error) {
	start := time.Now()
	prog, err := compile()
	if err != nil {
		return nil, err
	}
	defer prog.Close()
	t := trial{grid: c.Grid()}
	if t.kernel, err = c.kernel(prog); err != nil {
		return nil, err
	}
	built := time.Since(start)
	defer t.close()
	if err := t.bind(dev, c); err != nil {
		return nil, err
	}
	return t.measure(ctx, built)
}

// RunOnce launches a kernel with the case's arguments, on any grid.
func (c *Case) RunOnce(ctx context.Context, dev *cleat.Device, prog *cleat.Program, grid cleat.Range) (err error) {
	t := trial{grid: grid}
	if t.kernel, err = c.kernel(prog); err != nil {
		return err
	}
	defer t.close()
	if err := t.bind(dev, c); err != nil {
		return err
	}
	_, err = t.launch(ctx)
	return err
}

// A trial is a case on a device.
type trial struct {
	kernel   *cleat.Kernel
	grid     cleat.Range
	args     []any
	bindings []binding
}

func (t *trial) close() {
	for _, b := range t.bindings {
		if b.owned != nil {
			b.owned.Close()
		}
	}
	t.kernel.Close()
}

func (t *trial) bind(dev *cleat.Device, c *Case) error {
	args, params := c.Args, t.kernel.Params()
	if len(args) != len(params) {
		return fmt.Errorf("the number of arguments is %d in the header, and %d in the kernel", len(args), len(params))
	}
	for i, a := range args {
		p := &params[i]
		if !a.suits(p) || c.inGo && !a.takeWidth(p) {
			return fmt.Errorf("argument %s does not suit parameter %s, which is %s", a.text, p.Name, p.Type)
		}
		b, err := a.bind(dev, i)
		if err != nil {
			return fmt.Errorf("argument %s: %w", a.text, err)
		}
		t.args, t.bindings = append(t.args, b.value), append(t.bindings, b)
	}
	return nil
}

func (t *trial) launch(ctx context.Context) (time.Duration, error) {
	start := clock.Now()
	err := t.kernel.Run(ctx, t.grid, t.args...)
	return clock.Now() - start, err
}

// checked launches once, and also reads the outputs.
func (t *trial) checked(ctx context.Context) (took time.Duration, outputs []Digest, err error) {
	if took, err = t.launch(ctx); err != nil {
		return 0, nil, err
	}
	for _, b := range t.bindings {
		if b.read != nil {
			d, err := b.read(ctx)
			if err != nil {
				return 0, nil, err
			}
			outputs = append(outputs, d)
		}
	}
	return took, outputs, nil
}

func (t *trial) measure(ctx context.Context, built time.Duration) (*Result, error) {
	first, outputs, err := t.checked(ctx)
	if err != nil {
		return nil, err
	}
	compiled, best := jit.CompileTime(), time.Duration(math.MaxInt64)
	for runs, start := 0, time.Now(); runs < 3 || time.Since(start) < 300*time.Millisecond; runs++ {
		took, err := t.launch(ctx)
		if err != nil {
			return nil, err
		}
		best = min(best, took)
	}
	for _, b := range t.bindings {
		if b.zero != nil {
			if err := b.zero(ctx); err != nil {
				return nil, err
			}
		}
	}
	_, again, err := t.checked(ctx)
	if err != nil {
		return nil, err
	}
	if a, b := sums(outputs), sums(again); !Agree(a, b) {
		return nil, fmt.Errorf("the last launch differs from the first, or is not finite: the sums are %.9g, then %.9g", a, b)
	}
	// Some devices finish compiling in the first launch, and the built-in one
	// may compile again in any.
	return &Result{built + max(first-best, 0) + jit.CompileTime() - compiled, best, again}, nil
}

const idleKernel = "kernel void k(global float *a, global float *b, float s, int n) { if (n < 0) a[0] = b[0] * s; }"

// LaunchCost is the cost in microseconds of one launch of an idle kernel.
type LaunchCost struct{ Queued, Waited float64 }

// MeasureLaunch measures the cost of a launch on dev.
func MeasureLaunch(ctx context.Context, dev *cleat.Device) (cost LaunchCost, err error) {
	prog, err := dev.Compile(ctx, cleat.Text(idleKernel))
	if err != nil {
		return cost, err
	}
	k, err1 := prog.Kernel("k")
	b, err2 := cleat.Alloc[float32](dev, 256)
	q, err3 := dev.NewQueue()
	if err := errors.Join(err1, err2, err3); err != nil {
		return cost, err
	}
	grid := cleat.Grid(64)
	cost.Queued, err1 = perLaunch(ctx, q, func(i int) error { return q.Launch(k, grid, b, b, float32(i), int32(i)) })
	cost.Waited, err2 = perLaunch(ctx, q, func(i int) error { return k.Run(ctx, grid, b, b, float32(i), int32(i)) })
	return cost, errors.Join(err1, err2, q.Close(), b.Close(), k.Close(), prog.Close())
}

func perLaunch(ctx context.Context, q *cleat.Queue, launch func(int) error) (microseconds float64, err error) {
	const rounds, launches = 7, 2000
	best := time.Duration(math.MaxInt64)
	for range rounds {
		start := time.Now()
		for i := range launches {
			if err := launch(i); err != nil {
				return 0, err
			}
		}
		if err := q.Wait(ctx); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return 1e6 * best.Seconds() / launches, nil
}
