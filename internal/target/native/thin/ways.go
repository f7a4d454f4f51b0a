package thin

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// apply returns the way that gives each word of the arguments to so many instructions.
//
//go:noinline
func (p *planner) apply(n *node, w width, instructions cost, build func(x values) *ir.Value, args ...*node) way {
	total := instructions * w.registers()
	for _, x := range args {
		total += x.share * x.cost[w]
	}
	return way{total, func() (out values) {
		var in [len(out)]values // by word
		for i, x := range args {
			for j, word := range p.get(x, w) {
				in[j][i] = word
			}
		}
		p.after(n.anchor)
		for j := 0; in[j][0] != nil; j++ {
			out[j] = build(in[j])
		}
		return out
	}}
}

func (p *planner) packed(n *node, op ir.Packing, c ir.Cell, x, y *node) way {
	return p.apply(n, widthOf(c), 1, func(a values) *ir.Value { return p.Packed(op, c, a[0], a[1]) }, x, y)
}

// exactly is packed, for an operation that needs all of its arguments.
func (p *planner) exactly(n *node, op ir.Packing, w width, x, y *node) way {
	if c, ok := cellFor(w, x, y); ok {
		return p.packed(n, op, c, x, y)
	}
	return noWay
}

// same is the way of a node that has the low bits of x.
func (p *planner) same(n *node, w width, x *node) way {
	return p.apply(n, w, 0, func(a values) *ir.Value { return a[0] }, x)
}

func cheaper(a, b way) way {
	if b.cost < a.cost {
		return b
	}
	return a
}

// direct returns the way to do n's own operation at a narrow width.
func (p *planner) direct(n *node, w width) way {
	v := n.members[0]
	switch {
	case n.is(ir.OpPhi):
		return p.phi(n, w)
	case !n.alike || len(v.Args) == 0:
		return noWay
	}
	x, y := p.arg(n, 0), p.arg(n, len(v.Args)-1)
	switch op := v.Op; {
	case op == ir.OpAdd:
		return p.packed(n, ir.PackedAdd, w.cell(), x, y)
	case op == ir.OpSub:
		return p.packed(n, ir.PackedSub, w.cell(), x, y)
	case op == ir.OpMul && w == shorts:
		return p.packed(n, ir.PackedMul, ir.U16, x, y)
	case op == ir.OpAnd && y.fixed() && ^y.Lo&(1<<w.bits()-1) == 0:
		return p.same(n, w, x)
	case op.Is(ir.Logic):
		return p.apply(n, w, 1, func(a values) *ir.Value { return p.Op(op, a[0], a[1]) }, x, y)
	case op == ir.OpSelect:
		return p.choice(n, w, x, p.arg(n, 1), y)
	case op.Is(ir.IntTest):
		return p.comparison(n, w, op, x, y)
	case op.Is(ir.Extreme):
		return cheaper(p.extreme(n, w, op, x, y), p.saturating(n, w))
	case op == ir.OpAbs:
		return p.magnitude(n, w, x)
	case !y.fixed():
	case op == ir.OpShl:
		return p.shift(n, ir.PackedShl, w.cell(), x, y.Lo&31)
	case op == ir.OpShrS, op == ir.OpShrU && x.Lo >= 0:
		return cheaper(p.shiftDown(n, w, x, y.Lo&31), p.highBits(n, w, x, y.Lo&31))
	case op == ir.OpShrU && y.Lo&31 <= 16:
		return p.highBits(n, w, x, y.Lo&31)
	case op == ir.OpDivU && w == shorts && x.fits(ir.U16) && y.Lo > 1:
		return p.quotient(n, x, y.Lo)
	}
	return noWay
}

func (p *planner) phi(n *node, w width) way {
	v := n.members[0]
	var total cost
	for i, from := range v.Block.Preds {
		if !from.Cold {
			x := p.arg(n, i)
			total += x.share * x.cost[w]
		}
	}
	return way{total, func() (out values) {
		t, count := p.holder(w)
		p.after(n.anchor)
		for j := range count {
			out[j] = p.Emit(ir.OpPhi, t, 0)
		}
		p.pending = append(p.pending, func() {
			for i := range v.Args {
				for j, word := range p.get(p.arg(n, i), w) {
					if word != nil {
						out[j].Args = append(out[j].Args, word)
					}
				}
			}
		})
		return out
	}}
}

