// Package staging runs launches that have slices among their arguments on a device
// that takes only buffers. Each slice gets a stand-in: a copy on the device, or the
// slice itself where the device can work in the host's memory.
package staging

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Below this many bytes, a driver that shares the host's memory copies a
// slice into a new buffer faster than it runs any command.
const leastLent = 256 << 10

// A Device is what staging needs of a back end.
type Device interface {
	Info() *driver.Info
	// StandIn makes a buffer with a copy of data, or with unspecified contents if
	// data is nil. Its transfers wait for no other work.
	StandIn(size int, data []byte) (driver.Buffer, error)
	// Borrow makes a stand-in that is the slice itself, whose Read only brings the
	// slice up to date. It returns nil for a slice that the device cannot work in.
	Borrow(slice []byte) (driver.Buffer, error)
	// Drain waits for all commands, however they end.
	Drain()
}

// A Stager serves one device.
type Stager struct {
	Spares Spares
	device Device
}

// New returns a stager. Its spares take at most an eighth of the device's memory.
func New(d Device) *Stager {
	return &Stager{device: d, Spares: Spares{limit: d.Info().GlobalMemory / 8}}
}

// A standIn is the buffer for one slice, which several parameters may have.
type standIn struct {
	slice    driver.Arg
	buffer   driver.Buffer
	lent     bool // it is the slice itself
	reusable bool // it is worth keeping as a spare
}

// A staged is the stand-ins of one launch.
type staged struct {
	*Stager
	params   []lang.Param
	args     []driver.Arg
	standIns []standIn
	mayLend  bool
}

// Run replaces the slices in l by buffers, calls run, which must wait for the
// launch, and updates the slices. An argument that still has Zero set is for run
// to clear before the kernel.
func (s *Stager) Run(ctx context.Context, params []lang.Param, l *driver.Launch, run func() error) error {
	t := &staged{Stager: s, params: params, args: l.Args}
	idle := false
	defer func() { t.release(idle) }()

	// A driver cannot be made to let go of a slice, so only a call that can never be
	// cancelled lends one.
	t.mayLend = ctx.Done() == nil && t.worthLending()
	if err := s.Spares.MakeRoom(func() error { return t.stage(ctx) }); err != nil {
		return err
	}
	t.substitute()
	err := run()
	if err == nil {
		err = t.readBack(ctx)
	}
	idle = err == nil
	if !idle && lists.Any(t.standIns, func(s standIn) bool { return s.lent }) {
		s.device.Drain() // the kernel may be running although a call failed
	}
	return err
}

func isSlice(a *driver.Arg) bool { return a.Kind == driver.ArgHost && len(a.Data) > 0 }

func (t *staged) worthLending() bool {
	info := t.device.Info()
	large := lists.Any(t.args, func(a driver.Arg) bool { return isSlice(&a) && len(a.Data) >= leastLent })
	return large && info.SharedMemory && info.Kind != driver.Simulator
}

func (t *staged) find(a *driver.Arg) *standIn {
	for i := range t.standIns {
		if driver.SameMemory(t.standIns[i].slice.Data, a.Data) {
			return &t.standIns[i]
		}
	}
	return nil
}

// stage gives a stand-in to each slice that has none yet.
func (t *staged) stage(ctx context.Context) error {
	for i := range t.args {
		if a := &t.args[i]; isSlice(a) && t.find(a) == nil {
			s, err := t.newStandIn(ctx, a)
			if err != nil {
				return errs.Errorf("parameter %s: %w", t.params[i].Name, err)
			}
			t.standIns = append(t.standIns, s)
		}
	}
	return nil
}

func (t *staged) newStandIn(ctx context.Context, a *driver.Arg) (s standIn, err error) {
	s.slice = *a
	if t.mayLend && t.canLend(a) {
		if a.Zero {
			clear(a.Data)
		}
		s.buffer, err = t.device.Borrow(a.Data)
		s.lent = s.buffer != nil
		if s.lent || err != nil {
			return s, err
		}
	}
	size, data, info := len(a.Data), a.Data, t.device.Info()
	if a.Zero {
		data = nil // the device clears it
	}
	s.reusable = info.Kind != driver.Simulator && (size >= leastLent || !info.SharedMemory)
	if s.reusable {
		s.buffer = t.Spares.Take(size)
	}
	if s.buffer == nil {
		s.buffer, err = t.device.StandIn(size, data)
	} else if data != nil {
		if err = s.buffer.Write(ctx, 0, data); err != nil {
			s.buffer.Close()
		}
	}
	return s, err
}

// canLend reports whether the kernel can be trusted with the slice itself.
func (t *staged) canLend(a *driver.Arg) bool {
	for i := range t.args {
		switch b := &t.args[i]; {
		case !isSlice(b) || !driver.Overlap(a.Data, b.Data):
		case !driver.SameMemory(a.Data, b.Data): // drivers leave that undefined
			return false
		case !b.Writable && !t.params[i].Type.ReadOnly(): // it must not change, but could
			return false
		}
	}
	return len(a.Data) >= leastLent
}

// substitute puts the stand-ins in the launch.
func (t *staged) substitute() {
	for i := range t.args {
		a := &t.args[i]
		if a.Kind != driver.ArgHost {
			continue
		}
		with := driver.Arg{Kind: driver.ArgMemory, Writable: a.Writable}
		if s := t.find(a); s != nil {
			with.Region, with.Zero = driver.Region{Memory: s.buffer, Size: len(a.Data)}, a.Zero && !s.lent
		}
		*a = with
	}
}

// readBack updates the slices once the kernel has ended.
func (t *staged) readBack(ctx context.Context) error {
	for _, s := range t.standIns {
		if s.slice.Writable {
			if err := s.buffer.Read(ctx, 0, s.slice.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

// release frees the stand-ins, or keeps them if no command can be using them.
func (t *staged) release(idle bool) {
	for _, s := range t.standIns {
		if idle && s.reusable {
			t.Spares.Keep(s.buffer, len(s.slice.Data))
		} else {
			s.buffer.Close()
		}
	}
}
