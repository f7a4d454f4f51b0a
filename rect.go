package cleat

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// A Rect is a rectangle of a buffer or an image, from [Buffer.Rect] or [Image.Rect].
// On the host, its rows lie tightly packed. A rectangle that is out of range is an error
// of the call that uses it.
type Rect[T any] struct {
	of     *view
	bounds image.Rectangle
	// The whole is planes of width by height cells, each of cell elements.
	cell, width, height int
	plane, planes       int
}

// Rect returns a rectangle of the buffer, which is taken as rows of width elements.
func (b *Buffer[T]) Rect(width int, r image.Rectangle) Rect[T] {
	rect := Rect[T]{of: b.storage(), bounds: r, cell: 1, width: width, planes: 1}
	if b != nil && width > 0 {
		rect.height = b.Len() / width
	}
	return rect
}

// Rect returns a rectangle of the image's pixels, in its first layer or slice. A 1D image
// has one row.
func (m *Image[T]) Rect(r image.Rectangle) Rect[T] {
	v := m.storage()
	if v == nil || v.image == nil {
		return Rect[T]{}
	}
	d := v.image
	return Rect[T]{of: v, bounds: r, cell: d.PixelSize / v.elem.size, width: d.Width, height: d.Height, planes: d.Depth * d.Layers}
}

// Layer returns the same rectangle in layer z of an array of images, or slice z of a 3D one.
func (r Rect[T]) Layer(z int) Rect[T] {
	r.plane = z
	return r
}

// Len returns the number of elements: for an image, the channels of all the pixels.
func (r Rect[T]) Len() int { return r.bounds.Dx() * r.bounds.Dy() * r.cell }

// resolve checks the rectangle and returns it in bytes.
func (r Rect[T]) resolve() (driver.Rect, error) {
	v, b := r.of, r.bounds
	whole := image.Rectangle{Max: image.Pt(r.width, r.height)}
	within := func(lo, hi, limit int) bool { return 0 <= lo && lo <= hi && hi <= limit }
	switch {
	case v == nil || v.mem == nil:
		return driver.Rect{}, errors.New("the buffer or image is nil")
	case v.image == nil && (r.width < 1 || v.n%r.width != 0):
		return driver.Rect{}, fmt.Errorf("%d elements are not rows of %d", v.n, r.width)
	case !within(b.Min.X, b.Max.X, r.width) || !within(b.Min.Y, b.Max.Y, r.height):
		return driver.Rect{}, fmt.Errorf("%v is not a rectangle in %v", b, whole)
	case r.plane < 0 || r.plane >= r.planes:
		return driver.Rect{}, fmt.Errorf("layer %d is out of range of %d", r.plane, r.planes)
	}
	cell := r.cell * v.elem.size
	pitch := r.width * cell
	offset := v.offset + (r.plane*r.height+b.Min.Y)*pitch + b.Min.X*cell
	return driver.Rect{Memory: v.mem.drv, Offset: offset, Pitch: pitch, Width: b.Dx() * cell, Rows: b.Dy()}, nil
}

// Read copies the rectangle to dst, which has Len elements.
func (r Rect[T]) Read(ctx context.Context, dst []T) error {
	return wrap("read rectangle", r.transfer(ctx, len(dst), pool.Use{Host: bytesOf(dst), Writes: true}))
}

// Write copies src, which has Len elements, to the rectangle.
func (r Rect[T]) Write(ctx context.Context, src []T) error {
	return wrap("write rectangle", r.transfer(ctx, len(src), pool.Use{Host: bytesOf(src), Reads: true}))
}

// transfer moves data between the rectangle and a slice of n elements.
func (r Rect[T]) transfer(ctx context.Context, n int, slice pool.Use) error {
	onDevice, err := r.resolve()
	if err != nil {
		return err
	}
	if n != r.Len() {
		return fmt.Errorf("it has %d elements, but the slice has %d", r.Len(), n)
	}
	dst, src := onDevice, driver.Rect{Host: slice.Host, Pitch: onDevice.Width, Width: onDevice.Width, Rows: onDevice.Rows}
	if slice.Writes {
		dst, src = src, dst
	}
	return r.of.transfer(ctx, slice, func() error { return r.of.mem.dev.copyRect(ctx, dst, src) })
}

// CopyRect copies one rectangle to another on their device, and waits. The two have as
// many rows, of as many elements. They may overlap.
func CopyRect[T any](ctx context.Context, dst, src Rect[T]) error {
	to, err := dst.resolve()
	if err != nil {
		return wrap("copy rectangle: the destination", err)
	}
	from, err := src.resolve()
	if err != nil {
		return wrap("copy rectangle: the source", err)
	}
	d, s := dst.of, src.of
	switch size := d.elem.size; {
	case d.mem.dev != s.mem.dev:
		err = errDifferentDevices
	case to.Rows != from.Rows || to.Width != from.Width:
		err = fmt.Errorf("the source has %d rows of %d elements, but the destination has %d of %d", from.Rows, from.Width/size, to.Rows, to.Width/size)
	case d.mem.readOnly != nil:
		err = ErrReadOnly
	default:
		err = copyBlocking(ctx, d, s, func() error { return d.mem.dev.copyRect(ctx, to, from) })
	}
	return wrap("copy rectangle", err)
}

func (d *Device) copyRect(ctx context.Context, dst, src driver.Rect) error {
	copier, ok := d.drv.(driver.RectCopier)
	switch {
	case src.Width == 0 || src.Rows == 0:
		return nil
	case !ok:
		return fmt.Errorf("%w: the device cannot copy rectangles", errors.ErrUnsupported)
	}
	return copier.CopyRect(ctx, dst, src)
}
