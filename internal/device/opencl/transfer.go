package opencl

import (
	"runtime"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A way is one direction between the host and the device. Where a bus lies
// between them, each has a queue of its own, so that both can use it at once.
type way struct {
	laneSet
	aboard chan struct{} // counts the commands that were given a slice itself
}

// Two long commands keep a way busy. NVIDIA's driver reports the end of a kernel
// only after those of the transfers that were queued before it.
const mostAboard = 2

// A bufferCommand queues a read or a write.
type bufferCommand func(q cl.CommandQueue, m cl.Mem, block bool, offset int, data []byte, e *cl.Event) error

func (d *Device) openWays() (err error) {
	d.up.queue, d.up.command = d.transfer, enqueueWriteBuffer
	d.down.queue, d.down.command = d.transfer, enqueueReadBuffer
	if d.discrete() {
		// Each way gets a third of the cores. More would speed up a lone
		// transfer, but starve the driver's threads when both ways are busy.
		cores := runtime.GOMAXPROCS(0)
		d.up.most, d.down.most = min(max((cores+2)/3, 2), 8), min(max((cores+1)/3, 2), 8)
		d.up.work, d.up.aboard = (*laneSet).upload, make(chan struct{}, mostAboard)
		d.down.work, d.down.aboard = (*laneSet).download, make(chan struct{}, mostAboard)
		d.down.queue, err = d.createQueue(trace.Transfers, false)
	}
	return err
}

// send copies src to a buffer, and returns when it is there.
func (d *Device) send(dst cl.Mem, offset int, src []byte) error {
	return d.move(&d.up, dst, offset, src)
}

// fetch copies from a buffer to dst.
func (d *Device) fetch(src cl.Mem, offset int, dst []byte) error {
	return d.move(&d.down, src, offset, dst)
}

func (d *Device) move(w *way, buffer cl.Mem, offset int, data []byte) error {
	if d.discrete() && len(data) >= leastChunked && !d.isLocked(data) {
		if done, err := w.move(d, buffer, offset, data); done {
			return err
		}
	}
	return d.direct(w, data, func(block bool, e *cl.Event) error { return w.command(w.queue, buffer, block, offset, data, e) })
}

// direct gives the driver the slice itself, and returns when the command has ended.
func (d *Device) direct(w *way, data []byte, enqueue func(block bool, e *cl.Event) error) error {
	// NVIDIA's driver holds up every other call while it blocks in a transfer,
	// but not while it waits for an event, which costs a short transfer more.
	block := !d.discrete() || len(data) < leastChunked
	if !block {
		w.aboard <- struct{}{}
		defer func() { <-w.aboard }()
	}
	// A blocking write may return when the driver has only copied the data, and
	// PoCL-Remote reports a read that failed only in its event.
	if block && w == &d.down && !d.remote {
		return enqueue(true, nil)
	}
	var e cl.Event
	if err := enqueue(block, &e); err != nil {
		return err
	}
	defer runtime.KeepAlive(pointer(data))
	return finishOn(w.queue, e)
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
