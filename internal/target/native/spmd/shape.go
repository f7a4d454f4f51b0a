package spmd

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// shape says how a value differs between the lanes. Unless it is varying, lane
// i holds base + i*stride, for a scalar base. A guarded shape holds only when a
// scalar test passes, as for a clamped index away from the edges.
type shape struct {
	kind   kind
	rule   rule
	zeros  uint8 // low bits of the base that are zero
	depth  uint8 // the length of the chain of guarded values that ends here
	stride int64
}

type kind uint8

const (
	unknown kind = iota
	exact
	guarded
	varying
)

// rule says how to compute a value's base and guard; see emitter.scalarForm.
// Below, x is the argument with a stride and u the one without.
type rule uint8

const (
	plain     rule = iota // the operation on the bases
	signed                // an extension of x that is known not to be negative
	unwrapped             // x must not wrap between the first lane and the last
	constant              // the operation must also give the same at both ends
	steady                // it must also differ by the span between the ends
	unclamped             // all of x must be on the near side of u
	lowZeros              // u must have zeros where the lanes of x differ
	lowOnes               // it must have ones there
	picksTrue             // the condition must be true
	picksFalse
)

const (
	maxDepth  = 24
	maxStride = 1 << 20
)

var anyShape = shape{kind: varying}

func (s shape) uniform() bool { return s.kind == exact && s.stride == 0 }

func (a *analysis) shape(v *ir.Value) shape {
	if v.Block == nil {
		return shape{kind: exact, zeros: uint8(a.facts.Zeros(v))}
	}
	return a.shapes[v.ID]
}

// span returns the difference between the last lane and the first.
func (a *analysis) span(s shape) int64 { return s.stride * int64(a.lanes-1) }

func (a *analysis) update(v *ir.Value) {
	s := a.derive(v)
	if s.kind == varying || s.depth > maxDepth || max(s.stride, -s.stride) > maxStride {
		s = anyShape
	} else if s.uniform() {
		s.zeros = uint8(a.facts.Zeros(v))
	}
	if s != a.shapes[v.ID] {
		a.shapes[v.ID] = s
		a.changed = a.changed || a.Of(v.Block) != nil
	}
}

func (a *analysis) derive(v *ir.Value) shape {
	switch {
	case a.lanes == 1:
		return shape{kind: exact}
	case v.Op == ir.OpPhi:
		return a.merge(v)
	case v.Op == ir.OpItem && int(v.Aux&3) == a.along:
		if a.lanes == 0 {
			return anyShape
		}
		return shape{kind: exact, stride: 1, zeros: uint8(bits.TrailingZeros(uint(a.lanes)))}
	case v.Op == ir.OpLeave:
		if s := a.shape(v.Args[0]); s.kind == exact && !a.staggered(v.Args[0].Block, v.Block) {
			return shape{kind: exact, stride: s.stride, zeros: s.zeros}
		}
	case v.Op == ir.OpRestore && a.slots[v.Aux].shared, v.Op == ir.OpAcross:
		return shape{kind: exact}
	case v.Op == ir.OpLoad:
		if a.shape(v.Args[0]).uniform() && a.shape(v.Args[1]).uniform() && !a.mayBePrivate(v.Args[0]) &&
			(a.lanes > 0 || v.Flags&ir.Volatile == 0) {
			return shape{kind: exact}
		}
	case v.Op.Pure():
		return a.compute(v)
	}
	return anyShape
}

// mayBePrivate reports whether each work-item may have its own copy of a region.
func (k *kernel) mayBePrivate(region *ir.Value) bool {
	private := func(r *ir.Region) bool { return r.Space == ir.Private && r.Origin == ir.Scratch }
	if region.IsConst() {
		return private(&k.regions[region.Aux])
	}
	for i := range k.regions {
		if k.memory.Escapes[i] && private(&k.regions[i]) {
			return true
		}
	}
	return false
}

func (a *analysis) merge(phi *ir.Value) shape {
	s := a.shapes[phi.ID]
	if a.flow(phi.Block).gathering {
		return anyShape
	}
	for _, x := range phi.Args {
		switch t := a.shape(x); {
		case t.kind == unknown:
		case t.kind != exact || s.kind == varying || s.kind == exact && s.stride != t.stride:
			return anyShape
		case s.kind == unknown:
			s = shape{kind: exact, stride: t.stride, zeros: t.zeros}
		default:
			s.zeros = min(s.zeros, t.zeros)
		}
	}
	return s
}

// compute derives the shape of a pure operation from those of its arguments.
func (a *analysis) compute(v *ir.Value) shape {
	s, strided := shape{kind: exact}, 0
	for _, x := range v.Args {
		t := a.shape(x)
		s.kind, s.depth = max(s.kind, t.kind), max(s.depth, t.depth)
		if t.stride != 0 {
			strided++
		}
	}
	if s.kind == varying || s.kind == guarded && v.Type.IsFloat() {
		return anyShape
	}
	if t, ok := a.linear(v, strided); ok {
		s.rule, s.stride, s.zeros = t.rule, t.stride, min(t.zeros, 64)
	} else if strided > 0 {
		return anyShape
	}
	if s.rule > signed {
		s.kind = guarded
	}
	if s.kind == guarded {
		s.depth++
	}
	return s
}

