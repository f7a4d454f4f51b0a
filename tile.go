package cleat

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A Tile is a part of an image on a device, with its border. The border is cut
// off at the image's edges. A Tile is valid until its job returns.
type Tile struct {
	Device        *Device
	X, Y          int // where its first pixel lies in the image
	Width, Height int // Height is 1 in an array of one dimension

	slot  *slot
	trial *trial // nil for a tile whose result is kept
}

// Trial reports whether the tile is a patch on which [Pool.Stream] checks the
// job. Its result is dropped, and its pixels may be rearranged.
//
// A trial must not count in a job's totals. So unless the job calls Trial, what
// its kernels write outside the tile's parts is undone, and a call that would
// bring their results to the host fails. A job that does call it runs to its
// end, and leaves its totals and other effects alone itself.
func (t *Tile) Trial() bool {
	if t == nil || t.trial == nil {
		return false
	}
	t.trial.aware.Store(true)
	return true
}

// Part returns the tile's part of a slice that was given to [Pool.Stream], row
// by row with no padding. The part of an [Out] slice starts zeroed. The buffer
// stays the stream's. Part returns nil for any other Mem.
func Part[T any](t *Tile, m Mem[T]) *Buffer[T] {
	if t == nil || t.slot == nil || m == nil {
		return nil
	}
	a := m.arg()
	for i, p := range t.slot.stream.planes {
		if a.kind == argSlice && driver.SameMemory(a.bytes(), p.data) {
			size := t.Width * t.Height * p.pixelSize
			return &Buffer[T]{view{mem: t.slot.buffers[i].v.mem, elem: a.typ, n: size / a.typ.size, size: size, part: true}}
		}
	}
	return nil
}

// A plane is a slice that is cut into tiles.
type plane struct {
	raster
	source raster // what tiles are read from: the slice, or a copy
	dir    direction
	elem   *goType
}

func newPlane(s AnyMem, t *Tiling, others []*plane) (*plane, error) {
	a, err := sliceOperand(s)
	if err != nil {
		return nil, err
	}
	pixels := t.Width * max(t.Height, 1)
	if pixels == 0 && a.n == 0 {
		return &plane{}, nil
	}
	if pixels == 0 || a.n == 0 || a.n%pixels != 0 {
		return nil, fmt.Errorf("%d elements are not the same whole number for each of %d pixels", a.n, pixels)
	}
	all := raster{a.bytes(), image.Rect(0, 0, t.Width, max(t.Height, 1)), a.n / pixels * a.typ.size}
	p := &plane{raster: all, source: all, dir: a.dir, elem: a.typ}
	for _, o := range others {
		if driver.Overlap(p.data, o.data) && (p.dir != dirIn || o.dir != dirIn) {
			return nil, errors.New("it overlaps another, and one is written; to work in place, give one InOut")
		}
	}
	return p, nil
}

// A raster is a rectangle of pixels on the host, row by row with no padding.
type raster struct {
	data      []byte
	bounds    image.Rectangle
	pixelSize int
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

func (m raster) offset(x, y int) int {
	return ((y-m.bounds.Min.Y)*m.bounds.Dx() + x - m.bounds.Min.X) * m.pixelSize
}

// span returns the bytes from the first pixel of r to its last, and whether r
// is all of them.
func (m raster) span(r image.Rectangle) (part []byte, whole bool) {
	part = m.data[m.offset(r.Min.X, r.Min.Y):m.offset(r.Max.X, r.Max.Y-1)]
	return part, len(part) == area(r)*m.pixelSize
}

// row returns the part of row y that lies in r.
func (m raster) row(r image.Rectangle, y int) []byte {
	return m.data[m.offset(r.Min.X, y):m.offset(r.Max.X, y)]
}

func (m raster) copyFrom(src raster, r image.Rectangle) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(m.row(r, y), src.row(r, y))
	}
}

// A slot is room on a device for one tile, which tile after tile reuses.
type slot struct {
	stream  *stream
	crew    *crew
	buffers []*Buffer[Raw] // one for each plane
	packed  [][]byte       // likewise, on the host
	pixels  int            // that each buffer holds
}

func (s *slot) close() {
	for _, b := range s.buffers {
		_ = b.Close()
	}
	s.buffers = nil
}

