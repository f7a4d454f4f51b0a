package tiles

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// The guard keeps trials out of what a job totals over its tiles. It follows a
// tile's pixels from its parts through launches and copies, and leaves work on
// other data alone. In a trial:
//
//   - Device memory that the job writes and keeps is restored afterwards.
//   - A call that would bring a result to the host fails, and so stops the job.
//   - But before any output is written, an image may make a detour by the host,
//     provided that an image comes back.
//
// So the check does not see what a job writes after it has fetched a total. The
// guard follows the real tiles too, and such a job is refused.

var (
	errTrialOver = errors.New("the tile is a trial, whose results stay on the device")
	errUnchecked = errors.New("stream: the job cannot be checked for seams, since it reads results back or keeps them " +
		"before it has written its output; have it call Tile.Trial first, and leave its totals alone when that is true")
)

// A Tile is one call of a stream's job.
type Tile struct {
	Bounds image.Rectangle // with the border

	slot  *slot
	trial bool
	undo  bool        // device memory is saved before it is written
	aware atomic.Bool // the job has asked whether this is a trial, and needs no guard

	mu          sync.Mutex
	written     []region // on the device, other than the parts
	steps       int      // launches and copies of the tile's pixels
	wroteOutput bool
	onHost      bool // the host has seen the pixels, so any later call may carry them
	detoured    bool // an image has gone to the host
	away        bool // and none has come back
	fetched     bool // a total has gone to the host; a trial was stopped instead
	wroteLate   bool // an output was written after that
}

type region struct {
	pool.Use
	before []byte // nil unless it is to be restored
}

// Device returns the device that the tile is on.
func (t *Tile) Device() pool.Device { return t.slot.crew.Device }

// Part returns the memory that holds the tile's part of a slice, and the part's
// size. The memory is nil if the slice is not one of the planes.
func (t *Tile) Part(slice []byte) (pool.Memory, int) {
	for i, p := range t.slot.planes {
		if driver.SameMemory(slice, p.Host) {
			return t.slot.parts[i], area(t.Bounds) * p.pixelSize
		}
	}
	return nil, 0
}

// Trial reports whether the tile is a trial, and lifts the guard.
func (t *Tile) Trial() bool {
	t.aware.Store(true)
	return t.trial
}

// tileKey finds a tile in its job's context. A queue's commands have none, so
// tileOfPart finds it from the memory of its parts.
type tileKey struct{}

var tileOfPart sync.Map // pool.Memory to *Tile

// Unguarded returns a context for work that belongs to no tile.
func Unguarded(ctx context.Context) context.Context { return context.WithValue(ctx, tileKey{}, nil) }

// call calls the job on the tile. Only a job with an output has trials to guard.
func (t *Tile) call(ctx context.Context, ledger *pool.Ledger) error {
	if t.slot.hasOutput() {
		ctx = context.WithValue(ctx, tileKey{}, t)
		for _, part := range t.slot.parts {
			tileOfPart.Store(part, t)
			defer tileOfPart.Delete(part)
		}
	}
	return ledger.Attempt(ctx, t.Device(), func(ctx context.Context) error { return t.slot.job(ctx, t) })
}

// guarded returns the guarded tile that a call belongs to, or nil.
func guarded(ctx context.Context, uses ...pool.Use) *Tile {
	t, _ := ctx.Value(tileKey{}).(*Tile)
	for _, u := range uses {
		if found, ok := tileOfPart.Load(u.Memory); ok {
			t = found.(*Tile)
		}
	}
	if t == nil || t.aware.Load() {
		return nil
	}
	return t
}

// CheckSlices refuses a call in which a job hands a device one of its stream's
// outputs. The stream writes each from the tiles' parts, at any time.
func CheckSlices(ctx context.Context, uses ...pool.Use) error {
	t, inJob := ctx.Value(tileKey{}).(*Tile)
	if !inJob {
		return nil
	}
	for i, p := range t.slot.planes {
		inPlane := func(u pool.Use) bool { return driver.Overlap(u.Host, p.Host) }
		if p.Writes && slices.ContainsFunc(uses, inPlane) {
			return fmt.Errorf("the job uses the stream's slice %d itself, which the tiles overwrite; pass cleat.Part(tile, slice)", i+1)
		}
	}
	return nil
}

// Compute is the [pool.Hook] of a launch or a copy.
func Compute(ctx context.Context, uses []pool.Use) (finish func(error) error, _ error) {
	if err := CheckSlices(ctx, uses...); err != nil {
		return nil, err
	}
	t := guarded(ctx, uses...)
	if t == nil {
		return nil, nil
	}
	follows, err := t.begin(ctx, uses)
	if err != nil || !follows {
		return nil, err
	}

	// A pointer without const often only reads, so a slice counts if it changes.
	before := make([][]byte, len(uses))
	for i, u := range uses {
		if u.Writes {
			before[i] = slices.Clone(u.Host)
		}
	}
	return func(err error) error { return t.end(uses, before, err) }, nil
}

