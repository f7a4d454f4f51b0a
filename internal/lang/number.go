package lang

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/cleat-go/cleat/internal/sys/errs"
)

// A Number is a bool or a number of any kind, held exactly. Equal numbers of one
// kind are ==.
type Number struct {
	kind Kind   // Bool, Long, ULong or Double
	bits uint64 // as that kind has them
}

// BoolNumber returns b as a Number.
func BoolNumber(b bool) Number {
	if b {
		return Number{Bool, 1}
	}
	return Number{Bool, 0}
}

// FloatNumber returns f as a Number.
func FloatNumber(f float64) Number { return Number{Double, math.Float64bits(f)} }

// NumberOf returns the number of kind k that has the given bits.
func NumberOf(k Kind, bits uint64) Number {
	switch {
	case k == Bool:
		return BoolNumber(bits != 0)
	case k == Half:
		return NumberOf(Float, uint64(HalfToFloatBits(uint16(bits))))
	case k == Float:
		return FloatNumber(float64(math.Float32frombits(uint32(bits))))
	case k == Double:
		return Number{Double, bits}
	case k.IsSigned():
		unused := 64 - 8*k.Size()
		return Number{Long, uint64(int64(bits<<unused) >> unused)}
	}
	return Number{ULong, bits}
}

// LoadNumber reads the number of kind k at the start of b.
func LoadNumber(k Kind, b []byte) Number {
	switch k.Size() {
	case 1:
		return NumberOf(k, uint64(b[0]))
	case 2:
		return NumberOf(k, uint64(binary.LittleEndian.Uint16(b)))
	case 4:
		return NumberOf(k, uint64(binary.LittleEndian.Uint32(b)))
	}
	return NumberOf(k, binary.LittleEndian.Uint64(b))
}

// StoreBits writes the bits of a number of kind k at the start of b.
func StoreBits(k Kind, b []byte, bits uint64) {
	for i := range k.Size() {
		b[i] = byte(bits >> (8 * i))
	}
}

// IsBool reports whether n is true or false.
func (n Number) IsBool() bool { return n.kind == Bool }

// Float returns n, rounded if it is a large integer.
func (n Number) Float() float64 {
	switch n.kind {
	case Double:
		return math.Float64frombits(n.bits)
	case Long:
		return float64(int64(n.bits))
	}
	return float64(n.bits)
}

func (n Number) String() string {
	switch n.kind {
	case Bool:
		return fmt.Sprint(n.bits != 0)
	case Double:
		return fmt.Sprint(n.Float())
	case Long:
		return strconv.FormatInt(int64(n.bits), 10)
	}
	return strconv.FormatUint(n.bits, 10)
}

// Bits returns n as kind k has it in memory, and whether k can represent it. As
// for Go's constants, a floating kind rounds but does not overflow. A signless
// integer takes the range of both signs.
func (n Number) Bits(k Kind, signless bool) (bits uint64, ok bool) {
	f := n.Float()
	switch k {
	case Half:
		bits = uint64(HalfBits(f))
	case Float:
		bits = uint64(math.Float32bits(float32(f)))
	case Double:
		bits = math.Float64bits(f)
	default:
		return n.integerBits(k, signless)
	}
	return bits, math.IsInf(NumberOf(k, bits).Float(), 0) == math.IsInf(f, 0)
}

func (n Number) integerBits(k Kind, signless bool) (bits uint64, ok bool) {
	f := n.Float()
	negative, bits := f < 0, n.bits
	switch {
	case n.kind != Double:
	case f != math.Trunc(f) || f < -0x1p63 || f >= 0x1p64:
		return 0, false
	case negative:
		bits = uint64(int64(f))
	default:
		bits = uint64(f)
	}
	width := 8 * k.Size()
	switch {
	case negative:
		ok = (k.IsSigned() || signless) && int64(bits)>>(width-1) == -1
	case k.IsSigned() && !signless:
		ok = bits>>(width-1) == 0
	default:
		ok = bits>>width == 0
	}
	return bits & (1<<width - 1), ok
}

// Store writes n to b as the scalar type t, if t can represent it.
func (n Number) Store(t *Type, b []byte) error {
	bits, ok := n.Bits(t.Kind, t.Signless)
	if !ok {
		return errs.Errorf("%v cannot represent %s", t, n.String())
	}
	StoreBits(t.Kind, b, bits)
	return nil
}
