package driver

import (
	"fmt"
	"slices"
	"strings"
)

// Identity returns a text that is equal for options that mean the same, in any
// process. It covers every field but Output, so Options holds no pointers.
func (o Options) Identity() string {
	o.Output = nil
	// The macros have distinct names and are expanded on use, so order is nothing.
	o.Defines = slices.SortedFunc(slices.Values(o.Defines), func(a, b Define) int { return strings.Compare(a.Name, b.Name) })
	text := fmt.Sprintf("%#v", o)
	for _, c := range o.Constants {
		text += fmt.Sprintf(" %T", c.Value) // float32(0.1) and 0.1 print alike
	}
	return text
}

// Identity returns a text that tells one kind of device, with one version of
// its driver, from all others.
func (i *Info) Identity() string {
	return fmt.Sprintf("%q", append([]string{
		i.Name, i.Vendor, i.Platform, i.PlatformVersion, i.Version, i.LanguageVersion, i.DriverVersion, i.Engine,
	}, i.Extensions...))
}

// A VolatileProgram is a Program that can depend on more than its Source and
// Options, as when a driver reads a header from the disk for itself.
type VolatileProgram interface {
	// Volatile reports whether it does, so that it must not stand in for another build.
	Volatile() bool
}