// end notes the results that a launch, which ended with err, has left in its slices.
func (t *Tile) end(uses []pool.Use, before [][]byte, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, u := range uses {
		if !u.Writes || !holdsResult(u, before[i]) {
			continue
		}
		err = cmp.Or(err, t.fetch(len(u.Host)))
		if err != nil && t.trial {
			copy(u.Host, before[i])
		}
	}
	return err
}

// holdsResult reports whether a launch has left something in a slice. One from Out
// may be unchanged only because it got the last tile's result again.
func holdsResult(u pool.Use, before []byte) bool {
	return !bytes.Equal(u.Host, before) || !u.Reads && bytes.Count(u.Host, []byte{0}) < len(u.Host)
}

// begin notes a launch or a copy, and reports whether it works on the tile's pixels.
func (t *Tile) begin(ctx context.Context, uses []pool.Use) (follows bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.onHost && !slices.ContainsFunc(uses, t.holds) {
		return false, nil
	}
	t.steps++
	for _, u := range uses {
		// An image comes back from the host in a slice, or in a buffer made from one.
		inSlice := u.Reads && t.isImage(len(u.Host))
		inBuffer := !u.Writes && !t.holds(u) && t.isImage(u.Size)
		if inSlice || inBuffer {
			t.away = false
		}
		if u.Writes && u.Size > 0 {
			err = cmp.Or(err, t.willWrite(ctx, u))
		}
	}
	return true, err
}

// holds reports whether u has the tile's pixels, or something made from them.
func (t *Tile) holds(u pool.Use) bool {
	return slices.Contains(t.slot.parts, u.Memory) || slices.ContainsFunc(t.written, func(r region) bool { return r.Memory == u.Memory })
}

// isImage reports whether size bytes are the same number for each pixel. A total
// may have such a size in one tile, but not in tiles of all sizes.
func (t *Tile) isImage(size int) bool { return size > 0 && size%area(t.Bounds) == 0 }

// willWrite notes that something made from the tile's pixels goes to a region.
func (t *Tile) willWrite(ctx context.Context, u pool.Use) error {
	same := func(r region) bool { return r.Memory == u.Memory && r.Offset == u.Offset && r.Size == u.Size }
	if t.writesPart(u) || slices.ContainsFunc(t.written, same) {
		return nil
	}
	r := region{Use: u}
	if t.undo {
		r.before = make([]byte, u.Size)
		if err := read(ctx, u.Memory, u.Offset, r.before); err != nil {
			return err
		}
	}
	t.written = append(t.written, r)
	return nil
}

// writesPart notes a write to u, if that is in one of the tile's parts.
func (t *Tile) writesPart(u pool.Use) bool {
	i := slices.Index(t.slot.parts, u.Memory)
	if i >= 0 && t.slot.planes[i].Writes {
		t.wroteOutput, t.wroteLate = true, t.fetched
	}
	return i >= 0
}

// fetch notes that size bytes of results go to the host, or says that they may not.
func (t *Tile) fetch(size int) error {
	// Data that fits can run uncut, so there the totals are not put at risk.
	mayDetour := !t.wroteOutput && !t.slot.layout.fits()
	if mayDetour && t.isImage(size) {
		t.onHost, t.detoured, t.away = true, true, true
		return nil
	}
	t.fetched = true
	if t.trial {
		return errTrialOver
	}
	return nil
}

// Transfer precedes the host's reading or writing of a region on a device of a pool.
func Transfer(ctx context.Context, u pool.Use) error {
	t := guarded(ctx, u)
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case u.Writes:
		t.writesPart(u)
		t.away = t.away && !t.isImage(u.Size)
	case t.steps > 0:
		return t.fetch(u.Size)
	default:
		t.onHost = t.onHost || t.holds(u) // there are no results yet, only inputs
	}
	return nil
}

var seed = maphash.MakeSeed()

// Lend lets the host use a region of a pool's device that is mapped at u.Host.
// That reads the region, and writes it if it changes.
func Lend(ctx context.Context, u pool.Use, use func() error) error {
	if guarded(ctx, u) == nil {
		return use()
	}
	if err := Transfer(ctx, u); err != nil {
		return err
	}
	before := maphash.Bytes(seed, u.Host)
	err := use()
	if maphash.Bytes(seed, u.Host) == before {
		return err
	}
	u.Writes = true
	return cmp.Or(err, Transfer(ctx, u))
}

// restore undoes a trial's writes to the memory that its job has kept, and
// reports whether there is any.
func (t *Tile) restore(ctx context.Context) (kept bool, err error) {
	// Regions may overlap, so the one saved first is restored last.
	for _, r := range slices.Backward(t.written) {
		failure := r.Memory.Hold(ctx, func(m driver.Memory) error {
			if r.before == nil {
				return errUnchecked // earlier trials kept nothing
			}
			now := make([]byte, r.Size)
			if err := m.Read(ctx, r.Offset, now); err != nil || bytes.Equal(now, r.before) {
				return err // a table that is merely not const may be in use elsewhere
			}
			return m.Write(ctx, r.Offset, r.before)
		})
		if !errors.Is(failure, driver.ErrClosed) {
			kept, err = true, cmp.Or(err, failure)
		}
	}
	return kept, err
}
