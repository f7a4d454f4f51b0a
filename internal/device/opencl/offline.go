package opencl

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// This file serves builds that are made ahead of time.

// Flatten returns a source with each #include replaced by its file, and without
// the defines. Its #line directives call each file what rename returns.
func Flatten(src *driver.Source, opts *driver.Options, rename func(string) string) (string, error) {
	flat, err := flatten(src, opts)
	if err != nil {
		return "", err
	}
	lines := strings.SplitAfter(flat.text, "\n")
	for _, m := range flat.marks {
		if !m.own {
			lines[m.at-2] = fmt.Sprintf("#line %d %s\n", m.pos.Line, quote(rename(m.pos.File)))
		}
	}
	return strings.Join(lines[len(opts.Defines):], ""), nil
}

// ExactParams returns the parameters of each kernel in a flat text that has its
// defines, as a device of that OpenCL version (such as 200) and with those
// extensions sees them. A type that depends on a vendor's macro is Unknown.
func ExactParams(frontEnd FrontEnd, text string, opts *driver.Options, version int, extensions []string) map[string][]driver.Param {
	d := &Device{Adapter: &Adapter{version: version, Info: driver.Info{Extensions: extensions}}, frontEnd: frontEnd}
	return d.exactParams(&flatSource{text: text}, *opts)
}

// AdapterOf returns the adapter of a device that is known to be there.
func AdapterOf(id cl.DeviceID) *Adapter {
	return newAdapter(property[cl.PlatformID](id, cl.DEVICE_PLATFORM), id)
}
