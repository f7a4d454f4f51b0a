package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// A call matches a command line with a kernel's parameters.
type call struct {
	dev         *cleat.Device
	kernel      *cleat.Kernel
	usage       usage
	grid, local sizes // nil unless given
	params      []*param
	tiled       bool   // the data need not fit the device
	origin      [2]int // of the tile
	discard     bool   // no output will be saved
}

// A param is a parameter and what the command line says about it.
type param struct {
	cleat.Param
	in, out *spec // at least one is set

	// For a pointer or an image:
	size     sizes       // in elements or pixels
	channels int         // numbers that a file has for each of them
	deep     bool        // it came from a 16-bit picture
	data     array.Array // as on the device, with the channels as its last axis
	fetch    func(context.Context) error
}

func (p *param) isMemory() bool { return p.Kind == cleat.BufferParam || p.Kind == cleat.ImageParam }

// blame puts the parameter's name before an error, which may be nil.
func (p *param) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("parameter %s (%s): %w", p.Name, p.Type, err)
}

func (c *call) find(name string) *param {
	if i := slices.IndexFunc(c.params, func(p *param) bool { return p.Name == name }); i >= 0 {
		return c.params[i]
	}
	return nil
}

// prepare returns the kernel's arguments, unless each tile has its own. Sizes
// flow from inputs to outputs to numbers, so there is a pass for each.
func (c *call) prepare(inputs, outputs []string) ([]any, error) {
	if err := c.assign(inputs, outputs); err != nil {
		return nil, err
	}
	for _, pass := range []func(*param) error{c.load, c.allocate, checkOutput} {
		for _, p := range c.params {
			if p.isMemory() {
				if err := pass(p); err != nil {
					return nil, p.blame(err)
				}
			}
		}
	}
	if err := c.checkResults(); err != nil {
		return nil, err
	}
	if c.tiled {
		return nil, nil
	}
	args := make([]any, len(c.params))
	for i, p := range c.params {
		var err error
		if args[i], err = c.argument(p); err != nil {
			return nil, p.blame(err)
		}
	}
	return args, nil
}

func (c *call) assign(inputs, outputs []string) error {
	for _, p := range c.kernel.Params() {
		c.params = append(c.params, &param{Param: p})
	}
	for i, arg := range slices.Concat(inputs, outputs) {
		name, value, ok := strings.Cut(arg, "=")
		p := c.find(name)
		switch {
		case !ok || value == "":
			return usagef("%q is not NAME=VALUE", arg)
		case p == nil:
			return usagef("kernel %s has no parameter %s; it has %s", c.kernel.Name(), name, describe(c.params))
		}
		if err := p.assign(value, i >= len(inputs)); err != nil {
			return p.blame(usageError{err})
		}
	}
	missing := slices.DeleteFunc(slices.Clone(c.params), func(p *param) bool { return p.in != nil || p.out != nil })
	if len(missing) > 0 {
		return usagef("kernel %s needs a value for %s", c.kernel.Name(), describe(missing))
	}
	return nil
}

func describe(params []*param) string {
	var names []string
	for _, p := range params {
		names = append(names, fmt.Sprintf("%s (%s)", p.Name, p.Type))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func (p *param) assign(value string, output bool) error {
	s, err := parseSpec(value)
	if err != nil {
		return err
	}
	format, writable := s.format(), p.isMemory() && !p.ReadOnly
	isFile := format != zerosFormat && format != textFormat
	// A size marks an output only in the formats that need none to be read.
	sized := s.size != nil && (format == npyFormat || format == pictureFormat)
	output = output || writable && (s.text == "-" || sized || isFile && p.WriteOnly)
	slot := &p.in
	if output {
		slot = &p.out
	}
	switch {
	case *slot != nil:
		return fmt.Errorf("it is given twice: %s and %s", (*slot).text, s.text)
	case format == otherFormat:
		return fmt.Errorf("%s is in a format that cleat lacks; use .npy, .png, .jpg or .tif, or .bin for raw bytes", s.text)
	case output && !writable:
		return fmt.Errorf("the kernel cannot write to it, so %s cannot be its output", s.text)
	case output && !isFile && s.text != "-":
		return fmt.Errorf("the output %s is neither a file nor -", s.text)
	}
	*slot = s
	return nil
}

// checkResults refuses a run whose results would be lost.
func (c *call) checkResults() error {
	var unsaved *param
	files := map[string]*param{}
	for _, p := range c.params {
		switch {
		case p.out == nil && p.isMemory() && !p.ReadOnly:
			unsaved = p
		case p.out == nil:
		case files[p.out.text] != nil && p.out.text != "-":
			return usagef("%s and %s are both written to %s", files[p.out.text].Name, p.Name, p.out.text)
		default:
			files[p.out.text] = p
		}
	}
	if unsaved != nil && len(files) == 0 && !c.discard {
		return usagef("nothing would be saved: name an output, as in -o %s=result.npy, or -o %[1]s=- to print it", unsaved.Name)
	}
	return nil
}

// largestInput returns the parameter that others take their size from, or nil.
func (c *call) largestInput() (largest *param) {
	for _, p := range c.params {
		if p.in != nil && p.in.format() != zerosFormat && p.size != nil && (largest == nil || p.size.count() > largest.size.count()) {
			largest = p
		}
	}
	return largest
}

// defaultSize returns the size of memory that was given none: the grid's,
// unless the grid only covers the input.
func (c *call) defaultSize(input *param) sizes {
	if input == nil {
		return c.grid
	}
	covers := len(c.grid) == len(input.size) && len(c.local) == len(c.grid)
	for i := 0; covers && i < len(c.grid); i++ {
		covers = input.size[i] <= c.grid[i] && c.grid[i] < input.size[i]+c.local[i]
	}
	if c.grid == nil || covers || len(c.grid) == 1 && (c.grid[0] == input.size.count() || input.Lanes == 1 && c.grid[0] == input.data.Len()) {
		return input.size
	}
	return c.grid
}

// inferGrid gives each element of the first output a work-item.
func (c *call) inferGrid() (sizes, error) {
	p := c.largestInput()
	if i := slices.IndexFunc(c.params, func(p *param) bool { return p.out != nil }); i >= 0 {
		p = c.params[i]
	}
	if p == nil {
		return nil, usagef("no output or input gives the grid's size; use --grid")
	}
	dims := cmp.Or(c.usage.dims, len(c.local), len(p.size))
	switch {
	case dims == 1 && p.Kind == cleat.BufferParam && p.channels > max(p.Lanes, 1):
		return nil, usagef("%s has %d pixels of %d numbers, and a work-item could be for either; use --grid", p.Name, p.size.count(), p.channels)
	case dims == 1 && (p.Kind == cleat.BufferParam || len(p.size) == 1):
		return c.padGrid(sizes{p.size.count()}), nil
	case len(p.size) > dims || len(p.size) > 3 || len(p.size) == 1 && dims == 2:
		return nil, usagef("%s has the size %v, and the kernel works in %s; use --grid", p.Name, p.size, plural(dims, "dimension"))
	}
	return c.padGrid(p.size), nil
}

// padGrid gives a grid as many dimensions as the local size.
func (c *call) padGrid(grid sizes) sizes {
	for len(grid) < len(c.local) {
		grid = append(slices.Clip(grid), 1)
	}
	return grid
}
