package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

// broadcast fills a vector register from a general one.
func (s *selector) broadcast(t ir.Type, x vreg) vreg {
	return s.vector(dupGeneral.lane(ir.CellOf(t).Size(), 0), x)
}

// spread fills a vector register from lane i of another.
func (s *selector) spread(t ir.Type, x vreg, i int) vreg {
	return s.vector(vdup.lane(ir.CellOf(t).Size(), i), x)
}

// laneOf moves lane i of a vector register to a general one.
func (s *selector) laneOf(t ir.Type, x vreg, i int) vreg {
	return s.general((umov|when(t.Wide(), upper)).lane(ir.CellOf(t).Size(), i), x)
}

// registers returns how many hold size bytes for each lane.
func (s *selector) registers(size int64) int { return max(s.Func.Lanes*int(size)/vectorBytes, 1) }

// lengthen gives each half of the parts, whose lanes have size bytes, to an
// instruction that doubles their size.
func (s *selector) lengthen(code word, parts []vreg, size int64) []vreg {
	return isel.Each(s.registers(2*size), func(i int) vreg { return s.vector(code|when(i%2 == 1, upper), parts[i/2]) })
}

// widen doubles the size of integer lanes.
func (s *selector) widen(parts []vreg, size int64, signed bool) []vreg {
	code := vushll
	if signed {
		code = vsshll
	}
	return s.lengthen(code|word(8*size)<<16, parts, size)
}

// narrow keeps size bytes of each lane: the low half with vuzp1, the high with vuzp2.
func (s *selector) narrow(code word, parts []vreg, size int64) []vreg {
	return isel.Each(s.registers(size), func(i int) vreg {
		return s.vector(code.lanes(size), parts[2*i], parts[min(2*i+1, len(parts)-1)])
	})
}

func (s *selector) convert(v, x *ir.Value) []vreg {
	highHalf := x.HasImm(ir.OpShrU) && x.Args[1].Is(32) && s.Near(x)
	switch t := v.Type; {
	case v.Op == ir.OpMaskBits:
		return []vreg{s.maskBits(s.Parts(x))}
	case v.Op == ir.OpSplat:
		part := s.one(x)
		if x.Type == ir.Bool {
			part = s.splatBool(x)
		} else if !x.Type.IsFloat() {
			part = s.broadcast(t, part)
		}
		return isel.Each(s.Count(t), func(int) vreg { return part })
	case !t.IsVector():
		return []vreg{s.convertScalar(v.Op, t, x.Type, s.one(x))}
	case v.Op == ir.OpTrunc && highHalf:
		return s.narrow(vuzp2, s.Parts(x.Args[0]), 4)
	default:
		return s.convertVector(v.Op, t, x.Type, s.Parts(x))
	}
}

func (s *selector) convertVector(o ir.Op, to, from ir.Type, in []vreg) []vreg {
	switch o {
	case ir.OpBitcast:
		return in
	case ir.OpSExt, ir.OpZExt:
		return s.widen(in, 4, o == ir.OpSExt)
	case ir.OpTrunc:
		return s.narrow(vuzp1, in, 4)
	case ir.OpFExt:
		return s.lengthen(vfcvtl|double, in, 4)
	case ir.OpFNarrow:
		return isel.Each(len(in)/2, func(i int) vreg {
			return s.into(vfcvtn|double|upper, s.vector(vfcvtn|double, in[2*i]), in[2*i+1], 0)
		})
	case ir.OpFromHalf:
		return s.lengthen(vfcvtl, s.narrow(vuzp1, in, 2), 2)
	case ir.OpToHalf:
		return s.apply(vushll|16<<16, s.apply(vfcvtn, in, nil), nil)
	}
	// The instructions between integers and floats keep the lanes' size.
	switch code := lanewise[o]; {
	case to.Wide() == from.Wide():
		return s.apply(code.of(to), in, nil)
	case from.Wide():
		return s.narrow(vuzp1, s.apply(code|double, in, nil), 4)
	case from.IsFloat():
		return s.apply(code|double, s.lengthen(vfcvtl|double, in, 4), nil)
	default:
		return s.apply(code|double, s.widen(in, 4, o == ir.OpSToF), nil)
	}
}

func (s *selector) convertScalar(o ir.Op, to, from ir.Type, x vreg) vreg {
	toInteger := o == ir.OpFToS || o == ir.OpFToU
	switch {
	case o == ir.OpSExt:
		return s.general(sxtw, x)
	case o == ir.OpTrunc:
		return s.general(uxtw, x)
	case o == ir.OpFExt:
		return s.vector(vfcvtl|double, x)
	case o == ir.OpFNarrow:
		return s.spread(to, s.vector(vfcvtn|double, x), 0)
	case o == ir.OpSToF || o == ir.OpUToF:
		return s.spread(to, s.vector(generalOps[o].sized(from).of(to), x), 0)
	case toInteger && from.Wide() && !to.Wide():
		return s.general(uxtw, s.convertScalar(o, ir.I64, from, x)) // out of range too, it must give what a vector does
	case toInteger:
		return s.general(generalOps[o].sized(to).of(from), x)
	case to.IsFloat():
		return s.broadcast(to, x)
	case from.IsFloat():
		return s.laneOf(to, x, 0)
	}
	return x
}
