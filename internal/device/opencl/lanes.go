package opencl

import (
	"sync"

	"github.com/cleat-go/cleat/cl"
)

// A GPU's copy engines reach only page-locked memory, so a driver copies an
// ordinary slice through some of its own, on one thread, which is several times
// slower than the bus. Here a few goroutines do that copying, each through a
// lane of two page-locked chunks: it works on one while the other is on the bus.
const (
	chunkSize    = 4 << 20
	leastPart    = 1 << 20
	leastChunked = 256 << 10
)

// A laneSet moves the large transfers of one direction, the oldest first. A lane
// goes from one transfer to the next without draining.
type laneSet struct {
	queue   cl.CommandQueue
	command bufferCommand
	work    func(*laneSet, *lane) // returns when no part is left
	most    int                   // lanes

	mu      sync.Mutex
	all     []*locked
	idle    []*lane
	waiting []*transfer // those with parts that no lane has taken
}

type lane struct{ chunks [2]chunk }

// A chunk is page-locked memory, and the part that it is carrying.
type chunk struct {
	room   []byte
	part   part
	moving cl.Event
}

// A transfer is a slice and its place in a buffer.
type transfer struct {
	buffer   cl.Mem
	rest     part // guarded by the set's lock
	partSize int
	parts    sync.WaitGroup
	failure  sync.Once
	err      error
}

// A part is a piece of a transfer, or nothing.
type part struct {
	*transfer
	offset int
	data   []byte
}

func (p part) finish(err error) {
	if err != nil {
		p.failure.Do(func() { p.err = err })
	}
	p.parts.Done()
}

// move reports false if the system gave no page-locked memory, which it limits.
func (s *laneSet) move(d *Device, buffer cl.Mem, offset int, data []byte) (bool, error) {
	t := &transfer{buffer: buffer}
	t.rest = part{t, offset, data}
	if !s.start(d, t) {
		return false, nil
	}
	t.parts.Wait()
	return true, t.err
}

func (s *laneSet) start(d *Device, t *transfer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := len(t.rest.data)
	// Smaller parts put idle lanes to work sooner, but cost the bus more.
	if t.partSize = chunkSize; len(s.idle) == len(s.all) {
		t.partSize = min(max(size/(2*s.most)&^4095, leastPart), chunkSize)
	}
	parts := (size + t.partSize - 1) / t.partSize
	for len(s.idle) < parts && len(s.all) < s.most {
		l, err := d.lock(2 * chunkSize)
		if err != nil {
			break
		}
		s.all = append(s.all, l)
		s.idle = append(s.idle, &lane{[2]chunk{{room: l.data[:chunkSize]}, {room: l.data[chunkSize:]}}})
	}
	if len(s.all) == 0 {
		return false
	}
	t.parts.Add(parts)
	s.waiting = append(s.waiting, t)
	keep := max(len(s.idle)-parts, 0)
	for _, l := range s.idle[keep:] {
		go func() {
			for !s.retire(l) {
				s.work(s, l)
			}
		}()
	}
	s.idle = s.idle[:keep]
	return true
}

// retire makes a lane idle, unless there is work.
func (s *laneSet) retire(l *lane) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		s.idle = append(s.idle, l)
	}
	return len(s.waiting) == 0
}

func (s *laneSet) take() (p part, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return p, false
	}
	t := s.waiting[0]
	p = t.rest
	p.data = p.data[:min(t.partSize, len(p.data))]
	if t.rest.offset, t.rest.data = p.offset+len(p.data), t.rest.data[len(p.data):]; len(t.rest.data) == 0 {
		s.waiting[0], s.waiting = nil, s.waiting[1:]
	}
	return p, true
}

// release frees the lanes, once no transfer is under way.
func (s *laneSet) release(d *Device) {
	for _, l := range s.all {
		d.unlock(l)
	}
}

// board puts a chunk on the bus with a part.
func (s *laneSet) board(c *chunk, p part) {
	if err := s.command(s.queue, p.buffer, false, p.offset, c.room[:len(p.data)], &c.moving); err != nil {
		p.finish(err)
		return
	}
	c.part = p
	_ = cl.Flush(s.queue) // the wait flushes too
}

// alight waits until a chunk is off the bus, and finishes its part, if it has
// one. Unless nil, unload copies the part out of the chunk.
func (s *laneSet) alight(c *chunk, unload func(dst, src []byte)) {
	p := c.part
	if p.transfer == nil {
		return
	}
	c.part = part{}
	err := finishOn(s.queue, c.moving)
	if err == nil && unload != nil {
		unload(p.data, c.room[:len(p.data)])
	}
	p.finish(err)
}

func (s *laneSet) upload(l *lane) {
	for c, other := &l.chunks[0], &l.chunks[1]; ; c, other = other, c {
		p, ok := s.take()
		if ok {
			copy(c.room, p.data)
			s.board(c, p)
		}
		if s.alight(other, nil); !ok {
			return
		}
	}
}

func (s *laneSet) download(l *lane) {
	for c, other := &l.chunks[0], &l.chunks[1]; ; c, other = other, c {
		p, ok := s.take()
		if ok {
			s.board(c, p)
		}
		if s.alight(other, copyPastCache); !ok {
			return
		}
	}
}
