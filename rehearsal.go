package cleat

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A rehearsal is a launch that can be repeated from the same start, and that
// leaves its arguments alone: slices and writable memory have stand-ins.
type rehearsal struct {
	*call
	queue    driver.Queue
	standIns []*standIn // by parameter; nil where there is none
}

type standIn struct {
	driver.Memory
	original driver.Arg
	initial  []byte
	image    *driver.ImageDesc
	writable bool
	owner    int // the first parameter that has it
}

func (r *rehearsal) close() {
	for i, s := range r.standIns {
		if s != nil && s.owner == i {
			s.Close()
		}
	}
	r.finish()
}

func (r *rehearsal) prepare(ctx context.Context, grid Range, args []any) error {
	if err := r.bindAll(&grid, args); err != nil {
		return err
	}
	for _, m := range r.memories {
		if err := m.settle(ctx); err != nil {
			return err
		}
	}
	list := r.launch.Args
	r.standIns = make([]*standIn, len(list))
	for i := range list {
		a := &list[i]
		if r.standIns[i] != nil || !(a.Kind == driver.ArgHost && len(a.Data) > 0 || a.Memory != nil && a.Writable) {
			continue
		}
		s, err := r.newStandIn(ctx, i, operandOf(args[i]))
		if err != nil {
			return fmt.Errorf("parameter %s: %w", r.k.sig.Params[i].Name, err)
		}
		if err := r.share(s); err != nil {
			return err
		}
	}
	for i, s := range r.standIns {
		if s != nil {
			list[i] = driver.Arg{Kind: driver.ArgMemory, Writable: !r.k.sig.Params[i].Type.ReadOnly(), Region: driver.Region{Memory: s.Memory, Size: len(s.initial)}}
		} else if list[i].Kind == driver.ArgHost {
			list[i] = driver.Arg{Kind: driver.ArgMemory}
		}
	}
	return nil
}

func (r *rehearsal) newStandIn(ctx context.Context, i int, op operand) (s *standIn, err error) {
	a := r.launch.Args[i]
	s = &standIn{original: a, initial: a.Data, owner: i}
	if a.Zero {
		s.initial = make([]byte, len(a.Data))
	}
	if a.Kind == driver.ArgMemory {
		s.initial, s.image = make([]byte, a.Size), op.view().image
		if err := a.Memory.Read(ctx, a.Offset, s.initial); err != nil {
			return nil, err
		}
	}
	if s.image != nil {
		s.Memory, err = r.k.dev.drv.NewImage(s.image, s.initial)
	} else {
		s.Memory, err = r.k.dev.drv.NewBuffer(len(s.initial), s.initial)
	}
	if err == nil {
		r.standIns[i] = s
	}
	return s, err
}

// share gives a stand-in to every parameter that has the same memory.
func (r *rehearsal) share(s *standIn) error {
	a, params := &s.original, r.k.sig.Params
	for i, b := range r.launch.Args {
		switch {
		case a.Kind != b.Kind:
		case driver.SameMemory(a.Data, b.Data) || a.Memory != nil && a.Region == b.Region:
			r.standIns[i], s.writable = s, s.writable || !params[i].Type.ReadOnly()
		case a.Memory != nil && a.Memory == b.Memory && a.Offset < b.Offset+b.Size && b.Offset < a.Offset+a.Size:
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
	e, err := r.queue.Launch(r.k.drv, &r.launch, true)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	// Waiting for the queue clears a failure for the next candidate.
	if err := r.queue.Wait(ctx); err != nil {
		return 0, r.fail(err)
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
func (r *rehearsal) elementType(i int) *driver.Type {
	switch s, t := r.standIns[i], r.k.sig.Params[i].Type; {
	case t.Kind == driver.Pointer && t.Elem.Size > 0:
		return t.Elem
	case s != nil && s.image != nil && s.image.Type == driver.FullFloat:
		return driver.Scalar(driver.Float)
	case s != nil && s.image != nil && s.image.Type == driver.HalfFloat:
		return driver.Scalar(driver.Half)
	}
	return driver.Scalar(driver.UChar)
}

// compareOutputs ignores padding, and takes all NaNs for one value.
func compareOutputs(t *driver.Type, got, want []byte, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("it has %d bytes, not %d", len(got), len(want))
	}
	if bytes.Equal(got, want) {
		return nil
	}
	var largest float64
	eachNumber(t, len(want), func(n *driver.Type, at int) bool {
		if x, ok := floatAt(n, want[at:]); ok && math.Abs(x) < math.Inf(1) {
			largest = max(largest, math.Abs(x))
		}
		return true
	})
	var err error
	eachNumber(t, len(want), func(n *driver.Type, at int) bool {
		x, float := floatAt(n, got[at:])
		y, _ := floatAt(n, want[at:])
		switch {
		case bytes.Equal(got[at:at+n.Size], want[at:at+n.Size]):
		case !float:
			err = fmt.Errorf("element %d is not the same", at/t.Size)
		case !(math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*largest):
			bits := max(8*n.Size, 32)
			err = fmt.Errorf("element %d has %s, not %s", at/t.Size, strconv.FormatFloat(x, 'g', -1, bits), strconv.FormatFloat(y, 'g', -1, bits))
		}
		return err == nil
	})
	return err
}

// eachNumber visits the numbers in size bytes of elements of type t, and any
// part that has no known numbers, until visit returns false.
func eachNumber(t *driver.Type, size int, visit func(n *driver.Type, offset int) bool) {
	var walk func(t *driver.Type, at int) bool
	walk = func(t *driver.Type, at int) bool {
		ok := true
		switch t.Kind {
		case driver.Vector, driver.Array:
			for i := 0; ok && i < t.Len; i++ {
				ok = walk(t.Elem, at+i*t.Elem.Size)
			}
		case driver.Struct:
			for _, f := range t.Fields {
				ok = ok && walk(f.Type, at+f.Offset)
			}
		default:
			ok = visit(t, at)
		}
		return ok
	}
	for at := 0; at+t.Size <= size && walk(t, at); {
		at += t.Size
	}
}

func floatAt(t *driver.Type, b []byte) (value float64, ok bool) {
	switch t.Kind {
	case driver.Half:
		return float64(Half(binary.NativeEndian.Uint16(b)).Float32()), true
	case driver.Float:
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(b))), true
	case driver.Double:
		return math.Float64frombits(binary.NativeEndian.Uint64(b)), true
	}
	return 0, false
}
