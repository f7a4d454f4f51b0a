package tiles

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// A raster is a rectangle of pixels on the host, row by row with no padding.
type raster struct {
	data      []byte
	bounds    image.Rectangle
	pixelSize int
}

func newRaster(bounds image.Rectangle, pixelSize int) raster {
	return raster{make([]byte, area(bounds)*pixelSize), bounds, pixelSize}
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
	*stream
	crew   *crew
	parts  []pool.Memory // one for each plane
	pixels int           // that each part holds
	packed [][]byte      // room on the host for each plane
	trials *pool.Ledger  // of those that have brought pixels to the host, or nil

	trialPixels int // its size if it is for trials alone, or 0
}

// usualPixels returns the size of the slot, unless a window needs more.
func (s *slot) usualPixels() int { return cmp.Or(s.trialPixels, s.layout.largest()) }

func (s *slot) close() {
	for _, part := range s.parts {
		part.Close()
	}
	s.parts = nil
}

// recycle lets the device keep the slot's memory for the next pass or stream.
func (s *slot) recycle(ctx context.Context) {
	if s.pixels != s.usualPixels() {
		return // no slot would take it, and it would count against the budget
	}
	for _, part := range s.parts {
		_ = part.Hold(ctx, func(m driver.Memory) error {
			if r, ok := m.(driver.Recycler); ok {
				r.Recycle()
			}
			return nil
		})
	}
}

// pack returns room on the host for the pixels r of plane i.
func (s *slot) pack(i int, r image.Rectangle) raster {
	size := area(r) * s.planes[i].pixelSize
	s.packed[i] = slices.Grow(s.packed[i][:0], size)[:size]
	return raster{s.packed[i], r, s.planes[i].pixelSize}
}

// reserve makes room for so many pixels.
func (s *slot) reserve(pixels int) error {
	if pixels > s.pixels {
		s.close()
		s.pixels = max(pixels, s.usualPixels())
	}
	for _, p := range s.planes[len(s.parts):] {
		part, err := s.crew.Device.NewMemory(s.pixels * p.pixelSize)
		if err != nil {
			return err
		}
		s.parts = append(s.parts, part)
	}
	return nil
}

// upload readies each plane's part for the pixels r. Inputs come from source.
func (s *slot) upload(ctx context.Context, r image.Rectangle, source func(*Plane) raster) error {
	if err := s.reserve(area(r)); err != nil {
		return err
	}
	for i, p := range s.planes {
		err := s.parts[i].Hold(ctx, func(m driver.Memory) error {
			if !p.Reads {
				return s.zero(ctx, m, i, r)
			}
			data, whole := source(p).span(r)
			if !whole {
				packed := s.pack(i, r)
				packed.copyFrom(source(p), r)
				data = packed.data
			}
			return m.Write(ctx, 0, data)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// zero clears the pixels r in m, which is the part of plane i.
func (s *slot) zero(ctx context.Context, m driver.Memory, i int, r image.Rectangle) error {
	if s.trialPixels > 0 { // a fill would wait behind the tiles' kernels
		zeros := s.pack(i, r).data
		clear(zeros)
		return m.Write(ctx, 0, zeros)
	}
	// The longest pattern that divides the size: a CPU driver copies it piece by piece.
	size := area(r) * s.planes[i].pixelSize
	return m.(driver.Buffer).Fill(ctx, 0, size, make([]byte, min(size&-size, 16)))
}

// download brings the inner pixels back. Those that another attempt would have
// to read stay as they are until nothing can fail.
func (s *slot) download(ctx context.Context, inner, outer image.Rectangle) error {
	// Whole rows come back, since the inner pixels do not lie together.
	rows := image.Rect(outer.Min.X, inner.Min.Y, outer.Max.X, inner.Max.Y)
	var unpack []func()
	for i, p := range s.planes {
		if !p.Writes {
			continue
		}
		data, whole := p.span(inner)
		readAgain := p.Reads && driver.SameMemory(p.source.data, p.data) && !s.crew.Reserve
		if !whole || rows != inner || readAgain {
			packed := s.pack(i, rows)
			data = packed.data
			unpack = append(unpack, func() { p.copyFrom(packed, inner) })
		}
		if err := read(ctx, s.parts[i], (rows.Min.Y-outer.Min.Y)*outer.Dx()*p.pixelSize, data); err != nil {
			return err
		}
	}
	for _, f := range unpack {
		f()
	}
	return nil
}

func read(ctx context.Context, memory pool.Memory, offset int, dst []byte) error {
	return memory.Hold(ctx, func(m driver.Memory) error { return m.Read(ctx, offset, dst) })
}
