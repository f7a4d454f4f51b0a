package cleat

import (
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A posing is the built-in device under another description.
type posing struct {
	driver.Device
	info *driver.Info
}

func (p posing) Info() *driver.Info { return p.info }

// MockPool returns a pool on a machine whose GPUs are the built-in device in
// disguise.
func MockPool(t testing.TB, selection string, gpus int) *Pool {
	builtin, err := builtinCandidate(newConfig(nil))
	if err != nil {
		t.Fatal(err)
	}
	info := *builtin.info
	info.Name, info.Kind, info.SharedMemory, info.ChecksAccesses = "mock", driver.GPU, false, false
	found := make([]candidate, gpus)
	for i := range found {
		found[i] = candidate{info: &info, open: func() (driver.Device, error) {
			dev, err := builtin.open()
			return posing{dev, &info}, err
		}}
	}
	c := newConfig(nil)
	c.Selection = selection
	p, err := newPool(c, builtin, func() []candidate { return found })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return p
}
