package opt

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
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
	b       *ir.Builder
	dom     *ir.DomTree
	numbers map[*ir.Value]*ir.Value // the first value that was met with the same low bits
	byKey   map[valueKey]*ir.Value
	longs   map[*ir.Value]*ir.Value // by number: a vector of longs that is not an extension
}

func keepLimbsLong(f *ir.Func, _ *Config) (changed bool) {
	worth := false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			extendsResult := v.Op == ir.OpZExt && v.Args[0].Op.Is(ir.Wrapping|ir.Conversion)
			worth = worth || v.Type == ir.I64.Vector() && (extendsResult || v.Op == ir.OpMul)
		}
	}
	if !worth {
		return false
	}
	h := new(lowHalves)
	changed = h.rewrite(f)
	if h.widenPhis(f) {
		h.rewrite(f)
		return true
	}
	return changed
}

func (h *lowHalves) rewrite(f *ir.Func) (changed bool) {
	h.dom, h.numbers, h.byKey, h.longs = f.Dominators(), map[*ir.Value]*ir.Value{}, map[valueKey]*ir.Value{}, map[*ir.Value]*ir.Value{}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Type.IsInt() || !v.Type.IsVector() {
			return nil
		}
		h.b = b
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

// maxLimbDepth bounds the operations on ints that are done on longs instead.
const maxLimbDepth = 3

// widenPhis lets a loop carry a long where it would cut one to an int and extend that again.
func (h *lowHalves) widenPhis(f *ir.Func) (changed bool) {
	var phis []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpZExt && v.Type.IsVector() && v.Args[0].Op == ir.OpPhi && len(v.Args[0].Args) == 2 {
				lists.Push(&phis, v.Args[0])
			}
		}
	}
	h.dom = f.Dominators()
	for _, phi := range phis {
		header := phi.Block
		back := slices.IndexFunc(header.Preds, func(p *ir.Block) bool { return h.dom.Dominates(header, p) })
		if back < 0 || phi.Resolve() != phi {
			continue
		}
		var args [2]*ir.Value
		h.b.Block = header.Preds[back]
		args[back] = h.long(phi.Args[back], maxLimbDepth)
		if args[back] == nil {
			continue
		}
		h.b.Block = header.Preds[1-back]
		args[1-back] = h.b.Convert(ir.OpZExt, ir.I64, phi.Args[1-back])
		long := f.Place(header, ir.OpPhi, ir.I64.Vector(), 0, args[:]...)
		low := f.Place(header, ir.OpTrunc, phi.Type, 0, long)
		header.Values, changed = lists.Insert(header.Values, len(header.Phis()), long, low), true
		phi.ReplaceWith(low)
	}
	f.Sweep()
	return changed
}

func (h *lowHalves) replacement(v *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpZExt:
		if long := h.long(v.Args[0], maxLimbDepth); long != nil {
			return h.word(long)
		}
	case (v.Op == ir.OpAdd || v.Op == ir.OpSub) && !v.Type.Wide():
		// Nothing then needs the product and the sums that led to it in ints.
		if long := h.longOf(v); long != nil {
			return h.b.Emit(ir.OpTrunc, v.Type, ir.Unfolded, long)
		}
	}
	return nil
}

func (h *lowHalves) extended(v *ir.Value) *ir.Value {
	if v.Op == ir.OpSplat {
		return h.b.Splat(h.b.Convert(ir.OpZExt, ir.I64, v.Args[0]))
	}
	return h.b.Convert(ir.OpZExt, ir.I64, v)
}

// word clears the high half of a long.
func (h *lowHalves) word(long *ir.Value) *ir.Value {
	if long.Op == ir.OpZExt || long.MayBeSet()>>32 == 0 {
		return long
	}
	return h.b.Imm(ir.OpAnd, long, math.MaxUint32)
}

func (h *lowHalves) number(v *ir.Value) *ir.Value {
	if n := h.numbers[v]; n != nil {
		return n
	}
	n := v
	switch op := v.Op; {
	case v.IsConst():
		n = h.b.Func.Const(ir.I32, v.Aux)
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
	if v.IsConst() { // any long that happens to have its bits would cost more
		return nil
	}
	if long := h.longs[h.number(v)]; long != nil && h.dom.Dominates(long.Block, h.b.Block) {
		return long
	}
	return nil
}

// long returns a long with the low bits of the int v, if that takes a few operations
// and spares a truncation; else nil.
func (h *lowHalves) long(v *ir.Value, depth int) *ir.Value {
	if long := h.longOf(v); long != nil {
		return long
	}
	shifts := v.HasImm(ir.OpShl) || v.HasImm(ir.OpShrU)
	if depth == 0 || !shifts && !v.Op.Is(ir.Wrapping|ir.Logic) {
		return nil
	}
	x, y := h.long(v.Args[0], depth-1), h.long(v.Args[1], depth-1)
	switch {
	case x == nil && y == nil:
		return nil
	case x == nil:
		x = h.extended(v.Args[0])
	case y == nil:
		y = h.extended(v.Args[1])
	}
	if v.Op == ir.OpMul || v.Op == ir.OpShrU { // the one is quicker for it, and the other needs it
		x, y = h.word(x), h.word(y)
	}
	return h.b.Op(v.Op, x, y)
}
