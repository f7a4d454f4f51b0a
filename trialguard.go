package cleat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A guard keeps a trial out of what a job totals over its tiles. It follows the
// trial's pixels from the tile's parts through launches and copies, and closes
// the three ways by which they could leave:
//
//   - A launch gets a copy of each slice that it may write to.
//   - Device memory that the job keeps is restored afterwards.
//   - A read fails, as it would on a lost device, and so stops the job.
//
// Work on other data, such as making a table on first use, is left alone.
type guard struct {
	ctx context.Context

	mu      sync.Mutex
	written []savedRegion
	copies  []sliceCopy

	writes      int  // launches and copies of the trial's pixels
	wroteOutput bool // one of them was to an output's part
	stopped     bool
	keeps       bool // memory that the job wrote was still open after it
}

type savedRegion struct {
	mem    *memory
	offset int
	data   []byte // nil unless the trial is to be undone
}

type sliceCopy struct{ original, copy []byte }

var errTrialOver = errors.New("the tile is a trial, whose results stay on the device")

// trialKey finds a trial in its job's context. A queue's commands have none, so
// trialParts finds it from the memory of the tile's parts.
type trialKey struct{}

var trialParts sync.Map // *memory to *trial

// guardingTrial returns the trial that work on some memories belongs to, or nil.
func guardingTrial(ctx context.Context, memories ...*memory) *trial {
	if len(memories) == 0 || !memories[0].dev.pooled {
		return nil
	}
	t, _ := ctx.Value(trialKey{}).(*trial)
	for _, m := range memories {
		if found, ok := trialParts.Load(m); ok {
			t = found.(*trial)
		}
	}
	if t == nil || t.aware.Load() {
		return nil
	}
	return t
}

// guarded calls job under the guard.
func (t *trial) guarded(ctx context.Context, job func(context.Context) error) error {
	t.ctx = ctx
	for _, b := range t.slot.buffers {
		trialParts.Store(b.v.mem, t)
		defer trialParts.Delete(b.v.mem)
	}
	err := job(context.WithValue(ctx, trialKey{}, t))

	// Regions may overlap, so the one saved first is restored last.
	for _, r := range slices.Backward(t.written) {
		if r.mem.acquire() == nil {
			t.keeps = true
			err = cmp.Or(err, r.restore(context.WithoutCancel(ctx)))
			r.mem.release()
		}
	}
	return err
}

func (r savedRegion) restore(ctx context.Context) error {
	if r.data == nil {
		return nil
	}
	now, err := readRegion(ctx, r.mem, r.offset, len(r.data))
	if err != nil || bytes.Equal(now, r.data) {
		return err // a table that is merely not const may be in use elsewhere
	}
	return r.mem.drv.Write(ctx, r.offset, r.data)
}

func readRegion(ctx context.Context, m *memory, offset, size int) ([]byte, error) {
	if err := m.settle(ctx); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, m.drv.Read(ctx, offset, data)
}

func (t *trial) wasStopped() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stopped
}

// planeOf returns the plane whose part is in m, or nil.
func (t *trial) planeOf(m *memory) *plane {
	for i, b := range t.slot.buffers {
		if b.v.mem == m {
			return t.slot.stream.planes[i]
		}
	}
	return nil
}

// holds reports whether m has the trial's pixels, or something made from them.
func (t *trial) holds(m *memory) bool {
	return t.planeOf(m) != nil || slices.ContainsFunc(t.written, func(r savedRegion) bool { return r.mem == m })
}

// willWrite notes that something made from the trial's pixels goes to a region of m.
func (t *trial) willWrite(m *memory, region driver.Region) (err error) {
	if p := t.planeOf(m); p != nil {
		t.wroteOutput = t.wroteOutput || p.dir != dirIn
		return nil
	}
	saved := savedRegion{mem: m, offset: region.Offset}
	covered := slices.ContainsFunc(t.written, func(r savedRegion) bool {
		return r.mem == m && (!t.undo || r.offset == region.Offset && len(r.data) == region.Size)
	})
	if covered || region.Size == 0 {
		return nil
	}
	if t.undo {
		saved.data, err = readRegion(t.ctx, m, region.Offset, region.Size)
	}
	if err == nil {
		t.written = append(t.written, saved)
	}
	return err
}

// guardRead precedes a read of v by the host.
func guardRead(ctx context.Context, v *view) error {
	if v.mem == nil {
		return nil
	}
	t := guardingTrial(ctx, v.mem)
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.writes == 0 {
		return nil // there are no results yet, only inputs
	}
	t.stopped = true
	return errTrialOver
}

// guardCopy precedes a copy on a device.
func guardCopy(ctx context.Context, dst, src *view) error {
	// A closed memory is the copy's to report, and must not be read here.
	if dst.acquire() != nil {
		return nil
	}
	defer dst.mem.release()
	t := guardingTrial(ctx, dst.mem, src.mem)
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.holds(src.mem) {
		return nil
	}
	t.writes++
	return t.willWrite(dst.mem, dst.region())
}

// guardLaunch precedes a launch. It returns the copies that the launch got for
// slices which are too small to be an image between two kernels.
func (t *trial) guardLaunch(c *call) (totals []sliceCopy, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.ContainsFunc(c.memories, t.holds) {
		return nil, nil
	}
	t.writes++
	memories := c.memories // in the order of the arguments
	for i := range c.launch.Args {
		switch a := &c.launch.Args[i]; a.Kind {
		case driver.ArgMemory:
			if a.Writable {
				err = cmp.Or(err, t.willWrite(memories[0], a.Region))
			}
			memories = memories[1:]
		case driver.ArgHost:
			if made := t.substitute(a); made != nil && len(made.copy) < max(area(t.bounds), 256) {
				totals = append(totals, *made)
			}
		}
	}
	return totals, err
}

// substitute gives an argument the trial's copy of its slice, if it has one or
// needs one. It returns a copy that is new.
func (t *trial) substitute(a *driver.Arg) *sliceCopy {
	for _, known := range t.copies {
		if driver.SameMemory(known.original, a.Data) {
			a.Data = known.copy
			return nil
		}
	}
	if !a.Writable || len(a.Data) == 0 {
		return nil
	}
	if a.Zero {
		clear(a.Data) // or the job would count the last tile's result again
	}
	made := sliceCopy{a.Data, slices.Clone(a.Data)}
	t.copies, a.Data = append(t.copies, made), made.copy
	return &made
}

// launch runs a kernel for the trial's job, and stops the job if it would go on
// to use a total that it was not given.
func (t *trial) launch(ctx context.Context, c *call) error {
	totals, err := t.guardLaunch(c)
	if err != nil {
		return err
	}
	if err := c.k.drv.Run(ctx, &c.launch); err != nil {
		return err
	}
	if !slices.ContainsFunc(totals, func(s sliceCopy) bool { return !bytes.Equal(s.original, s.copy) }) {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	return errTrialOver
}
