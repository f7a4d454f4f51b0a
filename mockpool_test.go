package cleat

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A posing is the built-in device under another description.
type posing struct {
	driver.Device
	info *driver.Info
}

func (p posing) Info() *driver.Info { return p.info }

// MockPool returns a pool on a machine whose GPUs are the built-in device in
// disguise. They fail to open while broken, which may be nil, is set.
func MockPool(t testing.TB, selection string, gpus int, broken *atomic.Bool) *Pool {
	builtin, err := builtinCandidate(newConfig(nil))
	if err != nil {
		t.Fatal(err)
	}
	info := *builtin.info
	info.Name, info.Kind, info.SharedMemory = "mock", driver.GPU, false
	found := make([]candidate, gpus)
	for i := range found {
		found[i] = candidate{info: &info, open: func() (driver.Device, error) {
			if broken != nil && broken.Load() {
				return nil, errors.New("broken")
			}
			dev, err := builtin.open()
			return posing{dev, &info}, err
		}}
	}
	c := newConfig(nil)
	c.Selection = selection
	p := newPool(c, builtin, func() []candidate { return found })
	t.Cleanup(func() { p.Close() })
	return p
}

// EndRests makes the devices that are set aside due for a trial.
func (p *Pool) EndRests() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		m.restsUntil = time.Time{}
	}
}
