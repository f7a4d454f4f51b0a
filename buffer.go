package cleat

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// A Buffer is an array on a device. T holds no Go pointers. If it has an int or a
// uint, whose size depends on the platform, only kernels in Go take the buffer.
type Buffer[T any] struct{ v view }

// Alloc makes a buffer of n zeroed elements.
func Alloc[T any](dev *Device, n int) (*Buffer[T], error) {
	return newBuffer[T](dev, n, func(size int) (driver.Buffer, error) { return dev.drv.NewBuffer(size, nil) })
}

// Upload makes a buffer that holds a copy of data. Later changes to the slice
// are not seen.
func Upload[T any](dev *Device, data []T) (*Buffer[T], error) {
	if err := dev.willUpload(bytesOf(data)); err != nil {
		return nil, err
	}
	return newBuffer[T](dev, len(data), func(size int) (driver.Buffer, error) { return dev.drv.NewBuffer(size, bytesOf(data)) })
}

func newBuffer[T any](dev *Device, n int, create func(size int) (driver.Buffer, error)) (*Buffer[T], error) {
	elem := typeFor[T]()
	mem, err := dev.newMemory(n, elem, func() (driver.Memory, error) { return create(n * elem.size) })
	if err != nil {
		return nil, fmt.Errorf("buffer of %d %v: %w", n, elem, err)
	}
	return &Buffer[T]{view{mem: mem, elem: elem, n: n, size: n * elem.size}}, nil
}

// AllocPinned makes a buffer of n zeroed elements in page-locked host memory,
// for transfers at the full rate of the bus. Fill it with [Buffer.Map], which
// copies nothing, and move it with [Copy] or [Queue.Copy]. As an argument it
// travels to the device and back with each launch. Where the device shares the
// host's memory, it is an ordinary buffer.
func AllocPinned[T any](dev *Device, n int) (*Buffer[T], error) {
	return placeBuffer[T](dev, n, driver.Pinned)
}

// AllocShared makes a buffer of n zeroed elements in shared virtual memory: an
// element has the same address in a kernel and in [Buffer.Map], so the buffer
// can hold pointers into itself, as uint64. The error is
// [errors.ErrUnsupported] on a device without such memory, such as the
// built-in one.
func AllocShared[T any](dev *Device, n int) (*Buffer[T], error) {
	return placeBuffer[T](dev, n, driver.Virtual)
}

func placeBuffer[T any](dev *Device, n int, where driver.Placement) (*Buffer[T], error) {
	return newBuffer[T](dev, n, func(size int) (driver.Buffer, error) {
		if placer, ok := dev.drv.(driver.Placer); ok {
			return placer.PlaceBuffer(size, where)
		}
		if where == driver.Virtual {
			return nil, fmt.Errorf("%w: the device has no shared virtual memory", errors.ErrUnsupported)
		}
		return dev.drv.NewBuffer(size, nil)
	})
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.v.n }

// Read copies the buffer to dst, which has the same length.
func (b *Buffer[T]) Read(ctx context.Context, dst []T) error {
	return wrap("read buffer", readView(ctx, &b.v, dst))
}

// Write copies src, which has the same length, to the buffer.
func (b *Buffer[T]) Write(ctx context.Context, src []T) error {
	return wrap("write buffer", writeView(ctx, &b.v, src))
}

// ReadAt fills dst with the elements from offset on, of which there must be enough.
func (b *Buffer[T]) ReadAt(ctx context.Context, dst []T, offset int) error {
	part, err := b.v.at(offset, len(dst))
	if err == nil {
		err = readView(ctx, &part, dst)
	}
	return wrap("read buffer", err)
}

// WriteAt copies src to the elements from offset on, of which there must be enough.
func (b *Buffer[T]) WriteAt(ctx context.Context, src []T, offset int) error {
	part, err := b.v.at(offset, len(src))
	if err == nil {
		err = writeView(ctx, &part, src)
	}
	return wrap("write buffer", err)
}

// Fill sets every element to value.
func (b *Buffer[T]) Fill(ctx context.Context, value T) error {
	v := &b.v
	return wrap("fill buffer", v.transfer(ctx, pool.Use{Reads: true}, func() error {
		return v.mem.drv.(driver.Buffer).Fill(ctx, v.offset, v.size, bytesOf([]T{value}))
	}))
}

// Map lends the buffer's elements to use, to read and to change, and returns
// its error. Where the device shares the host's memory, nothing is copied. The
// slice is invalid once use returns, and until then nothing else may use the
// buffer.
func (b *Buffer[T]) Map(ctx context.Context, use func([]T) error) error {
	var useErr error
	v := &b.v
	err := v.blocking(ctx, func() error {
		if v.mem.readOnly != nil {
			useErr = v.lendReadOnly(func(data []byte) error { return use(elementsOf[T](data)) })
			return nil
		}
		return v.mem.drv.(driver.Buffer).Map(ctx, v.offset, v.size, func(data []byte) {
			useErr = v.lend(ctx, data, func() error { return use(elementsOf[T](data)) })
		})
	})
	switch {
	case err != nil:
		return wrap("map buffer", err)
	case v.size == 0:
		return use(nil)
	}
	return useErr
}

// Slice returns a view of the elements from lo up to hi, which works wherever
// a buffer does. Closing the view leaves the buffer open; closing the buffer
// closes its views.
func (b *Buffer[T]) Slice(lo, hi int) (*Buffer[T], error) {
	v := &b.v
	if err := v.acquire(); err != nil {
		return nil, wrap("slice buffer", err)
	}
	defer v.mem.release()
	if lo < 0 || hi < lo || hi > v.n {
		return nil, fmt.Errorf("slice [%d:%d] is out of range of a buffer of %d elements", lo, hi, v.n)
	}
	return &Buffer[T]{v.slice(lo, hi)}, nil
}

// Close frees the buffer once the work that uses it has ended. Only a buffer from
// [Wrap] waits for that.
func (b *Buffer[T]) Close() error {
	if b == nil {
		return nil
	}
	return b.v.close()
}

func (b *Buffer[T]) memOf(T) {}

func (b *Buffer[T]) storage() *view {
	if b == nil {
		return nil
	}
	return &b.v
}

func (b *Buffer[T]) arg() operand {
	if b == nil || b.v.mem == nil {
		return operand{}
	}
	return operand{argTag: argTag{kind: argBuffer}, typ: b.v.elem, n: b.v.n, first: unsafe.Pointer(&b.v)}
}

// OpenCL returns the buffer's handle, as [Device.OpenCL] does. A view and an
// empty buffer have none.
func (b *Buffer[T]) OpenCL() (cl.Mem, bool) { return b.v.openCL() }
