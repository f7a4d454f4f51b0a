package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"sync/atomic"

	"github.com/kovidgoyal/imaging/prism/meta"
	"github.com/kovidgoyal/imaging/prism/meta/icc"
)

// A reader gives the colour of each pixel. Its alpha is not premultiplied.
type reader func(x, y int) color.NRGBA64

// asStored reads the numbers in m.
func asStored(m image.Image) reader {
	switch m := m.(type) {
	case *image.Gray:
		return func(x, y int) color.NRGBA64 {
			v := m.GrayAt(x, y).Y
			return widen(color.NRGBA{v, v, v, 0xFF})
		}
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(m.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return m.NRGBA64At
	case *image.YCbCr:
		return func(x, y int) color.NRGBA64 {
			c := m.YCbCrAt(x, y)
			r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			return widen(color.NRGBA{r, g, b, 0xFF})
		}
	}
	// The decoders' other types all have the method, which does not allocate.
	premultiplied := m.(image.RGBA64Image)
	return func(x, y int) color.NRGBA64 {
		if c := premultiplied.RGBA64At(x, y); c.A == 0xFFFF {
			return color.NRGBA64(c)
		}
		c := m.At(x, y)
		if c, ok := c.(color.NRGBA); ok { // a palette's: the model would lose a faint colour
			return widen(c)
		}
		return color.NRGBA64Model.Convert(c).(color.NRGBA64)
	}
}

func widen(c color.NRGBA) color.NRGBA64 {
	const k = 0x101
	return color.NRGBA64{uint16(c.R) * k, uint16(c.G) * k, uint16(c.B) * k, uint16(c.A) * k}
}

// toSRGB returns a reader of m's colours in sRGB.
func (n notes) toSRGB(m image.Image) (reader, error) {
	stored := asStored(m)
	p, channels, err := n.pipeline(m)
	if p == nil || err != nil {
		return stored, err
	}
	if inks, ok := m.(*image.CMYK); ok && channels == 4 {
		return func(x, y int) color.NRGBA64 {
			c := inks.CMYKAt(x, y)
			var rgb [4]float64
			p.TransformGeneral(rgb[:], []float64{float64(c.C) / 0xFF, float64(c.M) / 0xFF, float64(c.Y) / 0xFF, float64(c.K) / 0xFF})
			return color.NRGBA64{level(rgb[0]), level(rgb[1]), level(rgb[2]), 0xFFFF}
		}, nil
	}
	convert := func(c color.NRGBA64) color.NRGBA64 {
		r, g, b := p.Transform(float64(c.R)/0xFFFF, float64(c.G)/0xFFFF, float64(c.B)/0xFFFF)
		return color.NRGBA64{level(r), level(g), level(b), c.A}
	}
	if _, photo := m.(*image.YCbCr); photo {
		convert = remembering(convert, m.Bounds().Dx()*m.Bounds().Dy())
	}
	return func(x, y int) color.NRGBA64 { return convert(stored(x, y)) }, nil
}

// remembering speeds up a conversion between opaque colours of 8 bits, of which
// a photograph has far fewer than pixels. Many goroutines may call the result.
func remembering(convert func(color.NRGBA64) color.NRGBA64, pixels int) func(color.NRGBA64) color.NRGBA64 {
	// A slot has a colour in its high half and the result in its low one. Their
	// alpha tells it from an empty slot.
	pack := func(c color.NRGBA64) uint32 {
		return binary.BigEndian.Uint32([]byte{narrow(c.R), narrow(c.G), narrow(c.B), 0xFF})
	}
	const prime = 1<<20 - 3
	slots := make([]atomic.Uint64, min(pixels|1, prime))
	return func(c color.NRGBA64) color.NRGBA64 {
		key := pack(c)
		slot := &slots[key%uint32(len(slots))]
		pair := slot.Load()
		if uint32(pair>>32) != key {
			pair = uint64(key)<<32 | uint64(pack(convert(c)))
			slot.Store(pair)
		}
		return widen(color.NRGBA{uint8(pair >> 24), uint8(pair >> 16), uint8(pair >> 8), 0xFF})
	}
}

func level(v float64) uint16 { return uint16(math.Round(min(max(v, 0), 1) * 0xFFFF)) }

// pipeline returns the conversion of m to sRGB and the channels that it takes,
// or nil if none is needed.
func (n notes) pipeline(m image.Image) (p *icc.Pipeline, channels int, err error) {
	if c := n.codePoints; len(c) == 4 {
		space := meta.CodingIndependentCodePoints{ColorPrimaries: c[0], TransferCharacteristics: c[1], MatrixCoefficients: c[2], VideoFullRange: c[3], IsSet: true}
		p = space.PipelineToSRGB()
		if p == nil && !space.IsSRGB() {
			err = fmt.Errorf("the code points %v are not supported", c)
		}
		return p, 3, err
	}
	if len(n.profile) == 0 {
		return nil, 0, nil
	}
	if !tablesFit(n.profile) {
		return nil, 0, errors.New("it is damaged")
	}
	profile, err := icc.NewProfileReader(bytes.NewReader(n.profile)).ReadProfile()
	if err != nil || profile.IsSRGB() {
		return nil, 0, err
	}
	// The profile must be for the channels that the picture has.
	channels = 3
	if _, inks := m.(*image.CMYK); inks {
		channels = 4
	} else if profile.Header.DataColorSpace == icc.ColorSpaceGray && neutral(m) {
		channels = 1
	}
	if want := [...]icc.ColorSpace{1: icc.ColorSpaceGray, 3: icc.ColorSpaceRGB, 4: icc.ColorSpaceCMYK}[channels]; profile.Header.DataColorSpace != want {
		return nil, 0, fmt.Errorf("it is for %v, and the pixels are %v", profile.Header.DataColorSpace, want)
	}
	const blackPoint, clamp, mapGamut, optimize = true, true, false, true
	p, err = profile.CreateTransformerToSRGB(icc.RelativeColorimetricRenderingIntent, blackPoint, channels, clamp, mapGamut, optimize)
	return p, channels, err
}

// neutral reports whether no pixel has colour. A gray picture with alpha is
// decoded to a type that could have some.
func neutral(m image.Image) bool {
	at, size := asStored(m), m.Bounds().Size()
	for y := range size.Y {
		for x := range size.X {
			if c := at(x, y); c.R != c.G || c.G != c.B {
				return false
			}
		}
	}
	return true
}

// tablesFit reports whether the tables that a profile announces lie within it.
// The library allocates for them before it looks.
func tablesFit(profile []byte) bool {
	const headerSize, tagSize = 128, 12
	size := int64(len(profile))
	word := func(at int64) int64 {
		if at+4 > size {
			return size // too much for any count or offset
		}
		return int64(binary.BigEndian.Uint32(profile[at:]))
	}
	for i := range word(headerSize) {
		tag := headerSize + 4 + i*tagSize
		start, length := word(tag+4), word(tag+8)
		if start+max(length, 4) > size {
			return false
		}
		switch string(profile[start:][:4]) {
		case "curv":
			if 2*word(start+8) > length {
				return false
			}
		case "mAB ", "mBA ": // entries of no bytes would let a grid of any size fit
			if grid := word(start + 24); grid != 0 && word(start+grid+16)>>24 == 0 {
				return false
			}
		}
	}
	return true
}
