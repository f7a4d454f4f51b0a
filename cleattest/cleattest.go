// Package cleattest tests kernels as package testing tests Go functions.
//
// [Run] runs a test on every device that is present. The first is the built-in
// device in its checking mode, so a data race, an overrun or a read of
// uninitialised memory fails with its file and line, even where there is no
// driver. [Equal], [EqualImage] and [EqualPicture] compare the results.
//
// With the environment variable CLEAT_COVERPROFILE set to a file's name, Run
// writes how often each statement of the kernels ran: as LCOV if the name ends
// in .info or .lcov, and otherwise as a profile for "go tool cover -html".
package cleattest

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/setup"
	"github.com/cleat-go/cleat/internal/device/traits"
)

// Run runs a test as one subtest for each device, with the device newly opened:
//
//   - "checking" is the built-in device with [cleat.Checking]. If that subtest
//     fails, the others are skipped, since a faulty kernel can crash a driver.
//   - "builtin" is the built-in device as programs use it.
//   - "go" calls the original functions of kernels in Go, for -race, -cover and
//     debuggers. It is left out if "checking" compiled none. Other kernels run
//     there as they do on "builtin".
//   - The others are the drivers' devices, simulators left out. One that does
//     not open is skipped.
//
// If CLEAT_DEVICE is set, its device is the only one after "checking".
//
// A subtest fails if it leaves a buffer, an image, a program, a queue or an
// event open, unless it closes the device; [testing.T.Cleanup] is early enough.
// It also fails if it uses bindings that are older than their source.
//
// The options are passed to [cleat.Open], but a [cleat.Select] has no effect.
func Run(t *testing.T, test func(t *testing.T, dev *cleat.Device), options ...cleat.Option) {
	t.Helper()
	sound, checked := runOn(t, target{name: "checking", selection: "builtin", checking: true}, test, options)
	targets, err := otherTargets(checked == nil || checked.mayUseGo())
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range targets {
		if !sound {
			t.Run(target.name, func(t *testing.T) {
				t.Helper()
				t.Skip("the test failed in the checking mode")
			})
			continue
		}
		runOn(t, target, test, options)
	}
}

// A target is a device to run on.
type target struct {
	name, selection    string
	checking, optional bool
}

func otherTargets(withGo bool) ([]target, error) {
	if selection := os.Getenv("CLEAT_DEVICE"); selection != "" {
		return []target{{name: selection, selection: selection}}, nil
	}
	devices, err := cleat.Devices()
	var list []target
	for _, d := range devices {
		switch d.Kind {
		case cleat.Simulator:
		case cleat.Builtin:
			list = append(list, target{name: "builtin", selection: "builtin"})
			if withGo {
				list = append(list, target{name: "go", selection: "go"})
			}
		default:
			// Not the device's name, which would make -run differ between machines.
			name := fmt.Sprintf("%s-%s", strings.ToLower(traits.Nickname(d.Platform)), d.Kind)
			list = append(list, target{name: name, selection: strconv.Itoa(d.Index), optional: true})
		}
	}
	return list, err
}

// runOn runs one subtest. It returns no watcher if -run leaves that out.
func runOn(t *testing.T, on target, test func(*testing.T, *cleat.Device), options []cleat.Option) (passed bool, w *watcher) {
	t.Helper()
	passed = t.Run(on.name, func(t *testing.T) {
		t.Helper()
		w = newWatcher(t)
		options := append([]cleat.Option{cleat.Output(t.Output())}, options...)
		options = append(options, cleat.Select(on.selection), func(c *setup.Config) { c.Observer, c.Mixed = w, true })
		if on.checking {
			options = append(options, cleat.Checking())
		}
		dev, err := cleat.Open(options...)
		if on.optional && errors.Is(err, cleat.ErrNoDevice) {
			t.Skip(err)
		} else if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			t.Helper()
			defer dev.Close()
			w.report(t, dev)
			if path := os.Getenv("CLEAT_COVERPROFILE"); path != "" && on.checking {
				profile.write(t, path)
			}
		})
		test(t, dev)
	})
	return passed, w
}
