package cleat

import (
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/kern"
)

// A Channel is the type of one channel of a pixel.
type Channel interface {
	uint8 | uint16 | uint32 | int8 | int16 | int32 | Half | float32
}

// An Order lists the channels of a pixel as they lie in memory.
type Order uint8

// The channel orders. Every device with images has RGBA.
const (
	RGBA Order = iota
	BGRA
	ARGB
	R
	A
	RG
	RA
	Intensity // one channel, read as all four
	Luminance // one channel, read as red, green and blue
)

// orders gives each order's channels, and which of them is read as red, green,
// blue and alpha; -1 is none.
var orders = [...]struct {
	name     string
	drv      driver.ChannelOrder
	channels int
	rgba     [4]int
}{
	RGBA:      {"RGBA", driver.RGBA, 4, [4]int{0, 1, 2, 3}},
	BGRA:      {"BGRA", driver.BGRA, 4, [4]int{2, 1, 0, 3}},
	ARGB:      {"ARGB", driver.ARGB, 4, [4]int{1, 2, 3, 0}},
	R:         {"R", driver.R, 1, [4]int{0, -1, -1, -1}},
	A:         {"A", driver.A, 1, [4]int{-1, -1, -1, 0}},
	RG:        {"RG", driver.RG, 2, [4]int{0, 1, -1, -1}},
	RA:        {"RA", driver.RA, 2, [4]int{0, -1, -1, 1}},
	Intensity: {"Intensity", driver.Intensity, 1, [4]int{0, 0, 0, 0}},
	Luminance: {"Luminance", driver.Luminance, 1, [4]int{0, 0, 0, -1}},
}

// String returns the order's name.
func (o Order) String() string {
	if int(o) >= len(orders) {
		return fmt.Sprintf("Order(%d)", uint8(o))
	}
	return orders[o].name
}

// channelTypes gives each Channel's type when it is read as a float, and when
// it is read as an integer.
var channelTypes = map[lang.Kind][2]driver.ChannelType{
	lang.UChar:  {driver.UnormInt8, driver.UnsignedInt8},
	lang.UShort: {driver.UnormInt16, driver.UnsignedInt16},
	lang.UInt:   {driver.UnsignedInt32, driver.UnsignedInt32},
	lang.Char:   {driver.SnormInt8, driver.SignedInt8},
	lang.Short:  {driver.SnormInt16, driver.SignedInt16},
	lang.Int:    {driver.SignedInt32, driver.SignedInt32},
	lang.Half:   {driver.HalfFloat},
	lang.Float:  {driver.FullFloat},
}

// An ImageSpec is the shape and format of an image.
type ImageSpec struct {
	// Height is 0 for a 1D image, and Depth is 0 for a 1D or 2D one.
	Width, Height, Depth int
	// Layers, unless 0, makes an array of 1D or 2D images.
	Layers int
	Order  Order
	// Integer makes kernels see 8- and 16-bit channels as they are, through
	// read_imagei and read_imageui. Otherwise read_imagef scales them to run
	// from 0, or -1, to 1. Channels of 32-bit integers are never scaled.
	Integer bool
}

// resolve checks the spec against a device.
func (s ImageSpec) resolve(elem *goType, info *driver.Info) (*driver.ImageDesc, error) {
	switch {
	case !info.Images:
		return nil, errs.Errorf("%w: the device has no images", errors.ErrUnsupported)
	case int(s.Order) >= len(orders):
		return nil, errors.New("the channel order is unknown")
	case s.Width < 1 || s.Height < 0 || s.Depth < 0 || s.Layers < 0:
		return nil, errors.New("the size is not positive")
	case s.Depth > 0 && (s.Height == 0 || s.Layers > 0):
		return nil, errors.New("an image with a depth needs a height, and cannot have layers")
	case s.Integer && elem.number.IsFloat():
		return nil, errors.New("floating-point channels cannot be Integer")
	}
	d := &driver.ImageDesc{
		Shape: s.shape(), Width: s.Width, Height: max(s.Height, 1), Depth: max(s.Depth, 1), Layers: max(s.Layers, 1),
		Order: orders[s.Order].drv, Type: channelTypes[elem.number][0], PixelSize: orders[s.Order].channels * elem.size,
	}
	if s.Integer {
		d.Type = channelTypes[elem.number][1]
	}
	limit := extent{[3]int{info.MaxImage2D[0], info.MaxImage2D[1], 1}, d.Shape.Dims()}
	if d.Shape == lang.Image3D {
		limit.size = info.MaxImage3D
	}
	switch {
	case d.Width > limit.size[0] || d.Height > limit.size[1] || d.Depth > limit.size[2]:
		return nil, errs.Errorf("%w: the device's limit is %v", errors.ErrUnsupported, limit)
	case s.Layers > info.MaxImageLayers:
		return nil, errs.Errorf("%w: the device's limit is %d layers", errors.ErrUnsupported, info.MaxImageLayers)
	case float64(d.Width)*float64(d.Height)*float64(d.Depth*d.Layers)*float64(d.PixelSize) >= math.MaxInt:
		return nil, ErrOutOfMemory
	}
	return d, nil
}

