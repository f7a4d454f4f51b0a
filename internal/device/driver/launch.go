package driver

import (
	"context"
	"unsafe"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Launch is a grid and the arguments of a kernel, all checked against its
// Signature. The grid is not empty.
type Launch struct {
	Dims   int    // 1 to 3
	Global [3]int // 1 in unused dimensions
	Offset [3]int // 0 in unused dimensions
	// Local is all zeros if the back end is to choose. Otherwise it is 1 in
	// unused dimensions, and divides Global unless Options.NonUniform was set.
	// A kernel's required size is already filled in.
	Local [3]int
	Args  []Arg // one for each parameter
	// Mirror, if not nil, is a mirror that [Kernel.Run] fills from the last argument
	// once the kernel has ended. Only a [Placer] is given one.
	Mirror Memory
	// Life ends when the device is closed. A back end that can stop a kernel
	// then does, and returns the cause. It may be nil.
	Life context.Context
	// Trace is the device's, or nil. It is for kernels that belong to no device.
	Trace *trace.Device
}

// An ArgKind says which fields of an Arg are set.
type ArgKind uint8

// The kinds of argument. An Engine that is not a Device never sees ArgMemory:
// buffers and images reach it as ArgHost.
const (
	ArgValue   ArgKind = iota // Data: the bytes of a scalar, vector or struct
	ArgHost                   // Data, Writable, Zero, Image: host memory
	ArgMemory                 // Region, Writable: a buffer or an image
	ArgLocal                  // Size: bytes of local memory, which may be 0
	ArgSampler                // Sampler
)

// An Arg is one argument of a launch.
type Arg struct {
	Kind ArgKind
	// Data, for ArgHost, is used in place or copied, as the back end likes. It
	// may be empty, and is aligned only as Go aligns its elements. Arguments
	// with the same address and length are the same memory.
	Data []byte
	// Writable is false where the memory must not change. An Engine that is
	// not a Device is handed a copy when a pointer without const gets a
	// read-only slice, so there it is false only for const and constant
	// pointers and read-only images.
	Writable bool
	// Zero says that Data starts as zeros, whatever it holds now. An Engine
	// that is not a Device never sees it set.
	Zero bool
	// Image describes the memory as tightly packed pixels, for an image parameter.
	Image *ImageDesc
	// Region has a nil Memory for an empty buffer.
	Region
	Sampler Sampler
}

// An ImageDesc is the shape and format of an image. Unused sizes are 1.
type ImageDesc struct {
	Shape                lang.ImageShape
	Width, Height, Depth int
	Layers               int
	Order                ChannelOrder
	Type                 ChannelType
	PixelSize            int // bytes
}

// Size returns the bytes of the tightly packed pixels.
func (d *ImageDesc) Size() int { return d.Width * d.Height * d.Depth * d.Layers * d.PixelSize }

// A ChannelOrder has the value of OpenCL's cl_channel_order.
type ChannelOrder uint32

// The channel orders.
const (
	R         ChannelOrder = 0x10B0
	A         ChannelOrder = 0x10B1
	RG        ChannelOrder = 0x10B2
	RA        ChannelOrder = 0x10B3
	RGBA      ChannelOrder = 0x10B5
	BGRA      ChannelOrder = 0x10B6
	ARGB      ChannelOrder = 0x10B7
	Intensity ChannelOrder = 0x10B8
	Luminance ChannelOrder = 0x10B9
)

// A ChannelType has the value of OpenCL's cl_channel_type.
type ChannelType uint32

// The channel types.
const (
	SnormInt8     ChannelType = 0x10D0
	SnormInt16    ChannelType = 0x10D1
	UnormInt8     ChannelType = 0x10D2
	UnormInt16    ChannelType = 0x10D3
	SignedInt8    ChannelType = 0x10D7
	SignedInt16   ChannelType = 0x10D8
	SignedInt32   ChannelType = 0x10D9
	UnsignedInt8  ChannelType = 0x10DA
	UnsignedInt16 ChannelType = 0x10DB
	UnsignedInt32 ChannelType = 0x10DC
	HalfFloat     ChannelType = 0x10DD
	FullFloat     ChannelType = 0x10DE
)

// Accessors returns the one family of functions that can read and write the type.
func (t ChannelType) Accessors() lang.Accessors {
	switch t {
	case SignedInt8, SignedInt16, SignedInt32:
		return lang.SignedAccessors
	case UnsignedInt8, UnsignedInt16, UnsignedInt32:
		return lang.UnsignedAccessors
	}
	return lang.FloatAccessors
}

// A Sampler says how an image is read.
type Sampler struct {
	Normalized bool // coordinates run from 0 to 1
	Address    Addressing
	Linear     bool // interpolate, rather than take the nearest pixel
}

// Addressing says what lies outside an image.
type Addressing uint8

// The addressing modes, in the order of OpenCL's cl_addressing_mode.
const (
	AddressNone Addressing = iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat
)

// SameMemory reports whether two slices that are not empty have the same
// address and length.
func SameMemory(a, b []byte) bool { return len(a) == len(b) && len(a) > 0 && &a[0] == &b[0] }

// Command describes the launch for a trace.
func (l *Launch) Command(lane trace.Lane, kernel string) trace.Command {
	kernel, _ = lang.GoName(kernel, lang.GoKernelPrefix)
	return trace.Command{Lane: lane, Kind: trace.Kernel, Name: kernel, Dims: l.Dims, Global: l.Global, Local: l.Local}
}

// Overlap reports whether two slices have a byte in common.
func Overlap(a, b []byte) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return max(x, y) < min(x+uintptr(len(a)), y+uintptr(len(b)))
}
