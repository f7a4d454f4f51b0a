package legal

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

func (e *expander) integer(v, x *ir.Value) *ir.Value {
	t := v.Type
	wideVector := t == ir.I64.Vector()
	switch op := v.Op; {
	case op == ir.OpAbs && t != ir.I32.Vector():
		return e.b.Op(ir.OpMaxS, x, e.b.Op(ir.OpSub, e.b.Int(t, 0), x))
	case t == ir.I32 && op.Is(ir.HighProduct):
		extend := ir.OpSExt
		if op.Is(ir.Natural) {
			extend = ir.OpZExt
		}
		product := e.b.Op(ir.OpMul, e.b.Convert(extend, ir.I64, x), e.b.Convert(extend, ir.I64, v.Args[1]))
		return e.b.Convert(ir.OpTrunc, t, e.b.Imm(ir.OpShrU, product, 32))
	case !t.IsVector():
	case op == ir.OpMul && e.highHalves[v] != nil:
		hi := e.highHalves[v]
		_, lo := e.product(hi.Args[0].Resolve(), hi.Args[1].Resolve())
		return lo
	case v.HasImm(ir.OpMul) && bits.OnesCount64(v.Args[1].Aux) == 2: // two shifts and a sum are quicker
		n := v.Args[1].Aux
		return e.b.Op(ir.OpAdd, e.b.Imm(ir.OpShl, x, int64(bits.Len64(n)-1)), e.b.Imm(ir.OpShl, x, int64(bits.TrailingZeros64(n))))
	case op == ir.OpShrS && wideVector:
		// A bias makes x unsigned, and is taken off again. Both fold into the sums around them.
		bias := e.b.Int(t, math.MinInt64)
		return e.b.Op(ir.OpSub, e.b.Op(ir.OpShrU, e.b.Op(ir.OpAdd, x, bias), v.Args[1]), e.b.Op(ir.OpShrU, bias, v.Args[1]))
	case op == ir.OpMulHiU && wideVector:
		return e.mulHi(x, v.Args[1])
	case op == ir.OpMulHiS && wideVector:
		y := v.Args[1]
		return e.b.Op(ir.OpSub, e.b.Op(ir.OpSub, e.mulHi(x, y), e.b.Op(ir.OpAnd, e.signs(x), y)), e.b.Op(ir.OpAnd, e.signs(y), x))
	case op == ir.OpClz: // copy the top one downwards, and count what is left
		for n := int64(1); n < int64(t.Bits()); n *= 2 {
			x = e.b.Op(ir.OpOr, x, e.b.Imm(ir.OpShrU, x, n))
		}
		return e.b.Unary(ir.OpPopcount, e.b.Not(x))
	case op == ir.OpCtz:
		return e.b.Unary(ir.OpPopcount, e.b.Op(ir.OpAnd, e.b.Not(x), e.b.Imm(ir.OpAdd, x, -1)))
	case op == ir.OpPopcount:
		return e.popcount(x)
	}
	return nil
}

// signs returns all ones where x is negative.
func (e *expander) signs(x *ir.Value) *ir.Value {
	return e.b.Op(ir.OpSub, e.b.Int(x.Type, 0), e.b.Imm(ir.OpShrU, x, int64(x.Type.Bits()-1)))
}

func (e *expander) lowWord(x *ir.Value) *ir.Value {
	if x.Op == ir.OpZExt {
		return x
	}
	return e.b.Imm(ir.OpAnd, x, math.MaxUint32)
}

func (e *expander) highWord(x *ir.Value) *ir.Value {
	if x.Op == ir.OpZExt {
		return e.b.Int(x.Type, 0)
	}
	return e.b.Imm(ir.OpShrU, x, 32)
}

// product returns both halves of the product of two vectors of unsigned longs.
func (e *expander) product(x, y *ir.Value) (hi, lo *ir.Value) {
	if x.ID > y.ID { // so that two products of one pair have the same steps
		x, y = y, x
	}
	low, high := e.lowWord, e.highWord
	mulAdd := func(x, y, z *ir.Value) *ir.Value { return e.b.Op(ir.OpAdd, e.b.Op(ir.OpMul, x, y), z) }
	least := e.b.Op(ir.OpMul, low(x), low(y))
	a := mulAdd(high(x), low(y), high(least))
	b := mulAdd(low(x), high(y), low(a))
	return mulAdd(high(x), high(y), e.b.Op(ir.OpAdd, high(a), high(b))), e.b.Op(ir.OpOr, e.b.Imm(ir.OpShl, b, 32), low(least))
}

func (e *expander) mulHi(x, y *ir.Value) *ir.Value {
	hi, _ := e.product(x, y)
	return hi
}

// findHighHalves returns, for products of vectors of longs, their high halves that are wanted nearby.
func findHighHalves(f *ir.Func) map[*ir.Value]*ir.Value {
	const nearby = 16
	found := map[*ir.Value]*ir.Value{}
	for _, b := range f.Blocks {
		for i, hi := range b.Values {
			if !hi.Op.Is(ir.HighProduct) || hi.Type != ir.I64.Vector() {
				continue
			}
			x, y := hi.Args[0], hi.Args[1]
			near := b.Values[max(i-nearby, 0):min(i+nearby, len(b.Values))]
			for _, lo := range near[slices.Index(near, x)+1:] {
				if lo.Op == ir.OpMul && multiplies(lo, x, y) {
					found[lo] = hi
				}
			}
		}
	}
	return found
}

