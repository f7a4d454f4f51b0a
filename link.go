package cleat

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
)

// Link returns the program whose translation units are the sources, which are in
// OpenCL C. As in C, each has its own macros, types and static names, and may declare
// and use the others' functions and program-scope variables. The options of
// [Device.Compile] are for all of them, and it is there that any error comes.
//
// Diagnostics call the first unit that is a [Text] source.cl, the next source2.cl, and
// so on.
//
// Only an executable that calls Link has the linker. So to build a bundle of a linked
// program from its source, pass the bundle through Link, alone.
func Link(sources ...Source) Source {
	opencl.EnableLinking()
	units, texts := []Source{}, 0
	for _, s := range sources {
		if s.units == nil {
			s.units = []Source{s}
		}
		for _, u := range s.units {
			if u.unnamed {
				if texts++; texts > 1 {
					u.name = fmt.Sprintf("source%d.cl", texts)
				}
			}
			units = append(units, u)
		}
	}
	if len(units) == 1 {
		return units[0]
	}
	return Source{units: units, link: linkUnits}
}

// linkUnits reads the units and their includes into one text.
func linkUnits(s Source, c *buildConfig) (*lang.Source, error) {
	if len(s.units) == 0 {
		return nil, errors.New("link: there are no sources")
	}
	units := make([]*lang.Source, len(s.units))
	c.linked = map[string]string{}
	for i, u := range s.units {
		src, err := u.load(c)
		if err != nil {
			return nil, err
		}
		units[i], c.linked[src.Name] = src, string(src.Text)
		if read := src.Read; read != nil {
			src.Read = func(path string) ([]byte, error) {
				data, err := read(path)
				if err == nil {
					c.linked[path] = string(data)
				}
				return data, err
			}
		}
	}
	linked, err := front.Link(units, &c.Options, nil)
	if err != nil {
		return nil, err
	}
	return linked.Source, nil
}

// counters finds the count of a statement's runs, by its place and its file's text.
type counters = func(at lang.Position, text string) *atomic.Int64

// inLinkedFiles gives count the texts of a link's files, which the device never sees.
func (c *buildConfig) inLinkedFiles(count counters) counters {
	if c.linked == nil || count == nil {
		return count
	}
	return func(at lang.Position, _ string) *atomic.Int64 { return count(at, c.linked[at.File]) }
}
