package x86

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// broadcast fills a vector register from a general one.
func (s *selector) broadcast(t ir.Type, x vreg) vreg {
	switch {
	case s.Out.Homes[x].Where == regalloc.InFrame:
		return s.Emit(regalloc.Vector, op{form: formLoad, code: vbroadcast.of(t), disp: s.Out.Homes[x].At}, 0)
	case s.level == AVX512:
		return s.Emit(regalloc.Vector, opOf(formUnary, vpbroadcastr|sizeOf(t)), 0, x)
	}
	return s.unary(vbroadcast.of(t), 0, s.unary(vmovd|sizeOf(t), 0, x))
}

// justRead reports whether x is memory that its one user can read in its place.
func (s *selector) justRead(x *ir.Value) bool {
	const farthest = 64 // values
	plain := x.Op == ir.OpRead && x.Type.IsInt() && x.Flags&ir.Volatile == 0
	if !plain || s.uses[x.ID] != 1 {
		return false
	}
	for _, v := range slices.Backward(s.Before[max(len(s.Before)-farthest, 0):]) {
		if v == x {
			return true
		}
		if !v.Removable() {
			break
		}
	}
	return false
}

// firstLane moves lane 0 of a vector register to a general one.
func (s *selector) firstLane(t ir.Type, x vreg) vreg {
	return s.general(opOf(formExtract, vmovdStore|sizeOf(t)), 0, x)
}

// half returns a register whose low half is half i of the parts.
func (s *selector) half(parts []vreg, i int) vreg {
	switch {
	case i%2 == 0:
		return parts[i/2]
	case s.level == AVX512:
		return s.Emit(regalloc.Vector, opOf(formExtract, vextractHalf).with(1), 0, parts[i/2])
	}
	return s.Emit(regalloc.Vector, opOf(formExtract, vextractLane).with(1), 0, parts[i/2])
}

// join makes one register of the low halves of two.
func (s *selector) join(low, high vreg) vreg {
	if s.level == AVX512 {
		return s.binary(vinsertHalf, 1, low, high)
	}
	return s.binary(vinsertLane, 1, low, high)
}

// lowWords makes one register of the low 32 bits of the 64-bit lanes of two.
func (s *selector) lowWords(x, y vreg) vreg {
	if s.level == AVX2 {
		return s.unary(vpermq, 0xd8, s.binary(vshufps, 0x88, x, y))
	}
	order := s.Table(ir.I32, func(i int) uint64 { return uint64(i%8/2*4 + i/8*2 + i%2) })
	return s.binary(vpermd, 0, order, s.binary(vshufps, 0x88, x, y))
}

// fromHalves converts the low 16 bits of each lane of x, from where they lie side by side.
func (s *selector) fromHalves(x *ir.Value) []vreg {
	return isel.Each(s.Count(x.Type), func(i int) vreg {
		if s.justRead(x) && x.Cell() == ir.U16 {
			return s.load(vcvtph2ps, 0, s.mode(x.Args[0], false).plus(i*s.partSize(ir.U16)), 0)
		}
		return s.unary(vcvtph2ps, 0, s.lowShorts(x, i))
	})
}

// lowShorts returns a register that starts with the low 16 bits of the lanes in a part of x.
func (s *selector) lowShorts(x *ir.Value, part int) vreg {
	words, side := x, 0
	switch {
	case x.Op == ir.OpWiden && x.Cell() == ir.U16:
		return s.half(s.Parts(x.Args[0]), part)
	case x.HasImm(ir.OpAnd) && x.Args[1].Is(0xffff):
		words = x.Args[0]
	case x.HasImm(ir.OpShrU) && x.Args[1].Is(16) && s.level == AVX2:
		words, side = x.Args[0], 1
	}
	// The other half of each word is probably wanted too, and one shuffle serves both.
	kept := s.optional(words)
	if kept.halvesIn != s.Block {
		kept.halves, kept.halvesIn = make([]vreg, s.Count(x.Type)), s.Block
	}
	if kept.halves[part] == 0 {
		kept.halves[part] = s.sortHalves(s.Parts(words)[part])
	}
	return s.half(kept.halves, 2*part+side)
}