func (s ImageSpec) shape() lang.ImageShape {
	switch {
	case s.Depth > 0:
		return lang.Image3D
	case s.Height > 0 && s.Layers > 0:
		return lang.Image2DArray
	case s.Height > 0:
		return lang.Image2D
	case s.Layers > 0:
		return lang.Image1DArray
	}
	return lang.Image1D
}

// An Image is an array of pixels on a device, in one to three dimensions. On
// the host its channels lie tightly packed: by pixel, then row, then slice or
// layer.
type Image[T Channel] struct {
	v    view
	spec ImageSpec
}

// AllocImage makes a zeroed image.
func AllocImage[T Channel](dev *Device, spec ImageSpec) (*Image[T], error) {
	return newImage[T](dev, spec, nil)
}

// UploadImage makes an image that holds a copy of the channels.
func UploadImage[T Channel](dev *Device, spec ImageSpec, channels []T) (*Image[T], error) {
	if channels == nil {
		channels = []T{} // too short, rather than a request for zeros
	}
	return newImage(dev, spec, channels)
}

func newImage[T Channel](dev *Device, spec ImageSpec, channels []T) (*Image[T], error) {
	img := &Image[T]{view{elem: typeFor[T]()}, spec}
	if err := img.v.allocateImage(dev, spec, bytesOf(channels), channels != nil); err != nil {
		size := extent{[3]int{spec.Width, spec.Height, spec.Depth}, spec.shape().Dims()}
		return nil, errs.Errorf("%v image of %v %v: %w", size, spec.Order, img.v.elem, err)
	}
	return img, nil
}

// allocateImage completes a view that has only its element type. The image holds data
// if filled is set, and else zeros.
func (v *view) allocateImage(dev *Device, spec ImageSpec, data []byte, filled bool) error {
	if dev == nil {
		return ErrNoDevice
	}
	desc, err := spec.resolve(v.elem, dev.info)
	if err != nil {
		return err
	}
	v.n, v.size, v.image = desc.Size()/v.elem.size, desc.Size(), desc
	if err := v.checkLen(len(data) / v.elem.size); filled && err != nil {
		return err
	}
	if err := dev.willUpload(data); err != nil {
		return err
	}
	v.mem, err = dev.newMemory(v.n, v.elem, func() (driver.Memory, error) { return dev.drv.NewImage(desc, data) })
	return err
}

// Spec returns the image's shape and format.
func (m *Image[T]) Spec() ImageSpec { return m.spec }

// Len returns the number of channels in all the pixels together.
func (m *Image[T]) Len() int { return m.v.n }

// Read copies the image to dst, which has Len elements.
func (m *Image[T]) Read(ctx context.Context, dst []T) error {
	return wrap("read image", readView(ctx, &m.v, dst))
}

// Write copies src, which has Len elements, to the image.
func (m *Image[T]) Write(ctx context.Context, src []T) error {
	return wrap("write image", writeView(ctx, &m.v, src))
}

// Close frees the image once the work that uses it has ended.
func (m *Image[T]) Close() error {
	if m == nil {
		return nil
	}
	return m.v.close()
}

func (m *Image[T]) storage() *view {
	if m == nil {
		return nil
	}
	return &m.v
}

func (m *Image[T]) arg() operand {
	if m == nil || m.v.mem == nil {
		return operand{}
	}
	return operand{argTag: argTag{kind: argImage}, typ: m.v.elem, first: unsafe.Pointer(&m.v)}
}

// OpenCL returns the image's handle, as [Device.OpenCL] does.
func (m *Image[T]) OpenCL() (cl.Mem, bool) { return m.v.openCL() }

// A Sampler is an argument for a sampler_t: it says how an image is read. The
// zero Sampler takes the nearest pixel, by coordinates in pixels, and repeats
// the edge.
//
// Its fields are Normalized, for coordinates that run from 0 to 1; Linear, to
// interpolate between pixels; and Address.
type Sampler = kern.Sampler

// Addressing says what a sampler finds outside an image.
type Addressing = kern.Addressing

// The addressing modes.
const (
	ClampToEdge    = kern.ClampToEdge    // the nearest pixel of the edge
	ClampToBorder  = kern.ClampToBorder  // black; transparent if the image has alpha
	Repeat         = kern.Repeat         // the image, tiled; needs Normalized
	MirroredRepeat = kern.MirroredRepeat // the image, tiled with its mirror image; needs Normalized
	NoAddressing   = kern.NoAddressing   // nothing: the kernel stays inside
)

var addressings = [...]driver.Addressing{
	ClampToEdge: driver.AddressClampToEdge, ClampToBorder: driver.AddressClamp,
	Repeat: driver.AddressRepeat, MirroredRepeat: driver.AddressMirroredRepeat, NoAddressing: driver.AddressNone,
}

func resolveSampler(s Sampler) (driver.Sampler, error) {
	if int(s.Address) >= len(addressings) {
		return driver.Sampler{}, errors.New("the addressing mode is unknown")
	}
	if (s.Address == Repeat || s.Address == MirroredRepeat) && !s.Normalized {
		return driver.Sampler{}, errors.New("repeating needs Normalized coordinates")
	}
	return driver.Sampler{Normalized: s.Normalized, Linear: s.Linear, Address: addressings[s.Address]}, nil
}
