package cleat

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A device that is lost, or that fails several jobs in a row, rests. After that
// it gets one job as a trial, and rests twice as long if it fails that too.
const (
	failuresInARow = 3
	firstRest      = time.Second
	longestRest    = 5 * time.Minute
)

// A member is a device of a pool, open or not.
type member struct {
	candidate
	pool    *Pool
	tier    int  // members of one tier are equally preferred
	reserve bool // it was not selected, and only takes what the others fail

	// The pool's lock guards the rest.
	current               *connection // nil unless the device is open
	opening, onTrial      bool
	running, done, failed int
	streak                int
	lastErr               error
	rest                  time.Duration // 0 unless it is set aside
	restsUntil            time.Time
}

// A connection is one opening of a member's device, which is closed when the
// member and all jobs have let go of it.
type connection struct {
	dev *Device
	res *resource
}

// A lease is the use of a device by one job, or by a series of tiles.
type lease struct {
	*member
	*connection
}

func (m *member) dial() (*connection, error) {
	drv, err := m.open()
	if err != nil {
		return nil, err
	}
	dev, err := startDevice(drv, m.index, m.pool.config)
	if err != nil {
		return nil, err
	}
	dev.pooled = true
	return &connection{dev, newResource(nil, nil, func() {
		if err := dev.closeAll(); err != nil {
			dev.config.Log.Warn("closing a device failed", "device", dev.Name(), "error", err)
		}
	})}, nil
}

func (m *member) connect() {
	c, err := m.dial()
	if err != nil {
		m.pool.config.Log.Warn("device failed its probe", "device", m.info.Name, "error", err)
	}
	m.pool.mu.Lock()
	if m.current, m.opening = c, false; err != nil {
		m.failed, m.lastErr = m.failed+1, err
		m.setAside()
	}
	m.pool.mu.Unlock()
	if m.pool.closed.Load() {
		m.disconnect(nil)
	}
}

// disconnect lets go of the open device, if that is c or c is nil.
func (m *member) disconnect(c *connection) {
	m.pool.mu.Lock()
	if c == nil {
		c = m.current
	}
	if m.current == c {
		m.current = nil
	}
	m.pool.mu.Unlock()
	if c != nil {
		c.res.close()
	}
}

func (m *member) setAside() {
	m.rest = min(max(2*m.rest, firstRest), longestRest)
	m.restsUntil = time.Now().Add(m.rest)
}

// ready reports whether the member can take a job. One whose rest is over is
// opened again in the background, since that may take long, or for ever.
func (m *member) ready() bool {
	if m.rest > 0 && time.Now().Before(m.restsUntil) {
		return false
	}
	if m.current == nil && !m.opening && !m.pool.closed.Load() {
		m.opening = true
		go m.connect()
	}
	return m.current != nil
}

// lend is called under the pool's lock, on a member that is ready.
func (m *member) lend() *lease {
	if m.rest > 0 {
		m.onTrial, m.restsUntil = true, time.Now().Add(m.rest) // one trial at a time
	}
	m.current.res.retain()
	return &lease{m, m.current}
}

// borrow returns the best device that has not been tried, or nil.
func (p *Pool) borrow(tried []*member) *lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	var best *member
	for _, m := range p.members {
		if best != nil && m.tier != best.tier {
			break
		}
		if !slices.Contains(tried, m) && m.ready() && (best == nil || m.running < best.running) {
			best = m
		}
	}
	if best == nil {
		return nil
	}
	best.running++
	return best.lend()
}

// errPanicked stands for the result of a job that did not return.
var errPanicked = errors.New("the job panicked")

// run runs one job and ends the lease.
func (l *lease) run(ctx context.Context, job func(context.Context, *Device) error) error {
	defer l.res.release()
	err := errPanicked
	defer func() { l.record(err, true) }()
	err = job(ctx, l.dev)
	return err
}

// record notes the end of a job that was counted as running. Not every
// success counts as a job done: the check of a stream's seams does not.
func (l *lease) record(err error, counts bool) {
	m, log := l.member, l.pool.config.Log
	gone := errors.Is(err, ErrDeviceLost) && m.info.Kind != driver.Builtin
	blamed := deviceToBlame(err)
	m.pool.mu.Lock()
	m.running--
	wasAside, stale := m.rest > 0, m.current != l.connection
	switch {
	case err == nil:
		if counts {
			m.done++
		}
		if !stale {
			m.streak, m.rest = 0, 0
		}
	case blamed:
		m.failed, m.lastErr = m.failed+1, err
		if stale || unsuited(err) && !gone || m.info.Kind == driver.Builtin {
			break
		}
		// Jobs that were under way when the rest began do not lengthen it.
		if m.streak++; (gone || m.streak >= failuresInARow) && (!wasAside || m.onTrial) {
			m.setAside()
		}
	}
	m.onTrial = false
	aside, rest := m.rest > 0, m.rest
	m.pool.mu.Unlock()
	if blamed {
		log.Warn("job failed on device", "device", m.info.Name, "error", err)
	}
	if aside && !wasAside {
		log.Warn("device set aside", "device", m.info.Name, "for", rest)
	}
	if gone {
		l.disconnect(l.connection)
	}
}
