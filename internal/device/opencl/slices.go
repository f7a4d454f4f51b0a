package opencl

import (
	"context"
	"slices"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

const (
	// Below this many bytes, a driver that shares the host's memory copies a
	// slice into a new buffer faster than it runs any command.
	leastLent = 256 << 10
	// A kernel cannot be cancelled while it works in the caller's slices. Beside
	// one that takes longer than this, copies cost little.
	longestLent = 100 * time.Millisecond
)

// runOnSlices is Run for a launch that has host memory among its arguments.
func (k *kernel) runOnSlices(ctx context.Context, l *driver.Launch) error {
	d, info := k.d, &k.d.Adapter.Info
	var s staging
	defer s.release(d)
	large := slices.ContainsFunc(l.Args, func(a driver.Arg) bool { return a.Kind == driver.ArgHost && len(a.Data) >= leastLent })
	if large && info.SharedMemory && info.Kind != driver.Simulator && (ctx.Done() == nil || k.brief.Load()) {
		// The wait for other calls' kernels can still be cancelled.
		if err := d.settle(ctx); err != nil {
			return err
		}
		s.mayLend = true
	}
	err := d.makeRoom(func() error { return s.stageSlices(k, l) })
	if err != nil {
		return err
	}
	wait, start := ctx, time.Now()
	if s.lent {
		wait = context.WithoutCancel(ctx)
	}
	if err = k.runStaged(wait, l, &s); err == nil {
		k.brief.Store(time.Since(start) < longestLent)
		err = d.call(func() error { return s.readBack(d) })
	}
	if s.idle = err == nil; !s.idle {
		k.brief.Store(false)
	}
	if !s.idle && s.lent {
		// The kernel may be running although a call failed.
		_, _ = cl.Finish(d.main), cl.Finish(d.transfer)
	}
	if err == nil && s.lent {
		return ctx.Err()
	}
	return err
}

// stageSlices gives a buffer to each slice that has none yet.
func (s *staging) stageSlices(k *kernel, l *driver.Launch) error {
	for i := range l.Args {
		if a := &l.Args[i]; a.Kind == driver.ArgHost && len(a.Data) > 0 && s.find(a) == nil {
			if err := s.stageSlice(k, a, l.Args); err != nil {
				return k.argError(i, a, err)
			}
		}
	}
	return nil
}

func (s *staging) stageSlice(k *kernel, a *driver.Arg, all []driver.Arg) error {
	d, size := k.d, len(a.Data)
	if s.mayLend && k.canUse(a, all) {
		if a.Zero {
			clear(a.Data)
		}
		handle, err := cl.CreateBuffer(d.context, cl.MEM_READ_WRITE|cl.MEM_USE_HOST_PTR, uint(size), pointer(a.Data))
		if err == nil {
			s.add(a, handle, false).lent, s.lent = true, true
		}
		return err
	}
	data := a.Data
	if a.Zero {
		data = nil
	}
	reusable := d.Adapter.Info.Kind != driver.Simulator && (size >= leastLent || !d.Adapter.Info.SharedMemory)
	var handle cl.Mem
	var err error
	if reusable {
		handle = d.spares.take(size)
	}
	if handle == 0 {
		handle, err = d.createBuffer(size, data)
	} else if data != nil {
		if err = d.send(handle, 0, data); err != nil {
			_ = cl.ReleaseMemObject(handle)
		}
	}
	if err == nil {
		s.add(a, handle, false).reusable = reusable
	}
	return err
}

// canUse reports whether the kernel can work in the slice itself.
func (k *kernel) canUse(a *driver.Arg, all []driver.Arg) bool {
	if len(a.Data) < leastLent || uintptr(pointer(a.Data))%uintptr(k.d.align) != 0 {
		return false
	}
	for i := range all {
		switch b := &all[i]; {
		case b.Kind != driver.ArgHost || !overlap(a.Data, b.Data):
		case !driver.SameMemory(a.Data, b.Data): // OpenCL leaves that undefined
			return false
		case !b.Writable && !k.sig.Params[i].Type.ReadOnly(): // it must not change, but could
			return false
		}
	}
	return true
}

// readBack updates the slices once the kernel has ended.
func (s *staging) readBack(d *Device) error {
	for i := range s.items {
		var err error
		switch item := &s.items[i]; {
		case item.arg.Kind != driver.ArgHost || !item.arg.Writable:
		case item.lent:
			// Mapping is how OpenCL promises that the slice is up to date.
			err = d.touch(item.handle, len(item.arg.Data))
		default:
			err = d.fetch(item.handle, 0, item.arg.Data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// touch maps a buffer and unmaps it.
func (d *Device) touch(handle cl.Mem, size int) error {
	p, err := mapBuffer(d.transfer, handle, cl.MAP_READ, 0, size)
	if err != nil {
		return err
	}
	return unmapBuffer(d.transfer, handle, p, size)
}
