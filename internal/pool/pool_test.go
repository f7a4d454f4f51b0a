package pool

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/cleat-go/cleat/internal/device/driver"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// A fake is a device that only knows its number, and whether it is closed.
type fake struct {
	Device
	index  int
	closed bool
}

func (f *fake) Close() { f.closed = true }

// twoDevices returns a pool of device 1, which does not open while broken is set,
// and the last resort 0.
func twoDevices(t *testing.T, broken *atomic.Bool) *Pool {
	p := new(Pool)
	for tier, index := range []int{1, 0} {
		p.Members = append(p.Members, &Member{Info: new(driver.Info), Tier: tier, LastResort: index == 0, Open: func() (Device, error) {
			if index == 1 && broken.Load() {
				return nil, errors.New("broken")
			}
			return &fake{index: index}, nil
		}})
	}
	Check(t, p.Start(slog.New(slog.DiscardHandler)))
	return p
}

// visits runs a job that ends with a failure on device 1, and returns where it ran.
func visits(t *testing.T, p *Pool, failure error) (seen []int) {
	Check(t, p.Do(t.Context(), nil, func(_ context.Context, dev Device) error {
		seen = append(seen, dev.(*fake).index)
		if dev.(*fake).index == 1 {
			return failure
		}
		return nil
	}))
	synctest.Wait() // for a device that is being opened
	return seen
}

func TestFailingDeviceRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := twoDevices(t, new(atomic.Bool))
		for range failuresInARow {
			Equal(t, visits(t, p, driver.ErrOutOfMemory), 1, 0)
		}
		Equal(t, visits(t, p, nil), 0)

		// One failed trial is enough to double the rest.
		time.Sleep(firstRest)
		Equal(t, visits(t, p, driver.ErrOutOfMemory), 1, 0)
		time.Sleep(firstRest)
		Equal(t, visits(t, p, nil), 0)
		_, before := p.Members[0].Status()
		time.Sleep(firstRest)
		Equal(t, visits(t, p, nil), 1)
		status, after := p.Members[0].Status()
		Equal(t, []bool{before, after}, true, false)
		Equal(t, []Status{status}, Status{Done: 1, Failed: 4, LastError: driver.ErrOutOfMemory})
	})
}

func TestLostDeviceIsOpenedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var broken atomic.Bool
		p := twoDevices(t, &broken)
		lost := p.Members[0].current.Device.(*fake)
		broken.Store(true)
		Equal(t, visits(t, p, driver.ErrDeviceLost), 1, 0)
		Equal(t, []bool{lost.closed}, true)

		time.Sleep(firstRest)
		Equal(t, visits(t, p, nil), 0)
		status, _ := p.Members[0].Status()
		Refused(t, status.LastError, "broken")

		broken.Store(false)
		time.Sleep(2 * firstRest)
		Equal(t, visits(t, p, nil), 0) // it is opened in the background
		Equal(t, visits(t, p, nil), 1)
	})
}

func TestLastResortNeverRests(t *testing.T) {
	p := twoDevices(t, new(atomic.Bool))
	for range 2 * failuresInARow {
		Is(t, p.Do(t.Context(), nil, func(context.Context, Device) error { return driver.ErrDeviceLost }), driver.ErrDeviceLost)
	}
	status, setAside := p.Members[1].Status()
	if status.Failed != 2*failuresInARow || setAside {
		t.Errorf("the last resort has %+v, and is set aside: %v", status, setAside)
	}
}

// A launch that fails before it changes an undeclared slice does no harm.
func TestLedgerPassesUnchangedSlice(t *testing.T) {
	v := make([]byte, 1<<16)
	Check(t, twoDevices(t, new(atomic.Bool)).Do(t.Context(), nil, func(ctx context.Context, dev Device) error {
		return Note(dev).Call(ctx, []Use{{Host: v, Reads: true, Writes: true}}, func() error {
			if dev.(*fake).index == 1 {
				return driver.ErrOutOfMemory
			}
			for i := range v {
				v[i]++
			}
			return nil
		})
	}))
	Equal(t, v[:2], 1, 1)
}

func TestRowsShareWeakPointers(t *testing.T) {
	const rows, size = 3000, 64
	l, arrays := new(Ledger), [][]byte{make([]byte, rows*size), make([]byte, rows*size)}
	for i := range rows {
		for _, all := range arrays {
			row := all[i*size:][:size]
			l.add(spanOf(row), row)
		}
	}
	distinct := map[weak.Pointer[byte]]bool{}
	for _, e := range l.entries {
		distinct[e.alive] = true
	}
	if len(l.entries) != 2*rows || len(distinct) > rows/10 {
		t.Errorf("%d rows have %d weak pointers", len(l.entries), len(distinct))
	}
	runtime.KeepAlive(arrays)
}
