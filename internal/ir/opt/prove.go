package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// prove uses the ranges at each place. It drops the checks that cannot fail, leaves
// to accesses those that they make anyway, and computes in 32 bits what fits them.
//
//	for (long i = 0; i < n; i++) { check(i < n); s[i] = i % 3; }   =>   for (int i = 0; i < n; i++) s[i] = i % 3u;
func prove(f *ir.Func, c *Config) bool {
	decided, halved := map[*ir.Value]bool{}, map[*ir.Value]halving{}
	var phis []*ir.Value
	var at int // the index of the value at hand
	walkRanges(f, func(k *ranges, v *ir.Value) {
		if at++; v == v.Block.Values[0] {
			at = 0
		}
		switch op := v.Op; {
		case op == ir.OpCheck && k.sure(v.Last(), true, 4):
			decided[v] = true
		case op == ir.OpCheck:
			k.pair(f, v, v.Block.Values[at+1:], c)
		case op.IsAccess():
			k.flag(f, v)
		case op.Is(ir.IntTest) && (k.sure(v, true, 0) || k.sure(v, false, 0)):
			decided[v] = k.sure(v, true, 0)
		case op == ir.OpPhi && v.Type == ir.I64 && k.Range(v).Within(Int32):
			lists.Push(&phis, v)
		case op.Pure() && len(v.Args) > 0 && v.Last().Type == ir.I64:
			halved[v] = k.half(v)
		}
	})
	for _, phi := range phis {
		halvePhi(f, phi)
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if truth, ok := decided[v]; ok {
			return b.Bool(truth)
		}
		return halved[v].build(b, v)
	})
	return true
}

// A halving gives a value from the low halves of its arguments: by an operation, and
// then an extension if the value is an I64. The zero halving is none.
type halving struct{ op, extension ir.Op }

var naturalForms = [ir.NumOps]ir.Op{
	ir.OpLtS: ir.OpLtU, ir.OpLeS: ir.OpLeU, ir.OpMinS: ir.OpMinU, ir.OpMaxS: ir.OpMaxU, ir.OpSToF: ir.OpUToF,
}

func (k *ranges) half(v *ir.Value) halving {
	x, y, op := k.at(v.Args[0]), k.at(v.Last()), v.Op
	uint32s := Interval{0, math.MaxUint32}
	signed, unsigned := x.Within(Int32) && y.Within(Int32), x.Within(uint32s) && y.Within(uint32s)
	fits := v.Type == ir.I64 && k.Range(v).Within(Int32)
	steps := v.HasImm(ir.OpAdd) && v.Args[0].Op == ir.OpPhi
	divides := op.Is(ir.Division) || (op == ir.OpShrS || op == ir.OpShrU) && y.Within(Interval{0, 31})
	alike := op.Is(ir.IntTest|ir.Logic|ir.Extreme) || op == ir.OpSToF // whatever the signs are
	masks := op == ir.OpAnd && (x.Within(uint32s) && halves(v.Last()) || y.Within(uint32s) && halves(v.Args[0]))
	switch {
	case op == ir.OpSelect && fits, signed && (alike || steps && fits):
		return halving{op, ir.OpSExt}
	case unsigned && (alike || divides || op == ir.OpUToF), masks:
		return halving{cmp.Or(unsignedForms[op], naturalForms[op], op), ir.OpZExt}
	case signed && (divides || op == ir.OpAbs) && x.Lo > Int32.Lo && !op.Is(ir.Natural):
		return halving{op, ir.OpSExt}
	}
	return halving{}
}

// build returns v as h gives it, or nil.
func (h halving) build(b *ir.Builder, v *ir.Value) *ir.Value {
	if h.op == ir.OpInvalid {
		return nil
	}
	args := lists.Clone(v.Args)
	for i, x := range args {
		if x.Type == ir.I64 {
			args[i] = b.Convert(ir.OpTrunc, ir.I32, x)
		}
	}
	if v.Type != ir.I64 {
		return b.Emit(h.op, v.Type, 0, args...)
	}
	var flags ir.Flags
	if h.op == ir.OpAdd {
		flags = ir.NoWrap
	}
	return b.Convert(h.extension, ir.I64, b.EmitFlags(h.op, ir.I32, 0, flags, args...))
}

