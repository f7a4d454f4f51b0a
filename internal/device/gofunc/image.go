package gofunc

import (
	"encoding/binary"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/kern"
)

// An image is a device's image with its pixels as a kernel sees them.
type image struct {
	*driver.ImageDesc
	data     []byte
	channels string  // a letter for each, in their order in memory
	pixels   []pixel // what the kernel reads and writes
}

// A pixel has the bits of red, green, blue and alpha.
type pixel = [4]uint32

// channelsOf spells an order. I stands for all four channels, and L for the colours.
func channelsOf(order driver.ChannelOrder) string {
	return map[driver.ChannelOrder]string{
		driver.R: "R", driver.A: "A", driver.RG: "RG", driver.RA: "RA", driver.RGBA: "RGBA",
		driver.BGRA: "BGRA", driver.ARGB: "ARGB", driver.Intensity: "I", driver.Luminance: "L",
	}[order]
}

// span returns the part of a pixel that a channel stands for.
func span(channel rune) (from, to int) {
	switch channel {
	case 'I':
		return 0, 4
	case 'L':
		return 0, 3
	}
	from = strings.IndexRune("RGBA", channel)
	return from, from + 1
}

func loadImage(desc *driver.ImageDesc, data []byte) *image {
	m := &image{desc, data, channelsOf(desc.Order), make([]pixel, len(data)/desc.PixelSize)}
	for i := range m.pixels {
		m.pixels[i] = m.decode(data[i*m.PixelSize:])
	}
	return m
}

// store writes back the pixels that have changed.
func (m *image) store() {
	size := m.PixelSize / len(m.channels)
	for i, p := range m.pixels {
		stored := m.data[i*m.PixelSize:]
		if p == m.decode(stored) {
			continue
		}
		for c, channel := range m.channels {
			from, _ := span(channel)
			var word [4]byte
			binary.LittleEndian.PutUint32(word[:], encode(m.Type, 8*size, p[from]))
			copy(stored[c*size:], word[:size])
		}
	}
}

func (m *image) decode(stored []byte) pixel {
	p := pixel{3: 1}
	if m.Type.Accessors() == lang.FloatAccessors {
		p[3] = math.Float32bits(1)
	}
	size := m.PixelSize / len(m.channels)
	for c, channel := range m.channels {
		var word [4]byte
		copy(word[:size], stored[c*size:])
		for i, end := span(channel); i < end; i++ {
			p[i] = decode(m.Type, 8*size, binary.LittleEndian.Uint32(word[:]))
		}
	}
	return p
}

// decode returns what a kernel reads from a channel of that many bits.
func decode(t driver.ChannelType, bits int, x uint32) uint32 {
	signed := int32(x) << (32 - bits) >> (32 - bits)
	greatest := uint32(math.MaxUint32) >> (32 - bits)
	switch t {
	case driver.UnormInt8, driver.UnormInt16:
		return math.Float32bits(float32(x) / float32(greatest))
	case driver.SnormInt8, driver.SnormInt16:
		return math.Float32bits(max(float32(signed)/float32(greatest/2), -1))
	case driver.SignedInt8, driver.SignedInt16:
		return uint32(signed)
	case driver.HalfFloat:
		return math.Float32bits(kern.Half(x).Float32())
	}
	return x
}

// encode is the inverse of decode. It rounds, and clamps to the channel's range.
func encode(t driver.ChannelType, bits int, x uint32) uint32 {
	f := math.Float32frombits(x)
	greatest := uint32(math.MaxUint32) >> (32 - bits)
	scaled := func(least, most float32) uint32 {
		if math.IsNaN(float64(f)) {
			return 0
		}
		return uint32(int32(math.RoundToEven(float64(min(max(f*most, least), most)))))
	}
	switch half := int32(greatest / 2); t {
	case driver.UnormInt8, driver.UnormInt16:
		return scaled(0, float32(greatest))
	case driver.SnormInt8, driver.SnormInt16:
		return scaled(float32(-half-1), float32(half))
	case driver.SignedInt8, driver.SignedInt16:
		return uint32(min(max(int32(x), -half-1), half))
	case driver.HalfFloat:
		return uint32(kern.HalfOf(f))
	}
	return min(x, greatest)
}

// imageTypes returns, for each type of image parameter, what makes its argument.
func imageTypes() map[reflect.Type]func(*image) reflect.Value {
	types := map[reflect.Type]func(*image) reflect.Value{}
	addImageTypes[float32](types)
	addImageTypes[int32](types)
	addImageTypes[uint32](types)
	return types
}

func addImageTypes[T float32 | int32 | uint32](types map[reflect.Type]func(*image) reflect.Value) {
	solid := func(m *image) kern.Image3D[T] {
		pixels := unsafe.Slice((*[4]T)(unsafe.Pointer(&m.pixels[0])), len(m.pixels))
		border := m.decode(make([]byte, m.PixelSize)) // opaque only if the image has no alpha
		return kern.NewImage3D(m.Width, m.Height, m.Depth, pixels, *(*[4]T)(unsafe.Pointer(&border)))
	}
	types[reflect.TypeFor[kern.Image3D[T]]()] = func(m *image) reflect.Value { return reflect.ValueOf(solid(m)) }
	types[reflect.TypeFor[kern.Image[T]]()] = func(m *image) reflect.Value { return reflect.ValueOf(kern.Image[T](solid(m))) }
}
