// Package shape finds how the values of a kernel differ between neighbouring
// work-items, and where those go different ways.
//
//	n                  uniform
//	4 * id + n         exact, with a stride of 4
//	min(id, n)         guarded: a stride of 1 as long as the last lane is below n
//	a[id]              varying
package shape

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Shape says how a value differs between the lanes. Unless it is varying, lane
// i holds base + i*stride, for a scalar base. A guarded shape holds only when a
// scalar test passes, as for a clamped index away from the edges.
type Shape struct {
	Kind   Kind
	Rule   Rule
	Zeros  uint8 // low bits of the base that are zero
	Depth  uint8 // the length of the chain of guarded values that ends here
	Stride int64
}

// Kind says how much is known of the lanes.
type Kind uint8

// The kinds, each weaker than the last.
const (
	unknown Kind = iota
	Exact
	Guarded
	Varying
)

// Rule says how to compute a value's base and guard; the emitter does that.
// Below, x is the argument with a stride and u the one without.
type Rule uint8

// The rules. Those after Signed need a guard.
const (
	Plain     Rule = iota // the operation on the bases
	Signed                // an extension of x that is known not to be negative
	Unwrapped             // x must not wrap between the first lane and the last
	Constant              // the operation must also give the same at both ends
	Steady                // it must also differ by the span between the ends
	Unclamped             // all of x must be on the near side of u
	LowZeros              // u must have zeros where the lanes of x differ
	LowOnes               // it must have ones there
	PicksTrue             // the condition must be true
	PicksFalse
)

const (
	maxDepth  = 24
	maxStride = 1 << 20
)

var anyShape = Shape{Kind: Varying}

// Uniform reports whether all lanes are alike.
func (s Shape) Uniform() bool { return s.Kind == Exact && s.Stride == 0 }

// Uniform reports whether v is the same in all lanes.
//
//go:noinline
func (a *Analysis) Uniform(v *ir.Value) bool { return a.Shape(v).Uniform() }

// Shape returns that of v.
func (a *Analysis) Shape(v *ir.Value) Shape {
	if v.Block == nil {
		return Shape{Kind: Exact, Zeros: uint8(a.Facts.Zeros(v))}
	}
	return a.shapes[v.ID]
}

// Span returns the difference between the last lane and the first.
func (a *Analysis) Span(s Shape) int64 { return s.Stride * int64(a.lanes-1) }

func (a *Analysis) update(v *ir.Value) {
	s := a.derive(v)
	tooMuch := s.Depth > maxDepth || max(s.Stride, -s.Stride) > maxStride
	if s.Kind == Varying || tooMuch {
		s = anyShape
	} else if s.Uniform() {
		s.Zeros = uint8(a.Facts.Zeros(v))
	}
	if s != a.shapes[v.ID] {
		a.shapes[v.ID] = s
		a.changed = a.changed || a.Of(v.Block) != nil // outside loops, all its users are yet to come
	}
}

func (a *Analysis) derive(v *ir.Value) Shape {
	switch {
	case a.lanes == 1:
		return Shape{Kind: Exact}
	case v.Op == ir.OpPhi:
		return a.merge(v)
	case v.Op == ir.OpItem && v.Coordinate() == a.along:
		if a.lanes == WholeGroup {
			return anyShape
		}
		return Shape{Kind: Exact, Stride: 1, Zeros: uint8(bits.TrailingZeros(uint(a.lanes)))}
	case v.Op == ir.OpLeave:
		if s := a.Shape(v.Args[0]); s.Kind == Exact && !a.Staggered(v.Args[0].Block, v.Block) {
			return Shape{Kind: Exact, Stride: s.Stride, Zeros: s.Zeros}
		}
	case v.Flags&ir.Shared != 0, v.Op == ir.OpAcross && (a.lanes != WholeGroup || a.Uniform(v.Args[0])):
		return Shape{Kind: Exact}
	case ir.IsCollective(v):
		if a.lanes != WholeGroup && a.sharedByLanes(v) {
			return Shape{Kind: Exact}
		}
	case v.Op == ir.OpLoad:
		samePlace := a.Uniform(v.Args[0]) && a.Uniform(v.Args[1]) && !a.MayBePrivate(v.Args[0])
		mayChange := a.lanes == WholeGroup && v.Flags&ir.Volatile != 0 // between one vector and the next
		if samePlace && !mayChange {
			return Shape{Kind: Exact}
		}
	case v.Op.Pure():
		return a.compute(v)
	}
	return anyShape
}

