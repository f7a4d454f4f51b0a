package ir

// Op is an operation. Unless its comment says otherwise, its arguments and its
// result have one type.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota
	OpConst      // Aux has the bits, zero-extended
	OpPhi
	OpGet     // reads variable Aux; gone after Finish
	OpSet     // writes variable Aux; gone after Finish
	OpExtract // result Aux of a Tuple
	OpSelect  // a Bool, the result if it is true, the result if not

	OpAdd
	OpSub
	OpMul
	OpMulHiS // the high half of the product
	OpMulHiU
	OpDivS
	OpDivU
	OpRemS
	OpRemU
	OpAnd // also on Bool, as are Or and Xor
	OpOr
	OpXor
	OpShl // the count is taken modulo the width, as for the next three
	OpShrS
	OpShrU
	OpRotl
	OpMinS
	OpMinU
	OpMaxS
	OpMaxU
	OpAbs
	OpClz // the width, for zero
	OpCtz
	OpPopcount

	OpFAdd // rounds to nearest even and keeps subnormals, as all the others do
	OpFSub
	OpFMul
	OpFDiv
	OpFMA  // x*y + z, rounded once
	OpFMin // x < y ? x : y, so y if either is a NaN
	OpFMax // x > y ? x : y
	OpFNeg
	OpFAbs
	OpSqrt
	OpRSqrt // 1/sqrt(x) within 2 ULP; engines may differ
	OpFloor
	OpCeil
	OpFTrunc
	OpRint
	OpMath // a function that a target has yet to expand; see Math

	OpEq // integers or regions; gives a Bool, as all comparisons do
	OpNe
	OpLtS
	OpLeS
	OpLtU
	OpLeU
	OpFEq
	OpFNe // true if either is a NaN; the other three are false then
	OpFLt
	OpFLe

	OpSExt     // I32 to I64
	OpZExt     // I32 to I64
	OpTrunc    // I64 to I32
	OpFToS     // either float to either integer, towards zero
	OpFToU     // likewise
	OpSToF     // either integer to either float, to nearest even
	OpUToF     // likewise
	OpFExt     // F32 to F64
	OpFNarrow  // F64 to F32
	OpBitcast  // between an integer and a float or region of its width
	OpFromHalf // the low 16 bits of an I32 to F32
	OpToHalf   // F32 to the bits of a half in an I32, to nearest even

	OpPacked // on the bytes or shorts of two integers; see Builder.Packed

	OpArg          // argument word Aux
	OpWorkDim      // an I32
	OpGlobalID     // an I64 for dimension Aux, 0 to 2, as are the next seven
	OpLocalID      //
	OpGroupID      //
	OpGlobalSize   //
	OpLocalSize    // of this group
	OpEnqueuedSize // of a full group
	OpNumGroups    //
	OpGlobalOffset //
	OpLocalIndex   // the item's number in its group, x first; Aux is zero, and the kernel has sub-groups

	OpAddress     // region, offset: the I64 address
	OpRegionOf    // an address's region; 0 if there is none such
	OpOffsetOf    // an address's offset: its bits below AddressShift, sign-extended
	OpRegionLen   // a region's length in bytes, an I64; below 2^Aux, unless Aux is zero
	OpRegionSpace // a region's Space, an I32
	OpImageInfo   // an image region's ImageField Aux: an I64

	OpLoad       // region, offset; Aux is the Cell
	OpStore      // region, offset, value; Aux is the Cell
	OpAtomic     // region, offset, value and, for CmpXchg, what is expected; see AtomicAux
	OpFence      // orders this work-item's accesses, as its Sync says
	OpBarrier    // waits for the whole group; Aux is zero, Unordered or Pause
	OpCheck      // two I64s to report, and a Bool; see Builder.Check
	OpCall       // the arguments for callee Aux; in vector form it has none
	OpResult     // result Aux of the last OpCall before it in its block
	OpParam      // argument Aux, at the start of a callee; in vector form, where to return to
	OpReturn     // the results, at the end of a callee; in vector form, it goes to its OpParam
	OpImageRead  // region, sampler, coordinates: a Tuple of four; Aux belongs to package texel
	OpImageWrite // region, coordinates, four channels; likewise

	OpBallot  // see Builder.Ballot
	OpShuffle // see Builder.Shuffle
	OpCombine // see Builder.Combine
	OpMeet    // all of the sub-group must be here; unless Aux is Unordered, it is their barrier

	OpUndef      // any bits; in no block
	OpLeave      // its argument, defined in a loop, as seen after the loop
	OpItem       // see Builder.Item
	OpRestore    // what an earlier phase kept in slot Aux
	OpKeep       // keeps its argument in slot Aux for later phases
	OpAcross     // the lanes of its argument, combined by the Op in Aux
	OpSplat      // a scalar in every lane
	OpRamp       // see Func.Ramp; in no block, as are OpFrame and OpField
	OpAny        // whether any lane of a Bool vector is true
	OpAll        // whether all are
	OpMaskBits   // an I64 with bit i set if lane i is true
	OpFrame      // the address of the worker's frame
	OpField      // see Func.Field; it is fixed during the call
	OpRead       // address; Aux is the Cell; a vector reads consecutive cells
	OpWrite      // address, value, and for a vector of B32 or B64 an optional mask
	OpUpdate     // OpAtomic at an address, for Add, Xchg and CmpXchg
	OpGather     // address, I32 offsets, mask; idle lanes give zero, and may read at offset 0 if any lane runs
	OpPermute    // address, I32 indices: each lane picks, modulo their number, one of a register's worth of words
	OpReadRows   // address, and offsets or none: a Tuple of integer vectors; see Rows
	OpWriteRows  // address, and the integer vectors; never Indexed
	OpReadRuns   // addresses: a vector of the Aux bytes, 16 or more, at each in turn, over and over
	OpWriteRuns  // addresses, and a vector: each gets the next Aux bytes of it, 16 or more
	OpSwizzle    // see Builder.Swizzle
	OpWiden      // a vector of the Cell in Aux, extended to twice the size; see Type.Shortened
	OpShorten    // signed numbers, each to the nearest that the Cell in Aux holds, which has half the size
	OpRSqrtGuess // 1/sqrt(x) to at least 11 bits, for a normal F32

	NumOps
)

