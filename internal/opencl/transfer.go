package opencl

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
)

// A GPU's copy engines reach only page-locked memory, so a driver copies an
// ordinary slice through some of its own, on one thread, which is several times
// slower than the bus. Here a few goroutines do that copying, each through a
// lane of two page-locked chunks: it fills one while the other is on the bus.
const (
	chunkSize    = 2 << 20
	lanesEachWay = 8
	leastChunked = 4 << 20 // bytes
)

// A lane is two chunks, and the command that is moving each.
type lane struct {
	*locked
	moving [2]cl.Event
}

func (l *lane) chunk(i, size int) []byte { return l.data[i*chunkSize:][:size] }

// await waits until chunk i is off the bus.
func (l *lane) await(i int) error {
	e := l.moving[i]
	if e == 0 {
		return nil
	}
	l.moving[i] = 0
	return finishEvent(e)
}

// A laneSet holds the lanes of one direction, and its queue. The directions
// have a queue each, so that both can use the bus at once.
type laneSet struct {
	queue cl.CommandQueue
	// Transfers take turns at each lane, so one fills its first chunks while the
	// one before is draining. A lane gets its memory when it is first used.
	idle chan *lane
}

func newLanes() chan *lane {
	idle := make(chan *lane, min(lanesEachWay, runtime.GOMAXPROCS(0)))
	for range cap(idle) {
		idle <- new(lane)
	}
	return idle
}

func (s *laneSet) release(d *Device) {
	for len(s.idle) > 0 {
		if l := <-s.idle; l.locked != nil {
			d.unlock(l.locked)
		}
	}
}

// use calls move with a lane. The system limits page-locked memory, so it is no
// error if the lane gets none; move is then not called.
func (s *laneSet) use(d *Device, move func(*lane) error) error {
	l := <-s.idle
	defer func() { s.idle <- l }()
	if l.locked == nil {
		if l.locked, _ = d.lock(2 * chunkSize); l.locked == nil {
			return nil
		}
	}
	err := cmp.Or(move(l), l.await(0), l.await(1))
	if err != nil {
		_ = cl.Finish(s.queue) // a wait that failed may have left its chunk on the bus
	}
	return err
}

// A chunks hands out the parts of one transfer.
type chunks struct {
	data []byte
	next atomic.Int64
}

// take returns the next part and its offset. The part is empty at the end.
func (c *chunks) take() (part []byte, offset int) {
	offset = int(min(c.next.Add(chunkSize)-chunkSize, int64(len(c.data))))
	return c.data[offset:min(offset+chunkSize, len(c.data))], offset
}

// chunked moves data by calling move for each of several lanes at once. It
// reports false where the driver had better be given the slice.
func (d *Device) chunked(s *laneSet, data []byte, move func(*lane, *chunks) error) (bool, error) {
	if !d.discrete() || len(data) < leastChunked || d.isLocked(data) {
		return false, nil
	}
	c, errs := &chunks{data: data}, make([]error, min(cap(s.idle), (len(data)+chunkSize-1)/chunkSize))
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { errs[i] = s.use(d, func(l *lane) error { return move(l, c) }) })
	}
	wg.Wait()
	return c.next.Load() > 0, cmp.Or(errs...)
}

// send copies src to a buffer, and returns when it is there.
func (d *Device) send(dst cl.Mem, offset int, src []byte) error {
	q := d.up.queue
	done, err := d.chunked(&d.up, src, func(l *lane, c *chunks) error {
		for i := 0; ; i ^= 1 {
			part, at := c.take()
			if err := l.await(i); err != nil || len(part) == 0 {
				return err
			}
			chunk := l.chunk(i, len(part))
			copy(chunk, part)
			err := enqueueWriteBuffer(q, dst, false, offset+at, chunk, &l.moving[i])
			if err != nil {
				return err
			}
			if err := cl.Flush(q); err != nil {
				return err
			}
		}
	})
	if done {
		return err
	}
	var e cl.Event
	if err := enqueueWriteBuffer(q, dst, true, offset, src, &e); err != nil {
		return err
	}
	return finishEvent(e)
}

// fetch copies from a buffer to dst.
func (d *Device) fetch(src cl.Mem, offset int, dst []byte) error {
	q := d.down.queue
	done, err := d.chunked(&d.down, dst, func(l *lane, c *chunks) error {
		var asked []byte // where the other chunk belongs
		for i := 0; ; i ^= 1 {
			part, at := c.take()
			if len(part) > 0 {
				err := enqueueReadBuffer(q, src, false, offset+at, l.chunk(i, len(part)), &l.moving[i])
				if err != nil {
					return err
				}
				if err := cl.Flush(q); err != nil {
					return err
				}
			}
			if err := l.await(i ^ 1); err != nil {
				return err
			}
			copy(asked, l.chunk(i^1, len(asked)))
			if asked = part; len(part) == 0 {
				return nil
			}
		}
	})
	if done {
		return err
	}
	return d.read(func(e *cl.Event) error { return enqueueReadBuffer(q, src, true, offset, dst, e) })
}