// halvePhi turns phi into the extension of one that has 32 bits.
func halvePhi(f *ir.Func, phi *ir.Value) {
	b := phi.Block
	low := f.Place(b, ir.OpPhi, ir.I32, 0)
	for i, p := range b.Preds {
		lists.Push(&low.Args, f.Place(p, ir.OpTrunc, ir.I32, 0, phi.Args[i]))
		lists.Push(&p.Values, low.Args[i])
	}
	b.Values[slices.Index(b.Values, phi)] = low
	b.Values = lists.Insert(b.Values, len(b.Phis()), phi)
	phi.Op, phi.Args = ir.OpSExt, []*ir.Value{low}
}

// flag notes what the range of its offset tells of an access.
func (k *ranges) flag(f *ir.Func, v *ir.Value) {
	offset := k.at(v.Args[1])
	if offset.Within(Int32) {
		v.Flags |= ir.Near
	}
	if staysWithin(f.RegionOf(v), v, offset) {
		v.Flags |= ir.InBounds
	}
}

// lengthChecked returns the region, if the check v is that an index is below the
// number of elements in one.
func lengthChecked(v *ir.Value) (region *ir.Value) {
	length, ok := v.Args[1], v.Last()
	if length.HasImm(ir.OpShrU) || length.HasImm(ir.OpDivU) {
		length = length.Args[0]
	}
	isIndex := v.Pair != 0 || ok.Op == ir.OpLtU && slices.Equal(ok.Args, v.Args[:2])
	if length.Op != ir.OpRegionLen || !isIndex {
		return nil
	}
	return length.Args[0]
}

// pair looks among the values that follow a check of an index for an access to that
// element. One of the two can then do for both.
func (k *ranges) pair(f *ir.Func, check *ir.Value, following []*ir.Value, c *Config) {
	const lookAhead = 256
	region, size := lengthChecked(check), int64(1)
	switch length := check.Args[1]; length.Op {
	case ir.OpShrU:
		size <<= length.Args[1].Aux
	case ir.OpDivU:
		size = length.Args[1].Int()
	}
	// An argument holds whole elements, so what is beyond the last is beyond its bytes.
	if region == nil || !region.IsConst() || size != f.Regions[region.Aux].ElemSize {
		return
	}
	base, scale, start := affine(check.Args[0])
	for _, v := range following[:min(len(following), lookAhead)] {
		if v.Op.IsAccess() && v.Args[0] == region && v.Pair == 0 {
			x, m, n := affine(v.Args[1])
			inElement := uint64(n-start*size) <= uint64(size-v.Cell().Size()) && size >= v.Cell().Size()
			if x == base && m == scale*size && inElement {
				// The offset of a very large index wraps, and may be in bounds again.
				if k.at(check.Args[0]).Within(Interval{-1 << 62 / size, 1 << 62 / size}) && !c.Lenient {
					check.Pair, v.Pair, check.Args = check.ID, check.ID, check.Args[:2]
				} else if v.Op == ir.OpLoad { // a write must still find memory that is read-only
					v.Flags |= ir.InBounds
				}
				return
			}
		}
		if Orders(v) {
			return
		}
	}
}

// affine returns the I64 v as base*scale + start. A constant has no base.
func affine(v *ir.Value) (base *ir.Value, scale, start int64) {
	base, start = v.SplitConst()
	if base == nil {
		return nil, 0, start
	}
	if n, ok := base.Factor(); ok {
		return base.Args[0], n, start
	}
	return base, 1, start
}

// staysWithin reports whether the access v, at those offsets of r, needs no check.
func staysWithin(r *ir.Region, v *ir.Value, offset Interval) bool {
	if r == nil {
		return false
	}
	// Elsewhere, the check of a write also finds memory that is read-only.
	allowed := v.Op == ir.OpLoad || r.Space == lang.Local || r.Space == lang.Private
	return allowed && offset.Within(Interval{0, r.Size - v.Cell().Size()})
}
