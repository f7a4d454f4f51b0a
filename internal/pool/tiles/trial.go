package tiles

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/pool"
)

// A trial is a call of a stream's job whose outputs are only compared.
type trial struct {
	*Tile
	outputs []raster // by plane
}

// runTrial calls the job on the pixels r of source, and fetches its outputs.
// If the job was not written for such a tile, it may panic.
func (c *check) runTrial(ctx context.Context, s *slot, r image.Rectangle, source func(*Plane) raster, mayPanic bool) (*trial, error) {
	if err := s.upload(ctx, r, source); err != nil {
		return nil, wrap(err)
	}
	t := &trial{&Tile{Bounds: r, slot: s, trial: true, undo: c.alone}, make([]raster, len(c.planes))}
	err := t.callJob(ctx, mayPanic)

	// Undo the call, and tell the check what kind of job this is.
	kept, failure := t.restore(context.WithoutCancel(ctx))
	raise(&c.stopped, t.fetched)
	raise(&c.cameBack, t.detoured && !t.away)
	raise(&c.detoured, t.detoured)
	raise(&c.leavesTraces, kept || t.fetched || t.detoured)
	if _, ok := errors.AsType[*lang.Fault](err); ok { // its work-item means nothing without the tile
		err = fmt.Errorf("stream: in a trial on %dx%d pixels: %w", r.Dx(), r.Dy(), err)
	}
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	for i, p := range c.planes {
		if p.Writes {
			t.outputs[i] = newRaster(r, p.pixelSize)
			err = cmp.Or(err, read(ctx, s.parts[i], 0, t.outputs[i].data))
		}
	}
	return t, wrap(err)
}

// raise sets a flag if it is called for. Nothing lowers one.
func raise(flag *atomic.Bool, called bool) { flag.CompareAndSwap(false, called) }

func (t *trial) callJob(ctx context.Context, mayPanic bool) (err error) {
	defer func() {
		// A job that was stopped may fail in any way that it likes.
		if t.fetched {
			_, err = recover(), nil
		} else if mayPanic && recover() != nil {
			err = pool.ErrPanicked
		}
		if !t.detoured {
			t.slot.trials = nil
		}
	}()
	// A detour changes slices for good. To the next trial it is a failed attempt.
	t.slot.trials = cmp.Or(t.slot.trials, &pool.Ledger{Refusal: errUnchecked})
	return t.call(ctx, t.slot.trials)
}

// differences lists the outputs in which two trials differ within r.
func (t *trial) differences(other *trial, r image.Rectangle) (planes []int) {
	if (t.fetched || other.fetched) && (t.steps != other.steps || t.wroteOutput != other.wroteOutput) {
		return nil // one got further than the other
	}
	// A CPU's driver runs some work-items in vector lanes and the rest alone,
	// with other code for the same function. Elsewhere all have the same code.
	tolerance := 0.0
	if t.slot.crew.Info.Kind == driver.CPU {
		tolerance = 0x1p-20
	}
	for i, p := range t.slot.planes {
		if p.Writes && !samePixels(t.outputs[i], other.outputs[i], r, p.Elem, tolerance) {
			planes = append(planes, i)
		}
	}
	return planes
}

// samePixels compares elements within r. It ignores padding, takes all NaNs for
// one value, and lets floats differ by a part of the largest in their row.
func samePixels(a, b raster, r image.Rectangle, elem *lang.Type, tolerance float64) bool {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		rowA, rowB := a.row(r, y), b.row(r, y)
		if !bytes.Equal(rowA, rowB) && !sameMembers(rowA, rowB, elem.Size, elem, tolerance) {
			return false
		}
	}
	return true
}

// sameMembers compares the values of type t that start every stride bytes.
func sameMembers(a, b []byte, stride int, t *lang.Type, tolerance float64) bool {
	same := true
	for _, f := range t.Fields {
		same = same && sameMembers(a[f.Offset:], b[f.Offset:], stride, f.Type, tolerance)
	}
	for i := range t.Len { // of an array or a vector
		same = same && sameMembers(a[i*t.Elem.Size:], b[i*t.Elem.Size:], stride, t.Elem, tolerance)
	}
	if !t.Kind.IsArithmetic() {
		return same
	}

	// Each number is held against the largest finite one in its row.
	var largest, worst float64
	for at := 0; at < len(a); at += stride {
		x, y := lang.LoadNumber(t.Kind, a[at:]).Float(), lang.LoadNumber(t.Kind, b[at:]).Float()
		if math.Abs(x) <= math.MaxFloat64 {
			largest = max(largest, math.Abs(x))
		}
		switch {
		case bytes.Equal(a[at:][:t.Size], b[at:][:t.Size]) || math.IsNaN(x) && math.IsNaN(y):
		case !t.Kind.IsFloat() || math.IsNaN(x-y):
			return false
		default:
			worst = max(worst, math.Abs(x-y))
		}
	}
	return worst <= tolerance*largest
}
