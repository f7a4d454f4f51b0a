package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"path/filepath"
	"strings"

	"github.com/disintegration/imaging"
	"golang.org/x/image/tiff"
)

// MaxPixels bounds a picture, whose file can be far smaller than its pixels.
const MaxPixels = 1 << 29

// A Picture is a decoded PNG, JPEG or TIFF file.
type Picture struct {
	Gray bool // no pixel has colour or transparency
	Deep bool // it has 16 bits a channel
	img  image.Image
}

// IsPicture reports whether a file's name is that of a picture.
func IsPicture(path string) bool { return encoders[strings.ToLower(filepath.Ext(path))] != nil }

// DecodePicture decodes a file, turning a JPEG upright as its EXIF data says.
func DecodePicture(file []byte) (Picture, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(file))
	if errors.Is(err, image.ErrFormat) {
		return Picture{}, errors.New("not a PNG, JPEG or TIFF picture")
	}
	if err == nil && int64(config.Width)*int64(config.Height) > MaxPixels {
		return Picture{}, fmt.Errorf("%dx%d is over the limit of %d pixels", config.Width, config.Height, MaxPixels)
	}
	var p Picture
	if err == nil {
		p.img, err = imaging.Decode(bytes.NewReader(file), imaging.AutoOrientation(format == "jpeg"))
	}
	if err != nil {
		return Picture{}, fmt.Errorf("damaged or unsupported picture: %w", err)
	}
	switch config.ColorModel {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		p.Deep = true
	}
	p.Gray = true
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
	at := func(x, y int) color.NRGBA64 { return straight(p.img.At(x, y)) }
	switch img := p.img.(type) {
	case *image.NRGBA:
		at = func(x, y int) color.NRGBA64 { return widen(img.NRGBAAt(x, y)) }
	case *image.RGBA:
		at = func(x, y int) color.NRGBA64 { return divideAlpha(img.RGBA64At(x, y)) }
	case *image.YCbCr:
		at = func(x, y int) color.NRGBA64 {
			c := img.YCbCrAt(x, y)
			r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			return widen(color.NRGBA{r, g, b, 0xFF})
		}
	}
	bounds, i := p.img.Bounds(), 0
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if c := at(x, y); !yield(i, [4]uint16{c.R, c.G, c.B, c.A}) {
				return
			}
			i++
		}
	}
}

func widen(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{uint16(c.R) * 257, uint16(c.G) * 257, uint16(c.B) * 257, uint16(c.A) * 257}
}

func divideAlpha(c color.RGBA64) color.NRGBA64 {
	if c.A == 0xFFFF {
		return color.NRGBA64(c)
	}
	return straight(c)
}

// straight keeps the colour of a transparent pixel, which the model would lose.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return widen(c)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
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
	a := New(t, p.img.Bounds().Dy(), p.img.Bounds().Dx(), channels)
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

var encoders = map[string]func(*bytes.Buffer, image.Image) error{
	".png": func(w *bytes.Buffer, m image.Image) error { return png.Encode(w, m) },
	".jpg": encodeJPEG, ".jpeg": encodeJPEG, ".tif": encodeTIFF, ".tiff": encodeTIFF,
}

// encodeJPEG drops alpha, where the encoder would blend with black.
func encodeJPEG(w *bytes.Buffer, m image.Image) error {
	switch m := m.(type) {
	case *image.NRGBA:
		for i := 3; i < len(m.Pix); i += 4 {
			m.Pix[i] = 0xFF
		}
	case *image.NRGBA64:
		for i := 6; i < len(m.Pix); i += 8 {
			m.Pix[i], m.Pix[i+1] = 0xFF, 0xFF
		}
	}
	return jpeg.Encode(w, m, &jpeg.Options{Quality: 95})
}

func encodeTIFF(w *bytes.Buffer, m image.Image) error {
	return tiff.Encode(w, m, &tiff.Options{Compression: tiff.Deflate})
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
	err = encoders[strings.ToLower(filepath.Ext(path))](&out, img)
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
