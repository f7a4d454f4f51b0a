package driver

import "context"

// A Sequencer is a Device that can run recorded commands. Every back end should be one;
// as a capability, it costs nothing in programs that do not record.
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
