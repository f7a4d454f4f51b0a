package opt

import "github.com/cleat-go/cleat/internal/ir"

// origin says where each bit of an integer comes from, if all come from one value.
type origin struct {
	source *ir.Value
	bits   [64]uint8 // 1 + the number of a bit of source, or 0 for a zero
	steps  int       // the operations that it takes
}

// findMoves replaces shifts, masks and ors that only move the bits of one value: a rotation
// by halves, a swap of bytes, a long that is taken apart and put together.
//
//	x << 24 | (x & 0xff00) << 8 | x >> 8 & 0xff00 | x >> 24   =>   pick(x, 3, 2, 1, 0)
func findMoves(f *ir.Func, _ *Config) (changed bool) {
	known := origins{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpOr || !v.Type.IsInt() {
			return nil
		}
		o := known.of(v)
		w := o.rebuild(b, v.Type)
		if w != nil && w != o.source {
			known[w] = o
		}
		changed = changed || w != nil
		return w
	})
	return changed
}

type origins map[*ir.Value]*origin

func (k origins) of(v *ir.Value) *origin {
	if k[v] == nil {
		k[v] = k.trace(v)
	}
	return k[v]
}

// trace returns the origin of v, which is v itself if it does more than move bits.
func (k origins) trace(v *ir.Value) *origin {
	width := v.Type.Bits()
	o := &origin{source: v}
	switch shifts := v.Op.Is(ir.Shift) && v.Op != ir.OpShrS && v.Args[1].IsConst(); {
	case shifts, v.HasImm(ir.OpAnd), v.Op == ir.OpZExt, v.Op == ir.OpTrunc:
		x := k.of(v.Args[0])
		o.source, o.steps = x.source, x.steps+1
		for i := range width {
			if from, ok := movedFrom(v, i); ok {
				o.bits[i] = x.bits[from]
			}
		}
		return o
	case v.Op == ir.OpOr:
		x, y := k.of(v.Args[0]), k.of(v.Args[1])
		apart := x.source == y.source
		for i := 0; i < width && apart; i++ {
			o.bits[i], apart = x.bits[i]|y.bits[i], x.bits[i] == 0 || y.bits[i] == 0
		}
		if apart {
			o.source, o.steps = x.source, min(x.steps+y.steps+1, 64)
			return o
		}
	}
	for i := range width {
		o.bits[i] = uint8(i + 1)
	}
	return o
}

// movedFrom returns the bit of its first argument that becomes bit i of v, if one does.
func movedFrom(v *ir.Value, i int) (int, bool) {
	switch width := v.Type.Bits(); v.Op {
	case ir.OpAnd:
		return i, v.Args[1].Aux>>i&1 != 0
	case ir.OpShl:
		return i - shiftCount(v), i >= shiftCount(v)
	case ir.OpShrU:
		return i + shiftCount(v), i+shiftCount(v) < width
	case ir.OpRotl:
		return (i - shiftCount(v)) & (width - 1), true
	}
	return i, true
}

// rebuild returns a t with the bits of o in one operation, or nil.
func (o *origin) rebuild(b *ir.Builder, t ir.Type) *ir.Value {
	const leastForPick = 4 // steps
	const zeroByte uint64 = ir.PickNothing & 0xff
	width, last := t.Bits(), 0
	for _, from := range o.bits {
		last = max(last, int(from)-1)
	}
	first := last &^ (width - 1) // an int may come from either half of a long
	rotates, picks := true, o.steps >= leastForPick
	var order uint64
	for i, from := range o.bits[:width] {
		bit, lowest := int(from)-1-first, int(o.bits[i&^7])-1-first
		switch {
		case from == 0:
			rotates, picks, order = false, picks && o.bits[i&^7] == 0, order|zeroByte<<(i&^7)
		case bit < 0:
			return nil
		default:
			rotates = rotates && bit == (int(o.bits[0])-1+i)&(width-1)
			picks, order = picks && lowest >= 0 && lowest%8 == 0 && bit == lowest+i%8, order|uint64(bit/8)<<(i&^7)
		}
	}
	if o.steps == 0 || o.source.Type.Bits() < width || !rotates && !picks {
		return nil
	}
	x := b.Recast(b.Imm(ir.OpShrU, o.source, int64(first)), t)
	if rotates {
		return b.Imm(ir.OpRotl, x, int64(1-int(o.bits[0]))&int64(width-1))
	}
	return b.Packed(ir.PackedPick, ir.U8, x, b.Func.Const(t, order))
}
