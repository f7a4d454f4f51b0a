package opt

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// Limbs is for a function in vector form, where a conversion between ints and longs moves
// lanes between registers. An int that is the low half of a long, and is extended again,
// stays in that long's lanes. So do the limbs and carries of a multi-word product.
//
//	t = (ulong)a * b + c;  ... (ulong)(uint)t ...   =>   ... t & 0xffffffff ...
var Limbs = Pass{"limbs", keepLimbsLong}

// lowHalves numbers integers by their low 32 bits. Folding has made most truncations into
// the same arithmetic on ints, and the numbers show which long such an int came from.
type lowHalves struct {
	*ir.Builder
	dom     *ir.DomTree
	numbers map[*ir.Value]*ir.Value // the first value that was met with the same low bits
	byKey   map[valueKey]*ir.Value
	longs   map[*ir.Value]*ir.Value // by number: a vector of longs that is not an extension
}

func keepLimbsLong(f *ir.Func, _ *Config) (changed bool) {
	worth := false
	for v := range f.Values() {
		extendsResult := v.Op == ir.OpZExt && v.Args[0].Op.Is(ir.Wrapping|ir.Conversion)
		worth = worth || v.Type == ir.I64.Vector() && (extendsResult || v.Op == ir.OpMul)
	}
	if !worth {
		return false
	}
	h := &lowHalves{dom: f.Dominators(), numbers: map[*ir.Value]*ir.Value{}, byKey: map[valueKey]*ir.Value{}, longs: map[*ir.Value]*ir.Value{}}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Type.IsInt() || !v.Type.IsVector() {
			return nil
		}
		h.Builder = b
		w := h.replacement(v)
		if w == nil {
			w = b.Insert(v)
		} else {
			changed = true
		}
		if h.numbers[w] == nil {
			h.numbers[w] = h.number(v)
		}
		if w.Type.Wide() && w.Block != nil && !w.Op.Is(ir.Extension) && h.longOf(w) == nil {
			h.longs[h.number(w)] = w
		}
		return w
	})
	return changed
}

func (h *lowHalves) replacement(v *ir.Value) *ir.Value {
	const depth = 3
	switch {
	case v.Op == ir.OpZExt:
		if long := h.long(v.Args[0], depth); long != nil {
			return h.word(long)
		}
	case (v.Op == ir.OpAdd || v.Op == ir.OpSub) && !v.Type.Wide():
		// Nothing then needs the product and the sums that led to it in ints.
		if long := h.longOf(v); long != nil {
			return h.Emit(ir.OpTrunc, v.Type, ir.Unfolded, long)
		}
	}
	return nil
}

// word clears the high half of a long.
func (h *lowHalves) word(long *ir.Value) *ir.Value {
	if long.MayBeSet()>>32 == 0 {
		return long
	}
	return h.Imm(ir.OpAnd, long, math.MaxUint32)
}

func (h *lowHalves) number(v *ir.Value) *ir.Value {
	if n := h.numbers[v]; n != nil {
		return n
	}
	n := v
	switch op := v.Op; {
	case v.IsConst():
		n = h.Func.Const(ir.I32, v.Aux)
	case op.Is(ir.Extension) || op == ir.OpTrunc:
		n = h.number(v.Args[0])
	case op.Is(ir.Wrapping|ir.Logic) || op == ir.OpSplat || v.HasImm(ir.OpShl) && v.Args[1].Aux < 32:
		key := valueKey{kind: uint32(op), args: [3]int32{h.number(v.Args[0]).ID, h.number(v.Last()).ID}}
		if op.Commutes() && key.args[0] > key.args[1] {
			key.args[0], key.args[1] = key.args[1], key.args[0]
		}
		if h.byKey[key] == nil {
			h.byKey[key] = v
		}
		n = h.byKey[key]
	}
	h.numbers[v] = n
	return n
}

// longOf returns a long that is at hand and has the low bits of v, or nil.
func (h *lowHalves) longOf(v *ir.Value) *ir.Value {
	if v.Op == ir.OpTrunc {
		return v.Args[0]
	}
	if long := h.longs[h.number(v)]; long != nil && h.dom.Dominates(long.Block, h.Block) {
		return long
	}
	return nil
}

// long returns a long with the low bits of the int v, if that takes a few operations
// and no conversion; else nil.
func (h *lowHalves) long(v *ir.Value, depth int) *ir.Value {
	if v.IsConst() {
		return h.Func.Const(ir.I64.Vector(), v.Aux)
	}
	if long := h.longOf(v); long != nil {
		return long
	}
	shifts := v.HasImm(ir.OpShl) || v.HasImm(ir.OpShrU)
	if depth == 0 || !shifts && !v.Op.Is(ir.Wrapping|ir.Logic) {
		return nil
	}
	x, y := h.long(v.Args[0], depth-1), h.long(v.Args[1], depth-1)
	if x == nil || y == nil {
		return nil
	}
	if v.Op == ir.OpMul || v.Op == ir.OpShrU { // the one is quicker for it, and the other needs it
		x, y = h.word(x), h.word(y)
	}
	return h.Op(v.Op, x, y)
}
