package picture

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"runtime"
	"sync"
)

// turns says, for each of EXIF's orientations, where a pixel that is shown is
// stored: first the axes are swapped, and then counted from their ends.
var turns = map[uint32]struct{ swap, mirrorX, mirrorY bool }{
	2: {false, true, false}, 3: {false, true, true}, 4: {false, false, true},
	5: {true, false, false}, 6: {true, false, true}, 7: {true, true, true}, 8: {true, true, false},
}

// show returns a decoded picture upright and in sRGB. Only its profile can fail.
func (n notes) show(stored image.Image) (_ image.Image, err error) {
	defer catch(&err)
	at, err := n.toSRGB(stored)
	if err != nil {
		return nil, err
	}
	turn, from := turns[n.orientation], stored.Bounds().Size()
	size := from
	if turn.swap {
		size = image.Pt(from.Y, from.X)
	}
	shown, set := newLike(stored, size)
	pixel := func(x, y int) color.NRGBA64 {
		if turn.swap {
			x, y = y, x
		}
		if turn.mirrorX {
			x = from.X - 1 - x
		}
		if turn.mirrorY {
			y = from.Y - 1 - y
		}
		return at(x, y)
	}

	// Converting colours can take far longer than decoding, so all cores do it.
	var wg sync.WaitGroup
	errs := make([]error, runtime.GOMAXPROCS(0))
	for worker := range errs {
		wg.Go(func() {
			defer catch(&errs[worker])
			for y := worker; y < size.Y; y += len(errs) {
				for x := range size.X {
					set(x, y, pixel(x, y))
				}
			}
		})
	}
	wg.Wait()
	return shown, cmp.Or(errs...)
}

// catch turns a panic into an error. The colour library has them for some
// malformed profiles.
func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

// newLike returns an empty picture that can hold m's pixels, and its setter.
func newLike(m image.Image, size image.Point) (image.Image, func(x, y int, c color.NRGBA64)) {
	r := image.Rectangle{Max: size}
	switch m.(type) {
	case *image.Gray:
		out := image.NewGray(r)
		return out, func(x, y int, c color.NRGBA64) { out.SetGray(x, y, color.Gray{narrow(c.G)}) }
	case *image.Gray16:
		out := image.NewGray16(r)
		return out, func(x, y int, c color.NRGBA64) { out.SetGray16(x, y, color.Gray16{c.G}) }
	case *image.RGBA64, *image.NRGBA64:
		out := image.NewNRGBA64(r)
		return out, out.SetNRGBA64
	}
	out := image.NewNRGBA(r)
	return out, func(x, y int, c color.NRGBA64) {
		out.SetNRGBA(x, y, color.NRGBA{narrow(c.R), narrow(c.G), narrow(c.B), narrow(c.A)})
	}
}

// narrow rounds 16 bits to 8.
func narrow(v uint16) uint8 { return uint8((uint32(v) + 0x80) / 0x101) }