// The barriers that no source asks for.
const (
	Unordered = 1 // only lets the others run, so it cures no data race
	Pause     = 2 // waits for the items that are in step with this one; only the interpreter has it
)

// AtomicOp is the update that an OpAtomic makes. Its result is the old value.
type AtomicOp uint8

// The updates, on an I32 or I64.
const (
	AtomicAdd AtomicOp = iota
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicMinS
	AtomicMinU
	AtomicMaxS
	AtomicMaxU
	AtomicXchg
	AtomicCmpXchg
)

// Op returns the operation that combines the old value and the operand, or
// OpInvalid for an exchange.
func (a AtomicOp) Op() Op {
	return [...]Op{OpAdd, OpAnd, OpOr, OpXor, OpMinS, OpMinU, OpMaxS, OpMaxU, OpInvalid, OpInvalid}[a]
}

// AtomicAux returns the Aux of an OpAtomic on a t.
func AtomicAux(a AtomicOp, t Type) uint64 { return uint64(a)<<8 | uint64(CellOf(t)) }

// AtomicOp returns the update that v makes.
func (v *Value) AtomicOp() AtomicOp { return AtomicOp(v.Aux >> 8) }

// ImageField names a property of an image.
type ImageField uint8

// The fields. Sizes are at least 1.
const (
	ImageWidth ImageField = iota
	ImageHeight
	ImageDepth
	ImageLayers
	ImageRowPitch    // in bytes
	ImageSlicePitch  // in bytes, between slices or layers
	ImageOrder       // a cl_channel_order
	ImageChannelType // a cl_channel_type
	ImagePixelSize   // in bytes
	NumImageFields
)

// Rows describes the memory of an OpReadRows or OpWriteRows: for each lane,
// Count consecutive cells of at most 16 bytes in all. Lane i's are at i*Stride
// or, if Indexed, at the I32 offset that is element i of the array at the second
// argument.
//
// A narrow cell comes alone, is only read, and leaves the rest of its I32
// undefined. A Stride of 3 goes with one B32, whose top byte is the next lane's:
// a write leaves it out, and a read may reach 8 bytes from a lane's start.
type Rows struct {
	Count   int
	Cell    Cell
	Indexed bool
	Stride  int32
}

// Aux encodes r.
func (r Rows) Aux() uint64 {
	return uint64(uint32(r.Stride))<<32 | bit(r.Indexed)<<16 | uint64(r.Cell)<<8 | uint64(r.Count)
}

// Rows decodes the Aux of v.
func (v *Value) Rows() Rows {
	return Rows{int(v.Aux & 0xff), Cell(v.Aux >> 8), v.Aux>>16&1 != 0, int32(v.Aux >> 32)}
}

func (op Op) String() string { return ops[op].name }

// Is reports whether op has any of the properties.
func (op Op) Is(k Kind) bool { return kinds[op]&k != 0 }

// Pure reports whether op's result depends only on its arguments and the
// work-item, so that it can be moved, merged or dropped.
func (op Op) Pure() bool { return kinds[op]&pure != 0 }

// Commutes reports whether op's first two arguments can be swapped.
func (op Op) Commutes() bool { return op.Is(commutes) }

// IsCompare reports whether op is a comparison.
func (op Op) IsCompare() bool { return op.Is(Comparison) }

// IsAccess reports whether op is a load, a store or an atomic update.
func (op Op) IsAccess() bool { return kinds[op]&Access != 0 }

// Less returns the strict comparison that reads integers as op does.
//
//go:noinline
func (op Op) Less() Op {
	if op.Is(Natural) {
		return OpLtU
	}
	return OpLtS
}

// Strict reports whether op is a comparison of integers that fails for equal ones.
//
//go:noinline
func (op Op) Strict() bool { return op == op.Less() }
