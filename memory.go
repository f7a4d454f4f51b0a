package cleat

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A memory is an allocation on a device, shared by its views.
type memory struct {
	handle
	drv driver.Memory // nil if the size is 0
	// readOnly is the data given to Wrap, if that cannot be written; otherwise nil.
	readOnly []byte

	queued atomic.Bool // len(uses) > 0
	mu     sync.Mutex
	uses   []queuedUse
	// holders will use it later, though no command of theirs is queued; see [Reclaim].
	holders []*resource
}

// A queuedUse is the last command of one queue that uses a memory.
type queuedUse struct {
	queue *queueState
	seq   uint64
}

func (u queuedUse) done() bool { return u.queue.ended.Load() >= u.seq }

// checkSize checks that the device can hold n elements in one object.
func (d *Device) checkSize(n, elemSize int) error {
	if n < 0 {
		return fmt.Errorf("the length %d is negative", n)
	}
	if limit := min(d.info.MaxAlloc, math.MaxInt); int64(n) > limit/int64(elemSize) {
		return overLimit("%w: %.0f bytes are over the device's limit of %d for one object",
			ErrOutOfMemory, float64(n)*float64(elemSize), limit)
	}
	return nil
}

// newMemory makes n elements with create.
func (d *Device) newMemory(n int, elem *goType, create func() (driver.Memory, error)) (*memory, error) {
	if err := d.use(); err != nil {
		return nil, err
	}
	defer d.release()
	if elem.err != nil {
		return nil, elem.err
	}
	if err := d.checkSize(n, elem.size); err != nil {
		return nil, err
	}
	m, free := new(memory), func() {}
	if n > 0 {
		gauge, size := d.gauge, n*elem.size
		gauge.add(size)
		drv, err := create()
		if err != nil {
			gauge.add(-size)
			return nil, err
		}
		m.drv, free = drv, func() { drv.Close(); gauge.add(-size) }
	}
	return m, m.attach(d, d.res, free)
}

// note records that command seq of q uses the memory.
func (m *memory) note(q *queueState, seq uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range m.uses {
		if u := &m.uses[i]; u.queue == q {
			u.seq = max(u.seq, seq)
			return
		}
	}
	m.uses = append(lists.DeleteFunc(m.uses, queuedUse.done), queuedUse{q, seq})
	m.queued.Store(true)
}

