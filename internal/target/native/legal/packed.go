package legal

import "github.com/cleat-go/cleat/internal/ir"

// The top bit of each byte of a word, and a one in each byte and each short.
const (
	topBits   = 0x80808080
	byteOnes  = 0x01010101
	shortOnes = 0x00010001
)

// packed expands the sums over bytes. Every machine has the other packings, but Pairs.
func (e *expander) packed(v, x, y *ir.Value) *ir.Value {
	switch v.Packing() {
	case ir.PackedDistance:
		if v.Type.Wide() {
			half := func(shift int64) *ir.Value {
				word := func(z *ir.Value) *ir.Value { return e.b.Convert(ir.OpTrunc, ir.I32, e.b.Imm(ir.OpShrU, z, shift)) }
				return e.b.Packed(ir.PackedDistance, ir.U8, word(x), word(y))
			}
			return e.b.Convert(ir.OpZExt, ir.I64, e.b.Op(ir.OpAdd, half(0), half(32)))
		}
		return e.b.Packed(ir.PackedDot, ir.U8, e.b.Packed(ir.PackedAbsDiff, ir.U8, x, y), e.b.Int(x.Type, byteOnes))
	case ir.PackedMixedDot:
		return e.mixedDot(x, y)
	case ir.PackedDot:
		if v.Cell() == ir.U8 {
			return e.unsignedDot(x, y)
		}
		if v.Cell() == ir.S8 {
			return e.signedDot(x, y)
		}
	}
	return nil
}

// Does reports whether the machine has a packing for I32s.
//
//go:noinline
func (t Target) Does(p ir.Packing, c ir.Cell) bool {
	return t.Has(&ir.Value{Op: ir.OpPacked, Type: ir.I32, Aux: p.Aux(c)})
}

// belowTop reports whether the bytes of x are the same whether signed or not.
//
//go:noinline
func belowTop(x *ir.Value) bool { return x.MayBeSet()&topBits == 0 }

// alike reports whether the lanes of x are, so that work on it is done once for all parts.
func alike(x *ir.Value) bool { return x.IsConst() || x.Op == ir.OpSplat }

//go:noinline
func (e *expander) mixed(x, y *ir.Value) *ir.Value { return e.b.Packed(ir.PackedMixedDot, ir.U8, x, y) }

func (e *expander) unsignedDot(x, y *ir.Value) *ir.Value {
	if belowTop(x) || alike(x) && !belowTop(y) {
		x, y = y, x
	}
	switch top := e.b.Int(x.Type, topBits); {
	case belowTop(y):
		return e.mixed(x, y)
	case e.Does(ir.PackedMixedDot, ir.U8): // y*x is y*(x - 128) + y*128
		return e.b.Op(ir.OpSub, e.mixed(y, e.b.Op(ir.OpXor, x, top)), e.mixed(y, top))
	}
	return e.dotOfShorts(x, y, ir.U16, ir.U16)
}

func (e *expander) signedDot(x, y *ir.Value) *ir.Value {
	if belowTop(y) || alike(x) && !belowTop(x) {
		x, y = y, x
	}
	switch top := e.b.Int(x.Type, topBits); {
	case belowTop(x):
		return e.mixed(x, y)
	case e.Does(ir.PackedMixedDot, ir.U8): // x*y is (x + 128)*y - 128*y
		return e.b.Op(ir.OpSub, e.mixed(e.b.Op(ir.OpXor, x, top), y), e.mixed(top, y))
	case e.Does(ir.PackedPairs, ir.U8):
		// A sum of two products may be 2^15, so it is its negative that fits a short.
		high, low := e.pairs(y, topBits, x), e.pairs(y, ^topBits, x)
		return e.b.Packed(ir.PackedDot, ir.S16, e.b.Packed(ir.PackedSub, ir.S16, high, low), e.b.Int(x.Type, -1))
	}
	return e.dotOfShorts(x, y, ir.S16, ir.S16)
}

// pairs multiplies some bits of the unsigned bytes x by the signed bytes y.
func (e *expander) pairs(x *ir.Value, bits int64, y *ir.Value) *ir.Value {
	return e.b.Packed(ir.PackedPairs, ir.U8, e.b.Imm(ir.OpAnd, x, bits), y)
}

func (e *expander) mixedDot(x, y *ir.Value) *ir.Value {
	sum := func(bits int64) *ir.Value {
		return e.b.Packed(ir.PackedDot, ir.S16, e.pairs(x, bits, y), e.b.Int(x.Type, shortOnes))
	}
	switch top := e.b.Int(x.Type, topBits); {
	case e.Does(ir.PackedPairs, ir.U8) && pairsFit(x, y):
		return sum(-1)
	case e.Does(ir.PackedPairs, ir.U8):
		return e.b.Op(ir.OpAdd, sum(topBits), sum(^topBits))
	case !e.Does(ir.PackedDot, ir.S8):
		return e.dotOfShorts(x, y, ir.U16, ir.S16)
	case belowTop(x):
		return e.b.Packed(ir.PackedDot, ir.S8, x, y)
	case belowTop(y):
		return e.b.Packed(ir.PackedDot, ir.U8, x, y)
	default: // x*y is (x - 128)*y + 128*y
		return e.b.Op(ir.OpSub, e.b.Packed(ir.PackedDot, ir.S8, e.b.Op(ir.OpXor, x, top), y), e.b.Packed(ir.PackedDot, ir.S8, top, y))
	}
}

// pairsFit reports whether no sum of two products of x's and y's bytes saturates a short.
func pairsFit(x, y *ir.Value) bool {
	xs, ys := x.MayBeSet(), y.MayBeSet()
	most := func(at int) uint64 {
		size := min(ys>>at&0xff, 128)
		if y.IsConst() {
			size = min(y.Aux>>at&0xff, -(y.Aux>>at)&0xff)
		}
		return xs >> at & 0xff * size
	}
	return most(0)+most(8) < 1<<15 && most(16)+most(24) < 1<<15
}

// dotOfShorts extends the even and the odd bytes of x and y to the given cells.
func (e *expander) dotOfShorts(x, y *ir.Value, ofX, ofY ir.Cell) *ir.Value {
	eight := e.b.Int(x.Type, 8)
	odd := func(z *ir.Value, c ir.Cell) *ir.Value { return e.b.Packed(ir.PackedShr, c, z, eight) }
	even := func(z *ir.Value, c ir.Cell) *ir.Value {
		if c.Signed() {
			return odd(e.b.Packed(ir.PackedShl, c, z, eight), c)
		}
		return e.b.Imm(ir.OpAnd, z, c.Repeat(0xff))
	}
	return e.b.Op(ir.OpAdd, e.b.Packed(ir.PackedDot, ir.S16, even(x, ofX), even(y, ofY)), e.b.Packed(ir.PackedDot, ir.S16, odd(x, ofX), odd(y, ofY)))
}

// accumulate moves a total next to a dot product, which then takes it in its stride.
//
//	total + (dot - bias)   =>   (total + dot) - bias
func (e *expander) accumulate(x, y *ir.Value) *ir.Value {
	biased := func(z *ir.Value) bool {
		return z.Op == ir.OpSub && z.Args[0].Op == ir.OpPacked && z.Args[1].Op == ir.OpPacked
	}
	if !biased(y) {
		x, y = y, x
	}
	if !biased(y) {
		return nil
	}
	return e.b.Op(ir.OpSub, e.b.Op(ir.OpAdd, x, y.Args[0]), y.Args[1])
}
