package opencl

import (
	"bytes"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A memory is a buffer or an image.
type memory struct {
	d      *Device
	handle cl.Mem
	// serial tells memories apart for good, which handles do not: a driver
	// reuses them.
	serial uint64
	size   int
	image  *driver.ImageDesc

	host  []byte // of a pinned buffer, which has no handle
	free  func() // frees memory that commands know by its address
	use   use
	claim []byte // the host memory that the handle was made in
	spare bool   // Close keeps the handle for reuse

	mu    sync.Mutex
	parts map[[2]int]cl.Mem // sub-buffers, by offset and size
}

// A use says who has a memory, and so what its transfers must wait for.
type use uint8

const (
	public   use = iota // anyone: they follow all blocking calls
	unshared            // one goroutine: they follow cancelled calls; see [driver.Unshared]
	standIn             // one launch: they follow nothing
	borrowed            // the same, and it is the launch's slice
	mirror              // see [Device.NewMirror]; they follow nothing
)

var serials atomic.Uint64

//go:noinline
func (d *Device) newMemory(handle cl.Mem, size int) *memory {
	return &memory{d: d, handle: handle, serial: serials.Add(1), size: size}
}

func pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// NewBuffer implements [driver.Device].
func (d *Device) NewBuffer(size int, data []byte) (driver.Buffer, error) {
	var m *memory
	err := d.makeRoom(func() (err error) {
		if m, err = d.createBuffer(size, data); err != nil || data != nil {
			return err
		}
		if err = m.zero(d.transfer, size); err == nil {
			err = cl.Finish(d.transfer)
		}
		if err != nil {
			m.release()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// makeRoom is call for an f that allocates.
//
//go:noinline
func (d *Device) makeRoom(f func() error) error {
	return d.stager.Spares.MakeRoom(func() error { return d.call(f) })
}

// createBuffer makes a buffer with a copy of data, or with unspecified
// contents if data is nil.
func (d *Device) createBuffer(size int, data []byte) (*memory, error) {
	// For a GPU or a server, MEM_COPY_HOST_PTR would make a second copy on the host,
	// and put off the transfer, and its failure, until the first launch.
	flags, initial := cl.MemFlags(cl.MEM_READ_WRITE), []byte(nil)
	if data != nil && d.Adapter.Info.Kind != driver.GPU && !d.Remote {
		defer d.tracer.output().Time().Stop(trace.Transfers, trace.Write, "", size)
		flags, initial, data = flags|cl.MEM_COPY_HOST_PTR, data, nil
	}
	handle, err := cl.CreateBuffer(d.context, flags, uint(size), pointer(initial))
	if err != nil {
		return nil, err
	}
	m := d.newMemory(handle, size)
	if data != nil {
		if err := m.send(0, data); err != nil {
			m.release()
			return nil, err
		}
	}
	return m, nil
}

// finishEvent waits for a short command and releases its event.
func finishEvent(e cl.Event) error {
	defer cl.ReleaseEvent(e) //nolint:errcheck // nothing to do about it
	return cl.WaitForEvents([]cl.Event{e})
}

// maxPattern is the longest pattern that clEnqueueFillBuffer takes.
const maxPattern = 128

var zeros [maxPattern]byte

// zero queues the clearing of the buffer's first bytes.
func (m *memory) zero(q cl.CommandQueue, size int) error {
	var e *cl.Event
	if m.d.FillNeedsEvent {
		e = new(cl.Event)
		defer func() { _ = cl.ReleaseEvent(*e) }() // package cl refuses a null one
	}
	// A CPU driver copies the pattern piece by piece, so longer is faster.
	n := min(size&-size, 16)
	if fillReaches(size, n) {
		return enqueueFillBuffer(q, m.handle, zeros[:n], 0, size, e)
	}
	if err := enqueueFillBuffer(q, m.handle, zeros[:], 0, size&^(maxPattern-1), e); err != nil {
		return err
	}
	return enqueueWriteBuffer(q, m.handle, false, size-maxPattern, zeros[:], nil)
}

// fillReaches reports whether a fill with a pattern of n bytes can end at the
// given offset. NVIDIA's driver hangs or loses the device 2^31 patterns in.
func fillReaches(end, n int) bool { return end/n < math.MaxInt32 }

// settle waits for the calls that a transfer must follow.
func (m *memory) settle(ctx context.Context) error {
	if m.use >= standIn || m.use == unshared && !m.d.waiter.HasAbandoned() {
		return nil
	}
	return m.d.Settle(ctx)
}

func (m *memory) Read(ctx context.Context, offset int, dst []byte) error {
	if err := m.settle(ctx); err != nil {
		return err
	}
	if m.host != nil {
		copy(dst, m.host[offset:])
		return nil
	}
	return m.d.call(func() error {
		if m.use == borrowed {
			return m.touch()
		}
		return m.fetch(offset, dst)
	})
}

func (m *memory) enqueueRead(q cl.CommandQueue, block bool, offset int, dst []byte, e *cl.Event) error {
	if m.image != nil {
		t := follow(q, trace.Read, len(dst))
		return t.queued(e, cl.EnqueueReadImage(q, m.handle, block, &[3]uint{}, imageRegion(m.image), 0, 0, pointer(dst), nil, t.event(e)))
	}
	return enqueueReadBuffer(q, m.handle, block, offset, dst, e)
}

func (m *memory) Write(ctx context.Context, offset int, src []byte) error {
	if err := m.settle(ctx); err != nil {
		return err
	}
	return m.d.call(func() error {
		if m.host != nil {
			copy(m.host[offset:], src)
			return nil
		}
		return m.send(offset, src)
	})
}

func (m *memory) enqueueWrite(q cl.CommandQueue, block bool, offset int, src []byte, e *cl.Event) error {
	if m.image != nil {
		t := follow(q, trace.Write, len(src))
		return t.queued(e, cl.EnqueueWriteImage(q, m.handle, block, &[3]uint{}, imageRegion(m.image), 0, 0, pointer(src), nil, t.event(e)))
	}
	return enqueueWriteBuffer(q, m.handle, block, offset, src, e)
}

func (m *memory) Fill(ctx context.Context, offset, size int, pattern []byte) error {
	d := m.d
	if m.host != nil {
		return m.Map(ctx, offset, size, func(b []byte) {
			for done := copy(b, pattern); done < size; {
				done += copy(b[done:], b[:done])
			}
		})
	}
	return d.run(ctx, new(wait.History), func() (cl.Event, error) {
		if err := enqueueFill(d.main, driver.Region{Memory: m, Offset: offset, Size: size}, pattern); err != nil {
			return 0, err
		}
		return marker(d.main)
	})
}

// enqueueFill queues the commands that repeat a pattern over dst.
func enqueueFill(q cl.CommandQueue, dst driver.Region, pattern []byte) error {
	m, n := dst.Memory.(*memory), len(pattern)
	driverCan := m.host == nil && n <= maxPattern && n&(n-1) == 0 && fillReaches(dst.Offset+dst.Size, n)
	if driverCan {
		var e *cl.Event
		if m.d.FillNeedsEvent {
			e = new(cl.Event)
			defer func() { _ = cl.ReleaseEvent(*e) }() // package cl refuses a null one
		}
		return enqueueFillBuffer(q, m.handle, pattern, dst.Offset, dst.Size, e)
	}
	// Copy a seed to the start, and keep doubling it on the device.
	const seedBytes = 64 << 10
	data := bytes.Repeat(pattern, min(seedBytes/n+1, dst.Size/n))
	seed, err := m.d.createBuffer(len(data), data)
	if err != nil {
		return err
	}
	defer seed.Close()
	from := driver.Region{Memory: seed, Size: len(data)}
	for done := 0; done < dst.Size; {
		if err := enqueueCopy(q, driver.Region{Memory: m, Offset: dst.Offset + done, Size: from.Size}, from, nil); err != nil {
			return err
		}
		done += from.Size
		from = driver.Region{Memory: m, Offset: dst.Offset, Size: min(done, dst.Size-done)}
	}
	return nil
}

func (m *memory) Map(ctx context.Context, offset, size int, use func([]byte)) (err error) {
	d := m.d
	if err := d.Settle(ctx); err != nil {
		return err
	}
	if m.host != nil {
		use(m.host[offset : offset+size : offset+size])
		return nil
	}
	var mapped unsafe.Pointer
	err = d.call(func() (err error) {
		mapped, err = mapBuffer(d.transfer, m.handle, cl.MAP_READ|cl.MAP_WRITE, offset, size)
		return err
	})
	if err != nil {
		return err
	}
	defer func() {
		err = d.call(func() error { return unmapBuffer(d.transfer, m.handle, mapped, size) })
	}()
	use(unsafe.Slice((*byte)(mapped), size))
	return nil
}

// maxParts bounds the sub-buffers that a buffer keeps.
const maxParts = 64

// standsFor reports whether the whole buffer is given in place of a view at
// that offset. A kernel cannot tell them apart, but a simulator's checks can.
func (m *memory) standsFor(offset int) bool {
	return offset == 0 && !m.d.Simulator && (m.use == unshared || m.d.Remote)
}

// errNoPart says that a view must do without a sub-buffer.
var errNoPart = errors.New("no sub-buffer")

// part returns a sub-buffer at an aligned offset. The caller releases it
// unless it is kept. Where sub-buffers must not overlap, all are kept, so that
// none can come to overlap one that a command still has.
func (m *memory) part(offset, size int) (handle cl.Mem, kept bool, err error) {
	if m.standsFor(offset) {
		return m.handle, true, nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := [2]int{offset, size}
	if handle, ok := m.parts[key]; ok {
		return handle, true, nil
	}
	if m.d.PartsMustNotOverlap {
		for other := range m.parts {
			if len(m.parts) >= maxParts || other[0] < offset+size && offset < other[0]+other[1] {
				return 0, false, errNoPart
			}
		}
	}
	region := cl.BufferRegion{Origin: uint(offset), Size: uint(size)}
	handle, err = cl.CreateSubBuffer(m.handle, 0, cl.BUFFER_CREATE_TYPE_REGION, unsafe.Pointer(&region))
	if err != nil || len(m.parts) >= maxParts {
		return handle, false, err
	}
	if m.parts == nil {
		m.parts = map[[2]int]cl.Mem{}
	}
	m.parts[key] = handle
	return handle, true, nil
}

// Close relies on OpenCL's rule that an object outlives its queued commands.
func (m *memory) Close() {
	switch {
	case m.spare:
		m.spare, m.use = false, standIn
		m.d.stager.Spares.Keep(m, m.size)
	case m.free != nil && m.use != mirror:
		m.d.afterQueues(m.release)
	default:
		m.d.later(m.release)
	}
}

func (m *memory) release() {
	for _, part := range m.parts {
		_ = cl.ReleaseMemObject(part)
	}
	_ = cl.ReleaseMemObject(m.handle) // package cl refuses a null one
	m.unclaim()
	if m.free != nil {
		m.free()
	}
}

// OpenCL returns the driver's object, or 0 for a pinned buffer.
func (m *memory) OpenCL() cl.Mem { return m.handle }