func (p *planner) choice(n *node, w width, c, yes, no *node) way {
	instructions := cost(2)
	if yes.fixed() && no.fixed() {
		instructions = 1
	}
	return p.apply(n, w, instructions, func(a values) *ir.Value {
		return p.Op(ir.OpXor, p.Op(ir.OpAnd, p.Op(ir.OpXor, a[1], a[2]), a[0]), a[2])
	}, c, yes, no)
}

// orderedCell returns the cell in which x and y are ordered as op orders them.
func orderedCell(w width, op ir.Op, x, y *node) (ir.Cell, bool) {
	c, ok := cellFor(w, x, y)
	if op.Is(ir.Natural) { // negative numbers come last at either width
		c = w.cell()
	}
	return c, ok && x.isNumber()
}

func (p *planner) comparison(n *node, w width, op ir.Op, x, y *node) way {
	c, ok := orderedCell(w, op, x, y)
	if !ok {
		return noWay
	}
	_, most := c.Limits()
	return p.apply(n, w, 1.5, func(a values) *ir.Value {
		switch {
		case op == ir.OpEq:
			return p.Packed(ir.PackedEq, c, a[0], a[1])
		case op == ir.OpNe:
			return p.Not(p.Packed(ir.PackedEq, c, a[0], a[1]))
		case op.Strict():
			return p.Packed(ir.PackedLess, c, a[0], a[1])
		case x.fixed() && 0 < x.Lo:
			return p.Packed(ir.PackedLess, c, p.Int(a[0].Type, c.Repeat(x.Lo-1)), a[1])
		case y.fixed() && 0 <= y.Lo && y.Lo < most:
			return p.Packed(ir.PackedLess, c, a[0], p.Int(a[0].Type, c.Repeat(y.Lo+1)))
		}
		return p.Packed(ir.PackedEq, c, a[0], p.Packed(ir.PackedMin, c, a[0], a[1]))
	}, x, y)
}

func (p *planner) extreme(n *node, w width, op ir.Op, x, y *node) way {
	switch c, ok := orderedCell(w, op, x, y); {
	case !ok:
		return noWay
	case op.Is(ir.Minimum):
		return p.packed(n, ir.PackedMin, c, x, y)
	default:
		return p.packed(n, ir.PackedMax, c, x, y)
	}
}

// clamped returns x and a cell of width w, if n is the number nearest to x that the cell holds.
func (p *planner) clamped(n *node, w width) (x *node, c ir.Cell, ok bool) {
	x, limits := n, opt.Int32
	for range 2 {
		if !x.alike || !x.members[0].Op.Is(ir.Extreme) || !x.isNumber() {
			break
		}
		op, inner, bound := x.members[0].Op, p.arg(x, 0), p.arg(x, 1)
		asSigned := !op.Is(ir.Natural) || inner.Lo >= 0 && bound.Lo >= 0
		if !bound.fixed() || !asSigned {
			break
		}
		if op.Is(ir.Minimum) {
			limits.Hi = min(limits.Hi, bound.Lo)
		} else {
			limits.Lo = max(limits.Lo, bound.Lo)
		}
		x = inner
	}
	for c = w.cell(); x != n && c <= w.cell()+1; c++ {
		lo, hi := c.Limits()
		if max(x.Lo, lo) == max(x.Lo, limits.Lo) && min(x.Hi, hi) == min(x.Hi, limits.Hi) && limits.Lo < limits.Hi {
			return x, c, true
		}
	}
	return nil, 0, false
}

// saturating matches a clamped sum or difference.
func (p *planner) saturating(n *node, w width) way {
	sum, c, ok := p.clamped(n, w)
	if !ok || !sum.is(ir.OpAdd) && !sum.is(ir.OpSub) {
		return noWay
	}
	switch x, y := p.arg(sum, 0), p.arg(sum, 1); {
	case !x.fits(c):
	case y.fits(c) && sum.is(ir.OpAdd):
		return p.packed(n, ir.PackedAddSat, c, x, y)
	case y.fits(c):
		return p.packed(n, ir.PackedSubSat, c, x, y)
	}
	return noWay
}

func (p *planner) magnitude(n *node, w width, x *node) way {
	best, signed := noWay, w.cell()+1
	if x.is(ir.OpSub) {
		best = p.exactly(n, ir.PackedAbsDiff, w, p.arg(x, 0), p.arg(x, 1))
		best.cost += 2 * w.registers() // x86 takes three instructions
	}
	if !x.fits(signed) {
		return best
	}
	return cheaper(best, p.apply(n, w, 1, func(a values) *ir.Value { return p.Packed(ir.PackedAbsDiff, signed, a[0], p.Int(a[0].Type, 0)) }, x))
}

