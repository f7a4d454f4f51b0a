package gokernel

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A queue gives all its launches one record, which keeps their first fault. Where
// someone can wait, it queues a copy of the record, and looks at that afterwards.
type queue struct {
	driver.Queue
	d *Device

	mu     sync.Mutex
	record *record // nil until a launch needs it
	stale  bool    // a launch has had the record since the last copy
	copies int
	unread []*snapshot // in the queue's order
	// behind has the snapshots that tell of the commands so far: the latest of the
	// record, and of those of other queues that this one came after. Events share it.
	behind []*snapshot
	resets int
}

// A snapshot is a queue's record at one place in that queue.
type snapshot struct {
	_ [0]func() // so no equality function is linked

	q      *queue
	record *record
	number int           // counts the queue's copies
	mirror driver.Buffer // nil once it was read
	fault  error
	clean  atomic.Bool // it was read, and has no fault
}

// AsDevice returns the back end's device, with the queues of this package.
func (d *Device) AsDevice() driver.Device { return withQueues{d.Device, d} }

type withQueues struct {
	driver.Device
	d *Device
}

func (w withQueues) NewQueue(ctx context.Context, profile bool) (driver.Queue, error) {
	return w.d.NewQueue(ctx, profile)
}

// NewQueue is the back end's, for a queue that also takes the kernels of this package.
func (d *Device) NewQueue(ctx context.Context, profile bool) (driver.Queue, error) {
	q, err := d.Device.NewQueue(ctx, profile)
	if err != nil {
		return nil, err
	}
	return &queue{Queue: q, d: d}, nil
}

// UnwrapQueue returns the back end's own queue.
func UnwrapQueue(q driver.Queue) driver.Queue { return q.(*queue).Queue }

func (q *queue) Launch(k driver.Kernel, l *driver.Launch, wantEvent bool) (driver.Event, error) {
	ours, isGo := k.(*kernel)
	if !isGo && !wantEvent {
		return q.Queue.Launch(k, l, false)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if isGo {
		var r *record
		if ours.reports {
			if err := q.needRecord(); err != nil {
				return nil, err
			}
			r, q.stale = q.record, true
		}
		full := ours.complete(l, r)
		defer full.release()
		k, l = ours.inner, &full.Launch
	}
	launched, err := q.Queue.Launch(k, l, wantEvent)
	switch {
	case err != nil && isGo:
		return nil, inGoTerms(err)
	case err != nil || !wantEvent:
		return nil, err
	case !q.stale:
		return &event{launched, launched, q.behind}, nil
	}
	e, err := q.mark()
	if err != nil {
		launched.Close()
		return nil, err
	}
	e.timed = launched
	return e, nil
}

func (q *queue) needRecord() (err error) {
	if q.record == nil {
		q.record, err = q.d.takeRecord()
	}
	return err
}

// copyRecord queues a snapshot, unless the last one still holds.
func (q *queue) copyRecord() error {
	if !q.stale {
		return nil
	}
	mirror, err := q.d.newMirror()
	if err != nil {
		return err
	}
	if err := q.Copy(whole(mirror), whole(q.record.buffer)); err != nil {
		mirror.Close()
		return err
	}
	q.copies++
	s := &snapshot{q: q, record: q.record, number: q.copies, mirror: mirror}
	q.stale, q.unread = false, append(q.unread, s)
	q.follow(s)
	return nil
}

// follow adds a snapshot to q.behind, and drops those that then tell nothing.
func (q *queue) follow(s *snapshot) {
	var behind []*snapshot
	for _, old := range q.behind {
		switch sameRecord := old.q == s.q && old.record == s.record; {
		case sameRecord && old.number >= s.number:
			return
		case !sameRecord && !old.clean.Load():
			behind = append(behind, old)
		}
	}
	q.behind = append(behind, s)
}

func (q *queue) Mark() (driver.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e, err := q.mark()
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (q *queue) mark() (*event, error) {
	if err := q.copyRecord(); err != nil {
		return nil, err
	}
	end, err := q.Queue.Mark()
	return &event{end, end, q.behind}, err
}

func (q *queue) After(e driver.Event) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	earlier := e.(*event)
	if err := q.Queue.After(earlier.end); err != nil {
		return err
	}
	for _, s := range earlier.behind {
		q.follow(s)
	}
	return nil
}

func (q *queue) Wait(ctx context.Context) error {
	q.mu.Lock()
	err := q.copyRecord()
	behind, resets := q.behind, q.resets
	q.mu.Unlock()
	if err != nil {
		return err
	}
	err = inGoTerms(q.Queue.Wait(ctx))
	if err == nil {
		err = firstFault(behind)
	} else if ctx.Err() != nil {
		return err
	}
	if err != nil {
		q.reset(resets)
	}
	return err
}

// reset starts afresh after a failure was reported, unless another Wait has just done so.
func (q *queue) reset(resets int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.resets != resets {
		return
	}
	if q.record != nil {
		q.record.close()
	}
	q.record, q.stale, q.behind = nil, false, nil
	q.resets++
}

func (q *queue) Close() {
	// The record can serve others once it is known to be clean. As a rule the caller has
	// waited, and it is.
	if q.stale || len(q.unread) > 0 || lists.Any(q.behind, mayHaveFault) {
		_ = q.Wait(context.Background()) // a failure closes the record
	}
	for len(q.unread) > 0 {
		_ = q.unread[0].read() // events that outlive the queue find the result
	}
	if q.record != nil {
		q.d.putRecord(q.record)
	}
	q.Queue.Close()
}

func mayHaveFault(s *snapshot) bool { return !s.clean.Load() }

// firstFault is for snapshots whose copies have ended.
func firstFault(snapshots []*snapshot) error {
	for _, s := range snapshots {
		if err := s.read(); err != nil {
			return err
		}
	}
	return nil
}

// read returns the fault of a snapshot whose copy has ended. So have the earlier
// ones of its queue, whose mirrors it frees as well.
func (s *snapshot) read() error {
	if s.clean.Load() {
		return nil
	}
	q := s.q
	q.mu.Lock()
	defer q.mu.Unlock()
	for s.mirror != nil {
		first := q.unread[0]
		q.unread[0], q.unread = nil, q.unread[1:]
		first.fault = first.record.read(context.Background(), first.mirror)
		first.clean.Store(first.fault == nil)
		first.mirror.Close()
		first.mirror = nil
	}
	return s.fault
}

type event struct {
	end    driver.Event // it follows the copies for behind
	timed  driver.Event // the user's command; it may be end
	behind []*snapshot
}

func (e *event) Wait(ctx context.Context) error {
	if err := e.end.Wait(ctx); err != nil {
		return inGoTerms(err)
	}
	return firstFault(e.behind)
}

func (e *event) Times() (driver.Times, error) { return e.timed.Times() }

func (e *event) Close() {
	if e.timed != e.end {
		e.timed.Close()
	}
	e.end.Close()
}
