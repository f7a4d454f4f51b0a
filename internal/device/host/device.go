// Package host makes a whole device of an engine that computes in host memory.
// It adds buffers, images, queues and events, and kernels that are Go or C
// functions.
package host

import (
	"context"
	"fmt"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/hostmem"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// New returns the device around an engine.
func New(e driver.Engine) driver.Device { return &device{Engine: e} }

type device struct {
	driver.Engine
	trace *trace.Device // or nil
}

func (d *device) Build(ctx context.Context, src *lang.Source, opts *lang.Options, run driver.Settings) (driver.Program, error) {
	p, err := d.Engine.Build(ctx, src, opts, run)
	if err != nil {
		return nil, err
	}
	return &program{Program: p, users: 1}, nil
}

func (d *device) NewImage(desc *driver.ImageDesc, data []byte) (driver.Memory, error) {
	return d.NewBuffer(desc.Size(), data)
}

func (d *device) NewBuffer(size int, data []byte) (driver.Buffer, error) {
	if data != nil {
		defer d.trace.Time().Stop(trace.Transfers, trace.Write, "", size)
	}
	block, err := allocate(size, data)
	if err != nil {
		return nil, err
	}
	return &memory{block: block, trace: d.trace}, nil
}

// WrapBuffer implements [driver.Wrapper].
func (d *device) WrapBuffer(data []byte, _ bool) (driver.Buffer, error) {
	return &memory{block: hostmem.Borrow(data), trace: d.trace}, nil
}

func (d *device) Copy(_ context.Context, dst, src driver.Region) error {
	defer d.trace.Time().Stop(trace.Calls, trace.Copy, "", src.Size)
	copy(bytesOf(dst), bytesOf(src))
	return nil
}

func (*device) Close() {}

// allocate returns a copy of data, or zeros.
func allocate(size int, data []byte) (*hostmem.Block, error) {
	block, err := hostmem.Allocate(size)
	if err != nil {
		return nil, fmt.Errorf("%w: no room for %d bytes more in the %d that the process may have", driver.ErrOutOfMemory, size, hostmem.Limit())
	}
	copy(block.Data, data)
	return block, nil
}

// A memory is a buffer or an image. Queued commands retain its block, which so
// outlasts Close.
type memory struct {
	block *hostmem.Block
	trace *trace.Device
}

func bytesOf(r driver.Region) []byte {
	if r.Memory == nil {
		return nil
	}
	return r.Memory.(*memory).part(r.Offset, r.Size)
}

func (m *memory) part(offset, size int) []byte {
	return m.block.Data[offset : offset+size : offset+size]
}

func (m *memory) Read(_ context.Context, offset int, dst []byte) error {
	defer m.trace.Time().Stop(trace.Transfers, trace.Read, "", len(dst))
	copy(dst, m.block.Data[offset:])
	return nil
}

func (m *memory) Write(_ context.Context, offset int, src []byte) error {
	defer m.trace.Time().Stop(trace.Transfers, trace.Write, "", len(src))
	copy(m.block.Data[offset:], src)
	return nil
}

func (m *memory) Fill(_ context.Context, offset, size int, pattern []byte) error {
	defer m.trace.Time().Stop(trace.Calls, trace.Fill, "", size)
	repeat(m.part(offset, size), pattern)
	return nil
}

func repeat(b, pattern []byte) {
	for done := copy(b, pattern); done < len(b); {
		done += copy(b[done:], b[:done])
	}
}

func (m *memory) Map(_ context.Context, offset, size int, use func([]byte)) error {
	use(m.part(offset, size))
	return nil
}

func (m *memory) Close() {
	m.block.Release()
	m.block = nil
}

// Trace implements [driver.Tracer].
func (d *device) Trace(t *trace.Device) error {
	d.trace = t
	return nil
}
