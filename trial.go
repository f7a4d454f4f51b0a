package cleat

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"reflect"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
)

// A trial is one call of a stream's job whose outputs are only compared.
type trial struct {
	slot     *slot
	bounds   image.Rectangle
	undo     bool        // restore the memory that the job changes and keeps
	mayPanic bool        // the job was not written for such a tile
	aware    atomic.Bool // it has called Tile.Trial
	outputs  []raster    // by plane

	guard
}

// run calls the job on pixels from sources, and fetches its outputs.
func (t *trial) run(ctx context.Context, sources []raster) error {
	s := t.slot
	if err := s.upload(ctx, t.bounds, sources); err != nil {
		return wrap("stream", err)
	}
	err := t.guarded(ctx, t.callJob)
	if has[*Fault](err) { // its work-item means nothing without the tile
		return fmt.Errorf("stream: in a trial on %dx%d pixels: %w", t.bounds.Dx(), t.bounds.Dy(), err)
	} else if err != nil {
		return err
	}
	t.outputs = make([]raster, len(sources))
	for i, p := range s.stream.planes {
		if p.dir == dirIn {
			continue
		}
		data := make([]byte, area(t.bounds)*p.pixelSize)
		if err := s.part(i, 0, len(data)).Read(ctx, elementsOf[Raw](data)); err != nil {
			return wrap("stream", err)
		}
		t.outputs[i] = raster{data, t.bounds, p.pixelSize}
	}
	return nil
}

func (t *trial) callJob(ctx context.Context) (err error) {
	defer func() {
		// A job that was stopped may fail in any way that it likes.
		if t.wasStopped() {
			_, err = recover(), nil
		} else if t.mayPanic && recover() != nil {
			err = errPanicked
		}
	}()
	tile := t.slot.tile(t.bounds)
	tile.trial = t
	return t.slot.stream.job(ctx, tile)
}

// differences lists the outputs in which two trials differ within r.
func (t *trial) differences(other *trial, r image.Rectangle) (planes []int) {
	if (t.stopped || other.stopped) && t.writes != other.writes {
		return nil // one got further than the other
	}
	// A CPU's driver runs some work-items in vector lanes and the rest alone,
	// with other code for the same function. Elsewhere all have the same code.
	tolerance := 0.0
	if t.slot.crew.info.Kind == driver.CPU {
		tolerance = 0x1p-20
	}
	for i, p := range t.slot.stream.planes {
		if p.dir != dirIn && !samePixels(t.outputs[i], other.outputs[i], r, p.elem, tolerance) {
			planes = append(planes, i)
		}
	}
	return planes
}

// samePixels compares elements within r. It ignores padding, takes all NaNs for
// one value, and lets floats differ by a part of the largest in their row.
func samePixels(a, b raster, r image.Rectangle, elem *goType, tolerance float64) bool {
	var fields []pixelField
	for y := r.Min.Y; y < r.Max.Y; y++ {
		rowA, rowB := a.row(r, y), b.row(r, y)
		if bytes.Equal(rowA, rowB) {
			continue
		}
		if fields == nil {
			fields = appendFields(nil, elem.Type, 0)
		}
		for _, f := range fields {
			var largest, worst float64
			for at := f.offset; at < len(rowA); at += elem.size {
				size, gap := f.compare(rowA[at:][:f.size], rowB[at:][:f.size])
				largest, worst = max(largest, size), max(worst, gap)
			}
			if worst > tolerance*largest {
				return false
			}
		}
	}
	return true
}

// A pixelField is a number in an element of a plane.
type pixelField struct {
	offset, size int
	kind         lang.Kind
}

// appendFields lists the numbers of a t that lies at offset, without its padding.
func appendFields(fields []pixelField, t reflect.Type, offset int) []pixelField {
	switch t.Kind() {
	case reflect.Array:
		n := t.Len()
		if _, lanes := lanesOf(t); lanes > 0 {
			n = lanes // a Float3 has room for four
		}
		for i := range n {
			fields = appendFields(fields, t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" {
				fields = appendFields(fields, f.Type, offset+int(f.Offset))
			}
		}
	case reflect.Complex64:
		return appendFields(fields, reflect.TypeFor[[2]float32](), offset)
	case reflect.Complex128:
		return appendFields(fields, reflect.TypeFor[[2]float64](), offset)
	default:
		return append(fields, pixelField{offset, int(t.Size()), scalarKind(t)})
	}
	return fields
}

// compare returns the magnitude of a, if that is a finite float, and how far b
// is from it. Integers that differ are infinitely far apart.
func (f pixelField) compare(a, b []byte) (size, gap float64) {
	x, y := f.float(a), f.float(b)
	if !math.IsNaN(x) && !math.IsInf(x, 0) {
		size = math.Abs(x)
	}
	isFloat := f.kind >= lang.Half && f.kind <= lang.Double
	switch {
	case bytes.Equal(a, b) || math.IsNaN(x) && math.IsNaN(y):
		return size, 0
	case !isFloat || math.IsNaN(x-y):
		return size, math.Inf(1)
	}
	return size, math.Abs(x - y)
}

// float returns the number in b, or 0 if that is an integer.
func (f pixelField) float(b []byte) float64 {
	switch f.kind {
	case lang.Half:
		return float64(Half(binary.NativeEndian.Uint16(b)).Float32())
	case lang.Float:
		return float64(math.Float32frombits(binary.NativeEndian.Uint32(b)))
	case lang.Double:
		return math.Float64frombits(binary.NativeEndian.Uint64(b))
	}
	return 0
}
