package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cmd/cleat/internal/array"
)

// checkPicture finds before the run what would stop p being written as a picture.
func (c *call) checkPicture(p *param) error {
	if p.out == nil || p.out.format() != pictureFormat {
		return nil
	}
	if _, err := array.White(p.data.Type); err != nil && p.Kind != cleat.ImageParam {
		return fileError(p.out.text, err)
	}
	n := p.outputChannels()
	// Many kernels leave any number in alpha, so only an input shows that it is meant.
	transparent := slices.ContainsFunc(c.params, func(in *param) bool { return in.transparent })
	switch {
	case len(p.size) != 2 || p.size.count() == 0 || n == 2 || n > 4:
		return usagef("%s needs a size such as :640x480 and 1, 3 or 4 channels, not %v and %d", p.out.text, p.size, n)
	case !array.IsJPEG(p.out.text):
	case p.out.bits == 16:
		return usagef("%s cannot have 16 bits; use .png or .tif", p.out.text)
	case n == 4 && transparent:
		return usagef("an input has transparency, which %s cannot hold; use .png, or add :rgb to drop it", p.out.text)
	}
	return nil
}

// encodePicture returns the contents of p's output, unless the picture would
// not show what the kernel made.
func (p *param) encodePicture() ([]byte, error) {
	channels := p.outputChannels()
	if array.IsJPEG(p.out.text) {
		channels = min(channels, 3)
	}
	if channels == 1 && hasColour(p.data) {
		return nil, errors.New("the result has colour, and :gray would keep only its red; leave :gray out, or make it gray in the kernel")
	}
	a := p.data.Resize(channels)
	a.Shape = append(reversed(p.size), channels)
	deep := p.out.bits == 16 || p.out.bits == 0 && (a.Type == array.U16 || p.deep && a.Type != array.U8)
	var lost error
	if _, err := array.White(a.Type); err != nil { // an image of integers
		a, lost = toLevels(a, deep)
	} else if a.Type.IsFloat() {
		lost = checkScale(a)
	}
	if lost != nil && !p.out.clip {
		return nil, fmt.Errorf("%w; write a .npy file, or add :clip to clamp the values", lost)
	}
	return a.EncodePicture(p.out.text, deep)
}

// hasColour reports whether some pixel's green or blue says more than its red.
// A kernel that makes one channel repeats it, or leaves the others at zero.
func hasColour(a array.Array) bool {
	slots := a.Shape[len(a.Shape)-1]
	for i := 0; slots >= 3 && i < a.Len(); i += slots {
		r, g, b := a.At(i), a.At(i+1), a.At(i+2)
		if (g != r || b != r) && (g != 0 || b != 0) && !math.IsNaN(r) {
			return true
		}
	}
	return false
}

// toLevels clamps integers to 8 or 16 bits. The error names one that did not fit.
func toLevels(a array.Array, deep bool) (levels array.Array, lost error) {
	levels = array.New(levelType(deep), a.Shape...)
	white, _ := array.White(levels.Type)
	for i := range a.Len() {
		v := a.At(i)
		if (v < 0 || v > white) && lost == nil {
			lost = fmt.Errorf("the result holds %.0f, and the picture's levels run from 0 to %v", v, white)
		}
		levels.Set(i, min(max(v, 0), white))
	}
	return levels, lost
}

// checkScale refuses floats that are not brightness. Filters overshoot black and
// white, and that is clamped as on a screen; numbers up to 255, say, lie far beyond.
func checkScale(a array.Array) error {
	const far = 4
	channels, lit, beyond := a.Shape[2], 0, 0
	for i := range a.Len() {
		v := a.At(i)
		switch {
		case math.IsNaN(v):
			return fmt.Errorf("the result is NaN at pixel %d,%d", i/channels%a.Shape[1], i/channels/a.Shape[1])
		case v == 0 || i%channels == 3:
			continue
		case math.Abs(v) > far:
			beyond++
		}
		lit++
	}
	if 2*beyond > lit {
		return fmt.Errorf("a picture's channels run from 0 to 1, and most of the result lies beyond ±%d", far)
	}
	return nil
}
