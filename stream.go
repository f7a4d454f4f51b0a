package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// Stream runs a job over an image or an array that need not fit a device, one
// [Tile] at a time. Each plane is a slice from [In], [Out] or [InOut], with the
// same number of elements for every pixel, row by row. The job finds its part
// of each on the device with [Part], and treats the tile as if it were the whole
// image. Stream moves the parts, and drops the border from those that come back.
//
// Several tiles are under way at once, so that transfers overlap with kernels.
// All the selected devices share the tiles, each taking as many as it is fast
// enough for. The built-in device does only if it was selected or the others
// have failed. A tile that fails for a device's reasons, as for [Pool.Do], runs
// again on another. After an error, the slices hold a mix of old and new tiles.
func (p *Pool) Stream(ctx context.Context, t Tiling, job func(context.Context, *Tile) error, planes ...AnyMem) error {
	if err := p.check(ctx); err != nil {
		return err
	}
	s := &stream{pool: p, job: job, progress: t.Progress}
	if err := s.plan(&t, planes); err != nil || t.Width == 0 {
		return wrap("stream", err)
	}
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	s.changed.L = &s.mu
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	for _, reserve := range []bool{false, true} {
		if s.run(ctx, p.borrowAll(reserve)); s.panicked != nil {
			panic(s.panicked)
		}
		if s.done == s.layout.size.X*s.layout.size.Y {
			return nil
		}
		if ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(s.fatal, wrap("stream", ctx.Err()), s.lastErr, wrap("pool", ErrClosed))
}

// A stream is one call of Stream.
type stream struct {
	pool     *Pool
	job      func(context.Context, *Tile) error
	progress func(done, total int)
	planes   []*plane
	layout   *layout
	stop     context.CancelCauseFunc

	mu       sync.Mutex
	changed  sync.Cond
	next     int   // the first tile that has not been started
	again    []int // tiles that a device failed
	running  int
	done     int // pixels
	crews    []*crew
	lastErr  error // a device's
	fatal    error // the job's own
	panicked any
}

// A crew is one device's part in a stream.
type crew struct {
	*lease

	// The stream's lock guards the rest.
	slots, running int
	failed         bool
	finished       int       // tiles
	since          time.Time // when the first was, so that a build is not counted
	perTile        time.Duration
}

func (s *stream) plan(t *Tiling, planes []AnyMem) error {
	if s.job == nil {
		return errors.New("the job is nil")
	}
	if err := t.check(); err != nil {
		return err
	}
	pixelSize, widest := int64(t.Scratch), 1
	for i, slice := range planes {
		p, err := newPlane(slice, t, s.planes)
		if err != nil {
			return fmt.Errorf("slice %d: %w", i+1, err)
		}
		s.planes, pixelSize, widest = append(s.planes, p), pixelSize+int64(p.pixelSize), max(widest, p.pixelSize)
	}
	if t.Width == 0 {
		return nil
	}
	budget, limit, slots := int64(defaultBudget), int64(math.MaxInt), 1
	for _, m := range s.pool.members {
		budget, limit, slots = min(budget, m.info.GlobalMemory/2), min(limit, m.info.MaxAlloc), max(slots, m.slots())
	}
	var err error
	s.layout, err = newLayout(t, pixelSize, cmp.Or(t.Budget, budget), int(limit)/widest, slots)
	for _, p := range s.planes {
		if err == nil && p.dir == dirInOut && s.layout.border > 0 && s.layout.tiles() > 1 {
			p.source = slices.Clone(p.data) // a border is read after its neighbour is written
		}
	}
	return err
}

// slots returns how many tiles keep the device busy: one to copy and one to
// compute, or else enough that neither direction of the bus runs dry while a
// tile passes from one stage to the next.
func (m *member) slots() int {
	if m.info.SharedMemory {
		return 2
	}
	return 8
}

// borrowAll returns the devices that are ready, of those selected or else of
// the reserve.
func (p *Pool) borrowAll(reserve bool) (leases []*lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		if m.reserve == reserve && m.ready() {
			leases = append(leases, m.lend())
		}
	}
	return leases
}

