package opencl

import (
	"runtime"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/bus"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A direction is to the device or from it. Where a bus lies between the two, each
// has a queue of its own, so that both can use it at once.
type direction struct {
	queue cl.CommandQueue
	way   *bus.Way // nil where there is no bus
}

// A hostCommand queues a read or a write, of data at an offset in the transfer.
type hostCommand func(q cl.CommandQueue, block bool, offset int, data []byte, e *cl.Event) error

func (d *Device) openDirections() (err error) {
	d.up.queue, d.down.queue = d.transfer, d.transfer
	if d.bus != nil {
		d.up.way, d.down.way = &d.bus.Up, &d.bus.Down
		d.down.queue, err = d.createQueue(trace.Transfers, false)
	}
	return err
}

// send copies src to an offset in the memory, and returns when it is there.
func (m *memory) send(offset int, src []byte) error {
	return m.move(&m.d.up, src, func(q cl.CommandQueue, block bool, at int, data []byte, e *cl.Event) error {
		return m.enqueueWrite(q, block, offset+at, data, e)
	})
}

// fetch copies from an offset in the memory to dst.
func (m *memory) fetch(offset int, dst []byte) error {
	// PoCL-Remote reports a read that failed only in its event.
	if down := &m.d.down; !down.takesBus(len(dst)) && !m.d.Remote {
		return m.enqueueRead(down.queue, true, offset, dst, nil)
	}
	return m.move(&m.d.down, dst, func(q cl.CommandQueue, block bool, at int, data []byte, e *cl.Event) error {
		return m.enqueueRead(q, block, offset+at, data, e)
	})
}

// takesBus reports whether n bytes go by package bus. NVIDIA's driver holds up every
// other call while it blocks in a transfer, but not while it waits for an event, which
// costs a lone short transfer more.
func (d *direction) takesBus(n int) bool {
	return d.way != nil && (n >= bus.LongTransfer || d.way.Busy())
}

func (m *memory) move(to *direction, data []byte, enqueue hostCommand) error {
	q := to.queue
	if to.takesBus(len(data)) {
		move := to.way.Move
		if len(data) < bus.LongTransfer {
			move = to.way.MoveShort
		} else if m.image != nil {
			move = to.way.MoveWhole
		}
		return move(data, func(offset int, data []byte) (finish func() error, err error) {
			var e cl.Event
			if err := enqueue(q, false, offset, data, &e); err != nil {
				return nil, err
			}
			_ = cl.Flush(q) // the wait flushes too
			return func() error { return finishOn(q, e) }, nil
		})
	}
	// A blocking write may return when the driver has only copied the data.
	var e cl.Event
	if err := enqueue(q, true, 0, data, &e); err != nil {
		return err
	}
	defer runtime.KeepAlive(pointer(data))
	return finishOn(q, e)
}

// finishOn is finishEvent for a command that works in the host's memory, which
// it may still be doing if it was the wait that failed.
func finishOn(q cl.CommandQueue, e cl.Event) error {
	err := finishEvent(e)
	if err != nil {
		_ = cl.Finish(q)
	}
	return err
}
