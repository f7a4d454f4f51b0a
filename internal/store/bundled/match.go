package bundled

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/traits"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// For returns the binaries that are safe to offer to a device, the best first.
// A driver that is given another's binary may crash rather than refuse it.
func (p *Program) For(device *driver.Info) (list []*Binary) {
	for i, b := range p.Binaries {
		if b.fit(device) > 0 {
			list = append(list, &p.Binaries[i])
		}
	}
	slices.SortStableFunc(list, func(a, b *Binary) int { return b.fit(device) - a.fit(device) })
	return list
}

// PTX reports whether the binary is NVIDIA's assembly text.
func (b Binary) PTX() bool {
	return b.Kind == Driver && traits.Of(&driver.Info{Platform: b.Platform}).PTX
}

// fit is 0 for a binary that does not suit the device, and greater the more
// exactly it was made for it.
func (b Binary) fit(device *driver.Info) int {
	const exact = 100
	sameDevice := b.Kind == Driver && b.Platform == device.Platform && b.Target == device.Name
	switch {
	case device.Kind == driver.Builtin:
		return 0
	case sameDevice && b.Version == device.DriverVersion:
		return exact
	case sameDevice && b.PTX():
		// PTX states its version, and a driver refuses one that is too new.
		return 1
	case b.Kind == AMD && traits.Of(device).CodeObjects:
		// The driver calls a device by its target ID, such as gfx90a:sramecc+:xnack-.
		// Code that does not name a feature runs with it on or off.
		want, have := strings.Split(b.Target, ":"), strings.Split(device.Name, ":")
		if want[0] == have[0] && !lists.Any(want, func(part string) bool { return !lists.Contains(have, part) }) {
			return min(len(want), exact-1)
		}
	}
	return 0
}
