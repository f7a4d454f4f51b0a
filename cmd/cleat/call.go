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
	gridMeant   bool    // the grid has a +, whatever the kernel's dimensions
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
	role    ir.Role
	inGo    *goType // nil unless it is data, for a kernel in Go

	// For a pointer or an image:
	size        sizes       // in elements or pixels
	channels    int         // numbers that a file has for each of them
	deep        bool        // it came from a 16-bit picture
	transparent bool        // it came from a picture that is not opaque
	data        array.Array // as on the device, with the channels as its last axis
	fetch       func(context.Context) error
	// mayHaveChannels says that size[0] may be no width, but the number of channels.
	mayHaveChannels bool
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

// eachMemory takes the pointers and images through each pass in turn.
func (c *call) eachMemory(passes ...func(*param) error) error {
	for _, pass := range passes {
		for _, p := range c.params {
			if p.isMemory() {
				if err := pass(p); err != nil {
					return p.blame(err)
				}
			}
		}
	}
	return nil
}

// read loads the inputs, and returns the text of --grid with their sizes in it.
// Sizes flow from inputs to the grid, and in [call.prepare] on to outputs and numbers.
func (c *call) read(inputs, outputs []string, grid string) (string, error) {
	if err := c.assign(inputs, outputs); err != nil {
		return "", err
	}
	if err := c.eachMemory(c.checkStart, c.load); err != nil {
		return "", err
	}
	return c.expandGrid(grid)
}

// prepare returns the kernel's arguments, unless each tile has its own.
func (c *call) prepare() ([]any, error) {
	if err := c.eachMemory(c.allocate, (*param).checkChannels, c.checkPicture); err != nil {
		return nil, err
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