// run returns when the tiles are done, or the devices have all failed.
func (s *stream) run(ctx context.Context, leases []*lease) {
	s.crews = nil
	for _, l := range leases {
		defer l.res.release()
		s.crews = append(s.crews, &crew{lease: l, slots: min(l.slots(), s.layout.slots)})
	}
	var wg sync.WaitGroup
	s.update(func() {
		for _, c := range s.crews {
			for range c.slots {
				wg.Go(func() { s.work(ctx, c) })
			}
		}
	})
	wg.Wait()
}

func (s *stream) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	change()
}

// work runs tiles in one slot of a device.
func (s *stream) work(ctx context.Context, c *crew) {
	returned := false
	defer func() {
		// A panic belongs on the caller's goroutine, where it can be recovered.
		if r := recover(); !returned {
			s.update(func() { s.panicked, s.fatal = r, errPanicked })
			s.stop(nil)
		}
	}()
	slot := &slot{stream: s, crew: c}
	defer slot.close()
	for {
		i, ok := s.take(ctx, c)
		if !ok {
			slot.recycle(ctx)
			break
		}
		err := slot.run(ctx, i)
		if err != nil {
			slot.close() // before another slot needs the memory
		}
		if s.update(func() { s.finish(ctx, c, i, err) }); err != nil {
			break
		}
	}
	returned = true
}

// take waits for a tile that the device should run.
func (s *stream) take(ctx context.Context, c *crew) (tile int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ctx.Err() == nil && !c.failed {
		left := s.layout.tiles() - s.next + len(s.again)
		if left == 0 && s.running == 0 {
			break
		}
		if left == 0 || !s.worthGiving(c, left) {
			s.changed.Wait()
			continue
		}
		s.running, c.running = s.running+1, c.running+1
		if n := len(s.again); n > 0 {
			tile, s.again = s.again[n-1], s.again[:n-1]
		} else {
			tile, s.next = s.next, s.next+1
		}
		return tile, true
	}
	return 0, false
}

// worthGiving reports whether a device would finish one more tile before the
// others could finish all that are left. Until its speed is known, a device
// that has company gets one tile at a time.
func (s *stream) worthGiving(c *crew, left int) bool {
	var rate float64 // of the others, in tiles a second
	fastest, alone := true, true
	for _, o := range s.crews {
		if o == c || o.failed {
			continue
		}
		if alone = false; o.perTile > 0 {
			rate, left = rate+1/o.perTile.Seconds(), left+o.running
			fastest = fastest && c.perTile <= o.perTile
		}
	}
	if c.perTile == 0 {
		return alone || c.running == 0
	}
	return fastest || float64(c.running+1)*c.perTile.Seconds() <= float64(left)/rate
}

// finish accounts for an attempt at a tile.
func (s *stream) finish(ctx context.Context, c *crew, tile int, err error) {
	s.running, c.running = s.running-1, c.running-1
	switch {
	case err == nil:
		if c.finished++; c.finished == 1 {
			c.since = time.Now()
		} else {
			c.perTile = max(time.Since(c.since)/time.Duration(c.finished-1), 1)
		}
		inner, _ := s.layout.tile(tile)
		if s.done += inner.Dx() * inner.Dy(); s.progress != nil {
			s.progress(s.done, s.layout.size.X*s.layout.size.Y)
		}
	case deviceToBlame(err):
		// A device that is nearly full may still have room for fewer slots.
		s.again, s.lastErr, c.slots = append(s.again, tile), err, c.slots-1
		c.failed = c.failed || c.slots == 0 || !errors.Is(err, ErrOutOfMemory)
	case ctx.Err() == nil:
		s.fatal = err
		s.stop(nil)
	}
}
