package opencl

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

type kernel struct {
	d       *Device
	handle  cl.Kernel
	sig     driver.Signature
	history wait.History

	mu   sync.Mutex // from setting the arguments until the launch is queued
	args []setArg

	onLaunch func() // the program's, until the first launch
}

// A setArg is what the driver's kernel holds now, so that setting it again can
// be skipped.
type setArg struct {
	valid  bool
	serial uint64 // of a memory
	size   int
	value  []byte
}

func (k *kernel) Signature() *driver.Signature { return &k.sig }

func (k *kernel) Run(ctx context.Context, l *driver.Launch) error {
	for i := range l.Args {
		if l.Args[i].Kind != driver.ArgHost {
			continue
		}
		if err := k.d.awaitSimulator(ctx); err != nil {
			return err
		}
		return k.d.stager.Run(ctx, k.sig.Params, l, func() error { return k.runOnBuffers(ctx, l) })
	}
	return k.runOnBuffers(ctx, l)
}

func (k *kernel) runOnBuffers(ctx context.Context, l *driver.Launch) error {
	var s viewSet
	defer s.release()
	d := k.d
	return d.run(ctx, &k.history, func() (cl.Event, error) {
		e, err := k.enqueue(d.main, l, &s, !d.MarkerIsQuicker && !d.QueryBlocks && l.Mirror == nil)
		if err == nil && l.Mirror != nil {
			return k.d.reflectLast(l)
		}
		if err != nil || e != 0 && !s.copiesBack() {
			return e, err
		}
		if e != 0 {
			_ = cl.ReleaseEvent(e)
		}
		return marker(d.main)
	})
}

// reflectLast queues the copy to a launch's mirror, and returns the event to wait for.
func (d *Device) reflectLast(l *driver.Launch) (e cl.Event, err error) {
	to, from := l.Mirror.(*memory), l.Args[len(l.Args)-1].Memory.(*memory)
	if !d.QueryBlocks {
		err = to.reflect(d.main, from, &e)
		return e, err
	}
	if err := to.reflect(d.main, from, nil); err != nil {
		return 0, err
	}
	return marker(d.main)
}

// enqueue queues a launch, with the copies that its views need.
func (k *kernel) enqueue(q cl.CommandQueue, l *driver.Launch, s *viewSet, wantEvent bool) (e cl.Event, err error) {
	var event *cl.Event
	if wantEvent {
		event = &e
	}
	// Some drivers find room for a buffer only when a command uses it.
	err = k.d.stager.Spares.MakeRoom(func() error {
		s.release() // those of a first try
		// Outside the kernel's lock, since it may copy a lot.
		if err := s.prepare(k, q, l); err != nil {
			return k.d.classify(err)
		}
		return k.d.classify(k.launch(q, l, *s, event))
	})
	if err != nil {
		return 0, err
	}
	return e, s.copyBack(q)
}

func (k *kernel) launch(q cl.CommandQueue, l *driver.Launch, s viewSet, event *cl.Event) error {
	var sizes [3][3]uint
	for i := range l.Dims {
		sizes[0][i], sizes[1][i], sizes[2][i] = uint(l.Offset[i]), uint(l.Global[i]), uint(l.Local[i])
	}
	offset, global, local := sizes[0][:l.Dims], sizes[1][:l.Dims], sizes[2][:l.Dims]
	if l.Offset == [3]int{} {
		offset = nil
	}
	if l.Local[0] == 0 {
		local = nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range l.Args {
		if err := k.setArg(i, &l.Args[i], s); err != nil {
			return k.argError(i, &l.Args[i], err)
		}
	}
	if k.onLaunch != nil {
		k.onLaunch()
		k.onLaunch = nil
	}
	t := follow(q, trace.Kernel, 0)
	if t != nil {
		t.Command = l.Command(t.Lane, k.sig.Name)
	}
	return t.queued(event, cl.EnqueueNDRangeKernel(q, k.handle, offset, global, local, nil, t.event(event)))
}

func (k *kernel) argError(i int, a *driver.Arg, err error) error {
	p := k.sig.Params[i]
	if errors.Is(err, cl.INVALID_ARG_SIZE) && a.Kind == driver.ArgValue {
		return errs.Errorf("parameter %s is %v, which does not have the %d bytes of its argument: %w", p.Name, p.Type, len(a.Data), err)
	}
	return errs.Errorf("parameter %s: %w", p.Name, err)
}

func handleBytes[H cl.Mem | cl.Sampler](h *H) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(h)), unsafe.Sizeof(*h))
}

func (k *kernel) setArg(i int, a *driver.Arg, s viewSet) error {
	switch a.Kind {
	case driver.ArgValue:
		return k.set(i, 0, len(a.Data), a.Data)
	case driver.ArgLocal:
		return k.set(i, 0, max(a.Size, 1), nil) // drivers refuse a size of 0
	case driver.ArgSampler:
		sampler, err := k.d.sampler(a.Sampler)
		if err != nil {
			return err
		}
		return k.set(i, 0, int(unsafe.Sizeof(sampler)), handleBytes(&sampler))
	}
	var handle cl.Mem // null for an empty slice or buffer
	var serial uint64
	if v := s.find(a); v != nil {
		handle, serial = v.buffer.handle, v.buffer.serial
	} else if m, ok := a.Memory.(*memory); ok {
		if handle, serial = m.handle, m.serial; a.Size != m.size {
			var err error
			if handle, _, err = m.part(a.Offset, a.Size); err != nil {
				return err
			}
		}
	}
	return k.set(i, serial, int(unsafe.Sizeof(handle)), handleBytes(&handle))
}

func (k *kernel) set(i int, serial uint64, size int, value []byte) error {
	last := &k.args[i]
	if last.valid && last.serial == serial && last.size == size && bytes.Equal(last.value, value) {
		return nil
	}
	err := cl.SetKernelArg(k.handle, uint32(i), uint(size), pointer(value))
	last.valid, last.serial, last.size, last.value = err == nil, serial, size, append(last.value[:0], value...)
	return err
}