// shift returns the way of a PackedShl or PackedShr. Signed bytes have none.
func (p *planner) shift(n *node, op ir.Packing, c ir.Cell, x *node, count int64) way {
	w := widthOf(c)
	if count == 0 || count >= w.bits() || c == ir.S8 {
		return noWay
	}
	return p.apply(n, w, 2/w.registers(), func(a values) *ir.Value { return p.shifted(op, c, a[0], count) }, x)
}

func (p *planner) shifted(op ir.Packing, c ir.Cell, x *ir.Value, count int64) *ir.Value {
	switch {
	case count == 0:
		return x
	case count == 1 && op == ir.PackedShl:
		return p.Packed(ir.PackedAdd, c, x, x)
	case c != ir.U8:
		return p.Packed(op, c, x, p.Int(x.Type, count))
	case op == ir.PackedShl:
		return p.Imm(ir.OpAnd, p.Imm(ir.OpShl, x, count), c.Repeat(0xff<<count))
	}
	return p.Imm(ir.OpAnd, p.Imm(ir.OpShrU, x, count), c.Repeat(0xff>>count))
}

// shiftDown handles a shift to the right that keeps the sign.
func (p *planner) shiftDown(n *node, w width, x *node, count int64) way {
	if x.is(ir.OpShl) && p.arg(x, 1).fixed() && p.arg(x, 1).Lo == count { // it extends a sign
		inner, spare := p.arg(x, 0), count+w.bits()-32
		if spare <= 0 {
			return p.same(n, w, inner)
		}
		if w == shorts {
			return p.apply(n, w, 2, func(a values) *ir.Value {
				return p.shifted(ir.PackedShr, ir.S16, p.shifted(ir.PackedShl, ir.S16, a[0], spare), spare)
			}, inner)
		}
	}
	if count == 1 && x.is(ir.OpAdd) && p.arg(x, 0).is(ir.OpAdd) && p.arg(x, 1).Interval == (opt.Interval{Lo: 1, Hi: 1}) {
		if a, b := p.arg(p.arg(x, 0), 0), p.arg(p.arg(x, 0), 1); a.fits(w.cell()) && b.fits(w.cell()) {
			return p.packed(n, ir.PackedAverage, w.cell(), a, b)
		}
	}
	if c, ok := cellFor(w, x, x); ok {
		return p.shift(n, ir.PackedShr, c, x, count)
	}
	return noWay
}

// highBits handles a product of shorts that is shifted to the right.
func (p *planner) highBits(n *node, w width, product *node, count int64) way {
	if w != shorts || !product.is(ir.OpMul) || count == 0 {
		return noWay
	}
	x, y := p.arg(product, 0), p.arg(product, 1)
	c, ok := cellFor(w, x, y)
	// The shift must read the product's top bit as the cell does, if that reaches the result.
	if signed := n.is(ir.OpShrS) || product.Lo >= 0; !ok || count > 16 && (signed != c.Signed() && product.Lo < 0) {
		return noWay
	}
	if count >= 16 {
		return p.apply(n, w, 1.5, func(a values) *ir.Value {
			return p.shifted(ir.PackedShr, c, p.Packed(ir.PackedMulHi, c, a[0], a[1]), count-16)
		}, x, y)
	}
	return p.apply(n, w, 5, func(a values) *ir.Value {
		high, low := p.Packed(ir.PackedMulHi, c, a[0], a[1]), p.Packed(ir.PackedMul, c, a[0], a[1])
		return p.Op(ir.OpOr, p.shifted(ir.PackedShl, ir.U16, high, 16-count), p.shifted(ir.PackedShr, ir.U16, low, count))
	}, x, y)
}

// quotient multiplies by a reciprocal of 16 bits, if one is good enough for all that x can be.
func (p *planner) quotient(n, x *node, d int64) way {
	for shift := range int64(min(bits.Len64(uint64(d)), 16)) {
		scale := int64(1) << (16 + shift)
		m := (scale + d - 1) / d
		if m < 1<<16 && (m*d-scale)*x.Hi < scale {
			return p.apply(n, shorts, 2, func(a values) *ir.Value {
				return p.shifted(ir.PackedShr, ir.U16, p.Packed(ir.PackedMulHi, ir.U16, a[0], p.Int(a[0].Type, ir.U16.Repeat(m))), shift)
			}, x)
		}
	}
	return noWay
}
