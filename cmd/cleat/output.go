package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/pbnjay/memory"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
	"github.com/cleat-go/cleat/internal/sys/replace"
)

// allocate gives zeros to a pointer or an image that has no input.
func (c *call) allocate(p *param) error {
	if p.size != nil {
		return nil
	}
	t, err := c.numberType(p)
	if err != nil {
		return err
	}

	// Its size is its own, or else that of the input which it is modelled on.
	given, like := p.suffixes(), c.modelFor(p)
	if p.size = given.size; p.size == nil {
		p.size = c.defaultSize(like)
		p.mayHaveChannels = like != nil && like.mayHaveChannels && slices.Equal(p.size, like.size)
	}
	switch text := cmp.Or(p.out, p.in).text; {
	case p.size == nil && p.in == nil && p.use.Reads && p.role.Consumed:
		return usagef("the kernel may read it; add its input, as in %s=FILE, or to start from zeros a size, as in %s:1024", p.Name, text)
	case p.size == nil:
		return usagef("its size is not known; add one, as in %s:1024, or use --grid", text)
	case given.size == nil && like != nil && p.role.Binned:
		return usagef("the data chooses its elements, as in a histogram, so it needs a size of its own, as in %s:256", text)
	}

	// So are its channels, unless the parameter's type fixes them.
	p.channels, p.deep = max(p.Lanes, 1), like != nil && like.deep
	switch {
	case p.Kind == cleat.ImageParam:
		p.channels = cmp.Or(given.channels, 4)
	case p.Lanes > 1:
	case given.channels != 0:
		p.channels = given.channels
	case like != nil && like.Kind == cleat.BufferParam && like.Lanes == 1 && slices.Equal(p.size, like.size):
		p.channels = like.channels
	}
	numbers := p.slots()
	if p.Scalar == "" && p.Size > 0 { // a struct is held as numbers that fill it
		t = cmp.Or(t, array.U8)
		numbers = max(p.Size/t.Size(), 1)
	}
	if t == 0 {
		return errNoType
	}
	if err := c.checkFits(append([]int{t.Size(), numbers}, p.size...)...); err != nil {
		return err
	}
	p.data = array.New(t, p.size.count(), numbers)
	return nil
}

// checkFits refuses an array, given as factors of its size in bytes, before
// the host allocates it.
func (c *call) checkFits(factors ...int) error {
	n, err := array.Count(factors...)
	switch limit := c.dev.Info().MaxAlloc; {
	case err != nil:
		return err
	case !c.tiled && int64(n) > limit:
		return fmt.Errorf("%w: %d bytes are over the device's limit of %d", cleat.ErrOutOfMemory, n, limit)
	case c.tiled && memory.TotalMemory() != 0 && uint64(n) > memory.TotalMemory():
		return fmt.Errorf("%d bytes are over this machine's memory of %d", n, memory.TotalMemory())
	}
	return nil
}

// isOpaque reports whether p points to structs, or to a type that the driver does not explain.
func (p *param) isOpaque() bool { return p.Scalar == "" && p.Kind == cleat.BufferParam }

// heldChannels returns how many numbers each of p's elements has.
func (p *param) heldChannels() int {
	if p.isOpaque() {
		return p.data.Shape[len(p.data.Shape)-1]
	}
	return p.channels
}

func (p *param) outputChannels() int {
	if p.isOpaque() {
		return p.heldChannels()
	}
	return min(cmp.Or(p.out.channels, p.channels), p.slots())
}

// encode returns the contents of p's output.
func (p *param) encode() ([]byte, error) {
	format, channels := p.out.format(), p.outputChannels()
	if format == rawFormat && p.Kind == cleat.BufferParam {
		return p.data.Data, nil
	}
	if format == pictureFormat {
		return p.encodePicture()
	}
	a := p.data.Resize(channels)
	a.Shape = reversed(p.size)
	if channels > 1 {
		a.Shape = append(a.Shape, channels)
	}
	switch format {
	case npyFormat:
		return a.EncodeNPY(), nil
	case textFormat:
		return a.Text(), nil
	}
	return a.Data, nil
}

// save writes the outputs. It replaces no file until all are on the disk.
func (c *call) save(ctx context.Context, stdout io.Writer) error {
	var printed [][]byte
	pending := map[*param]*replace.Pending{}
	for _, p := range c.params {
		if p.out == nil {
			continue
		}
		data, err := c.result(ctx, p)
		switch {
		case err != nil:
		case p.out.text == "-":
			printed = append(printed, data)
			continue
		default:
			pending[p], err = replace.Prepare(p.out.text, data, 0o666)
		}
		if err != nil {
			return p.blame(fileError(p.out.text, err))
		}
		defer pending[p].Discard()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, p := range c.params {
		if file := pending[p]; file != nil {
			if err := file.Commit(); err != nil {
				return fileError(p.out.text, err)
			}
		}
	}
	// Printing comes last, since a closed pipe ends the process.
	for _, text := range printed {
		if _, err := stdout.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// result fetches p, and returns the contents of its output.
func (c *call) result(ctx context.Context, p *param) ([]byte, error) {
	if !c.tiled {
		if err := p.fetch(ctx); err != nil {
			return nil, err
		}
	}
	return p.encode()
}
