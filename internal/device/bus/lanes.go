package bus

import "sync"

// A Way moves the large transfers of one direction, the oldest first. A lane
// goes from one transfer to the next without draining.
type Way struct {
	bus    *Bus
	work   func(*Way, *lane) // returns when no part is left
	most   int               // lanes
	aboard chan struct{}     // counts the commands that were given a slice itself

	makeSeats   sync.Once
	seats       chan []byte // the free ones; see MoveShort
	unlockSeats func()

	mu      sync.Mutex
	unlocks []func() // one for each lane
	idle    []*lane
	waiting []*transfer // those with parts that no lane has taken
}

type lane struct{ chunks [2]chunk }

// A chunk is page-locked memory, and the part that it is carrying.
type chunk struct {
	room   []byte
	part   part
	finish func() error
}

// A transfer is a slice and its place in a buffer.
type transfer struct {
	command  Command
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

// start puts idle lanes to work on a transfer. It reports false if there is no lane.
func (w *Way) start(t *transfer) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	size := len(t.rest.data)
	// Smaller parts put idle lanes to work sooner, but cost the bus more.
	t.partSize = chunkSize
	if len(w.idle) == len(w.unlocks) {
		t.partSize = min(max(size/(2*w.most)&^4095, leastPart), chunkSize)
	}
	parts := (size + t.partSize - 1) / t.partSize
	for len(w.idle) < parts && len(w.unlocks) < w.most {
		room, unlock, err := w.bus.lock(2 * chunkSize)
		if err != nil {
			break
		}
		w.unlocks = append(w.unlocks, unlock)
		w.idle = append(w.idle, &lane{[2]chunk{{room: room[:chunkSize]}, {room: room[chunkSize:]}}})
	}
	if len(w.unlocks) == 0 {
		return false
	}
	t.parts.Add(parts)
	w.waiting = append(w.waiting, t)
	keep := max(len(w.idle)-parts, 0)
	for _, l := range w.idle[keep:] {
		go func() {
			for !w.retire(l) {
				w.work(w, l)
			}
		}()
	}
	w.idle = w.idle[:keep]
	return true
}

// retire makes a lane idle, unless there is work.
func (w *Way) retire(l *lane) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiting) == 0 {
		w.idle = append(w.idle, l)
	}
	return len(w.waiting) == 0
}

func (w *Way) take() (p part, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.waiting) == 0 {
		return p, false
	}
	t := w.waiting[0]
	p = t.rest
	p.data = p.data[:min(t.partSize, len(p.data))]
	t.rest.offset, t.rest.data = p.offset+len(p.data), t.rest.data[len(p.data):]
	if len(t.rest.data) == 0 {
		w.waiting[0], w.waiting = nil, w.waiting[1:]
	}
	return p, true
}

// board puts a chunk on the bus with a part.
func (w *Way) board(c *chunk, p part) {
	finish, err := p.command(p.offset, c.room[:len(p.data)])
	if err != nil {
		p.finish(err)
		return
	}
	c.part, c.finish = p, finish
}

// alight waits until a chunk is off the bus, and finishes its part, if it has
// one. Unless nil, unload copies the part out of the chunk.
func (w *Way) alight(c *chunk, unload func(dst, src []byte)) {
	p := c.part
	if p.transfer == nil {
		return
	}
	c.part = part{}
	err := c.finish()
	if err == nil && unload != nil {
		unload(p.data, c.room[:len(p.data)])
	}
	p.finish(err)
}

func (w *Way) upload(l *lane) {
	for c, other := &l.chunks[0], &l.chunks[1]; ; c, other = other, c {
		p, ok := w.take()
		if ok {
			copy(c.room, p.data)
			w.board(c, p)
		}
		w.alight(other, nil)
		if !ok {
			return
		}
	}
}

func (w *Way) download(l *lane) {
	for c, other := &l.chunks[0], &l.chunks[1]; ; c, other = other, c {
		p, ok := w.take()
		if ok {
			w.board(c, p)
		}
		w.alight(other, copyPastCache)
		if !ok {
			return
		}
	}
}