// sharedByLanes reports whether a collective operation gives all of a sub-group one result.
func (a *Analysis) sharedByLanes(v *ir.Value) bool {
	switch v.Op {
	case ir.OpShuffle:
		return a.Uniform(v.Args[1])
	case ir.OpCombine:
		return v.Combination().Cluster == a.f.SubGroup
	}
	return true
}

// MayBePrivate reports whether each work-item may have its own copy of a region.
// One that is not a constant can be any that is pinned.
func (a *Analysis) MayBePrivate(region *ir.Value) bool {
	if region.IsConst() {
		return a.f.Regions[region.Aux].PerItem()
	}
	return lists.Any(a.f.Regions, func(r ir.Region) bool { return r.Pinned && r.PerItem() })
}

// merge gives the shape of a phi. One that is not yet known along a back edge is hoped to agree.
func (a *Analysis) merge(phi *ir.Value) Shape {
	s := a.shapes[phi.ID]
	if a.Flow(phi.Block).Gathering {
		return anyShape
	}
	for _, x := range phi.Args {
		t := a.Shape(x)
		agrees := s.Kind == unknown || s.Kind == Exact && s.Stride == t.Stride
		switch {
		case t.Kind == unknown:
		case t.Kind != Exact || !agrees:
			return anyShape
		case s.Kind == unknown:
			s = Shape{Kind: Exact, Stride: t.Stride, Zeros: t.Zeros}
		default:
			s.Zeros = min(s.Zeros, t.Zeros)
		}
	}
	return s
}

// compute derives the shape of a pure operation from those of its arguments.
func (a *Analysis) compute(v *ir.Value) Shape {
	s, strided := Shape{Kind: Exact}, 0
	for _, x := range v.Args {
		t := a.Shape(x)
		s.Kind, s.Depth = max(s.Kind, t.Kind), max(s.Depth, t.Depth)
		if t.Stride != 0 {
			strided++
		}
	}
	if s.Kind == Varying || s.Kind == Guarded && v.Type.IsFloat() {
		return anyShape
	}
	if t, ok := a.linear(v, strided); ok {
		s.Rule, s.Stride, s.Zeros = t.Rule, t.Stride, min(t.Zeros, 64)
	} else if strided > 0 {
		return anyShape
	}
	if s.Rule > Signed {
		s.Kind = Guarded
	}
	if s.Kind == Guarded {
		s.Depth++
	}
	return s
}

// linear gives the rule, stride and zeros of v, if it has a rule. So many of its
// arguments have a stride.
func (a *Analysis) linear(v *ir.Value, strided int) (Shape, bool) {
	if len(v.Args) == 0 {
		return Shape{}, false
	}
	x, y := a.Shape(v.Args[0]), a.Shape(v.Last())
	if n, ok := v.Factor(); ok {
		zeros := x.Zeros + uint8(bits.TrailingZeros64(uint64(n)))
		return Shape{Stride: x.Stride * n, Zeros: zeros}, -maxStride <= n && n <= maxStride
	}
	divides := v.Op.Is(ir.Division) || v.Op == ir.OpShrS || v.Op == ir.OpShrU
	switch op := v.Op; {
	case op == ir.OpAdd:
		return Shape{Stride: x.Stride + y.Stride, Zeros: min(x.Zeros, y.Zeros)}, true
	case op == ir.OpSub:
		return Shape{Stride: x.Stride - y.Stride, Zeros: min(x.Zeros, y.Zeros)}, true
	case op == ir.OpMul:
		return Shape{Zeros: x.Zeros + y.Zeros}, strided == 0
	case op == ir.OpTrunc, op.Is(ir.Extension) && strided == 0:
		return Shape{Stride: x.Stride, Zeros: x.Zeros}, true
	case op.Is(ir.Extension):
		s := Shape{Rule: Unwrapped, Stride: x.Stride, Zeros: x.Zeros}
		if a.SafeFromWrap(v.Args[0], op == ir.OpZExt) {
			s.Rule = Signed
		}
		return s, true
	case op == ir.OpSelect && strided > 0:
		return pick(a.Shape(v.Args[1]), y), true
	case strided != 1: // the rest need one argument that is uniform
		return Shape{}, false
	case op.Is(ir.Order):
		return Shape{Rule: Constant}, true
	case op.Is(ir.Extreme):
		return Shape{Rule: Unclamped, Stride: x.Stride + y.Stride}, true
	case op.Is(ir.Logic) && y.Stride > 0:
		return a.bitwise(op, y, v.Args[0])
	case op.Is(ir.Logic) && x.Stride > 0:
		return a.bitwise(op, x, v.Args[1])
	case divides && x.Stride > 0:
		return a.divided(op, x, v.Args[1])
	}
	return Shape{}, false
}

