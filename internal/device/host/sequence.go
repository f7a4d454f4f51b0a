package host

import (
	"context"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A sequence runs on its caller's goroutine, and so has no queue's goroutine to wake.
type sequence struct {
	d     *device
	steps []driver.Step // prepared
}

// NewSequence implements [driver.Sequencer].
func (d *device) NewSequence(steps []driver.Step) (driver.Sequence, error) {
	steps = slices.Clone(steps)
	for i := range steps {
		if err := prepare(&steps[i]); err != nil {
			return nil, err
		}
	}
	return &sequence{d, steps}, nil
}

// prepare does what it can of a launch ahead of time.
func prepare(step *driver.Step) error {
	k, isLaunch := step.Kernel.(*kernel)
	if !isLaunch {
		return nil
	}
	step.Launch.Args = slices.Clone(step.Launch.Args)
	exposeMemory(step.Launch.Args)
	repeater, ok := k.Kernel.(driver.Repeater)
	if !ok {
		return nil
	}
	repeated, err := repeater.Repeat(&step.Launch)
	step.Kernel = &kernel{Kernel: repeated, program: k.program}
	return err
}

func (s *sequence) Run(ctx context.Context) error {
	for i := range s.steps {
		err := ctx.Err()
		switch step := &s.steps[i]; {
		case err != nil:
		case step.Kernel != nil:
			err = step.Kernel.(*kernel).runPrepared(ctx, &step.Launch, trace.Calls)
		case step.Pattern != nil:
			err = step.Dst.Memory.(*memory).Fill(ctx, step.Dst.Offset, step.Dst.Size, step.Pattern)
		default:
			err = s.d.Copy(ctx, step.Dst, step.Src)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sequence) Close() { s.steps = nil }
