package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Stream runs a job over an image or an array that need not fit a device, one
// [Tile] at a time. Each plane is a slice from [In], [Out] or [InOut], with the
// same number of elements for every pixel, row by row. The job finds its part
// of each on the device with [Part], and treats the tile as if it were the whole
// image. Stream moves the parts, and drops the border from those that come back.
//
// Stream checks that cutting does not change what the job writes, by calling it
// on some patches as well; see [Tile.Trial]. If it does, Stream runs the job
// uncut where the data fits, or returns a [*SeamError] that says what the job
// needs. After that error, a slice from InOut is as it was.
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
	if s.layout.tiles() == 1 || !s.has(dirOut) && !s.has(dirInOut) {
		return s.runTiles(ctx, nil)
	}
	return newSeamCheck(s).run(ctx)
}

// A stream is one call of Stream.
type stream struct {
	pool     *Pool
	job      func(context.Context, *Tile) error
	progress func(done, total int)
	planes   []*plane
	layout   *layout
}

func (s *stream) has(dir direction) bool {
	return slices.ContainsFunc(s.planes, func(p *plane) bool { return p.dir == dir })
}

func (s *stream) sources() []raster {
	sources := make([]raster, len(s.planes))
	for i, p := range s.planes {
		sources[i] = p.source
	}
	return sources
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

	// Any device may get any tile, so the smallest sets the limits.
	budget, limit, slots := int64(defaultBudget), int64(math.MaxInt), 1
	for _, m := range s.pool.members {
		budget, limit, slots = min(budget, m.info.GlobalMemory/2), min(limit, m.info.MaxAlloc), max(slots, m.slots())
	}
	var err error
	s.layout, err = newLayout(t, pixelSize, cmp.Or(t.Budget, budget), int(limit)/widest, slots)
	if err == nil && !s.gainsByCutting() {
		s.layout.uncut()
	}
	return err
}

// gainsByCutting reports whether tiles would be faster than one launch: several
// devices share them, or a device's transfers overlap with its kernels.
func (s *stream) gainsByCutting() bool {
	members, bytes := s.pool.members, 0
	for _, p := range s.planes {
		bytes += len(p.data)
	}
	several := len(members) > 1 && !members[1].reserve
	return several || !members[0].info.SharedMemory && bytes >= overlapBytes
}

// runTiles computes the result. Unless it is nil, before precedes each tile.
func (s *stream) runTiles(ctx context.Context, before func(context.Context, *slot, int) error) error {
	l, done := s.layout, 0
	for _, p := range s.planes {
		if p.dir == dirInOut && l.border > 0 && l.tiles() > 1 {
			p.source.data = slices.Clone(p.data) // a border is read after its neighbour is written
		}
	}
	tiles := &pass{stream: s, tasks: l.tiles(), slots: l.slots}
	tiles.do = func(ctx context.Context, slot *slot, tile int) error {
		if before != nil {
			if err := before(ctx, slot, tile); err != nil {
				return err
			}
		}
		return slot.run(ctx, tile)
	}
	if s.progress != nil {
		tiles.ended = func(tile int) {
			inner, _ := l.tile(tile)
			done += area(inner)
			s.progress(done, l.size.X*l.size.Y)
		}
	}
	return tiles.run(ctx)
}
