package thin

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

//go:noinline
func (n *node) packed(op ir.Packing, c ir.Cell, x, y *node) *way {
	return n.apply(widthOf(c), 1, step{recipe: byPacking, packing: op, cell: c}, x, y, nil)
}

// same is the way of a node that has the low bits of x.
func (n *node) same(w width, x *node) *way {
	return n.apply(w, 0, step{recipe: byNothing}, x, nil, nil)
}

// direct returns the way to do n's own operation at a narrow width.
func (p *planner) direct(n *node, w width) *way {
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
		return n.packed(ir.PackedAdd, w.cell(), x, y)
	case op == ir.OpSub:
		return n.packed(ir.PackedSub, w.cell(), x, y)
	case op == ir.OpMul && w == shorts:
		return n.packed(ir.PackedMul, ir.U16, x, y)
	case op == ir.OpAnd && y.fixed() && ^y.Lo&(1<<w.bits()-1) == 0:
		return n.same(w, x)
	case op.Is(ir.Logic):
		return n.apply(w, 1, step{recipe: byLogic}, x, y, nil)
	case op == ir.OpSelect:
		return n.choice(w, x, p.arg(n, 1), y)
	case op.Is(ir.IntTest):
		return n.comparison(w, op, x, y)
	case op.Is(ir.Extreme):
		return cheaper(n.extreme(w, op, x, y), p.saturating(n, w))
	case op == ir.OpAbs:
		return p.magnitude(n, w, x)
	case !y.fixed():
	case op == ir.OpShl:
		return n.shift(ir.PackedShl, w.cell(), x, y.Lo&31)
	case op == ir.OpShrS, op == ir.OpShrU && x.Lo >= 0:
		return cheaper(p.shiftDown(n, w, x, y.Lo&31), p.highBits(n, w, x, y.Lo&31))
	case op == ir.OpShrU && y.Lo&31 <= 16:
		return p.highBits(n, w, x, y.Lo&31)
	case op == ir.OpDivU && w == shorts && x.fits(ir.U16) && y.Lo > 1:
		return n.quotient(x, y.Lo)
	}
	return noWay
}

func (p *planner) phi(n *node, w width) *way {
	v := n.members[0]
	var total cost
	for i, from := range v.Block.Preds {
		if !from.Cold {
			x := p.arg(n, i)
			total += x.share * x.cost[w]
		}
	}
	return n.costing(w, total, byPhis)
}

func (n *node) choice(w width, c, yes, no *node) *way {
	instructions := cost(2)
	if yes.fixed() && no.fixed() {
		instructions = 1
	}
	return n.apply(w, instructions, step{recipe: byBlend}, c, yes, no)
}

// orderedCell returns the cell in which x and y are ordered as op orders them.
func orderedCell(w width, op ir.Op, x, y *node) (ir.Cell, bool) {
	c, ok := cellFor(w, x, y)
	if op.Is(ir.Natural) { // negative numbers come last at either width
		c = w.cell()
	}
	return c, ok && x.isNumber()
}

func (n *node) comparison(w width, op ir.Op, x, y *node) *way {
	if c, ok := orderedCell(w, op, x, y); ok {
		return n.apply(w, 1.5, step{recipe: byTest, cell: c}, x, y, nil)
	}
	return noWay
}

