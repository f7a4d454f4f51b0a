package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/traits"
)

// A device is a column of the tables: a driver's device, or the built-in one at
// one SIMD level.
type device struct {
	name string
	info cleat.DeviceInfo
	child
}

func (d *device) builtin() bool { return d.info.Kind == cleat.Builtin }

// peer reports whether ratios are taken against d. A GPU is only shown.
func (d *device) peer() bool { return d.info.Kind == cleat.CPU }

func (d *device) matches(term string) bool {
	if d.builtin() {
		return term == "builtin" || term == d.info.Engine
	}
	return strings.Contains(strings.ToLower(d.name+" "+d.info.Platform), term)
}

const pocl = "PoCL"

// findDevices returns the devices that the terms name. A child lists them, so
// that this process loads no driver.
func findDevices(terms []string, stderr io.Writer) (all []*device, err error) {
	lister := child{selection: "builtin", stderr: stderr}
	r, err := lister.ask(request{List: true})
	if err != nil {
		return nil, fmt.Errorf("listing devices: %w", err)
	}
	if err := lister.stop(); err != nil {
		return nil, fmt.Errorf("listing devices: %w", err)
	}
	for _, info := range r.Devices {
		if info.Kind != cleat.Builtin {
			all = append(all, &device{traits.Nickname(info.Platform), info, child{selection: strconv.Itoa(info.Index), stderr: stderr}})
			continue
		}
		for _, level := range levels() {
			info.Engine = level
			all = append(all, &device{"cleat " + level, info, child{selection: "builtin", env: []string{"CLEAT_SIMD=" + level}, stderr: stderr}})
		}
	}
	for _, term := range terms {
		if !slices.ContainsFunc(all, func(d *device) bool { return d.matches(term) }) {
			return nil, fmt.Errorf("no device matches %q; there are %s", term, strings.Join(names(all, "%s"), ", "))
		}
	}
	return slices.DeleteFunc(all, func(d *device) bool {
		if terms == nil {
			return !d.builtin() && !d.peer()
		}
		return !slices.ContainsFunc(terms, d.matches)
	}), nil
}

// levels returns the values of CLEAT_SIMD that are worth measuring here.
func levels() (names []string) {
	for _, t := range jit.Targets() {
		names = append(names, t.Name())
	}
	if names == nil {
		return []string{"off"}
	}
	return names
}

func names(devices []*device, format string) (list []string) {
	for _, d := range devices {
		list = append(list, fmt.Sprintf(format, d.name))
	}
	return list
}

// onCores returns a copy of d, which is built in or PoCL, that uses n cores.
func (d *device) onCores(n int) *device {
	variables := []string{"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"} // until version 3, and since
	if d.builtin() {
		variables = []string{"GOMAXPROCS"}
	}
	env := slices.Clone(d.env)
	for _, name := range variables {
		env = append(env, name+"="+strconv.Itoa(n))
	}
	return &device{d.name, d.info, child{selection: d.selection, env: env, stderr: d.stderr}}
}