// linear gives the rule, stride and zeros of v, if it has a rule.
func (a *analysis) linear(v *ir.Value, strided int) (shape, bool) {
	if len(v.Args) == 0 {
		return shape{}, false
	}
	x, y := a.shape(v.Args[0]), a.shape(v.Args[len(v.Args)-1])
	if n, ok := v.Factor(); ok {
		zeros := x.zeros + uint8(bits.TrailingZeros64(uint64(n)))
		return shape{stride: x.stride * n, zeros: zeros}, -maxStride <= n && n <= maxStride
	}
	switch op := v.Op; {
	case op == ir.OpAdd:
		return shape{stride: x.stride + y.stride, zeros: min(x.zeros, y.zeros)}, true
	case op == ir.OpSub:
		return shape{stride: x.stride - y.stride, zeros: min(x.zeros, y.zeros)}, true
	case op == ir.OpMul:
		return shape{zeros: x.zeros + y.zeros}, strided == 0
	case op == ir.OpTrunc, (op == ir.OpSExt || op == ir.OpZExt) && strided == 0:
		return shape{stride: x.stride, zeros: x.zeros}, true
	case op == ir.OpSExt || op == ir.OpZExt:
		s := shape{rule: unwrapped, stride: x.stride, zeros: x.zeros}
		if a.safeFromWrap(v.Args[0], op == ir.OpZExt) {
			s.rule = signed
		}
		return s, true
	case op == ir.OpSelect && strided > 0:
		return pick(a.shape(v.Args[1]), y), true
	case strided != 1:
		return shape{}, false
	case op >= ir.OpLtS && op <= ir.OpLeU:
		return shape{rule: constant}, true
	case op >= ir.OpMinS && op <= ir.OpMaxU:
		return shape{rule: unclamped, stride: x.stride + y.stride}, true
	case op >= ir.OpAnd && op <= ir.OpXor && y.stride > 0:
		return a.bitwise(op, y, v.Args[0])
	case op >= ir.OpAnd && op <= ir.OpXor && x.stride > 0:
		return a.bitwise(op, x, v.Args[1])
	case (op >= ir.OpDivS && op <= ir.OpRemU || op == ir.OpShrS || op == ir.OpShrU) && x.stride > 0:
		return a.divided(op, x, v.Args[1])
	}
	return shape{}, false
}

// safeFromWrap reports whether the lanes of x, read as signed numbers, rise or
// fall evenly, and whether the active ones are not negative if natural is set.
// Idle lanes may be outside x's range, but not by more than the span.
func (a *analysis) safeFromWrap(x *ir.Value, natural bool) bool {
	r, whole, span := a.facts.Range(x), opt.Whole(x.Type), a.span(a.shape(x))
	span = max(span, -span)
	return r.Within(opt.Interval{Lo: whole.Lo + span, Hi: whole.Hi - span}) && (!natural || r.Lo >= 0)
}

// pick gives the shape of a select. If the arms' strides differ, it bets on
// the one that rises: the other is usually a border or its mirror image.
func pick(yes, no shape) shape {
	switch {
	case yes.stride == no.stride:
		return shape{stride: yes.stride, zeros: min(yes.zeros, no.zeros)}
	case yes.stride > 0 || no.stride == 0:
		return shape{rule: picksTrue, stride: yes.stride, zeros: yes.zeros}
	}
	return shape{rule: picksFalse, stride: no.stride, zeros: no.zeros}
}

// laneBits returns a mask of the low bits in which the lanes of x differ, and
// whether the base has zeros there, so that the other bits are uniform.
func (a *analysis) laneBits(x shape) (mask int64, aligned bool) {
	n := bits.Len64(uint64(a.span(x)))
	return 1<<n - 1, int(x.zeros) >= n
}

func (a *analysis) bitwise(op ir.Op, x shape, u *ir.Value) (shape, bool) {
	low, aligned := a.laneBits(x)
	kept := shape{stride: x.stride, zeros: uint8(bits.Len64(uint64(low)))}
	n := u.Int()
	switch {
	case !u.IsConst() && op == ir.OpAnd:
		kept.rule = lowOnes
	case !u.IsConst():
		kept.rule = lowZeros
	case aligned && op == ir.OpAnd && n&low == 0:
		kept.stride = 0
	case aligned && op == ir.OpAnd && n&low == low, aligned && op != ir.OpAnd && n&low == 0:
	case op == ir.OpAnd:
		return shape{rule: steady, stride: x.stride}, n >= low && n&(n+1) == 0
	default:
		spare := min(int(x.zeros), bits.TrailingZeros64(uint64(x.stride)))
		return shape{stride: x.stride}, n >= 0 && n>>spare == 0
	}
	return kept, aligned
}

func (a *analysis) divided(op ir.Op, x shape, u *ir.Value) (shape, bool) {
	s := shape{rule: constant}
	if op == ir.OpRemS || op == ir.OpRemU {
		s = shape{rule: steady, stride: x.stride}
	}
	if !u.IsConst() {
		return s, true
	}
	d, shift := u.Int(), op == ir.OpShrS || op == ir.OpShrU
	if shift {
		d = 1 << min(d, 62)
	}
	low, aligned := a.laneBits(x)
	switch {
	case d > 0 && aligned && d&low == 0 && op != ir.OpDivS && op != ir.OpRemS:
		s.rule = plain
		if s.stride != 0 {
			s.zeros = uint8(bits.Len64(uint64(low)))
		}
	case shift && x.stride%d == 0:
		return shape{rule: unwrapped, stride: x.stride / d}, true
	}
	return s, d > a.span(x)
}
