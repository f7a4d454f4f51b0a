package opt

import "github.com/cleat-go/cleat/internal/ir"

// splitOffsets moves the constant part of each offset outermost, through the
// extension of a 32-bit index, so that neighbouring accesses share the rest.
//
//	4 * (long)(i + 1)   =>   4 * (long)i + 4
func splitOffsets(f *ir.Func, c *Config) (changed bool) {
	k := factsForRewrite(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() {
			return nil
		}
		offset := k.split(b, v.Args[1], 6)
		small := c.Small != nil && f.RegionOf(v) != nil && c.Small(int(v.Args[0].Aux))
		if small {
			if signed := k.splitUnsigned(b, offset); signed != nil {
				offset, v.Flags = signed, v.Flags|ir.Unsigned
			}
		}
		changed = changed || offset != v.Args[1]
		v.Args[1] = offset
		return nil
	})
	return changed
}

// split rebuilds the I64 v; the builder floats the constants outwards.
func (k *Facts) split(b *ir.Builder, v *ir.Value, depth int) *ir.Value {
	_, scaled := v.Factor()
	switch {
	case depth == 0:
	case scaled || v.Op == ir.OpAdd || v.Op == ir.OpSub:
		if x, y := k.split(b, v.Args[0], depth-1), k.split(b, v.Args[1], depth-1); x != v.Args[0] || y != v.Args[1] {
			return b.Op(v.Op, x, y)
		}
	case v.Op == ir.OpSExt, v.Op == ir.OpZExt && k.Range(v.Args[0]).Lo >= 0:
		if rest, n := k.peel(b, v.Args[0], false, 4); n != 0 {
			return k.extend(b, rest, n)
		}
	}
	return v
}

func (k *Facts) extend(b *ir.Builder, x *ir.Value, plus int64) *ir.Value {
	if k.Range(x).Lo >= 0 {
		return b.Imm(ir.OpAdd, b.Convert(ir.OpZExt, ir.I64, x), plus)
	}
	return b.Imm(ir.OpAdd, b.Convert(ir.OpSExt, ir.I64, x), plus)
}

// splitUnsigned handles an offset into a small region that is an element with
// an unsigned index, whose arithmetic may wrap. Read as signed, an index is in
// bounds or out of them just the same, and then its constant can be taken out.
func (k *Facts) splitUnsigned(b *ir.Builder, offset *ir.Value) *ir.Value {
	index, field := offset.SplitConst()
	size := int64(1)
	if index == nil {
		return nil
	}
	if n, ok := index.Factor(); ok {
		index, size = index.Args[0], n
	}
	mayWrap := index.Op == ir.OpZExt && k.Range(index.Args[0]).Lo < 0
	inElement := 0 <= field && field < size && size <= maxPeeled
	if !mayWrap || !inElement {
		return nil
	}
	rest, n := k.peel(b, index.Args[0], true, 4)
	return b.Imm(ir.OpAdd, b.Imm(ir.OpMul, k.extend(b, rest, n), size), field)
}

// maxPeeled bounds the constants that are taken out of an index.
const maxPeeled = 1 << 16

func peelable(n int64) bool { return -maxPeeled <= n && n <= maxPeeled }

// peel returns the I32 v as a value plus a constant. Unless wrapping is
// harmless, it looks only through arithmetic that does not or may not wrap.
func (k *Facts) peel(b *ir.Builder, v *ir.Value, harmless bool, depth int) (*ir.Value, int64) {
	if v.IsConst() && peelable(v.Int()) {
		return b.Int(ir.I32, 0), v.Int()
	}
	op := v.Op
	factor, scaled := v.Factor()
	// A constant that only fills low zeros carries nothing, so it cannot wrap.
	fills := (v.HasImm(ir.OpOr) || v.HasImm(ir.OpAdd)) && v.Args[1].Aux>>k.Zeros(v.Args[0]) == 0
	linear := scaled || op == ir.OpAdd || op == ir.OpSub
	safe := linear && (harmless || v.Flags&ir.NoWrap != 0 || k.of(v).exact)
	if depth == 0 || !fills && !safe {
		return v, 0
	}
	if fills {
		op = ir.OpAdd
	}
	x, n := k.peel(b, v.Args[0], harmless, depth-1)
	y, m := v.Args[1], int64(0)
	if scaled {
		n *= factor
	} else {
		y, m = k.peel(b, y, harmless, depth-1)
	}
	if op == ir.OpSub {
		m = -m
	}
	if !peelable(n+m) || n == 0 && m == 0 {
		return v, 0
	}
	return b.Op(op, x, y), n + m
}
