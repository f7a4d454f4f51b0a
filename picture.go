package cleat

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"math"
)

// FromImage uploads a picture as a 2D RGBA image, with alpha that is not
// premultiplied. Full intensity is 1 for a floating-point T, and otherwise T's
// largest value. It takes the pixels as they are: to get those of a file
// upright and in sRGB, read it with package
// [github.com/cleat-go/cleat/picture].
func FromImage[T Channel](dev *Device, picture image.Image) (*Image[T], error) {
	if picture == nil || picture.Bounds().Empty() {
		return nil, errors.New("the picture is empty")
	}
	bounds := picture.Bounds()
	at, encode := straightColors(picture), channelEncoder[T]()
	channels := make([]T, 0, 4*bounds.Dx()*bounds.Dy())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := at(x, y)
			channels = append(channels, encode(c.R), encode(c.G), encode(c.B), encode(c.A))
		}
	}
	return UploadImage(dev, ImageSpec{Width: bounds.Dx(), Height: bounds.Dy()}, channels)
}

// straightColors returns a reader of pixels. It avoids going through
// premultiplied alpha where the picture has none, since that loses the colour
// of faint pixels.
func straightColors(picture image.Image) func(x, y int) color.NRGBA64 {
	general := func(x, y int) color.NRGBA64 {
		c := picture.At(x, y)
		if c, ok := c.(color.NRGBA); ok {
			return widen(c)
		}
		return color.NRGBA64Model.Convert(c).(color.NRGBA64)
	}
	switch p := picture.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(p.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return p.NRGBA64At
	case image.RGBA64Image:
		return func(x, y int) color.NRGBA64 {
			if c := p.RGBA64At(x, y); c.A == math.MaxUint16 {
				return color.NRGBA64(c)
			}
			return general(x, y)
		}
	}
	return general
}

func widen(c color.NRGBA) color.NRGBA64 {
	const k = 0x101
	return color.NRGBA64{R: uint16(c.R) * k, G: uint16(c.G) * k, B: uint16(c.B) * k, A: uint16(c.A) * k}
}

// fullScale returns the value of an integer T that means full intensity.
func fullScale[T Channel]() float64 {
	t := typeFor[T]()
	bits := 8 * t.size
	if t.number.IsSigned() {
		bits--
	}
	return math.Ldexp(1, bits) - 1
}

func channelEncoder[T Channel]() func(uint16) T {
	switch any(T(0)).(type) {
	case Half:
		return func(v uint16) T { return T(NewHalf(float64(v) / math.MaxUint16)) }
	case float32:
		return func(v uint16) T { return T(float64(v) / math.MaxUint16) }
	}
	scale := fullScale[T]() / math.MaxUint16
	return func(v uint16) T { return T(float64(v)*scale + 0.5) }
}

func channelDecoder[T Channel]() func(T) uint16 {
	quantize := func(f float64) uint16 {
		if !(f > 0) { // or NaN
			return 0
		}
		return uint16(min(f, 1)*math.MaxUint16 + 0.5)
	}
	switch any(T(0)).(type) {
	case Half:
		return func(v T) uint16 { return quantize(float64(Half(v).Float32())) }
	case float32:
		return func(v T) uint16 { return quantize(float64(v)) }
	}
	scale := 1 / fullScale[T]()
	return func(v T) uint16 { return quantize(float64(v) * scale) }
}

// ToImage reads a 1D or 2D image as a picture, undoing the scale of
// [FromImage] and clamping. An image of one channel gives an [*image.Gray],
// and any other an [*image.NRGBA]; channels of more than 8 bits give an
// [*image.Gray16] or an [*image.NRGBA64].
func (m *Image[T]) ToImage(ctx context.Context) (image.Image, error) {
	if m.spec.Depth > 0 || m.spec.Layers > 0 {
		return nil, errors.New("an image with a depth or layers is not a picture")
	}
	channels := make([]T, m.Len())
	if err := m.Read(ctx, channels); err != nil {
		return nil, err
	}
	order, wide := orders[m.spec.Order], m.v.elem.size > 1
	sources := order.rgba[:]
	if order.channels == 1 {
		sources = []int{0}
	}
	picture, pix := newPicture(image.Rect(0, 0, m.v.image.Width, m.v.image.Height), order.channels == 1, wide)
	decode := channelDecoder[T]()
	for pix = pix[:0]; len(channels) > 0; channels = channels[order.channels:] {
		for i, source := range sources {
			v := [4]uint16{3: math.MaxUint16}[i]
			if source >= 0 {
				v = decode(channels[source])
			}
			if wide {
				pix = binary.BigEndian.AppendUint16(pix, v)
			} else {
				pix = append(pix, uint8(v>>8))
			}
		}
	}
	return picture, nil
}

func newPicture(r image.Rectangle, gray, wide bool) (picture image.Image, pix []byte) {
	switch {
	case gray && wide:
		p := image.NewGray16(r)
		return p, p.Pix
	case gray:
		p := image.NewGray(r)
		return p, p.Pix
	case wide:
		p := image.NewNRGBA64(r)
		return p, p.Pix
	}
	p := image.NewNRGBA(r)
	return p, p.Pix
}