func (n *node) extreme(w width, op ir.Op, x, y *node) *way {
	switch c, ok := orderedCell(w, op, x, y); {
	case !ok:
		return noWay
	case op.Is(ir.Minimum):
		return n.packed(ir.PackedMin, c, x, y)
	default:
		return n.packed(ir.PackedMax, c, x, y)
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
func (p *planner) saturating(n *node, w width) *way {
	sum, c, ok := p.clamped(n, w)
	if !ok || !sum.is(ir.OpAdd) && !sum.is(ir.OpSub) {
		return noWay
	}
	switch x, y := p.arg(sum, 0), p.arg(sum, 1); {
	case !x.fits(c):
	case y.fits(c) && sum.is(ir.OpAdd):
		return n.packed(ir.PackedAddSat, c, x, y)
	case y.fits(c):
		return n.packed(ir.PackedSubSat, c, x, y)
	}
	return noWay
}

func (p *planner) magnitude(n *node, w width, x *node) *way {
	best, signed := noWay, w.cell()+1
	if x.is(ir.OpSub) {
		a, b := p.arg(x, 0), p.arg(x, 1)
		if c, ok := cellFor(w, a, b); ok {
			best = n.packed(ir.PackedAbsDiff, c, a, b)
			best.cost += 2 * w.registers() // x86 takes three instructions
		}
	}
	if !x.fits(signed) {
		return best
	}
	return cheaper(best, n.apply(w, 1, step{recipe: byMagnitude, cell: signed}, x, nil, nil))
}

// shift returns the way of a PackedShl or PackedShr. Signed bytes have none.
func (n *node) shift(op ir.Packing, c ir.Cell, x *node, count int64) *way {
	w := widthOf(c)
	if count == 0 || count >= w.bits() || c == ir.S8 {
		return noWay
	}
	return n.apply(w, 2/w.registers(), step{byShift, op, c, count}, x, nil, nil)
}

// shiftDown handles a shift to the right that keeps the sign.
func (p *planner) shiftDown(n *node, w width, x *node, count int64) *way {
	if x.is(ir.OpShl) && p.arg(x, 1).fixed() && p.arg(x, 1).Lo == count { // it extends a sign
		inner, spare := p.arg(x, 0), count+w.bits()-32
		if spare <= 0 {
			return n.same(w, inner)
		}
		if w == shorts {
			return n.apply(w, 2, step{recipe: bySign, count: spare}, inner, nil, nil)
		}
	}
	if count == 1 && x.is(ir.OpAdd) && p.arg(x, 0).is(ir.OpAdd) && p.arg(x, 1).Interval == (opt.Interval{Lo: 1, Hi: 1}) {
		if a, b := p.arg(p.arg(x, 0), 0), p.arg(p.arg(x, 0), 1); a.fits(w.cell()) && b.fits(w.cell()) {
			return n.packed(ir.PackedAverage, w.cell(), a, b)
		}
	}
	if c, ok := cellFor(w, x, x); ok {
		return n.shift(ir.PackedShr, c, x, count)
	}
	return noWay
}

// highBits handles a product of shorts that is shifted to the right.
func (p *planner) highBits(n *node, w width, product *node, count int64) *way {
	if w != shorts || !product.is(ir.OpMul) || count == 0 {
		return noWay
	}
	x, y := p.arg(product, 0), p.arg(product, 1)
	c, ok := cellFor(w, x, y)
	// The shift must read the product's top bit as the cell does, if that reaches the result.
	if signed := n.is(ir.OpShrS) || product.Lo >= 0; !ok || count > 16 && (signed != c.Signed() && product.Lo < 0) {
		return noWay
	}
	instructions := cost(5)
	if count >= 16 { // the high half is enough
		instructions = 1.5
	}
	return n.apply(w, instructions, step{recipe: byProduct, cell: c, count: count}, x, y, nil)
}

// quotient multiplies by a reciprocal of 16 bits, if one is good enough for all that x can be.
func (n *node) quotient(x *node, d int64) *way {
	for shift := range int64(min(bits.Len64(uint64(d)), 16)) {
		m, scale := reciprocal(d, 16+shift), int64(1)<<(16+shift)
		if m < 1<<16 && (m*d-scale)*x.Hi < scale {
			return n.apply(shorts, 2, step{recipe: byInverse, count: shift}, x, nil, nil)
		}
	}
	return noWay
}

// reciprocal returns 1/d with so many bits after the point, rounded up.
func reciprocal(d, places int64) int64 { return (1<<places + d - 1) / d }
