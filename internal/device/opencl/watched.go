package opencl

import (
	"bytes"
	"context"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// This file wraps the objects of a watched device.

type watchedMemory struct {
	m *memory
	w *watched
}

func unwatched(r driver.Region) driver.Region {
	if m, ok := r.Memory.(*watchedMemory); ok {
		r.Memory = m.m
	}
	return r
}

func (m *watchedMemory) Read(ctx context.Context, offset int, dst []byte) error {
	data := make([]byte, len(dst))
	err := m.w.do(func() error { return m.m.Read(ctx, offset, data) })
	if err == nil {
		copy(dst, data)
	}
	return err
}

func (m *watchedMemory) Write(ctx context.Context, offset int, src []byte) error {
	src = bytes.Clone(src)
	return m.w.do(func() error { return m.m.Write(ctx, offset, src) })
}

func (m *watchedMemory) Fill(ctx context.Context, offset, size int, pattern []byte) error {
	pattern = bytes.Clone(pattern)
	return m.w.do(func() error { return m.m.Fill(ctx, offset, size, pattern) })
}

func (m *watchedMemory) Map(ctx context.Context, offset, size int, use func([]byte)) error {
	data := make([]byte, size)
	if err := m.Read(ctx, offset, data); err != nil {
		return err
	}
	use(data)
	return m.Write(context.WithoutCancel(ctx), offset, data)
}

func (m *watchedMemory) Close() { m.w.close(m.m) }

type watchedProgram struct {
	driver.Program
	w *watched
}

func (p *watchedProgram) Kernel(name string) (driver.Kernel, error) {
	return watch(p.w, func() (driver.Kernel, error) {
		k, err := p.Program.Kernel(name)
		return &watchedKernel{k, p.w}, err
	})
}

// Private implements [driver.PrivateProgram].
func (p *watchedProgram) Private() bool { return driver.IsPrivate(p.Program) }

func (p *watchedProgram) Close() { p.w.close(p.Program) }

type watchedKernel struct {
	driver.Kernel
	w *watched
}

// detach returns a launch that shares no memory with l.
func detach(l *driver.Launch) *driver.Launch {
	own := *l
	own.Args, own.Mirror = slices.Clone(l.Args), unwatched(driver.Region{Memory: l.Mirror}).Memory
	for i := range own.Args {
		a := &own.Args[i]
		a.Region = unwatched(a.Region)
		if first := slices.IndexFunc(l.Args[:i], func(b driver.Arg) bool { return driver.SameMemory(b.Data, a.Data) }); first >= 0 {
			a.Data = own.Args[first].Data
		} else {
			a.Data = bytes.Clone(a.Data)
		}
	}
	return &own
}

func (k *watchedKernel) Run(ctx context.Context, l *driver.Launch) error {
	own := detach(l)
	copies := slices.Clone(own.Args) // Run puts buffers in their place
	if err := k.w.do(func() error { return k.Kernel.Run(ctx, own) }); err != nil {
		return err
	}
	for i, a := range l.Args {
		if a.Kind == driver.ArgHost && a.Writable {
			copy(a.Data, copies[i].Data)
		}
	}
	return nil
}

type watchedQueue struct {
	q driver.Queue
	w *watched
}

func (q *watchedQueue) event(enqueue func() (driver.Event, error)) (driver.Event, error) {
	e, err := watch(q.w, enqueue)
	if e == nil {
		return nil, err
	}
	return &watchedEvent{e, q.w}, err
}

func (q *watchedQueue) Launch(k driver.Kernel, l *driver.Launch, event bool) (driver.Event, error) {
	l = detach(l)
	return q.event(func() (driver.Event, error) { return q.q.Launch(k.(*watchedKernel).Kernel, l, event) })
}

func (q *watchedQueue) Mark() (driver.Event, error) { return q.event(q.q.Mark) }

func (q *watchedQueue) Copy(dst, src driver.Region) error {
	return q.w.do(func() error { return q.q.Copy(unwatched(dst), unwatched(src)) })
}

func (q *watchedQueue) Fill(dst driver.Region, pattern []byte) error {
	pattern = bytes.Clone(pattern)
	return q.w.do(func() error { return q.q.Fill(unwatched(dst), pattern) })
}

func (q *watchedQueue) After(e driver.Event) error {
	return q.w.do(func() error { return q.q.After(e.(*watchedEvent).e) })
}

func (q *watchedQueue) Wait(ctx context.Context) error {
	return q.w.do(func() error { return q.q.Wait(ctx) })
}

func (q *watchedQueue) Close() { q.w.close(q.q) }

type watchedEvent struct {
	e driver.Event
	w *watched
}

func (e *watchedEvent) Wait(ctx context.Context) error {
	return e.w.do(func() error { return e.e.Wait(ctx) })
}

func (e *watchedEvent) Times() (driver.Times, error) {
	return watch(e.w, e.e.Times)
}

func (e *watchedEvent) Close() { e.w.close(e.e) }
