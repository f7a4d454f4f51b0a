package cleat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/gofunc"
	"github.com/cleat-go/cleat/internal/device/host"
	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/loadguard"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A candidate is a device that has not been opened.
type candidate struct {
	info  *driver.Info
	open  func() (driver.Device, error) // also probes
	index int
	// goDevice is set for the built-in device, on which the go device rests. That one
	// is in no list, so only its name finds it.
	goDevice *candidate
}

// allCandidates numbers the devices. The built-in one comes first, so that its
// index is known without loading a driver.
func allCandidates(builtin candidate, drivers func() []candidate) []candidate {
	all := append([]candidate{builtin}, drivers()...)
	for i := range all {
		all[i].index = i
	}
	return all
}

// rank orders devices, the best first.
func (c candidate) rank() int {
	switch kind := c.info.Kind; {
	case kind == driver.GPU && !c.info.SharedMemory:
		return 0
	case kind == driver.GPU || kind == driver.Accelerator:
		return 1
	case kind == driver.Builtin && c.info.MachineCode:
		return 2
	case kind == driver.CPU:
		return 3
	case kind == driver.Builtin:
		return 4
	}
	return lastRank
}

const lastRank = 5

// choose opens the first device that matches the selection and works.
func choose(selection string, log driver.Log, builtin candidate, drivers func() []candidate) (driver.Device, int, error) {
	var failures []string
	tried := map[int]bool{}
	for _, term := range selectionTerms(selection) {
		for _, c := range named(term, builtin, drivers) {
			if tried[c.index] {
				continue
			}
			tried[c.index] = true
			dev, err := c.open()
			if err == nil {
				return dev, c.index, nil
			}
			log.Warn("device failed its probe", "device", c.info.Name, "error", err)
			failures = append(failures, fmt.Sprintf("; %s failed: %v", c.info.Name, err))
		}
	}
	return nil, 0, noDevice(selection, allCandidates(builtin, drivers), failures)
}

// named returns the devices that one term of a selection stands for, the best first.
// It loads no driver for cleat's own devices.
func named(term string, builtin candidate, drivers func() []candidate) []candidate {
	switch term {
	case "builtin":
		return []candidate{builtin}
	case gofunc.Name:
		return []candidate{*builtin.goDevice}
	}
	return matching(allCandidates(builtin, drivers), term)
}

// selectionTerms splits a selection. One empty term stands for any device.
func selectionTerms(selection string) []string {
	var terms []string
	for _, term := range strings.Split(strings.ToLower(selection), ",") {
		if term = strings.TrimSpace(term); term != "" {
			terms = append(terms, term)
		}
	}
	if terms == nil {
		return []string{""}
	}
	return terms
}

// matching returns the devices that one term names, the best first.
func matching(all []candidate, term string) []candidate {
	for _, match := range matchers(term) {
		var found []candidate
		for rank := range lastRank + 1 {
			for _, c := range all {
				if c.rank() == rank && match(c) {
					found = append(found, c)
				}
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

type matcher func(candidate) bool

//go:noinline
func ofKinds(kinds ...driver.DeviceKind) []matcher {
	return []matcher{func(c candidate) bool { return slices.Contains(kinds, c.info.Kind) }}
}

// matchers returns the tests for a term. The first that any device passes
// decides: PoCL's device is named after the processor, and "intel" should
// still mean Intel's platform.
func matchers(term string) []matcher {
	switch term {
	case "":
		return ofKinds(driver.GPU, driver.Accelerator, driver.CPU, driver.Builtin)
	case "gpu":
		return ofKinds(driver.GPU)
	case "cpu":
		return ofKinds(driver.CPU, driver.Builtin)
	}
	if index, err := strconv.ParseUint(term, 10, 8); err == nil && len(term) <= 2 {
		return []matcher{func(c candidate) bool { return c.index == int(index) }}
	}
	has := func(text string) bool { return strs.Contains(strings.ToLower(text), term) }
	return []matcher{
		func(c candidate) bool { return has(c.info.Platform) || has(c.info.PlatformVersion) },
		func(c candidate) bool { return has(c.info.Name) },
	}
}

func noDevice(selection string, all []candidate, failures []string) error {
	what := "works"
	if selection != "" {
		what = fmt.Sprintf("matches %q", selection)
	}
	var names []string
	for _, c := range all {
		names = append(names, fmt.Sprintf("%d: %s (%s)", c.index, c.info.Name, c.info.Platform))
	}
	return errs.Errorf("%w %s%s; the devices are %s", ErrNoDevice, what, strings.Join(failures, ""), strings.Join(names, ", "))
}

func builtinCandidate(c config) (candidate, error) {
	engine, err := c.Builtin()
	if err != nil {
		return candidate{}, err
	}
	builtin, goDevice := hostCandidate(engine), hostCandidate(gofunc.New(engine, c.Mixed))
	builtin.goDevice, goDevice.index = &goDevice, -1
	return builtin, nil
}

func hostCandidate(e driver.Engine) candidate {
	return candidate{info: e.Info(), open: func() (driver.Device, error) { return host.New(e), nil }}
}

var adapters = once.Value(opencl.Adapters)

// driverCandidates returns what lists the drivers' devices. Drivers are loaded only
// if that is called.
func driverCandidates(c config) func() []candidate {
	return once.Value(func() (found []candidate) {
		loadguard.UseCache(c.CacheDir)
		for _, a := range adapters() {
			open := func() (driver.Device, error) { return a.OpenProbed(c.CacheDir) }
			found = append(found, candidate{info: &a.Info, open: func() (driver.Device, error) { return openInTime(open) }})
		}
		for _, a := range cl.Attempts() {
			if loadguard.PassedOver(a.Err) {
				c.Log.Warn("passed over a driver", "library", a.Library, "error", a.Err)
			}
		}
		return found
	})
}

// openInTime gives up on a driver that hangs while it opens and probes a device.
func openInTime(open func() (driver.Device, error)) (driver.Device, error) {
	type result struct {
		dev driver.Device
		err error
	}
	done := make(chan result, 1)
	go func() {
		dev, err := open()
		done <- result{dev, err}
	}()
	limit := 3 * loadguard.Patience() // the probe may have to compile
	select {
	case r := <-done:
		return r.dev, r.err
	case <-time.After(limit):
		go func() {
			if late := <-done; late.err == nil {
				late.dev.Close()
			}
		}()
		return nil, errs.Errorf("it did not open within %v", limit)
	}
}

// Devices lists every device: the built-in one, then those of the drivers.
// Having no driver is not an error. The go device, which runs only kernels written
// in Go, is left out.
func Devices() ([]DeviceInfo, error) {
	c := newConfig(nil)
	builtin, err := builtinCandidate(c)
	if err != nil {
		return nil, err
	}
	var infos []DeviceInfo
	for _, found := range allCandidates(builtin, driverCandidates(c)) {
		infos = append(infos, newDeviceInfo(found.info, found.index))
	}
	return infos, nil
}
