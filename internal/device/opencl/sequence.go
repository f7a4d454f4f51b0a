package opencl

import (
	"cmp"
	"context"
	"slices"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
)

// A sequence is one blocking call: all its commands go to the main queue, with one wait.
type sequence struct {
	d       *Device
	steps   []driver.Step
	history wait.History
}

// NewSequence implements [driver.Sequencer].
func (d *Device) NewSequence(steps []driver.Step) (driver.Sequence, error) {
	return &sequence{d: d, steps: steps}, nil
}

func (s *sequence) Run(ctx context.Context) error {
	// If a step is refused, those before it are running and must still be waited for.
	var refused error
	err := s.d.run(ctx, &s.history, func() (cl.Event, error) {
		for i := 0; i < len(s.steps) && refused == nil; i++ {
			refused = s.enqueue(&s.steps[i])
		}
		return marker(s.d.main)
	})
	return cmp.Or(err, refused)
}

func (s *sequence) enqueue(step *driver.Step) error {
	switch q := s.d.main; {
	case step.Kernel != nil:
		var views viewSet
		defer views.release()
		_, err := step.Kernel.(*kernel).enqueue(q, &step.Launch, &views, false)
		return err
	case step.Pattern != nil:
		return s.d.classify(enqueueFill(q, step.Dst, step.Pattern))
	default:
		return s.d.classify(enqueueCopy(q, step.Dst, step.Src, nil))
	}
}

func (s *sequence) Close() {}

type watchedSequence struct {
	driver.Sequence
	w *watched
}

// NewSequence implements [driver.Sequencer].
func (w *watched) NewSequence(steps []driver.Step) (driver.Sequence, error) {
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		step.Dst, step.Src = unwatched(step.Dst), unwatched(step.Src)
		if step.Kernel != nil {
			step.Kernel, step.Launch = step.Kernel.(*watchedKernel).Kernel, *detach(&step.Launch)
		}
	}
	s, err := w.d.NewSequence(steps)
	return &watchedSequence{s, w}, err
}

func (s *watchedSequence) Run(ctx context.Context) error {
	return s.w.do(func() error { return s.Sequence.Run(ctx) })
}
