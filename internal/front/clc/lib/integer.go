package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// byKind is a function that both integers and floating numbers have.
type byKind struct {
	integer  lanewise
	floating emitter
}

//go:noinline
func (f byKind) emit(s *site) Value {
	if s.kind.IsFloat() {
		return f.floating.emit(s)
	}
	return f.integer.emit(s)
}

func lesser(s *site, x Value) *ir.Value  { return s.B.Op(s.bySign(ir.OpMinS, ir.OpMinU), x[0], x[1]) }
func greater(s *site, x Value) *ir.Value { return s.B.Op(s.bySign(ir.OpMaxS, ir.OpMaxU), x[0], x[1]) }
func clamp(s *site, x Value) *ir.Value   { return lesser(s, Value{greater(s, x), x[2]}) }
func absDiff(s *site, x Value) *ir.Value { return s.B.Op(ir.OpSub, greater(s, x), lesser(s, x)) }
func hadd(s *site, x Value) *ir.Value {
	return s.B.Op(ir.OpAdd, s.B.Apply(ir.OpAnd, x...), halfOfXor(s, x))
}
func rhadd(s *site, x Value) *ir.Value {
	return s.B.Op(ir.OpSub, s.B.Apply(ir.OpOr, x...), halfOfXor(s, x))
}
func mul24(s *site, x Value) *ir.Value    { return s.inC(ir.OpMul, x[0], x[1]) }
func mad24(s *site, x Value) *ir.Value    { return s.inC(ir.OpAdd, mul24(s, x), x[2]) }
func popcount(s *site, x Value) *ir.Value { return s.B.Unary(ir.OpPopcount, s.ownBits(x[0])) }

func madHi(s *site, x Value) *ir.Value {
	return s.B.Extend(Cells[s.kind], s.B.Op(ir.OpAdd, mulHi(s, x), x[2]))
}

func abs(s *site, x Value) *ir.Value {
	if !s.kind.IsSigned() {
		return x[0]
	}
	return s.B.Unary(ir.OpAbs, x[0])
}

func clz(s *site, x Value) *ir.Value {
	return s.B.Imm(ir.OpSub, s.B.Unary(ir.OpClz, s.ownBits(x[0])), int64(x[0].Type.Bits())-bitsOf(s.kind))
}

func ctz(s *site, x Value) *ir.Value {
	if s.isNarrow() { // a bit above the others ends the count
		return s.B.Unary(ir.OpCtz, s.B.Imm(ir.OpOr, x[0], 1<<bitsOf(s.kind)))
	}
	return s.B.Unary(ir.OpCtz, x[0])
}

func upsample(s *site, x Value) *ir.Value {
	wide := s.Result.Lane()
	hi, lo := Convert(s.B, x[0], s.kind, wide), Convert(s.B, x[1], s.kind.Unsigned(), wide)
	return s.B.Op(ir.OpOr, s.B.Imm(ir.OpShl, hi, bitsOf(s.kind)), lo)
}

// limits returns the least and the greatest value of an integer kind.
//
//go:noinline
func limits(k types.Kind) (lo int64, hi uint64) {
	if k.IsSigned() {
		return -1 << (bitsOf(k) - 1), 1<<(bitsOf(k)-1) - 1
	}
	return 0, ^uint64(0) >> (64 - bitsOf(k))
}

func (s *site) bySign(signed, unsigned ir.Op) ir.Op {
	if s.kind.IsSigned() {
		return signed
	}
	return unsigned
}

//go:noinline
func (s *site) isNarrow() bool { return s.kind.Size() < 4 }

// ownBits drops the copies of the sign that fill a narrow value's I32.
func (s *site) ownBits(x *ir.Value) *ir.Value { return Convert(s.B, x, s.kind, s.kind.Unsigned()) }

// inC emits op as C's operator would, so that an index is analysed alike.
func (s *site) inC(op ir.Op, x, y *ir.Value) *ir.Value {
	var flags ir.Flags
	if s.kind.IsSigned() {
		flags = ir.NoWrap
	}
	return s.B.EmitFlags(op, x.Type, 0, flags, x, y)
}

// limitOfSign returns the least value of x's signed type if x < 0, else the greatest.
func limitOfSign(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Imm(ir.OpXor, signMask(b, x), int64(x.Type.Mask()>>1))
}

func signMask(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Imm(ir.OpShrS, x, int64(x.Type.Bits()-1))
}

func addSat(s *site, x Value) *ir.Value {
	b := s.B
	switch {
	case s.isNarrow():
		return saturate(b, b.Apply(ir.OpAdd, x...), s.kind+2, s.kind)
	case !s.kind.IsSigned():
		return b.Op(ir.OpAdd, x[0], b.Op(ir.OpMinU, x[1], b.Not(x[0])))
	}
	sum := b.Apply(ir.OpAdd, x...)
	wrapped := b.Op(ir.OpAnd, b.Op(ir.OpXor, sum, x[0]), b.Op(ir.OpXor, sum, x[1]))
	return b.Select(b.Imm(ir.OpLtS, wrapped, 0), limitOfSign(b, x[0]), sum)
}

func subSat(s *site, x Value) *ir.Value {
	b := s.B
	switch {
	case !s.kind.IsSigned():
		return b.Op(ir.OpSub, b.Apply(ir.OpMaxU, x...), x[1])
	case s.isNarrow():
		return saturate(b, b.Apply(ir.OpSub, x...), types.Int, s.kind)
	}
	difference := b.Apply(ir.OpSub, x...)
	wrapped := b.Op(ir.OpAnd, b.Apply(ir.OpXor, x...), b.Op(ir.OpXor, difference, x[0]))
	return b.Select(b.Imm(ir.OpLtS, wrapped, 0), limitOfSign(b, x[0]), difference)
}

func madSat(s *site, x Value) *ir.Value {
	b := s.B
	lo := b.Op(ir.OpAdd, b.Op(ir.OpMul, x[0], x[1]), x[2])
	if s.isNarrow() {
		return saturate(b, lo, s.kind+2, s.kind)
	}
	hi := mulHi(s, x)
	hi = b.Select(b.Op(ir.OpLtU, lo, x[2]), b.Imm(ir.OpAdd, hi, 1), hi)
	if !s.kind.IsSigned() {
		return b.Select(b.Imm(ir.OpEq, hi, 0), lo, b.Int(lo.Type, -1))
	}
	hi = b.Op(ir.OpAdd, hi, signMask(b, x[2]))
	return b.Select(b.Op(ir.OpEq, hi, signMask(b, lo)), lo, limitOfSign(b, hi))
}

func halfOfXor(s *site, x Value) *ir.Value {
	return s.B.Imm(s.bySign(ir.OpShrS, ir.OpShrU), s.B.Apply(ir.OpXor, x...), 1)
}

func mulHi(s *site, x Value) *ir.Value {
	if s.isNarrow() {
		return s.B.Imm(s.bySign(ir.OpShrS, ir.OpShrU), s.B.Op(ir.OpMul, x[0], x[1]), bitsOf(s.kind))
	}
	return s.B.Op(s.bySign(ir.OpMulHiS, ir.OpMulHiU), x[0], x[1])
}

func rotate(s *site, x Value) *ir.Value {
	b, width := s.B, bitsOf(s.kind)
	if !s.isNarrow() {
		return b.Apply(ir.OpRotl, x...)
	}
	moved := b.Op(ir.OpShl, s.ownBits(x[0]), b.Imm(ir.OpAnd, x[1], width-1))
	return b.Extend(Cells[s.kind], b.Op(ir.OpOr, moved, b.Imm(ir.OpShrU, moved, width)))
}
