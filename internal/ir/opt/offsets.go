package opt

import "github.com/cleat-go/cleat/internal/ir"

// splitOffsets moves the constant part of each offset outermost, through the
// extension of a 32-bit index, so that neighbouring accesses share the rest.
func splitOffsets(f *ir.Func, c *Config) (changed bool) {
	k := factsForRewrite(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() {
			return nil
		}
		offset := k.split(b, v.Args[1], 6)
		if region := v.Args[0]; region.IsConst() && c.Small != nil && c.Small(int(region.Aux)) {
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
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt && k.Range(v.Args[0]).Lo >= 0:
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
	index, field := SplitConst(offset)
	size := int64(1)
	if index == nil {
		return nil
	}
	if n, ok := index.Factor(); ok {
		index, size = index.Args[0], n
	}
	if index.Op != ir.OpZExt || k.Range(index.Args[0]).Lo >= 0 || field < 0 || field >= size || size > maxPeeled {
		return nil
	}
	rest, n := k.peel(b, index.Args[0], true, 4)
	return b.Imm(ir.OpAdd, b.Imm(ir.OpMul, k.extend(b, rest, n), size), field)
}

// maxPeeled bounds the constants that are taken out of an index.
const maxPeeled = 1 << 16

// peel returns the I32 v as a value plus a constant. Unless wrapping is
// harmless, it looks only through arithmetic that does not or may not wrap.
func (k *Facts) peel(b *ir.Builder, v *ir.Value, harmless bool, depth int) (*ir.Value, int64) {
	if v.IsConst() && -maxPeeled <= v.Int() && v.Int() <= maxPeeled {
		return b.Int(ir.I32, 0), v.Int()
	}
	op := v.Op
	factor, scaled := v.Factor()
	if (v.HasImm(ir.OpOr) || v.HasImm(ir.OpAdd)) && v.Args[1].Aux>>k.Zeros(v.Args[0]) == 0 { // no carry
		op = ir.OpAdd
	} else if !scaled && op != ir.OpAdd && op != ir.OpSub || !harmless && v.Flags&ir.NoWrap == 0 && !k.of(v).exact {
		return v, 0
	}
	if depth == 0 {
		return v, 0
	}
	x, n := k.peel(b, v.Args[0], harmless, depth-1)
	y, m := v.Args[1], int64(0)
	if scaled {
		n *= factor
	} else if y, m = k.peel(b, y, harmless, depth-1); op == ir.OpSub {
		m = -m
	}
	if n+m < -maxPeeled || n+m > maxPeeled || n == 0 && m == 0 {
		return v, 0
	}
	return b.Op(op, x, y), n + m
}
