package ir

import (
	"encoding/binary"
	"math"

	"github.com/cleat-go/cleat/internal/lang"
)

// Type is the type of a value.
type Type uint8

// The scalar types.
const (
	Void Type = iota
	Bool
	I32
	I64
	F32
	F64
	Reg   // a region's number
	Tuple // several results, read with OpExtract

	vectorBit Type = 8
)

const shortShift = 4

var typeNames = [...]string{"void", "bool", "i32", "i64", "f32", "f64", "region", "tuple"}

// Vector returns the type that holds a t for each lane.
//
//go:noinline
func (t Type) Vector() Type { return t | vectorBit }

// Elem returns the type of one lane.
func (t Type) Elem() Type { return t % vectorBit }

// IsVector reports whether t holds a value for each lane.
func (t Type) IsVector() bool { return t&vectorBit != 0 }

// Like returns t, as a vector if u is one.
func (t Type) Like(u Type) Type { return t.Elem() | u&^(vectorBit-1) }

// Shortened returns the vector type t with its length halved so many times more. An I32 in such a
// vector holds the shorts of two work-items, or the bytes of four. A read of U8 or S8 extends to shorts.
func (t Type) Shortened(times int) Type { return t + Type(times)<<shortShift }

// Shortness returns how many times the length of t is halved.
func (t Type) Shortness() int { return int(t >> shortShift) }

// laneOf describes one lane of each type. The methods that read it are inlined in
// hundreds of places, so they neither branch nor call each other.
var laneOf = [vectorBit]struct {
	mask                 uint64
	bits                 uint8
	isInt, isFloat, wide bool
}{
	Void:  {mask: math.MaxUint32, bits: 32},
	Bool:  {mask: 1, bits: 1},
	I32:   {mask: math.MaxUint32, bits: 32, isInt: true},
	I64:   {mask: math.MaxUint64, bits: 64, isInt: true, wide: true},
	F32:   {mask: math.MaxUint32, bits: 32, isFloat: true},
	F64:   {mask: math.MaxUint64, bits: 64, isFloat: true, wide: true},
	Reg:   {mask: math.MaxUint32, bits: 32},
	Tuple: {mask: math.MaxUint32, bits: 32},
}

// IsInt reports whether a lane is an I32 or I64.
func (t Type) IsInt() bool { return laneOf[t%vectorBit].isInt }

// IsFloat reports whether a lane is an F32 or F64.
//
//go:noinline
func (t Type) IsFloat() bool { return laneOf[t%vectorBit].isFloat }

// Wide reports whether a lane has 64 bits.
func (t Type) Wide() bool { return laneOf[t%vectorBit].wide }

// Bits returns the number of bits in a lane.
func (t Type) Bits() int { return int(laneOf[t%vectorBit].bits) }

// Mask returns a word with the bits of a lane set.
func (t Type) Mask() uint64 { return laneOf[t%vectorBit].mask }

// SignBit returns a word with the top bit of a lane set.
//
//go:noinline
func (t Type) SignBit() uint64 { return t.Mask()>>1 + 1 }

// Int returns the integer type that is as wide as t.
//
//go:noinline
func (t Type) Int() Type {
	if t.Wide() {
		return I64.Like(t)
	}
	return I32.Like(t)
}

// Signed reads the bits of a lane as a signed number.
func (t Type) Signed(bits uint64) int64 {
	if laneOf[t%vectorBit].wide {
		return int64(bits)
	}
	return int64(int32(bits))
}

//go:noinline
func (t Type) String() string {
	if t.IsVector() {
		return "<" + typeNames[t.Elem()] + [...]string{">", "/2>", "/4>"}[t.Shortness()]
	}
	return typeNames[t.Elem()]
}

// Cell is the form of a value in memory. A load extends the narrow cells to an
// I32, and a store keeps the low bits.
type Cell uint8

// The cells.
const (
	U8 Cell = iota
	S8
	U16
	S16
	B32 // an I32 or F32
	B64 // an I64 or F64
)

