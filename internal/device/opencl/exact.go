package opencl

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A FrontEnd returns the parameters of each kernel in a source.
type FrontEnd func(context.Context, *driver.Source, *driver.Options) (map[string][]driver.Param, error)

// exactParams asks the front end for what a driver does not tell: the meaning
// of typedefs and the layout of structs. It returns nil for a source that only
// the driver can compile.
//
// The front end must see the source as the driver does. The device's extensions
// and version are known, but not the vendor's own macros. So the source is read
// a second time with each of those flipped, and a type that changes is Unknown.
func (d *Device) exactParams(flat *flatSource, opts driver.Options) map[string][]driver.Param {
	var known, flipped strings.Builder
	for _, name := range testedMacros(flat.text) {
		switch {
		case name == "__OPENCL_VERSION__":
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s %d\n", name, d.version)
		case slices.Contains(d.Adapter.Info.Extensions, name):
			fmt.Fprintf(&known, "#undef %s\n#define %[1]s 1\n", name)
		case strings.HasPrefix(name, "cl_"):
			fmt.Fprintf(&known, "#undef %s\n", name)
		case strings.HasPrefix(name, "__has_") || name == "__FAST_RELAXED_MATH__" || name == "__cplusplus":
		case strings.HasPrefix(name, "_") || strings.HasPrefix(name, "POCL_"):
			fmt.Fprintf(&flipped, "#ifdef %s\n#undef %[1]s\n#else\n#define %[1]s 1000000\n#endif\n", name)
		}
	}
	opts.Defines = nil // they are in the text
	read := func(prelude string) map[string][]driver.Param {
		params, _ := d.frontEnd(context.Background(), &driver.Source{Name: "source.cl", Text: []byte(prelude + flat.text)}, &opts)
		return params
	}
	exact := read(known.String())
	if exact == nil || flipped.Len() == 0 {
		return exact
	}
	for name, others := range read(known.String() + flipped.String()) {
		params := exact[name]
		if len(params) != len(others) {
			delete(exact, name)
			continue
		}
		for i := range params {
			if !reflect.DeepEqual(params[i], others[i]) {
				params[i].Type = &driver.Type{Kind: driver.Unknown}
			}
		}
	}
	return exact
}

// testedMacros returns the names that conditions test and that the text never
// defines.
func testedMacros(text string) []string {
	tested, defined := map[string]bool{}, map[string]bool{}
	for _, l := range splitLines([]byte(text)) {
		if l.directive == "define" {
			name, _ := cutWord(l.rest)
			defined[name] = true
		}
		if nesting[l.directive] > 0 || l.directive == "elif" {
			for name := range strings.FieldsFuncSeq(l.rest, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
				tested[name] = true
			}
		}
	}
	maps.DeleteFunc(tested, func(name string, _ bool) bool { return defined[name] })
	return slices.Sorted(maps.Keys(tested))
}

// vague reports whether a driver's description of a type lacks something.
func vague(t *driver.Type) bool {
	return t.Kind == driver.Unknown || t.Kind == driver.Pointer && t.Elem.Kind == driver.Unknown
}

// refine replaces the driver's vague types with the front end's, if the two
// speak of the same parameters.
func refine(params, exact []driver.Param) {
	if !slices.EqualFunc(params, exact, func(a, b driver.Param) bool { return a.Name == b.Name }) {
		return
	}
	for i, p := range params {
		t := exact[i].Type
		agree := t.Kind == driver.Image || t.Kind == driver.SamplerType ||
			(t.Kind == driver.Pointer) == (p.Type.Kind == driver.Pointer) && t.Space == p.Type.Space
		if vague(p.Type) && !vague(t) && agree {
			params[i].Type = t
		}
	}
}
