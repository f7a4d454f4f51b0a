package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/ir"
)

// A call matches a command line with a kernel's parameters.
type call struct {
	dev         *cleat.Device
	kernel      *cleat.Kernel
	usage       usage
	files       *ledger // with the sources in it
	grid, local sizes   // nil unless given
	params      []*param
	tiled       bool   // the data need not fit the device
	origin      [2]int // of the tile
	discard     bool   // no output will be saved
}

// A param is a parameter and what the command line says about it.
type param struct {
	cleat.Param
	in, out *spec // at least one is set
	use     ir.Use

	// For a pointer or an image:
	size        sizes       // in elements or pixels
	channels    int         // numbers that a file has for each of them
	deep        bool        // it came from a 16-bit picture
	transparent bool        // it came from a picture that is not opaque
	data        array.Array // as on the device, with the channels as its last axis
	fetch       func(context.Context) error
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
	for _, pass := range []func(*param) error{c.load, c.allocate, c.checkPicture} {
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
