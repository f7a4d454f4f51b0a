package main

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/cleat-go/cleat"
)

// A sample compares strips of the data, each run as a tile, with the same rows
// of the uncut launch. Both run on the built-in device, which has room for that.
//
// A stream's own check sees no more than a tile can hold. So it misses a kernel
// that differs only far from the origin, as one that stamps a mark at a given
// place does.
type sample struct {
	*tiledCall
	runner       *runner
	kernel       *cleat.Kernel // on dev
	dev          *cleat.Device
	rows, across int // an array has rows of one element
}

// The sample has about this many pixels, in at most this many strips.
const (
	samplePixels = 1 << 20
	sampleStrips = 128
)

// differsFromUncut reports whether a sample shows that tiles change the result.
// It shows nothing if the built-in device cannot run the kernel.
func (r *runner) differsFromUncut(ctx context.Context, t *tiledCall, build kernelBuilder) bool {
	// The order in which work-items add to an element may change from run to run.
	if slices.ContainsFunc(t.params, (*param).gathers) {
		return false
	}
	dev, err := cleat.Open(cleat.Select("builtin"), cleat.Output(io.Discard))
	if err != nil {
		return false
	}
	defer dev.Close()
	s := sample{tiledCall: t, runner: r, dev: dev, rows: t.tiling.Height, across: t.tiling.Width}
	if s.rows == 0 {
		s.rows, s.across = s.across, 1
	}
	if s.kernel, err = build(ctx, dev); err != nil {
		return false
	}
	return s.differs(ctx)
}

// A rowRange is the rows from one up to another.
type rowRange struct{ from, to int }

func (s sample) differs(ctx context.Context) bool {
	// Strips with their borders lie evenly apart, and do not overlap.
	align := s.tiling.Align
	up := func(n int) int { return (n + align - 1) / align * align }
	border, sampleRows := up(s.tiling.Border), min(samplePixels/s.across, s.rows)
	height := max(up(sampleRows/sampleStrips), 2*border+2*align)
	var strips []rowRange
	for y, step := 0, max(up(s.rows/max(sampleRows/height, 1)), height); y+height <= s.rows; y += step {
		strips = append(strips, rowRange{y, y + height})
	}
	all := rowRange{0, s.rows}
	uncut, err := s.run(ctx, all, strips...)
	if err != nil {
		return false
	}
	for _, strip := range strips {
		inner := rowRange{strip.from + border, strip.to - border}
		tile, err := s.run(ctx, strip, strip)
		if err != nil || tile.agrees(uncut, inner) {
			continue
		}
		// A launch in pieces stands for the whole only if the kernel does not
		// notice, as it would by asking for the grid's size. Most that do show it
		// within the strip, which spares them the last word: the whole launch.
		middle := strip.from + align
		pieces, err := s.run(ctx, strip, rowRange{strip.from, middle}, rowRange{middle, strip.to})
		if err != nil || !pieces.agrees(tile, strip) {
			return false
		}
		uncut, err = s.run(ctx, all, all)
		return err == nil && !tile.agrees(uncut, inner)
	}
	return false
}

// A stripResult has the outputs for some rows.
type stripResult struct {
	rowRange
	outputs [][]byte
}

func (r stripResult) agrees(other stripResult, rows rowRange) bool {
	for i := range r.outputs {
		if !bytes.Equal(rows.of(r.outputs[i], r.rowRange), rows.of(other.outputs[i], other.rowRange)) {
			return false
		}
	}
	return true
}

// of returns these rows of data, which holds the rows all.
func (r rowRange) of(data []byte, all rowRange) []byte {
	size := len(data) / (all.to - all.from)
	return data[(r.from-all.from)*size : (r.to-all.from)*size]
}

// run gives the kernel some rows as its tile, and launches the work-items of
// the pieces.
func (s sample) run(ctx context.Context, rows rowRange, pieces ...rowRange) (stripResult, error) {
	c, result := s.strip(rows), stripResult{rowRange: rows}
	args := make([]any, len(c.params))
	for i, p := range c.params {
		if p.out != nil {
			own := make([]byte, len(p.data.Data))
			if p.in != nil {
				copy(own, p.data.Data)
			}
			p.data.Data = own
			result.outputs = append(result.outputs, p.data.Data)
		}
		// The built-in device works in a slice itself, which saves a copy of all the data.
		if p.Kind == cleat.BufferParam && (p.out != nil || p.ReadOnly) {
			args[i], p.fetch = view[cleat.Raw](p.data.Data), func(context.Context) error { return nil }
			continue
		}
		var err error
		if args[i], err = c.argument(p); err != nil {
			return result, err
		}
		if made, ok := args[i].(io.Closer); ok {
			defer made.Close()
		}
	}

	for _, piece := range pieces {
		if err := s.launch(ctx, piece, rows.from, args); err != nil {
			return result, err
		}
	}
	for _, p := range c.params {
		if p.out == nil {
			continue
		}
		if err := p.fetch(ctx); err != nil {
			return result, err
		}
	}
	return result, nil
}

// launch runs the work-items of some rows, in a tile that starts at row top.
func (s sample) launch(ctx context.Context, rows rowRange, top int, args []any) (err error) {
	r := *s.runner
	if r.grid, err = s.strip(rows).inferGrid(); err != nil {
		return err
	}
	r.offset = make(sizes, len(r.grid))
	flat := len(r.grid) == 1 || s.usage.dims == 1 || s.tiling.Height == 0 // id 0 runs through all the rows
	if flat {
		r.offset[0] = (rows.from - top) * s.across
	} else {
		r.offset[1] = rows.from - top
	}
	return s.kernel.Run(ctx, r.launchRange(), args...)
}

// strip returns the call as the kernel sees it in a tile of whole rows.
func (s sample) strip(rows rowRange) *call {
	tile := &cleat.Tile{Device: s.dev, Y: rows.from, Width: s.across, Height: rows.to - rows.from}
	if s.tiling.Height == 0 {
		tile = &cleat.Tile{Device: s.dev, X: rows.from, Width: rows.to - rows.from, Height: 1}
	}
	return s.narrow(tile)
}