// SafeFromWrap reports whether the lanes of x, read as signed numbers, rise or
// fall evenly, and whether the active ones are not negative if natural is set.
// Idle lanes may be outside x's range, but not by more than the span.
func (a *Analysis) SafeFromWrap(x *ir.Value, natural bool) bool {
	r, whole, span := a.Facts.Range(x), opt.Whole(x.Type), a.Span(a.Shape(x))
	span = max(span, -span)
	return r.Within(opt.Interval{Lo: whole.Lo + span, Hi: whole.Hi - span}) && (!natural || r.Lo >= 0)
}

// pick gives the shape of a select. If the arms' strides differ, it bets on
// the one that rises: the other is usually a border or its mirror image.
func pick(yes, no Shape) Shape {
	switch {
	case yes.Stride == no.Stride:
		return Shape{Stride: yes.Stride, Zeros: min(yes.Zeros, no.Zeros)}
	case yes.Stride > 0 || no.Stride == 0:
		return Shape{Rule: PicksTrue, Stride: yes.Stride, Zeros: yes.Zeros}
	}
	return Shape{Rule: PicksFalse, Stride: no.Stride, Zeros: no.Zeros}
}

// LaneBits returns a mask of the low bits in which the lanes of x differ, and
// whether the base has zeros there, so that the other bits are uniform.
func (a *Analysis) LaneBits(x Shape) (mask int64, aligned bool) {
	n := bits.Len64(uint64(a.Span(x)))
	return 1<<n - 1, int(x.Zeros) >= n
}

// bitwise gives the shape of x and, or or xor the uniform u. The stride survives
// if the bits in which the lanes differ do.
func (a *Analysis) bitwise(op ir.Op, x Shape, u *ir.Value) (Shape, bool) {
	low, aligned := a.LaneBits(x)
	kept := Shape{Stride: x.Stride, Zeros: uint8(bits.Len64(uint64(low)))}
	n := u.Int()
	clears := op == ir.OpAnd && n&low == 0
	keeps := op == ir.OpAnd && n&low == low || op != ir.OpAnd && n&low == 0
	switch {
	case !u.IsConst() && op == ir.OpAnd:
		kept.Rule = LowOnes
	case !u.IsConst():
		kept.Rule = LowZeros
	case aligned && clears:
		kept.Stride = 0
	case aligned && keeps:
	case op == ir.OpAnd: // a remainder by a power of two
		return Shape{Rule: Steady, Stride: x.Stride}, n >= low && n&(n+1) == 0
	default: // n may fill low bits that are zero in every lane
		spare := min(int(x.Zeros), bits.TrailingZeros64(uint64(x.Stride)))
		return Shape{Stride: x.Stride}, n >= 0 && n>>spare == 0
	}
	return kept, aligned
}

// divided gives the shape of a quotient or remainder of x by the uniform u. It bets
// that no multiple of u lies among the lanes.
func (a *Analysis) divided(op ir.Op, x Shape, u *ir.Value) (Shape, bool) {
	s := Shape{Rule: Constant}
	if op == ir.OpRemS || op == ir.OpRemU {
		s = Shape{Rule: Steady, Stride: x.Stride}
	}
	if !u.IsConst() {
		return s, true
	}
	d, shift := u.Int(), op == ir.OpShrS || op == ir.OpShrU
	if shift {
		d = 1 << min(d, 62)
	}
	low, aligned := a.LaneBits(x)
	sure := aligned && d > 0 && d&low == 0 // the multiples fall between vectors
	switch {
	case sure && (shift || op.Is(ir.Natural)):
		s.Rule = Plain
		if s.Stride != 0 {
			s.Zeros = uint8(bits.Len64(uint64(low)))
		}
	case shift && x.Stride%d == 0:
		return Shape{Rule: Unwrapped, Stride: x.Stride / d}, true
	}
	return s, d > a.Span(x)
}