// settle waits for the queued commands that use the memory.
func (m *memory) settle(ctx context.Context) error {
	if !m.queued.Load() {
		return nil
	}
	var few [4]queuedUse
	m.mu.Lock()
	m.uses = lists.DeleteFunc(m.uses, queuedUse.done)
	m.queued.Store(len(m.uses) > 0)
	uses := append(few[:0], m.uses...)
	m.mu.Unlock()
	for _, u := range uses {
		if err := u.queue.catchUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

// A view is a buffer, a part of one, or an image, without its type parameter.
type view struct {
	mem          *memory
	elem         *goType
	n            int // elements
	offset, size int // in bytes
	image        *driver.ImageDesc
	part         bool // it came from Slice
	closed       atomic.Bool
	onClose      func() error // replaces what each Close does; usually nil
}

func (v *view) acquire() error {
	if v.mem == nil || v.closed.Load() {
		return ErrClosed
	}
	return v.mem.acquire()
}

func (v *view) close() error {
	wasClosed := v.closed.Swap(true)
	switch {
	case v.onClose != nil:
		return v.onClose()
	case wasClosed || v.mem == nil || v.part:
		return nil
	}
	return v.mem.close()
}

// slice returns the elements from lo up to hi, which are in range.
func (v *view) slice(lo, hi int) view {
	size := v.elem.size
	return view{mem: v.mem, elem: v.elem, n: hi - lo, offset: v.offset + lo*size, size: (hi - lo) * size, part: true}
}

// at returns the n elements from offset on.
func (v *view) at(offset, n int) (view, error) {
	switch {
	case v.mem == nil || v.closed.Load():
		return view{}, ErrClosed
	case offset < 0 || offset > v.n-n:
		return view{}, fmt.Errorf("%d elements at %d are out of range of its %d", n, offset, v.n)
	}
	return v.slice(offset, offset+n), nil
}

func (v *view) region() driver.Region {
	if v.size == 0 {
		return driver.Region{}
	}
	return driver.Region{Memory: v.mem.drv, Offset: v.offset, Size: v.size}
}

// blocking calls do once earlier work on the view has ended, unless the view
// is empty.
func (v *view) blocking(ctx context.Context, do func() error) error {
	if err := v.acquire(); err != nil {
		return err
	}
	defer v.mem.release()
	if err := ctx.Err(); err != nil || v.size == 0 {
		return err
	}
	if err := v.mem.settle(ctx); err != nil {
		return err
	}
	return do()
}

func (v *view) checkLen(n int) error {
	if n != v.n {
		return fmt.Errorf("it has %d elements, but the slice has %d", v.n, n)
	}
	return nil
}

func readView[T any](ctx context.Context, v *view, dst []T) error {
	if err := v.checkLen(len(dst)); err != nil {
		return err
	}
	slice := pool.Use{Host: bytesOf(dst), Writes: true}
	return v.transfer(ctx, slice, func() error { return v.mem.drv.Read(ctx, v.offset, slice.Host) })
}

func writeView[T any](ctx context.Context, v *view, src []T) error {
	if err := v.checkLen(len(src)); err != nil {
		return err
	}
	slice := pool.Use{Host: bytesOf(src), Reads: true}
	return v.transfer(ctx, slice, func() error { return v.mem.drv.Write(ctx, v.offset, slice.Host) })
}

// A Storage is memory on a device: a [*Buffer] or an [*Image].
type Storage interface{ storage() *view }

// Copy copies all of src to dst on their device, and waits. The two have the
// same size in bytes and the same type of number; a buffer of vectors may face
// an image of their components, and [Raw] faces anything. A buffer holds an
// image's pixels tightly packed. Two images have the same [ImageSpec]. Parts
// of one buffer must not overlap.
func Copy(ctx context.Context, dst, src Storage) error {
	d, s, err := copyViews(dst, src)
	if err != nil {
		return wrap("copy", err)
	}
	return wrap("copy", copyBlocking(ctx, d, s, func() error { return d.mem.dev.drv.Copy(ctx, d.region(), s.region()) }))
}

// copyBlocking is view.blocking for a copy, which do makes.
func copyBlocking(ctx context.Context, dst, src *view, do func() error) error {
	return dst.blocking(ctx, func() error {
		return src.blocking(ctx, func() error { return watchCopy(ctx, dst, src, do) })
	})
}

var errDifferentDevices = errors.New("the source and the destination are on different devices")

func copyViews(dst, src Storage) (d, s *view, err error) {
	if dst != nil && src != nil {
		d, s = dst.storage(), src.storage()
	}
	switch {
	case d == nil || s == nil || d.mem == nil || s.mem == nil:
		err = errors.New("the source or the destination is nil")
	case d.mem.dev != s.mem.dev:
		err = errDifferentDevices
	case d.mem.readOnly != nil:
		err = ErrReadOnly
	case !sameNumbers(d.elem, s.elem):
		err = fmt.Errorf("the source holds %v, but the destination holds %v", s.elem, d.elem)
	case d.size != s.size:
		err = fmt.Errorf("the source has %d bytes, but the destination has %d", s.size, d.size)
	case d.image != nil && s.image != nil && *d.image != *s.image:
		err = errors.New("the images differ in shape or format")
	case d.region().Overlaps(s.region()):
		err = errors.New("the source and the destination overlap")
	}
	return d, s, err
}

func sameNumbers(a, b *goType) bool {
	if a == b || a.raw || b.raw {
		return true
	}
	component := func(g *goType) lang.Kind {
		if kind, n := lanesOf(g.Type); n > 0 {
			return kind
		}
		return g.number
	}
	return component(a) != lang.Unknown && component(a) == component(b)
}

func (v *view) openCL() (cl.Mem, bool) {
	if v.part || v.acquire() != nil {
		return 0, false
	}
	defer v.mem.release()
	return openCLHandle[cl.Mem](v.mem.drv)
}

// Overlap reports whether a and b share any memory, as two views of one buffer can.
func Overlap(a, b Storage) bool {
	if a == nil || b == nil {
		return false
	}
	v, w := a.storage(), b.storage()
	return v != nil && w != nil && v.region().Overlaps(w.region())
}
