package ir

// Packing is what an OpPacked does. That op takes two I32s for four bytes or two
// shorts each, the lowest first, and reads those as its [Cell] says.
type Packing uint8

// The packings. Up to PackedLess, each cell of the result comes from the same cell of
// the arguments.
const (
	PackedAdd     Packing = iota // wraps, as does the next
	PackedSub                    //
	PackedAddSat                 // gives the nearest number that a cell holds, as does the next
	PackedSubSat                 //
	PackedMin                    //
	PackedMax                    //
	PackedAbsDiff                // the greater less the lesser
	PackedAverage                // rounded up; unsigned cells only
	PackedMul                    // the low half; this and the next three take only shorts
	PackedMulHi                  // the high half
	PackedShl                    // the second argument is a plain constant from 1 to 15, as for the next
	PackedShr                    //
	PackedEq                     // all ones or all zeros, as is the next
	PackedLess                   //

	PackedPick // the second argument is a constant; each of its bytes numbers a U8 of the first, or is as in PickNothing; it also takes I64s

	PackedDot      // the sum of the cells' products; not for U16
	PackedMixedDot // likewise for U8, but the bytes of the second argument are signed
	PackedPairs    // like PackedMixedDot for each half, as a saturated S16; only x86's legaliser makes it
	PackedDistance // the sum of the absolute differences of U8s; it also takes two I64s
	NumPackings
)

// PickNothing makes PackedPick give zeros.
const PickNothing = 0x80808080

// Packed adds an operation on the bytes or shorts in x and y.
//
//go:noinline
func (b *Builder) Packed(p Packing, c Cell, x, y *Value) *Value {
	return b.Emit(OpPacked, x.Type, p.Aux(c), x, y)
}

// Aux returns that of the OpPacked which does p on cells of the form c.
func (p Packing) Aux(c Cell) uint64 { return uint64(p)<<8 | uint64(c) }

// Packing returns what the OpPacked v does.
func (v *Value) Packing() Packing { return Packing(v.Aux >> 8) }

// IsPacked reports whether v is an OpPacked that does p.
//
//go:noinline
func (v *Value) IsPacked(p Packing) bool { return v.Op == OpPacked && v.Packing() == p }

// Takes reports whether p is defined for c.
func (p Packing) Takes(c Cell) bool {
	switch p {
	case PackedAverage:
		return c == U8 || c == U16
	case PackedMul, PackedMulHi, PackedShl, PackedShr:
		return c == U16 || c == S16
	case PackedDot:
		return c < B32 && c != U16
	case PackedPick, PackedMixedDot, PackedPairs, PackedDistance:
		return c == U8
	}
	return p < NumPackings && c < B32
}

// Limits returns the least and the greatest number that a narrow cell holds.
//
//go:noinline
func (c Cell) Limits() (lo, hi int64) {
	n := int64(1) << (8 * c.Size())
	if c.Signed() {
		return -n / 2, n/2 - 1
	}
	return 0, n - 1
}

// Repeat returns a word with the low bits of n in each of its narrow cells.
//
//go:noinline
func (c Cell) Repeat(n int64) int64 {
	if c.Size() == 1 {
		return n & 0xff * 0x01010101
	}
	return n & 0xffff * 0x00010001
}

// at returns the narrow cell that starts at a bit of a word.
func (c Cell) at(word uint64, bit int) int64 {
	lo, hi := c.Limits()
	return (int64(word>>bit)-lo)&(hi-lo) + lo
}

// eval returns the function for p on a t.
func (p Packing) eval(c Cell, t Type) EvalFunc {
	width, second := int(8*c.Size()), c
	if p == PackedMixedDot || p == PackedPairs {
		second = S8
	}
	return func(x, y, _ uint64) (word uint64) {
		var sums [2]int64 // of each half
		for at := 0; at < t.Bits(); at += width {
			n := second.at(y, at)
			if p == PackedShl || p == PackedShr {
				n = int64(y & 15)
			}
			if p == PackedPick {
				n = int64(x >> (8 * n))
			} else {
				n = p.cell(c, c.at(x, at), n)
			}
			word |= uint64(n) & (1<<width - 1) << at
			sums[at/16%2] += n
		}
		switch {
		case p == PackedPairs:
			return uint64(uint16(S16.nearest(sums[0]))) | uint64(uint16(S16.nearest(sums[1])))<<16
		case p >= PackedDot:
			return uint64(sums[0]+sums[1]) & t.Mask()
		}
		return word
	}
}

//go:noinline
func (c Cell) nearest(n int64) int64 {
	lo, hi := c.Limits()
	return min(max(n, lo), hi)
}

// cell returns what one pair of cells gives, before it is cut to size or summed.
func (p Packing) cell(c Cell, x, y int64) int64 {
	switch p {
	case PackedAdd:
		return x + y
	case PackedSub:
		return x - y
	case PackedAddSat:
		return c.nearest(x + y)
	case PackedSubSat:
		return c.nearest(x - y)
	case PackedMin:
		return min(x, y)
	case PackedMax:
		return max(x, y)
	case PackedAbsDiff, PackedDistance:
		return max(x-y, y-x)
	case PackedAverage:
		return (x + y + 1) >> 1
	case PackedMulHi:
		return x * y >> 16
	case PackedShl:
		return x << y
	case PackedShr:
		return x >> y
	case PackedEq:
		return -int64(bit(x == y))
	case PackedLess:
		return -int64(bit(x < y))
	}
	return x * y
}

// MayBeSet returns the bits of the integer v that are not plainly zero.
func (v *Value) MayBeSet() uint64 { return mayBeSet(v, 4) }

func mayBeSet(v *Value, depth int) uint64 {
	switch {
	case v.IsConst():
		return v.Aux
	case depth == 0:
	case v.Op == OpSplat:
		return mayBeSet(v.Args[0], depth-1)
	case v.Op == OpAnd:
		return mayBeSet(v.Args[0], depth-1) & mayBeSet(v.Args[1], depth-1)
	case v.Op.Is(Logic):
		return mayBeSet(v.Args[0], depth-1) | mayBeSet(v.Args[1], depth-1)
	case v.HasImm(OpShl), v.HasImm(OpShrU):
		return v.Eval()(mayBeSet(v.Args[0], depth-1), v.Args[1].Aux, 0)
	}
	return v.Type.Mask()
}
