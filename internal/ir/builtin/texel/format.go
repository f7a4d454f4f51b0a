package texel

import (
	"strings"

	"github.com/cleat-go/cleat/internal/sys/strs"
)

// encoding says what a channel's bits mean.
type encoding uint8

const (
	unorm encoding = iota // from 0 to 1
	snorm                 // from -1 to 1
	unsigned
	signed
	floating
)

// field is one stored channel: bits of the texel, read as a little-endian number.
type field struct {
	channel    byte // a letter of channelOrders
	start, len int64
}

// format is the layout of a texel.
type format struct {
	size     int64 // in bytes
	encoding encoding
	fields   []field
	srgb     bool // red, green and blue are stored with sRGB's curve
	padded   bool // it has no alpha, yet its border is transparent
}

// channelOrders spells each cl_channel_order. L is stored for red, green and
// blue, and I for alpha too. An s in front means sRGB.
var channelOrders = [...]string{
	0x0: "R", 0x1: "A", 0x2: "RG", 0x3: "RA", 0x4: "RGB", 0x5: "RGBA", 0x6: "BGRA", 0x7: "ARGB",
	0x8: "I", 0x9: "L", 0xc: "RGBx", 0xd: "R", 0x11: "sRGBA", 0x12: "sBGRA", 0x13: "ABGR",
}

// channelTypes describes each cl_channel_type.
var channelTypes = [...]struct {
	encoding encoding
	bits     int64   // of a channel, or of the whole of a packed texel
	packed   []field // the channels of a packed texel
}{
	{snorm, 8, nil}, {snorm, 16, nil}, {unorm, 8, nil}, {unorm, 16, nil},
	{unorm, 16, []field{{'R', 11, 5}, {'G', 5, 6}, {'B', 0, 5}}},
	{unorm, 16, []field{{'R', 10, 5}, {'G', 5, 5}, {'B', 0, 5}}},
	{unorm, 32, []field{{'R', 20, 10}, {'G', 10, 10}, {'B', 0, 10}}},
	{signed, 8, nil}, {signed, 16, nil}, {signed, 32, nil},
	{unsigned, 8, nil}, {unsigned, 16, nil}, {unsigned, 32, nil},
	{floating, 16, nil}, {floating, 32, nil},
}

// The values of CL_R and CL_SNORM_INT8, with which the tables start.
const firstOrder, firstChannelType = 0x10b0, 0x10d0

func formatOf(order, channelType int64) (f format, ok bool) {
	o, t := uint64(order-firstOrder), uint64(channelType-firstChannelType)
	if o >= uint64(len(channelOrders)) || t >= uint64(len(channelTypes)) || channelOrders[o] == "" {
		return f, false
	}
	info := channelTypes[t]
	channels, srgb := strs.CutPrefix(channelOrders[o], "s")
	channels, padded := strs.CutSuffix(channels, "x")
	f = format{info.bits / 8, info.encoding, info.packed, srgb, padded}
	if channels == "RGB" || info.packed != nil {
		return f, channels == "RGB" && info.packed != nil
	}
	for i := range len(channels) {
		f.fields = append(f.fields, field{channels[i], int64(i) * info.bits, info.bits})
	}
	f.size *= int64(len(channels))
	return f, !srgb || f.encoding == unorm && info.bits == 8
}

// Size returns the bytes in a texel of the given cl_channel_order and
// cl_channel_type, or 0 if that format is not supported.
func Size(order, channelType int64) int {
	if f, ok := formatOf(order, channelType); ok {
		return int(f.size)
	}
	return 0
}

// targets returns the range of red, green, blue and alpha that a field gives.
func (f field) targets() (first, end int) {
	switch f.channel {
	case 'L':
		return 0, 3
	case 'I':
		return 0, 4
	}
	first = strings.IndexByte("RGBA", f.channel)
	return first, first + 1
}
