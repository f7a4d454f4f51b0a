package driver

import "context"

// A Sequencer is a Device that has a quicker way to run recorded commands than one by one.
type Sequencer interface {
	// NewSequence prepares steps, which it may keep but does not change.
	NewSequence(steps []Step) (Sequence, error)
}

// A Repeater is an Engine's Kernel that can do once what each run of a launch would do.
type Repeater interface {
	// Repeat returns the kernel for l alone, which one goroutine at a time runs.
	Repeat(l *Launch) (Kernel, error)
}

// A Step is one command of a [Sequence]: a launch if it has a Kernel, a fill of Dst if
// it has a Pattern, and otherwise a copy. It names no host memory.
type Step struct {
	Kernel   Kernel
	Launch   Launch
	Dst, Src Region
	Pattern  []byte
}

// AddTo queues the step.
func (s *Step) AddTo(q Queue) error {
	switch {
	case s.Kernel != nil:
		_, err := q.Launch(s.Kernel, &s.Launch, false)
		return err
	case s.Pattern != nil:
		return q.Fill(s.Dst, s.Pattern)
	}
	return q.Copy(s.Dst, s.Src)
}

// A Sequence is steps that a back end has made ready to run many times.
type Sequence interface {
	// Run runs the steps in order and waits, by the rules of Kernel.Run. After one
	// fails, the rest may be dropped. One goroutine calls it at a time, and only while
	// the steps' kernels and memory are open. It should allocate nothing.
	Run(ctx context.Context) error
	Close()
}

// NewSequence prepares steps for a device, which need not be a [Sequencer].
func NewSequence(d Device, steps []Step) (Sequence, error) {
	if s, ok := d.(Sequencer); ok {
		return s.NewSequence(steps)
	}
	return &oneByOne{d: d, steps: steps}, nil
}

// A oneByOne makes a blocking call of each step.
type oneByOne struct {
	d      Device
	steps  []Step
	launch Launch // a copy of the step's, which a kernel may change
}

func (s *oneByOne) Run(ctx context.Context) (err error) {
	for i := 0; i < len(s.steps) && err == nil; i++ {
		switch step := &s.steps[i]; {
		case ctx.Err() != nil:
			err = ctx.Err()
		case step.Kernel != nil:
			args := append(s.launch.Args[:0], step.Launch.Args...)
			s.launch, s.launch.Args = step.Launch, args
			err = step.Kernel.Run(ctx, &s.launch)
		case step.Pattern != nil:
			err = step.Dst.Memory.(Buffer).Fill(ctx, step.Dst.Offset, step.Dst.Size, step.Pattern)
		default:
			err = s.d.Copy(ctx, step.Dst, step.Src)
		}
	}
	return err
}

func (s *oneByOne) Close() {}
