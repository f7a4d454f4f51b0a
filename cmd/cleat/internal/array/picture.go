package array

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/picture"
)

// A Picture is a decoded PNG, JPEG or TIFF file.
type Picture struct {
	Gray        bool // no pixel has colour or transparency
	Transparent bool // some pixel is not opaque
	Deep        bool // it has 16 bits a channel

	size     image.Point
	channels int // 1 or 4
	pix      []byte
}

// IsPicture reports whether a file's name is that of a picture.
func IsPicture(path string) bool {
	return IsJPEG(path) || slices.Contains([]string{".png", ".tif", ".tiff"}, strings.ToLower(filepath.Ext(path)))
}

// IsJPEG reports whether a file's name is that of a JPEG.
func IsJPEG(path string) bool {
	return slices.Contains([]string{".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(path)))
}

// DecodePicture decodes a file, upright and in sRGB.
func DecodePicture(file []byte) (Picture, error) {
	m, err := picture.Decode(file)
	if err != nil {
		return Picture{}, err
	}
	p := Picture{Gray: true, size: m.Bounds().Size()}
	switch m := m.(type) {
	case *image.Gray:
		p.channels, p.pix = 1, m.Pix
	case *image.Gray16:
		p.channels, p.pix, p.Deep = 1, m.Pix, true
	case *image.NRGBA:
		p.channels, p.pix, p.Transparent = 4, m.Pix, !m.Opaque()
	case *image.NRGBA64:
		p.channels, p.pix, p.Transparent, p.Deep = 4, m.Pix, !m.Opaque(), true
	}
	for _, c := range p.pixels {
		if c[0] != c[1] || c[1] != c[2] || c[3] != 0xFFFF {
			p.Gray = false
			break
		}
	}
	return p, nil
}

// pixels yields 16-bit channels that are not multiplied by alpha.
func (p Picture) pixels(yield func(int, [4]uint16) bool) {
	level := func(n int) uint16 {
		if p.Deep {
			return binary.BigEndian.Uint16(p.pix[2*n:])
		}
		return uint16(p.pix[n]) * 0x101
	}
	for i := range p.size.X * p.size.Y {
		first := level(i * p.channels)
		c := [4]uint16{first, first, first, 0xFFFF}
		for j := 1; j < p.channels; j++ {
			c[j] = level(i*p.channels + j)
		}
		if !yield(i, c) {
			return
		}
	}
}

// White returns the value of a channel at full strength in type t.
func White(t Type) (float64, error) {
	switch {
	case t.IsFloat():
		return 1, nil
	case t == U8:
		return 0xFF, nil
	case t == U16:
		return 0xFFFF, nil
	}
	return 0, fmt.Errorf("a picture's channels are uchar, ushort, half, float or double, not %v; use a .npy file", t)
}

// Array returns the pixels with shape (height, width, channels). There may be
// 1 channel (luma), 3 (RGB) or 4 (RGBA).
func (p Picture) Array(t Type, channels int) (Array, error) {
	white, err := White(t)
	if err != nil {
		return Array{}, err
	}
	a := New(t, p.size.Y, p.size.X, channels)
	for i, c := range p.pixels {
		if channels == 1 && !p.Gray {
			c[0] = color.Gray16Model.Convert(color.RGBA64{c[0], c[1], c[2], 0xFFFF}).(color.Gray16).Y
		}
		for j, v := range c[:channels] {
			switch n := i*channels + j; t {
			case F32: // the usual case, and the largest
				binary.LittleEndian.PutUint32(a.Data[4*n:], math.Float32bits(float32(v)/0xFFFF))
			case U8, U16:
				a.SetBits(n, uint64(float64(v)*white/0xFFFF+0.5))
			default:
				a.Set(n, float64(v)/0xFFFF)
			}
		}
	}
	return a, nil
}

// EncodePicture returns a file in the format of path, from an array of shape
// (height, width, channels). Values are clamped, and NaN is black.
func (a Array) EncodePicture(path string, deep bool) ([]byte, error) {
	white, err := White(a.Type)
	if err != nil {
		return nil, err
	}
	channels, slots, top := a.Shape[2], 4, 255.0
	if channels == 1 {
		slots = 1
	}
	if deep {
		top = 65535
	}
	img, pix := newImage(image.Rect(0, 0, a.Shape[1], a.Shape[0]), channels == 1, deep)
	for i := range a.Shape[0] * a.Shape[1] {
		for j := range slots {
			level := top
			if j < channels {
				level = 0
				if v := a.At(i*channels + j); v > 0 {
					level = min(v, white)*(top/white) + 0.5
				}
			}
			if deep {
				pix[0], pix[1] = byte(uint16(level)>>8), byte(uint16(level))
				pix = pix[2:]
			} else {
				pix[0] = byte(level)
				pix = pix[1:]
			}
		}
	}
	var out bytes.Buffer
	err = picture.Encode(&out, path, img)
	return out.Bytes(), err
}

func newImage(r image.Rectangle, gray, deep bool) (image.Image, []byte) {
	switch {
	case gray && deep:
		m := image.NewGray16(r)
		return m, m.Pix
	case gray:
		m := image.NewGray(r)
		return m, m.Pix
	case deep:
		m := image.NewNRGBA64(r)
		return m, m.Pix
	}
	m := image.NewNRGBA(r)
	return m, m.Pix
}
