package cleat

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// Record calls commands with a queue that runs nothing, and returns what that queue was
// given as a sequence: launches, copies, fills, other sequences, and [Verify]. Each is
// checked as it is given, and its grid, values and slices are kept as they are then. What
// must change between runs belongs in a buffer.
//
// The queue has no events and cannot be waited for, and is closed when commands returns.
// If it has refused anything, Record fails too. Calls that do not go through the queue,
// such as [Buffer.Write], happen at once and are not recorded.
func (d *Device) Record(commands func(q *Queue) error) (*Sequence, error) {
	s, err := d.record(commands)
	return s, wrap("record", err)
}

// Recording reports whether the queue is one that [Device.Record] has made.
func (q *Queue) Recording() bool { return q != nil && q.recorder != nil }

func (d *Device) record(commands func(q *Queue) error) (_ *Sequence, err error) {
	if commands == nil {
		return nil, errors.New("the function is nil")
	}
	s, q, err := d.newRecording()
	if err != nil {
		return nil, err
	}
	defer q.Close()
	complete := false
	defer func() {
		if !complete { // it may have panicked
			_ = s.Close()
		}
	}()
	if err := commands(q); err != nil {
		return nil, err
	}
	if err := q.recorder.(*recording).finish(q); err != nil {
		return nil, err
	}
	complete = true
	return s, nil
}

// newRecording returns an empty sequence, and the queue that adds to it.
func (d *Device) newRecording() (*Sequence, *Queue, error) {
	if err := d.use(); err != nil {
		return nil, nil, err
	}
	defer d.release()
	s := &Sequence{own: new(sequenceParts), running: newTurn()}
	if err := s.attach(d, d.res, s.own.close); err != nil {
		return nil, nil, err
	}
	r := &recording{s: s, known: map[*resource]bool{}}
	q := &Queue{recorder: r, state: new(queueState)}
	if err := q.attach(d, d.res, func() {}); err != nil {
		return nil, nil, err // the device has closed s
	}
	q.state.res = q.res
	return s, q, nil
}

// A recorder takes a queue's commands, once they are checked, in place of a back end.
// As an interface, it is linked only into programs that record.
type recorder interface {
	launch(c *call) error
	copy(dst, src *view) error
	fill(dst *view, pattern []byte) error
	// refused notes an error, which may be nil, that the queue has returned.
	refused(err error)
}

// A recording is the one recorder.
type recording struct {
	mu       sync.Mutex
	s        *Sequence
	known    map[*resource]bool // of the sequence's objects
	err      error              // the first refusal
	finished bool
}

// add calls change, which extends the sequence, unless it is too late for that.
func (r *recording) add(change func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished || r.s.acquire() != nil {
		return ErrClosed
	}
	defer r.s.release()
	return change()
}

func (r *recording) refused(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.err = err
	}
}

// needs notes an object that must be open for the sequence to run, and reports
// whether it is new.
func (r *recording) needs(h *handle) bool {
	if r.known[h.res] {
		return false
	}
	r.known[h.res], r.s.objects = true, append(r.s.objects, h)
	return true
}

func (r *recording) needsMemory(memories ...*memory) {
	for _, m := range memories {
		if r.needs(&m.handle) {
			m.hold(r.s.res)
			r.s.memories = append(r.s.memories, m)
		}
	}
}

func (r *recording) step(step driver.Step, uses ...pool.Use) {
	r.s.steps = append(r.s.steps, step)
	if r.s.dev.pooled {
		r.s.uses = append(r.s.uses, uses)
	}
}

func (r *recording) copy(dst, src *view) error {
	return r.add(func() error {
		r.needsMemory(dst.mem, src.mem)
		r.step(driver.Step{Dst: dst.region(), Src: src.region()}, dst.use(true), src.use(false))
		return nil
	})
}

func (r *recording) fill(dst *view, pattern []byte) error {
	return r.add(func() error {
		r.needsMemory(dst.mem)
		r.step(driver.Step{Dst: dst.region(), Pattern: bytes.Clone(pattern)}, dst.use(true))
		return nil
	})
}

func (r *recording) launch(c *call) error {
	return r.add(func() error {
		c.listUses()
		onDevice := slices.DeleteFunc(slices.Clone(c.uses), func(u pool.Use) bool { return u.Memory == nil })
		if err := r.keepSlices(c); err != nil {
			return err
		}
		r.needs(&c.k.original().handle)
		r.needsMemory(c.memories...)
		l := c.launch
		l.Args = slices.Clone(l.Args)
		for i := range l.Args {
			l.Args[i].Data = bytes.Clone(l.Args[i].Data)
		}
		r.step(driver.Step{Kernel: c.k.drv, Launch: l}, onDevice...)
		return nil
	})
}

// keepSlices replaces the call's slices by buffers of the sequence's own.
func (r *recording) keepSlices(c *call) error {
	own, dev, given := r.s.own, r.s.dev, slices.Clone(c.launch.Args)
	copies, err := c.uploadSlices()
	own.buffers = append(own.buffers, copies...)
	if err != nil {
		return err
	}
	for i, a := range given {
		if a.Kind != driver.ArgHost || len(a.Data) == 0 {
			continue
		}
		if err := dev.willUpload(a.Data); err != nil {
			return err
		}
		if c.k.sig.Params[i].Type.ReadOnly() {
			continue
		}
		// The kernel may write to its copy, and each run must start from the slice.
		pristine, err := dev.drv.NewBuffer(len(a.Data), a.Data)
		if err != nil {
			return err
		}
		own.buffers = append(own.buffers, pristine)
		r.step(driver.Step{Dst: c.launch.Args[i].Region, Src: driver.Region{Memory: pristine, Size: len(a.Data)}})
	}
	return nil
}

// include adds the steps of another sequence.
func (r *recording) include(other *Sequence) error {
	return r.add(func() error {
		r.needs(&other.handle) // it has the buffers for its slices
		r.needsMemory(other.memories...)
		for _, h := range other.objects {
			r.needs(h)
		}
		r.s.steps, r.s.uses = append(r.s.steps, other.steps...), append(r.s.uses, other.uses...)
		return nil
	})
}

// finish makes the sequence ready to run.
func (r *recording) finish(q *Queue) error {
	return r.add(func() (err error) {
		r.finished = true
		if r.err != nil {
			return r.err
		}
		r.s.reports = q.reportList().all()
		for _, p := range r.s.reports {
			r.needsMemory(p.view.mem)
		}
		if err := r.s.acquireObjects(); err != nil {
			return err
		}
		defer releaseAll(r.s.objects)
		r.s.own.drv, err = r.s.dev.forGo.NewSequence(r.s.steps)
		return err
	})
}
