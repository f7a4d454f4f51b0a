package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// scalarForm computes the base and the guard of v by its rule. For min(x, n), where
// x counts the lanes, the base is that of x and the guard is x + lanes - 1 <= n.
func (e *emitter) scalarForm(v *ir.Value) form {
	t := laneType(v.Type)
	f := form{base: e.apply(v, t, e.base), guard: e.Bool(true)}
	for _, x := range v.Args {
		e.need(&f, e.form(x).guard)
	}
	switch rule := e.an.Shape(v).Rule; rule {
	case shape.Plain:
		keepsZeros := t.IsInt() && v.HasImm(ir.OpAnd) && v.Args[1].Aux>>e.an.Shape(v.Args[0]).Zeros == 0
		if keepsZeros { // as for a local id, when a vector is a row of the group
			f.base = e.Int(t, 0)
		}
	case shape.PicksTrue:
		e.need(&f, e.base(v.Args[0]))
		f.base = e.base(v.Args[1])
	case shape.PicksFalse:
		e.need(&f, e.Not(e.base(v.Args[0])))
		f.base = e.base(v.Args[2])
	default:
		e.guardEnds(&f, v, rule)
	}
	return f
}

// need adds a condition to the guard of f.
//
//go:noinline
func (e *emitter) need(f *form, c *ir.Value) { f.guard = e.Op(ir.OpAnd, f.guard, c) }

// guardEnds applies a rule that looks at the first and last lanes of x, the
// argument of v that has a stride. The other argument, u, has none.
func (e *emitter) guardEnds(f *form, v *ir.Value, rule shape.Rule) {
	x, u := v.Args[0], v.Last()
	if e.an.Shape(x).Stride == 0 {
		x, u = u, x
	}
	span := e.an.Span(e.an.Shape(x))
	first, last := e.base(x), e.Imm(ir.OpAdd, e.base(x), span)
	low, high := first, last
	if span < 0 {
		low, high = last, first
	}
	atMost := ir.OpLeS // it reads numbers as v does
	if v.Op.Is(ir.Natural) || v.Op == ir.OpAnd {
		atMost = ir.OpLeU
	}
	inLastLane := func(y *ir.Value) *ir.Value {
		if y == x {
			return last
		}
		return e.base(y)
	}
	laneBits, _ := e.an.LaneBits(e.an.Shape(x))
	switch t := laneType(v.Type); {
	case rule == shape.Signed:
		f.base = e.Convert(ir.OpSExt, t, first)
		return
	case rule == shape.LowZeros:
		e.need(f, e.Imm(ir.OpEq, e.Imm(ir.OpAnd, e.base(u), laneBits), 0))
		return
	case rule == shape.LowOnes:
		e.need(f, e.Imm(ir.OpEq, e.Imm(ir.OpAnd, e.base(u), laneBits), laneBits))
		return
	case rule == shape.Constant && t == ir.Bool:
		e.need(f, e.Not(e.Op(ir.OpXor, f.base, e.apply(v, t, inLastLane))))
	case rule == shape.Constant:
		e.need(f, e.Op(ir.OpEq, f.base, e.apply(v, t, inLastLane)))
	case rule == shape.Steady:
		e.need(f, e.Imm(ir.OpEq, e.Op(ir.OpSub, e.apply(v, t, inLastLane), f.base), span))
	case rule == shape.Unclamped && v.Op.Is(ir.Minimum):
		f.base = first
		e.need(f, e.Op(atMost, high, e.base(u)))
	case rule == shape.Unclamped:
		f.base = first
		e.need(f, e.Op(atMost, e.base(u), low))
	}
	// The ends speak for the lanes between them only if x does not wrap on the way.
	if atMost == ir.OpLeU || !e.an.SafeFromWrap(x, false) {
		e.need(f, e.Op(atMost, low, high))
	}
}
