// Package legal rewrites the operations that a machine lacks in terms of those
// that it has.
//
// Every machine must provide: on scalar integers, all arithmetic but Abs and
// the remainders; on vectors of integers, sums, products, logic, logical
// shifts, rotations, comparisons and extremes, and for 32 bits also ShrS, Abs and
// MulHi; all float arithmetic but RSqrt; and signed conversions to and from I32.
package legal

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// Target is what legalising needs to know of a machine.
type Target struct {
	// Has reports whether the machine does v, beyond what all machines must.
	Has func(v *ir.Value) bool
	// Align is the alignment that a streaming store needs.
	Align int64
}

// Pass returns the pass for t.
func (t Target) Pass() opt.Pass {
	return opt.Pass{Name: "legalise", Run: func(f *ir.Func, _ *opt.Config) bool {
		var x *expander
		t.groupDots(f)
		highHalves := findHighHalves(f)
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if x == nil {
				x = &expander{b, t, highHalves}
				b.Number = x.expand // so that expansions are expanded too
			}
			return x.stream(v)
		})
		return true
	}}
}

type expander struct {
	b *ir.Builder
	Target
	highHalves map[*ir.Value]*ir.Value // see findHighHalves
}

func (e *expander) expand(v *ir.Value) *ir.Value {
	if len(v.Args) == 0 || e.Has(v) {
		return v
	}
	var w *ir.Value
	switch op, x := v.Op, v.Args[0]; {
	case op.Is(ir.Division):
		w = e.divide(op, x, v.Args[1])
	case op.Is(ir.Conversion):
		w = e.convert(v, x)
	case op == ir.OpPacked:
		w = e.packed(v, x, v.Args[1])
	case op == ir.OpAdd:
		w = e.accumulate(x, v.Args[1])
	case op == ir.OpRSqrt:
		w = e.rsqrt(x)
	case op == ir.OpSelect && v.Type == ir.Bool.Vector():
		w = e.b.Op(ir.OpOr, e.b.Op(ir.OpAnd, x, v.Args[1]), e.b.Op(ir.OpAnd, e.b.Not(x), v.Args[2]))
	case v.Type.IsInt():
		w = e.integer(v, x)
	}
	return cmp.Or(w, v)
}

// shortcut gives a t the short way if all lanes are small, as most longs are, and else the long way.
func (e *expander) shortcut(t ir.Type, small *ir.Value, short, long func() *ir.Value) *ir.Value {
	result := e.b.Func.NewVar(t)
	e.b.IfElse(e.b.Emit(ir.OpAll, ir.Bool, 0, small), func() { e.b.Set(result, short()) }, func() { e.b.Set(result, long()) })
	return e.b.Get(result)
}

// stream lets a store bypass the cache only if its address is aligned.
func (e *expander) stream(v *ir.Value) *ir.Value {
	if v.Flags&ir.Stream == 0 || v.Op == ir.OpReadRows {
		return nil
	}
	emit := func(flags ir.Flags) func() {
		return func() { e.b.EmitFlags(v.Op, v.Type, v.Aux, flags, v.Args...) }
	}
	e.b.IfElse(e.b.Imm(ir.OpEq, e.b.Imm(ir.OpAnd, v.Args[0], e.Align-1), 0), emit(v.Flags), emit(v.Flags&^ir.Stream))
	return e.b.Bool(false)
}

// rsqrt refines the machine's guess with a step of the second order. Where
// there is no guess, for zero, subnormals and infinity, it divides.
func (e *expander) rsqrt(x *ir.Value) *ir.Value {
	t := x.Type
	exact := func() *ir.Value { return e.b.Op(ir.OpFDiv, e.b.Float(t, 1), e.b.Unary(ir.OpSqrt, x)) }
	if t.Wide() {
		return exact()
	}
	y := e.b.Emit(ir.OpRSqrtGuess, t, 0, x)
	miss := e.b.Apply(ir.OpFMA, e.b.Unary(ir.OpFNeg, e.b.Op(ir.OpFMul, x, y)), y, e.b.Float(t, 1))
	step := e.b.Apply(ir.OpFMA, miss, e.b.Float(t, 0.375), e.b.Float(t, 0.5))
	refined := e.b.Apply(ir.OpFMA, e.b.Op(ir.OpFMul, y, miss), step, y)
	good := e.b.Op(ir.OpFLt, e.b.Unary(ir.OpFAbs, miss), e.b.Float(t, 1))
	result, all := e.b.Let(refined), good
	if t.IsVector() {
		all = e.b.Emit(ir.OpAll, ir.Bool, 0, good)
	}
	e.b.If(e.b.Not(all), func() {
		e.b.Block.Cold = true
		e.b.Set(result, e.b.Select(good, refined, exact()))
	})
	return e.b.Get(result)
}
