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

	slot *slot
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
	data      []byte
	source    []byte // what tiles are read from: data, or a copy
	dir       direction
	pixelSize int
	stride    int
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
	p := &plane{data: a.bytes(), source: a.bytes(), dir: a.dir, pixelSize: a.n / pixels * a.typ.size}
	p.stride = t.Width * p.pixelSize
	for _, o := range others {
		if overlap(p.data, o.data) && (p.dir != dirIn || o.dir != dirIn) {
			return nil, errors.New("it overlaps another, and one is written; to work in place, give one InOut")
		}
	}
	return p, nil
}

// span returns the bytes from the first pixel of r to its last, and whether r
// is all of them.
func (p *plane) span(data []byte, r image.Rectangle) (part []byte, whole bool) {
	part = data[r.Min.Y*p.stride+r.Min.X*p.pixelSize : (r.Max.Y-1)*p.stride+r.Max.X*p.pixelSize]
	return part, len(part) == r.Dx()*r.Dy()*p.pixelSize
}

// copyRows copies r between two spans that start at its first pixel.
func (p *plane) copyRows(dst []byte, dstStride int, src []byte, srcStride int, r image.Rectangle) {
	for y := range r.Dy() {
		copy(dst[y*dstStride:], src[y*srcStride:][:r.Dx()*p.pixelSize])
	}
}

// A slot is room on a device for one tile, which tile after tile reuses.
type slot struct {
	stream  *stream
	crew    *crew
	buffers []*Buffer[Raw] // one for each plane
	packed  [][]byte       // likewise, on the host
}

func (s *slot) close() {
	for _, b := range s.buffers {
		_ = b.Close()
	}
	s.buffers = nil
}

// recycle lets the device keep the slot's memory for the next stream.
func (s *slot) recycle(ctx context.Context) {
	for _, b := range s.buffers {
		if r, ok := b.v.mem.drv.(driver.Recycler); ok {
			_ = b.v.blocking(ctx, func() error { r.Recycle(); return nil })
		}
	}
}

// run computes one tile.
func (s *slot) run(ctx context.Context, tile int) (err error) {
	c := s.crew
	c.pool.mu.Lock()
	c.member.running++
	c.pool.mu.Unlock()
	err = errPanicked
	defer func() { c.record(err) }()
	inner, outer := s.stream.layout.tile(tile)
	t := &Tile{Device: c.dev, X: outer.Min.X, Y: outer.Min.Y, Width: outer.Dx(), Height: outer.Dy(), slot: s}
	if err := s.upload(ctx, outer); err != nil {
		return wrap("stream", err)
	}
	if err := s.stream.job(ctx, t); err != nil {
		return err
	}
	return wrap("stream", s.download(ctx, inner, outer))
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

func (s *slot) upload(ctx context.Context, r image.Rectangle) error {
	planes := s.stream.planes
	for _, p := range planes[len(s.buffers):] {
		b, err := placeBuffer[Raw](s.crew.dev, s.stream.layout.largest()*p.pixelSize, driver.Unshared)
		if err != nil {
			return err
		}
		s.buffers = append(s.buffers, b)
	}
	for i, p := range planes {
		var err error
		if part := s.part(i, 0, r.Dx()*r.Dy()*p.pixelSize); p.dir != dirOut {
			err = s.send(ctx, i, part, r)
		} else {
			err = part.v.zero(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) send(ctx context.Context, i int, part *Buffer[Raw], r image.Rectangle) error {
	p := s.stream.planes[i]
	data, whole := p.span(p.source, r)
	if !whole {
		packed := s.pack(i, part.Len())
		p.copyRows(packed, r.Dx()*p.pixelSize, data, p.stride, r)
		data = packed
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
		stride := outer.Dx() * p.pixelSize
		at := inner.Min.Sub(outer.Min)
		part := s.part(i, at.Y*stride+at.X*p.pixelSize, (inner.Dy()-1)*stride+inner.Dx()*p.pixelSize)
		target, whole := p.span(p.data, inner)
		data := target
		if !whole || p.dir == dirInOut && driver.SameMemory(p.source, p.data) && !s.crew.reserve {
			data = s.pack(i, part.Len())
			unpack = append(unpack, func() { p.copyRows(target, p.stride, data, stride, inner) })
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