// sortHalves returns a register that starts with the low shorts of the words in x. With AVX2
// the high ones follow.
func (s *selector) sortHalves(x vreg) vreg {
	if s.level == AVX512 {
		return s.Emit(regalloc.Vector, opOf(formExtract, vpmovdw), 0, x)
	}
	order := s.Table(ir.I64.Vector(), func(lane int) uint64 { return 0x0d0c090805040100 + uint64(lane%2)*0x0202020202020202 })
	return s.unary(vpermq, 0xd8, s.binary(vpshufb, 0, x, order))
}

// conversions has each instruction from 32 to 32 bits, then the one that
// changes the width.
var conversions = [ir.NumOps]sized{
	ir.OpSExt: {1: vpmovsxdq}, ir.OpZExt: {1: vpmovzxdq}, ir.OpFExt: {1: vcvtps2pd}, ir.OpFNarrow: {1: vcvtpd2ps},
	ir.OpSToF: {vcvtdq2ps, vcvtdq2pd}, ir.OpFToS: {vcvttps2dq, vcvttpd2dq},
}

// toFloats has AVX-512's conversions of unsigned ints, of longs and of unsigned longs.
var toFloats = [...]sized{
	{ps | pF2 | 0x7a, ps | pF3 | 0x7a}, {vcvtdq2ps | wide, vcvtdq2pd | wide}, {ps | pF2 | wide | 0x7a, ps | pF3 | wide | 0x7a},
}

// toFloat returns the one of toFloats that does v, or 0.
func toFloat(v *ir.Value) opcode {
	switch long := v.Args[0].Type.Wide(); {
	case v.Op == ir.OpUToF:
		return toFloats[2*bit(long)].of(v.Type)
	case v.Op == ir.OpSToF && long:
		return toFloats[1].of(v.Type)
	}
	return 0
}

func (s *selector) convert(v, x *ir.Value) []vreg {
	t, codes := v.Type, conversions[v.Op]
	switch {
	case v.Op == ir.OpMaskBits:
		return []vreg{s.maskBits(x)}
	case v.Op == ir.OpSplat:
		part := s.one(x)
		if x.Type == ir.Bool {
			part = s.splatBool(x)
		} else if s.justRead(x) && x.Cell() >= ir.B32 {
			part = s.load(vbroadcast.of(t), 0, s.mode(x.Args[0], false), 0)
		} else if x.Type.IsInt() {
			part = s.broadcast(t, part)
		}
		return isel.Each(s.Count(t), func(int) vreg { return part })
	case !t.IsVector():
		return []vreg{s.convertScalar(v.Op, t, x.Type, s.one(x))}
	case v.Op == ir.OpBitcast:
		return s.Parts(x)
	case v.Op == ir.OpFromHalf:
		return s.fromHalves(x)
	}
	in := s.Parts(x)
	if code := toFloat(v); code != 0 {
		codes = sized{code, code}
	}
	return isel.Each(s.Count(t), func(i int) vreg {
		switch { // 64-bit lanes take twice the parts
		case t.Wide() && x.Type.Wide():
			return s.unary(codes[1], 0, in[i])
		case t.Wide():
			return s.unary(codes[1], 0, s.half(in, i))
		case v.Op == ir.OpTrunc:
			return s.lowWords(in[2*i], in[2*i+1])
		case x.Type.Wide():
			return s.join(s.unary(codes[1], 0, in[2*i]), s.unary(codes[1], 0, in[2*i+1]))
		}
		return s.unary(codes[0], 0, in[i])
	})
}

func (s *selector) convertScalar(o ir.Op, to, from ir.Type, x vreg) vreg {
	switch codes := conversions[o]; {
	case o == ir.OpSExt:
		return s.general(opOf(formUnary, movsxd), first, x)
	case o == ir.OpZExt:
		return x
	case o == ir.OpTrunc:
		return s.general(opOf(formUnary, mov), first, x)
	case o == ir.OpBitcast && to.IsFloat():
		return s.broadcast(to, x)
	case o == ir.OpBitcast:
		return s.firstLane(to, x)
	case o == ir.OpSToF:
		return s.unary(codes.of(to), 0, s.broadcast(from, x))
	case o == ir.OpFToS:
		return s.firstLane(to, s.unary(codes.of(from), 0, x))
	case o == ir.OpFromHalf:
		return s.unary(vbroadcast.of(to), 0, s.unary(vcvtph2ps, 0, s.unary(vmovd, 0, x)))
	case o == ir.OpFExt:
		return s.unary(vcvtps2pd, 0, x)
	}
	return s.unary(vbroadcast.of(to), 0, s.unary(vcvtpd2ps, 0, x))
}
