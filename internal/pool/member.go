package pool

import (
	"errors"
	"slices"
	"sync/atomic"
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

// A Member is a device of a pool, open or not.
type Member struct {
	Info       *driver.Info
	Index      int // its place among the machine's devices
	Open       func() (Device, error)
	Tier       int  // members of one tier are equally preferred
	Reserve    bool // it was not selected, and only takes what the others fail
	LastResort bool // it stays in use, however its jobs fail

	pool *Pool

	// The pool's lock guards the rest.
	status           Status
	current          *connection // nil unless the device is open
	opening, onTrial bool
	streak           int           // failures since the last success
	rest             time.Duration // 0 unless it is set aside
	restsUntil       time.Time
}

// A Status says what has happened on a member.
type Status struct {
	Running, Done, Failed int
	LastError             error
}

// Status returns the member's record, and whether it is set aside.
func (m *Member) Status() (_ Status, setAside bool) {
	m.pool.mu.Lock()
	defer m.pool.mu.Unlock()
	return m.status, m.rest > 0
}

// A connection is one opening of a member's device.
type connection struct {
	Device Device
	users  atomic.Int32 // its leases, and the member while this is its current one
}

// Release lets go of the device. The last user closes it.
func (c *connection) Release() {
	if c.users.Add(-1) == 0 {
		c.Device.Close()
	}
}

func (m *Member) connect() {
	dev, err := m.Open()
	m.pool.mu.Lock()
	m.opening = false
	if err == nil {
		m.current = &connection{Device: dev}
		m.current.users.Add(1)
	} else {
		m.status.Failed++
		m.status.LastError = err
		m.setAside()
	}
	m.pool.mu.Unlock()

	if err != nil {
		m.pool.log.Warn("device failed its probe", "device", m.Info.Name, "error", err)
	} else if !m.pool.open.Load() {
		m.disconnect(nil) // the pool was closed meanwhile
	}
}

// disconnect lets go of the open device, if that is only or only is nil.
func (m *Member) disconnect(only *connection) {
	m.pool.mu.Lock()
	c := m.current
	drop := c != nil && (only == nil || only == c)
	if drop {
		m.current = nil
	}
	m.pool.mu.Unlock()
	if drop {
		c.Release()
	}
}

func (m *Member) setAside() {
	m.rest = min(max(2*m.rest, firstRest), longestRest)
	m.restsUntil = time.Now().Add(m.rest)
}

// ready reports whether the member can take a job. One whose rest is over is
// opened again in the background, since that may take long, or for ever.
func (m *Member) ready() bool {
	if m.rest > 0 && time.Now().Before(m.restsUntil) {
		return false
	}
	if m.current == nil && !m.opening && m.pool.open.Load() {
		m.opening = true
		go m.connect()
	}
	return m.current != nil
}

// A Lease is the use of a device by one job, or by a series of tiles. Its Device
// stays open until Release.
type Lease struct {
	*Member
	*connection
}

// lend is called under the pool's lock, on a member that is ready.
func (m *Member) lend() *Lease {
	if m.rest > 0 {
		m.onTrial, m.restsUntil = true, time.Now().Add(m.rest) // one trial at a time
	}
	m.current.users.Add(1)
	return &Lease{m, m.current}
}

// borrow returns the least busy of the best devices that have not been tried, or nil.
func (p *Pool) borrow(tried []*Member) *Lease {
	p.mu.Lock()
	defer p.mu.Unlock()
	var best *Member
	for _, m := range p.Members {
		if best != nil && m.Tier != best.Tier {
			break
		}
		available := !slices.Contains(tried, m) && m.ready()
		if available && (best == nil || m.current.users.Load() < best.current.users.Load()) {
			best = m
		}
	}
	if best == nil {
		return nil
	}
	return best.lend()
}

// BorrowAll returns the devices that are ready, of the reserve or else of those
// that were selected.
func (p *Pool) BorrowAll(reserve bool) (leases []*Lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.Members {
		if m.Reserve == reserve && m.ready() {
			leases = append(leases, m.lend())
		}
	}
	return leases
}

// ErrPanicked stands for the result of a job that did not return.
var ErrPanicked = errors.New("the job panicked")

// Run calls job, and notes in the member's record how it went. Unless counts is
// set, a success is not counted as a job done.
func (l *Lease) Run(counts bool, job func() error) (err error) {
	l.pool.mu.Lock()
	l.status.Running++
	l.pool.mu.Unlock()
	err = ErrPanicked
	defer func() { l.record(err, counts) }()
	return job()
}

// record notes the end of a job, and sets the device aside if that is called for.
func (l *Lease) record(err error, counts bool) {
	m, log := l.Member, l.pool.log
	blamed, lost := DeviceToBlame(err), errors.Is(err, driver.ErrDeviceLost) && !m.LastResort
	unwell := lost || blamed && !unsuited(err) && !m.LastResort

	// Count the job, and then judge the device.
	m.pool.mu.Lock()
	m.status.Running--
	if blamed {
		m.status.Failed++
		m.status.LastError = err
	} else if err == nil && counts {
		m.status.Done++
	}
	wasAside := m.rest > 0
	switch {
	case m.current != l.connection: // the job says nothing of a later opening
	case err == nil:
		m.streak, m.rest = 0, 0
	case unwell:
		m.streak++
		// Jobs that were under way when the rest began do not lengthen it.
		if (lost || m.streak >= failuresInARow) && (!wasAside || m.onTrial) {
			m.setAside()
		}
	}
	m.onTrial = false
	rest := m.rest
	m.pool.mu.Unlock()

	if blamed {
		log.Warn("job failed on device", "device", m.Info.Name, "error", err)
	}
	if rest > 0 && !wasAside {
		log.Warn("device set aside", "device", m.Info.Name, "for", rest)
	}
	if lost {
		m.disconnect(l.connection)
	}
}
