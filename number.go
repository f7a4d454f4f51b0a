package cleat

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A number is any Go number, held exactly.
type number struct {
	float    bool
	negative bool    // of an integer
	bits     uint64  // of an integer, sign-extended
	value    float64 // of an integer too, rounded
}

func isFloat(k driver.Kind) bool { return k >= driver.Half }

func isSigned(k driver.Kind) bool {
	return k == driver.Char || k == driver.Short || k == driver.Int || k == driver.Long
}

// loadNumber reads a number of the given kind that fills b.
func loadNumber(kind driver.Kind, b []byte) number {
	var bits uint64
	switch len(b) {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(binary.NativeEndian.Uint16(b))
	case 4:
		bits = uint64(binary.NativeEndian.Uint32(b))
	default:
		bits = binary.NativeEndian.Uint64(b)
	}
	switch {
	case kind == driver.Half:
		return number{float: true, value: float64(Half(bits).Float32())}
	case kind == driver.Float:
		return number{float: true, value: float64(math.Float32frombits(uint32(bits)))}
	case kind == driver.Double:
		return number{float: true, value: math.Float64frombits(bits)}
	case isSigned(kind):
		unused := 64 - 8*len(b)
		n := int64(bits<<unused) >> unused
		return number{negative: n < 0, bits: uint64(n), value: float64(n)}
	}
	return number{bits: bits, value: float64(bits)}
}

func (n number) String() string {
	switch {
	case n.float:
		return fmt.Sprint(n.value)
	case n.negative:
		return fmt.Sprint(int64(n.bits))
	}
	return fmt.Sprint(n.bits)
}

// store writes n to b as the scalar type t, if t can represent it. As for Go's
// constants, a floating type rounds but does not overflow.
func (n number) store(t *driver.Type, b []byte) error {
	convert := n.integerBits
	if isFloat(t.Kind) {
		convert = n.floatBits
	}
	bits, ok := convert(t)
	if !ok {
		return fmt.Errorf("%v cannot represent %s", t, n.String())
	}
	switch len(b) {
	case 1:
		b[0] = byte(bits)
	case 2:
		binary.NativeEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.NativeEndian.PutUint32(b, uint32(bits))
	default:
		binary.NativeEndian.PutUint64(b, bits)
	}
	return nil
}

func (n number) floatBits(t *driver.Type) (bits uint64, ok bool) {
	rounded := n.value
	switch t.Kind {
	case driver.Half:
		h := NewHalf(n.value)
		bits, rounded = uint64(h), float64(h.Float32())
	case driver.Float:
		f := float32(n.value)
		bits, rounded = uint64(math.Float32bits(f)), float64(f)
	default:
		bits = math.Float64bits(n.value)
	}
	return bits, math.IsInf(rounded, 0) == math.IsInf(n.value, 0)
}

func (n number) integerBits(t *driver.Type) (bits uint64, ok bool) {
	if n.float {
		if n.value != math.Trunc(n.value) || n.value < -0x1p63 || n.value >= 0x1p64 {
			return 0, false
		}
		if n.negative = n.value < 0; n.negative {
			n.bits = uint64(int64(n.value))
		} else {
			n.bits = uint64(n.value)
		}
	}
	width := 8 * t.Size
	switch {
	case n.negative:
		return n.bits, (isSigned(t.Kind) || t.Signless) && int64(n.bits)>>(width-1) == -1
	case isSigned(t.Kind) && !t.Signless:
		return n.bits, n.bits>>(width-1) == 0
	}
	return n.bits, n.bits>>width == 0
}