// recycle lets the device keep the slot's memory for the next stream.
func (s *slot) recycle(ctx context.Context) {
	if s.pixels != s.stream.layout.largest() {
		return // no tile would take it, and it would count against the budget
	}
	for _, b := range s.buffers {
		if r, ok := b.v.mem.drv.(driver.Recycler); ok {
			_ = b.v.blocking(ctx, func() error { r.Recycle(); return nil })
		}
	}
}

// run computes one tile.
func (s *slot) run(ctx context.Context, tile int) error {
	inner, outer := s.stream.layout.tile(tile)
	if err := s.upload(ctx, outer, s.stream.sources()); err != nil {
		return wrap("stream", err)
	}
	if err := s.stream.job(ctx, s.tile(outer)); err != nil {
		return err
	}
	return wrap("stream", s.download(ctx, inner, outer))
}

func (s *slot) tile(r image.Rectangle) *Tile {
	return &Tile{Device: s.crew.dev, X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy(), slot: s}
}

// part returns a view of size bytes of plane i's buffer.
func (s *slot) part(i, offset, size int) *Buffer[Raw] {
	b := s.buffers[i]
	return &Buffer[Raw]{view{mem: b.v.mem, elem: b.v.elem, n: size, offset: offset, size: size, part: true}}
}

// pack returns size bytes on the host for plane i.
func (s *slot) pack(i, size int) []byte {
	if s.packed == nil {
		s.packed = make([][]byte, len(s.buffers))
	}
	s.packed[i] = slices.Grow(s.packed[i][:0], size)[:size]
	return s.packed[i]
}

// reserve makes room for a tile of the layout, or for a patch that is larger.
func (s *slot) reserve(pixels int) error {
	if pixels > s.pixels {
		s.close()
		s.pixels = max(pixels, s.stream.layout.largest())
	}
	for _, p := range s.stream.planes[len(s.buffers):] {
		b, err := placeBuffer[Raw](s.crew.dev, s.pixels*p.pixelSize, driver.Unshared)
		if err != nil {
			return err
		}
		s.buffers = append(s.buffers, b)
	}
	return nil
}

// upload readies each plane's part for the pixels r, which come from its source.
func (s *slot) upload(ctx context.Context, r image.Rectangle, sources []raster) error {
	if err := s.reserve(area(r)); err != nil {
		return err
	}
	for i, p := range s.stream.planes {
		var err error
		if part := s.part(i, 0, area(r)*p.pixelSize); p.dir != dirOut {
			err = s.send(ctx, i, part, sources[i], r)
		} else {
			err = part.v.zero(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) send(ctx context.Context, i int, part *Buffer[Raw], source raster, r image.Rectangle) error {
	data, whole := source.span(r)
	if !whole {
		data = s.pack(i, part.Len())
		raster{data, r, source.pixelSize}.copyFrom(source, r)
	}
	return part.Write(ctx, elementsOf[Raw](data))
}

// zero clears a view, with the longest pattern that divides it: a CPU driver
// copies the pattern piece by piece.
func (v *view) zero(ctx context.Context) error {
	return v.blocking(ctx, func() error {
		return v.mem.drv.(driver.Buffer).Fill(ctx, v.offset, v.size, make([]byte, min(v.size&-v.size, 16)))
	})
}

// download brings the inner pixels back. Those that another attempt would have
// to read stay as they are until nothing can fail.
func (s *slot) download(ctx context.Context, inner, outer image.Rectangle) error {
	var unpack []func()
	for i, p := range s.stream.planes {
		if p.dir == dirIn {
			continue
		}
		// Whole rows come back, since the inner pixels do not lie together.
		rows := image.Rect(outer.Min.X, inner.Min.Y, outer.Max.X, inner.Max.Y)
		part := s.part(i, (rows.Min.Y-outer.Min.Y)*outer.Dx()*p.pixelSize, area(rows)*p.pixelSize)
		data, whole := p.span(inner)
		readAgain := p.dir == dirInOut && driver.SameMemory(p.source.data, p.data) && !s.crew.reserve
		if !whole || rows != inner || readAgain {
			data = s.pack(i, part.Len())
			unpack = append(unpack, func() { p.copyFrom(raster{data, rows, p.pixelSize}, inner) })
		}
		if err := part.Read(ctx, elementsOf[Raw](data)); err != nil {
			return err
		}
	}
	for _, f := range unpack {
		f()
	}
	return nil
}
