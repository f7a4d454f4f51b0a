package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

const (
	vsdot    word = 0x4e809400 // Armv8.2
	vaddp    word = 0x4ea0bc00
	unsigned word = 1 << 29 // turns a signed instruction into its unsigned twin
)

// packings has each instruction for signed bytes. Where twin is set, another reads them as unsigned.
var packings = [ir.NumPackings]struct {
	code word
	twin bool
}{
	ir.PackedAdd: {code: vadd}, ir.PackedSub: {code: vsub}, ir.PackedMul: {code: vmul}, ir.PackedEq: {code: vcmeq},
	ir.PackedAddSat: {0x4e200c00, true}, ir.PackedSubSat: {0x4e202c00, true}, ir.PackedMin: {vsmin, true}, ir.PackedMax: {vsmax, true},
	ir.PackedAbsDiff: {0x4e207400, true}, ir.PackedAverage: {0x4e201400, true}, ir.PackedLess: {vcmgt, true},
	ir.PackedMulHi: {vsmull, true}, ir.PackedDot: {vsmull, true}, ir.PackedShl: {code: vshl}, ir.PackedShr: {vsshr, true},
}

// has reports whether v is selected as it is, though not all machines have it.
func (n NEON) has(v *ir.Value) bool {
	if v.Op != ir.OpPacked {
		return native(v)
	}
	if v.Packing() == ir.PackedDot {
		return n.Dots || v.Cell() == ir.S16
	}
	return v.Packing() < ir.PackedDot
}

// packed lowers an OpPacked. A scalar goes through a vector register.
func (s *selector) packed(v *ir.Value) []vreg {
	parts := func(x *ir.Value) []vreg {
		if x.Type.IsVector() {
			return s.Parts(x)
		}
		return []vreg{s.broadcast(x.Type, s.one(x))}
	}
	xs, ys := parts(v.Args[0]), parts(v.Args[1])
	out := isel.Each(len(xs), func(i int) vreg { return s.packedPart(v, xs[i], ys[i]) })
	if !v.Type.IsVector() {
		out[0] = s.laneOf(v.Type, out[0], 0)
	}
	return out
}

func (s *selector) packedPart(v *ir.Value, x, y vreg) vreg {
	p, size := v.Packing(), v.Cell().Size()
	code := packings[p].code | when(packings[p].twin && !v.Cell().Signed(), unsigned)
	switch count := word(v.Args[1].Aux & 15); {
	case p == ir.PackedShl:
		return s.vector(code|(16+count)<<16, x)
	case p == ir.PackedShr:
		return s.vector(code|(32-count)<<16, x)
	case p == ir.PackedPick:
		return s.vector(vtbl, x, s.Picks(v))
	case isByteDot(v):
		return s.dotInto(v, s.Constant(ir.I32.Vector(), 0), x, y)
	case p == ir.PackedLess:
		x, y = y, x
	case p == ir.PackedMulHi, p == ir.PackedDot: // from whole products, their high halves or the sums of pairs
		merge := vaddp
		if p == ir.PackedMulHi {
			merge = vuzp2.lanes(2)
		}
		return s.vector(merge, s.vector(code.lanes(2), x, y), s.vector(code.lanes(2)|upper, x, y))
	}
	return s.vector(code.lanes(size), x, y)
}

func isByteDot(v *ir.Value) bool { return v.IsPacked(ir.PackedDot) && v.Cell() != ir.S16 }

func (s *selector) dotInto(dot *ir.Value, total, x, y vreg) vreg {
	return s.into(vsdot|when(!dot.Cell().Signed(), unsigned), total, x, y)
}

func (s *selector) foldsDot(v *ir.Value) bool { return isByteDot(v) && s.Near(v) }

// addDot lowers a sum of which one term is a dot product of bytes.
func (s *selector) addDot(total, dot *ir.Value) []vreg {
	if !s.foldsDot(dot) {
		total, dot = dot, total
	}
	totals, xs, ys := s.Parts(total), s.Parts(dot.Args[0]), s.Parts(dot.Args[1])
	return isel.Each(len(xs), func(i int) vreg { return s.dotInto(dot, totals[i], xs[i], ys[i]) })
}