// multiplies reports whether the product v is x times y, also where folding has joined two constants.
func multiplies(v, x, y *ir.Value) bool {
	a, b := v.Args[0], v.Args[1]
	if n, scaled := x.Factor(); scaled && y.IsConst() && a == x.Args[0] {
		return b.Is(n * y.Int())
	}
	return a == x && b == y || a == y && b == x
}

func (e *expander) popcount(x *ir.Value) *ir.Value {
	const pairs, nibbles, bytes = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = e.b.Op(ir.OpSub, x, e.b.Imm(ir.OpAnd, e.b.Imm(ir.OpShrU, x, 1), pairs))
	x = e.b.Op(ir.OpAdd, e.b.Imm(ir.OpAnd, x, nibbles), e.b.Imm(ir.OpAnd, e.b.Imm(ir.OpShrU, x, 2), nibbles))
	x = e.b.Imm(ir.OpAnd, e.b.Op(ir.OpAdd, x, e.b.Imm(ir.OpShrU, x, 4)), bytes)
	for n := int64(8); n < int64(x.Type.Bits()); n *= 2 {
		x = e.b.Op(ir.OpAdd, x, e.b.Imm(ir.OpShrU, x, n))
	}
	return e.b.Imm(ir.OpAnd, x, 0x7f)
}

func (e *expander) divide(op ir.Op, x, y *ir.Value) *ir.Value {
	// Unsigned longs are mostly hashes or residues, which are never small.
	quick := op.Is(ir.Natural) || y.IsConst() && bits.OnesCount64(y.Aux) == 1
	if x.Type != ir.I64.Vector() || quick {
		return e.divideFully(op, x, y)
	}
	low := func(x *ir.Value) *ir.Value { return e.b.Convert(ir.OpTrunc, ir.I32, x) }
	return e.shortcut(x.Type, e.b.Imm(ir.OpEq, e.b.Imm(ir.OpShrU, e.b.Op(ir.OpOr, x, y), 31), 0),
		func() *ir.Value { return e.b.Convert(ir.OpZExt, ir.I64, e.b.Op(op, low(x), low(y))) },
		func() *ir.Value { return e.divideFully(op, x, y) })
}

func (e *expander) divideFully(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case x.Type == ir.I64.Vector() && !y.IsConst():
		return e.divideLongs(op, x, y)
	case op == ir.OpRemS:
		return e.b.Op(ir.OpSub, x, e.b.Op(ir.OpMul, e.quotient(ir.OpDivS, x, y), y))
	case op == ir.OpRemU:
		return e.b.Op(ir.OpSub, x, e.b.Op(ir.OpMul, e.quotient(ir.OpDivU, x, y), y))
	case y.IsConst() && op == ir.OpDivU:
		return e.divideUnsigned(x, y.Aux)
	case y.IsConst():
		return e.divideSigned(x, y.Int())
	case x.Type.IsVector():
		return e.divideInts(op, x, y)
	}
	return nil
}

// quotient builds that of a remainder, which has had its shortcut.
func (e *expander) quotient(op ir.Op, x, y *ir.Value) *ir.Value {
	if x.Type == ir.I64.Vector() {
		return e.divideFully(op, x, y)
	}
	return e.b.Op(op, x, y)
}

// overPower returns the quotient and the remainder of hi*2^width by d, for hi < d.
func overPower(hi uint64, width int, d uint64) (q, r uint64) {
	if width == 32 {
		return hi << 32 / d, hi << 32 % d
	}
	return bits.Div64(hi, 0, d)
}

// divideUnsigned multiplies by a scaled reciprocal, after Granlund and
// Montgomery. The divisor is no power of two.
func (e *expander) divideUnsigned(x *ir.Value, d uint64) *ir.Value {
	log, width := int64(bits.Len64(d)), x.Type.Bits()
	times := func(m uint64) *ir.Value { return e.b.Op(ir.OpMulHiU, x, e.b.Func.Const(x.Type, m)) }
	if m, r := overPower(1<<(log-1), width, d); d-r <= 1<<(log-1) {
		return e.b.Imm(ir.OpShrU, times(m+1), log-1)
	}
	m, _ := overPower(1<<log-d, width, d) // with the multiplier's top bit left out
	t := times(m + 1)
	return e.b.Imm(ir.OpShrU, e.b.Op(ir.OpAdd, t, e.b.Imm(ir.OpShrU, e.b.Op(ir.OpSub, x, t), 1)), log-1)
}

func (e *expander) divideSigned(x *ir.Value, n int64) *ir.Value {
	d, width := uint64(max(n, -n)), x.Type.Bits()
	log, q := int64(bits.Len64(d-1)), x
	switch {
	case d == 1:
	case d&(d-1) == 0:
		q = e.b.Imm(ir.OpShrS, e.b.Op(ir.OpAdd, x, e.b.Imm(ir.OpShrU, e.signs(x), int64(width)-log)), log)
	default:
		m, _ := overPower(1<<(log-1), width, d)
		q = e.b.Imm(ir.OpShrS, e.b.Op(ir.OpAdd, x, e.b.Op(ir.OpMulHiS, x, e.b.Func.Const(x.Type, m+1))), log-1)
		q = e.b.Op(ir.OpAdd, q, e.b.Imm(ir.OpShrU, x, int64(width-1)))
	}
	if n < 0 {
		return e.b.Op(ir.OpSub, e.b.Int(x.Type, 0), q)
	}
	return q
}
