package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	given, like := p.suffixes(), c.largestInput()
	if p.size = given.size; p.size == nil {
		p.size = c.defaultSize(like)
	}
	if p.size == nil {
		return usagef("its size is not known; add one, as in %s:1024, or use --grid", cmp.Or(p.out, p.in).text)
	}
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
	if p.Scalar == "" && p.Size > 0 {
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

// checkOutput finds before the run what would stop an output being written.
func checkOutput(p *param) error {
	if p.out == nil || p.out.text == "-" {
		return nil
	}
	if info, err := os.Stat(p.out.text); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", p.out.text)
	}
	if _, err := os.Stat(filepath.Dir(p.out.text)); err != nil {
		return fileError(p.out.text, fileError(filepath.Dir(p.out.text), err))
	}
	if p.out.format() != pictureFormat {
		return nil
	}
	if _, err := array.White(p.data.Type); err != nil && p.Kind != cleat.ImageParam {
		return fileError(p.out.text, err)
	}
	if n := p.outputChannels(); len(p.size) != 2 || p.size.count() == 0 || n == 2 || n > 4 {
		return usagef("%s needs a size such as :640x480 and 1, 3 or 4 channels, not %v and %d", p.out.text, p.size, n)
	}
	return nil
}

func (p *param) outputChannels() int {
	if p.Scalar == "" && p.Kind == cleat.BufferParam {
		return p.data.Shape[len(p.data.Shape)-1]
	}
	return min(cmp.Or(p.out.channels, p.channels), p.slots())
}

// encode returns the contents of p's output.
func (p *param) encode() ([]byte, error) {
	format, channels := p.out.format(), p.outputChannels()
	if format == rawFormat && p.Kind == cleat.BufferParam {
		return p.data.Data, nil
	}
	a := p.data.Resize(channels)
	if a.Shape = reversed(p.size); channels > 1 || format == pictureFormat {
		a.Shape = append(a.Shape, channels)
	}
	switch format {
	case npyFormat:
		return a.EncodeNPY(), nil
	case textFormat:
		return a.Text(), nil
	case rawFormat:
		return a.Data, nil
	}
	deep := p.out.bits == 16 || p.out.bits == 0 && (a.Type == array.U16 || p.deep && a.Type != array.U8)
	if _, err := array.White(a.Type); err != nil { // an image of integers
		levels := array.New(levelType(deep), a.Shape...)
		white, _ := array.White(levels.Type)
		for i := range a.Len() {
			levels.Set(i, min(max(a.At(i), 0), white))
		}
		a = levels
	}
	return a.EncodePicture(p.out.text, deep)
}

// save writes the outputs, starting only when all are ready.
func (c *call) save(ctx context.Context, stdout io.Writer) error {
	contents := map[*param][]byte{}
	for _, p := range c.params {
		if p.out == nil {
			continue
		}
		var err error
		if !c.tiled {
			err = p.fetch(ctx)
		}
		if err == nil {
			contents[p], err = p.encode()
		}
		if err != nil {
			return p.blame(fileError(p.out.text, err))
		}
	}
	for _, p := range c.params {
		var err error
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case p.out == nil:
		case p.out.text == "-":
			_, err = stdout.Write(contents[p])
		default:
			err = fileError(p.out.text, replace.WriteFile(p.out.text, contents[p], 0o666))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
