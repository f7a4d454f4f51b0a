package thin

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A way computes a node at one width.
type way struct {
	step
	cost   cost
	node   *node
	width  width
	args   [3]*node // unused places are nil
	source width    // that a clamp shortens its argument from
}

var noWay = &way{cost: never}

// A step is what a way does. Most do it to each word of their arguments.
type step struct {
	recipe  recipe
	packing ir.Packing
	cell    ir.Cell
	count   int64 // of a shift
}

type recipe uint8

const (
	byLayout    recipe = iota // see layout.special
	byPhis                    // one for each word
	byNothing                 // the argument will do
	byPacking                 // of the two arguments
	byLogic                   // the node's own operation
	byBlend                   // of the second and third arguments, by the first
	byTest                    // the node's own comparison
	byMagnitude               // of a signed cell
	byShift                   // a PackedShl or PackedShr
	bySign                    // the sign is extended over the count of bits
	byProduct                 // the whole one of two shorts, shifted right
	byInverse                 // the product with the divisor's reciprocal, shifted right
)

// apply returns the way that gives each word of the arguments to so many instructions.
// Those that it does not have are nil.
//
//go:noinline
func (n *node) apply(w width, instructions cost, s step, x, y, z *node) *way {
	how := &way{step: s, cost: instructions * w.registers(), node: n, width: w, args: [...]*node{x, y, z}}
	for _, arg := range how.args {
		if arg != nil {
			how.cost += arg.share * arg.cost[w]
		}
	}
	return how
}

// costing returns a way that finds its arguments by itself.
//
//go:noinline
func (n *node) costing(w width, total cost, r recipe) *way {
	return &way{step: step{recipe: r}, cost: total, node: n, width: w}
}

func cheaper(a, b *way) *way {
	if b.cost < a.cost {
		return b
	}
	return a
}

// build takes a way.
func (p *planner) build(how *way) (out values) {
	switch how.recipe {
	case byLayout:
		return p.layout.buildSpecial(how)
	case byPhis:
		return p.buildPhis(how.node, how.width)
	}
	var in [len(how.args)]values
	for i, x := range how.args {
		if x != nil {
			in[i] = p.get(x, how.width)
		}
	}
	p.after(how.node.anchor)
	for j := 0; in[0][j] != nil; j++ {
		out[j] = p.buildWord(how, in[0][j], in[1][j], in[2][j])
	}
	return out
}

func (p *planner) buildPhis(n *node, w width) (out values) {
	t, count := p.layout.holder(w)
	p.after(n.anchor)
	for j := range count {
		out[j] = p.Emit(ir.OpPhi, t, 0)
	}
	lists.Push(&p.pending, func() {
		for i := range n.members[0].Args {
			for j, word := range p.get(p.arg(n, i), w) {
				if word != nil {
					lists.Push(&n.forms[w][j].Args, word)
				}
			}
		}
	})
	return out
}

// buildWord takes the step of a way, from one word of each argument.
func (p *planner) buildWord(how *way, x, y, z *ir.Value) *ir.Value {
	c, count := how.cell, how.count
	switch how.recipe {
	case byPacking:
		return p.Packed(how.packing, c, x, y)
	case byLogic:
		return p.Op(how.node.members[0].Op, x, y)
	case byBlend:
		return p.Op(ir.OpXor, p.Op(ir.OpAnd, p.Op(ir.OpXor, y, z), x), z)
	case byTest:
		return p.buildTest(how, x, y)
	case byMagnitude:
		return p.Packed(ir.PackedAbsDiff, c, x, p.Int(x.Type, 0))
	case byShift:
		return p.shifted(how.packing, c, x, count)
	case bySign:
		return p.extendSign(x, count)
	case byProduct:
		high := p.Packed(ir.PackedMulHi, c, x, y)
		if count >= 16 {
			return p.shifted(ir.PackedShr, c, high, count-16)
		}
		low := p.Packed(ir.PackedMul, c, x, y)
		return p.Op(ir.OpOr, p.shifted(ir.PackedShl, ir.U16, high, 16-count), p.shifted(ir.PackedShr, ir.U16, low, count))
	case byInverse:
		m := reciprocal(p.arg(how.node, 1).Lo, 16+count)
		return p.shifted(ir.PackedShr, ir.U16, p.Packed(ir.PackedMulHi, ir.U16, x, p.Int(x.Type, ir.U16.Repeat(m))), count)
	}
	return x
}

func (p *planner) buildTest(how *way, x, y *ir.Value) *ir.Value {
	op, c, left, right := how.node.members[0].Op, how.cell, how.args[0], how.args[1]
	switch _, most := c.Limits(); {
	case op == ir.OpEq:
		return p.Packed(ir.PackedEq, c, x, y)
	case op == ir.OpNe:
		return p.Not(p.Packed(ir.PackedEq, c, x, y))
	case op.Strict():
	case left.fixed() && 0 < left.Lo:
		x = p.Int(x.Type, c.Repeat(left.Lo-1))
	case right.fixed() && 0 <= right.Lo && right.Lo < most:
		y = p.Int(x.Type, c.Repeat(right.Lo+1))
	default:
		return p.Packed(ir.PackedEq, c, x, p.Packed(ir.PackedMin, c, x, y))
	}
	return p.Packed(ir.PackedLess, c, x, y)
}

// extendSign fills so many high bits of each short in x with the bit below them.
func (p *planner) extendSign(x *ir.Value, spare int64) *ir.Value {
	return p.shifted(ir.PackedShr, ir.S16, p.shifted(ir.PackedShl, ir.S16, x, spare), spare)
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
