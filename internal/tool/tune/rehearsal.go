package tune

import (
	"context"
	"fmt"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
)

// A rehearsal is a launch that can be repeated from the same start, and that
// leaves its arguments alone: slices and writable memory have stand-ins.
type rehearsal struct {
	device   driver.Device
	kernel   driver.Kernel
	params   []lang.Param
	launch   *driver.Launch
	queue    driver.Queue
	standIns []*standIn // by parameter; nil where there is none
}

type standIn struct {
	driver.Memory
	original driver.Arg
	initial  []byte
	writable bool
	owner    int // the first parameter that has it
}

func (r *rehearsal) close() {
	for i, s := range r.standIns {
		if s != nil && s.owner == i {
			s.Close()
		}
	}
}

// prepare makes the stand-ins, and puts them in the launch.
func (r *rehearsal) prepare(ctx context.Context) error {
	list := r.launch.Args
	r.standIns = make([]*standIn, len(list))
	for i := range list {
		a := &list[i]
		isSlice, isWritten := a.Kind == driver.ArgHost && len(a.Data) > 0, a.Memory != nil && a.Writable
		if r.standIns[i] != nil || !isSlice && !isWritten {
			continue
		}
		s, err := r.newStandIn(ctx, i)
		if err != nil {
			return fmt.Errorf("parameter %s: %w", r.params[i].Name, err)
		}
		if err := r.share(s); err != nil {
			return err
		}
	}
	for i, s := range r.standIns {
		if s != nil {
			list[i] = driver.Arg{Kind: driver.ArgMemory, Writable: !r.params[i].Type.ReadOnly(), Region: driver.Region{Memory: s.Memory, Size: len(s.initial)}, Image: s.original.Image}
		} else if list[i].Kind == driver.ArgHost {
			list[i] = driver.Arg{Kind: driver.ArgMemory}
		}
	}
	return nil
}

func (r *rehearsal) newStandIn(ctx context.Context, i int) (s *standIn, err error) {
	a := r.launch.Args[i]
	s = &standIn{original: a, initial: a.Data, owner: i}
	if a.Zero {
		s.initial = make([]byte, len(a.Data))
	}
	if a.Kind == driver.ArgMemory {
		s.initial = make([]byte, a.Size)
		if err := a.Memory.Read(ctx, a.Offset, s.initial); err != nil {
			return nil, err
		}
	}
	if a.Image != nil {
		s.Memory, err = r.device.NewImage(a.Image, s.initial)
	} else {
		s.Memory, err = r.device.NewBuffer(len(s.initial), s.initial)
	}
	if err == nil {
		r.standIns[i] = s
	}
	return s, err
}

// share gives a stand-in to every parameter that has the same memory.
func (r *rehearsal) share(s *standIn) error {
	a, params := &s.original, r.params
	for i, b := range r.launch.Args {
		switch {
		case a.Kind != b.Kind:
		case driver.SameMemory(a.Data, b.Data) || a.Memory != nil && a.Region == b.Region:
			r.standIns[i], s.writable = s, s.writable || !params[i].Type.ReadOnly()
		case a.Memory != nil && a.Overlaps(b.Region):
			return fmt.Errorf("the views for %s and %s overlap in part, and one is writable", params[s.owner].Name, params[i].Name)
		}
	}
	return nil
}

// run returns how long the kernel took.
func (r *rehearsal) run(ctx context.Context) (time.Duration, error) {
	for i, s := range r.standIns {
		if s != nil && s.owner == i && s.writable {
			if err := s.Write(ctx, 0, s.initial); err != nil {
				return 0, err
			}
		}
	}
	e, err := r.queue.Launch(r.kernel, r.launch, true)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	// Waiting for the queue clears a failure for the next candidate.
	if err := r.queue.Wait(ctx); err != nil {
		return 0, err
	}
	times, err := e.Times()
	return times.End - times.Start, err
}

// outputs returns, by parameter, what Run would have given back.
func (r *rehearsal) outputs(ctx context.Context) ([][]byte, error) {
	all := make([][]byte, len(r.standIns))
	for i, s := range r.standIns {
		if s != nil && s.owner == i && s.original.Writable {
			all[i] = make([]byte, len(s.initial))
			if err := s.Read(ctx, 0, all[i]); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// elementType returns the type of the elements or channels of an output.
func (r *rehearsal) elementType(i int) *lang.Type {
	switch s, t := r.standIns[i], r.params[i].Type; {
	case t.Kind == lang.Pointer && t.Elem.Size > 0:
		return t.Elem
	case s != nil && s.original.Image != nil && s.original.Image.Type == driver.FullFloat:
		return lang.Scalar(lang.Float)
	case s != nil && s.original.Image != nil && s.original.Image.Type == driver.HalfFloat:
		return lang.Scalar(lang.Half)
	}
	return lang.Scalar(lang.UChar)
}