// CellOf returns the cell that holds all of a t.
//
//go:noinline
func CellOf(t Type) Cell {
	if t.Wide() {
		return B64
	}
	return B32
}

// Size returns the cell's size in bytes.
func (c Cell) Size() int64 { return int64(cellSizes[c]) }

// cellSizes has a place for every byte, so that no index is checked.
var cellSizes = [256]uint8{U8: 1, S8: 1, U16: 2, S16: 2, B32: 4, B64: 8}

// Signed reports whether a load extends the sign.
func (c Cell) Signed() bool { return c == S8 || c == S16 }

func (c Cell) String() string { return [...]string{"u8", "s8", "u16", "s16", "b32", "b64"}[c] }

// Load returns the bits that a load of c gives from the start of b. It is hidden
// from Go's race detector, as machine code is: a race between work-items harms
// only the kernel's data, and the checking mode finds it.
//
//go:norace
//go:noinline
func (c Cell) Load(b []byte) uint64 {
	switch c {
	case U8:
		return uint64(b[0])
	case S8:
		return uint64(uint32(int8(b[0])))
	case U16:
		return uint64(binary.LittleEndian.Uint16(b))
	case S16:
		return uint64(uint32(int16(binary.LittleEndian.Uint16(b))))
	case B32:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// Origin says where a region's bytes come from.
type Origin uint8

// The origins.
const (
	// Null is region 0.
	Null Origin = iota
	// Argument is a buffer, an image, local memory or a struct passed by
	// value. The launch gives its length and, unless it is local, its bytes.
	Argument
	// Scratch is a local or private variable. It starts with no defined value.
	Scratch
	// Literal is read-only data that holds Region.Init.
	Literal
	// Static is a writable program-scope variable. It starts as Region.Init
	// and is shared, by name, by all kernels of the program. It has the same
	// number in each of them, so that addresses stored in it keep their meaning.
	Static
	// Output is the buffer that printf appends to. The launch gives it.
	Output
	// Borrowed stands, in one callee, for the private region that its caller has
	// named. Only the compiler of machine code makes one.
	Borrowed
)

func (o Origin) String() string {
	return [...]string{"null", "argument", "scratch", "literal", "static", "output", "borrowed"}[o]
}

// Region is one object in memory.
type Region struct {
	Name     string
	Space    lang.Space // Global, Constant, Local or Private
	Origin   Origin
	Param    int    // the parameter of an Argument
	Size     int64  // the length in bytes of a Scratch, Literal or Static
	Align    int64  // of a variable, which a target must give it for its accesses' spans to hold
	ElemSize int64  // the unit in which errors give an index and a length
	Init     []byte // the first bytes of a Literal or Static; the rest are zero
	Pinned   bool   // its address may be anywhere, as in some Init
	Zeroed   bool   // it is local, and each group finds zeros in it
}

// PerItem reports whether each work-item has its own copy of r.
//
//go:noinline
func (r *Region) PerItem() bool {
	return r.Space == lang.Private && (r.Origin == Scratch || r.Origin == Borrowed)
}

// AddressShift is the place of the region's number in an address.
const AddressShift = 48

// MaxRegions is the most regions that a function can have.
const MaxRegions = 1 << 15

// ParamKind says how an argument reaches the kernel.
type ParamKind uint8

// The kinds of parameter.
const (
	// ByValue is a scalar or vector, read with OpArg.
	ByValue ParamKind = iota
	// Sampler is read with OpArg, as an I32 of OpenCL C's CLK_ flags.
	Sampler
	// Memory is a pointer or a struct: Param.Region.
	Memory
	// Image is Param.Region, described by OpImageInfo.
	Image
)

// Param is a kernel's parameter.
type Param struct {
	Name   string
	Kind   ParamKind
	Region int // for Memory and Image
	// A ByValue or Sampler has Count components, each stored as a Cell and
	// held in one argument word, from Word on, as a load would extend it.
	Cell        Cell
	Word, Count int
}

// Pos is a place in the source, in the front end's own encoding. Zero is none.
type Pos int32
