// Package tiles runs a job over an image that need not fit a device, and checks
// that cutting the image does not change the result.
//
// A layout cuts the image (layout.go). A pass shares the tiles among a pool's
// devices (pass.go), where each goes through a slot (slot.go). A second pass may
// run the check's trials meanwhile (beside.go).
//
// The check (seam.go) calls the job on trial windows and patches (probe.go), of
// real or rearranged pixels (palette.go), and compares what it writes
// (trial.go). If they differ, it looks for a rule that would do (advice.go). A
// guard keeps the trials out of the job's totals (guard.go).
package tiles

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/pool"
)

// A Plane is a slice that is cut into tiles, with the same number of elements for
// every pixel. If the job does not read it, its parts start zeroed.
type Plane struct {
	pool.Use
	Elem *lang.Type

	raster        // the slice
	source raster // what tiles are read from: the slice, or a copy
}

// A stream is one call of Stream.
type stream struct {
	pool     *pool.Pool
	job      func(context.Context, *Tile) error
	progress func(done, total int)
	planes   []*Plane
	layout   *layout

	ledgers sync.Map // the number of a tile that has failed, to its *pool.Ledger

	// What the guard has seen in any trial.
	stopped            atomic.Bool
	detoured, cameBack atomic.Bool
}

// Stream calls job for each tile. If that would change the result, it runs the
// job uncut, or else returns a [*Need].
func Stream(ctx context.Context, p *pool.Pool, t Tiling, planes []*Plane, job func(context.Context, *Tile) error) error {
	if err := p.Err(ctx); err != nil {
		return err
	}
	s := &stream{pool: p, job: job, progress: t.Progress, planes: planes}
	if err := s.plan(&t); err != nil || t.Width == 0 {
		return wrap(err)
	}
	if s.layout.tiles() == 1 || !s.hasOutput() {
		return s.runTiles(ctx, nil)
	}
	return newCheck(s).run(ctx)
}

// wrap marks an error, which may be nil, as the stream's rather than its job's.
func wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("stream: %w", err)
}

func (s *stream) hasOutput() bool {
	return slices.ContainsFunc(s.planes, func(p *Plane) bool { return p.Writes })
}

// plan checks the tiling and the planes, and makes the layout.
func (s *stream) plan(t *Tiling) (err error) {
	if err := t.check(); err != nil {
		return err
	}
	pixelSize, widest, bytes := int64(t.Scratch), 1, 0
	for i, p := range s.planes {
		if err := p.cover(image.Rect(0, 0, t.Width, max(t.Height, 1)), s.planes[:i]); err != nil {
			return fmt.Errorf("slice %d: %w", i+1, err)
		}
		pixelSize += int64(p.pixelSize)
		widest = max(widest, p.pixelSize)
		bytes += len(p.Host)
	}
	if t.Width == 0 {
		return nil
	}

	// Any device may get any tile, so the smallest sets the limits.
	members := s.pool.Members
	budget, limit, slots := int64(defaultBudget), int64(math.MaxInt), 1
	for _, m := range members {
		budget, limit, slots = min(budget, m.Info.GlobalMemory/2), min(limit, m.Info.MaxAlloc), max(slots, slotsOn(m))
	}
	s.layout, err = newLayout(t, pixelSize, cmp.Or(t.Budget, budget), int(limit)/widest, slots)

	// Data that fits is cut only where that is faster.
	shared := len(members) > 1 && !members[1].Reserve
	overlaps := !members[0].Info.SharedMemory && bytes >= overlapBytes
	if err == nil && !shared && !overlaps {
		s.layout.uncut()
	}
	return err
}

// cover lays the plane over the image.
func (p *Plane) cover(bounds image.Rectangle, others []*Plane) error {
	n, pixels := len(p.Host)/p.Elem.Size, area(bounds)
	perPixel := n / max(pixels, 1)
	if perPixel*pixels != n || n == 0 && pixels > 0 {
		return fmt.Errorf("%d elements are not the same whole number for each of %d pixels", n, pixels)
	}
	for _, o := range others {
		if driver.Overlap(p.Host, o.Host) && (p.Writes || o.Writes) {
			return errors.New("it overlaps another, and one is written; to work in place, give one InOut")
		}
	}
	p.raster = raster{p.Host, bounds, perPixel * p.Elem.Size}
	p.source = p.raster
	return nil
}

func realSource(p *Plane) raster { return p.source }

func (p *Plane) inPlace() bool { return p.Reads && p.Writes }

// runTiles computes the result. The extra tasks are spread among the tiles, and
// use their slots.
func (s *stream) runTiles(ctx context.Context, extra []task) error {
	return s.tilePass(extra).run(ctx)
}

// tilePass readies the planes for the pass that computes the result.
func (s *stream) tilePass(extra []task) *pass {
	l, done := s.layout, 0
	for _, p := range s.planes {
		if p.inPlace() && l.border > 0 && l.tiles() > 1 {
			p.source.data = slices.Clone(p.data) // a border is read after its neighbour is written
		}
	}
	tiles := &pass{stream: s, tasks: l.tiles(), slots: l.slots}
	tiles.ended = func(tile int) {
		inner, _ := l.tile(tile)
		done += area(inner)
		if s.progress != nil {
			s.progress(done, l.size.X*l.size.Y)
		}
	}
	tiles.do = func(ctx context.Context, slot *slot, tile int) error {
		// The first tile has none, and keeps the device busy from the start.
		for i := tile - 1; i >= 0 && i < len(extra); i += l.tiles() - 1 {
			if err := extra[i](ctx, slot); err != nil {
				return err
			}
		}
		return s.runTile(ctx, slot, tile)
	}
	return tiles
}

var errChanged = errors.New("the tile cannot run again, since its failed attempt may have changed a slice of the job's; " +
	"give each tile a slice of its own, and add that to the total after the last call to the device")

// runTile computes one tile.
func (s *stream) runTile(ctx context.Context, slot *slot, number int) error {
	inner, outer := s.layout.tile(number)
	if err := slot.upload(ctx, outer, realSource); err != nil {
		return wrap(err)
	}
	ledger, _ := s.ledgers.LoadOrStore(number, &pool.Ledger{Refusal: errChanged})
	t := &Tile{Bounds: outer, slot: slot}
	if err := t.call(ctx, ledger.(*pool.Ledger)); err != nil {
		return err
	}

	// Some jobs show only now that the trials were not enough, or did harm.
	unseen := t.wroteLate && s.stopped.Load()          // no trial got as far as that write
	counted := s.detoured.Load() && !s.cameBack.Load() // the job had another use for the trials' pixels
	if (unseen || counted) && s.layout.tiles() > 1 {
		return errUnchecked
	}
	if err := slot.download(ctx, inner, outer); err != nil {
		hasTotals := t.fetched || t.aware.Load()
		if hasTotals && pool.DeviceToBlame(err) {
			return final{fmt.Errorf("stream: a tile cannot run again, since the job may have counted it: %w", err)}
		}
		return wrap(err)
	}
	s.ledgers.Delete(number)
	return nil
}
