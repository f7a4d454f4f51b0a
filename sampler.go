package cleat

import (
	"errors"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A Sampler is an argument for a sampler_t: it says how an image is read. The
// zero Sampler takes the nearest pixel, by coordinates in pixels, and repeats
// the edge.
type Sampler struct {
	Normalized bool // coordinates run from 0 to 1
	Linear     bool // interpolate between pixels
	Address    Addressing
}

// Addressing says what a sampler finds outside an image.
type Addressing uint8

// The addressing modes.
const (
	ClampToEdge    Addressing = iota // the nearest pixel of the edge
	ClampToBorder                    // black; transparent if the image has alpha
	Repeat                           // the image, tiled; needs Normalized
	MirroredRepeat                   // the image, tiled with its mirror image; needs Normalized
	NoAddressing                     // nothing: the kernel stays inside
)

var addressings = [...]driver.Addressing{
	ClampToEdge: driver.AddressClampToEdge, ClampToBorder: driver.AddressClamp,
	Repeat: driver.AddressRepeat, MirroredRepeat: driver.AddressMirroredRepeat, NoAddressing: driver.AddressNone,
}

func (s Sampler) resolve() (driver.Sampler, error) {
	if int(s.Address) >= len(addressings) {
		return driver.Sampler{}, errors.New("the addressing mode is unknown")
	}
	if (s.Address == Repeat || s.Address == MirroredRepeat) && !s.Normalized {
		return driver.Sampler{}, errors.New("repeating needs Normalized coordinates")
	}
	return driver.Sampler{Normalized: s.Normalized, Linear: s.Linear, Address: addressings[s.Address]}, nil
}
