package opt

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// Interval is the signed integers from Lo to Hi.
type Interval struct{ Lo, Hi int64 }

// Int32 holds the values of an I32.
var Int32 = Interval{math.MinInt32, math.MaxInt32}

// Within reports whether all of r is in s.
//
//go:noinline
func (r Interval) Within(s Interval) bool { return s.Lo <= r.Lo && r.Hi <= s.Hi }

func (r Interval) union(s Interval) Interval { return Interval{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// Whole returns the values of an integer type.
//
//go:noinline
func Whole(t ir.Type) Interval {
	if t.Wide() {
		return Interval{math.MinInt64, math.MaxInt64}
	}
	return Int32
}

// Facts finds what is always true of integer values. It trusts nothing that a
// kernel could make false, such as the flag NoWrap, since checks on memory are
// dropped on its word. The zero Facts is ready for use.
type Facts struct {
	known  []fact
	places []int32 // by value ID: 1 + an index in known, or 0. Most values are never asked about.
}

type fact struct {
	Interval
	zeros uint8
	exact bool // computing it did not wrap
}

// factsForRewrite finds the ranges of f's counters now, since a rewrite takes
// away the branches that bound them while it runs.
func factsForRewrite(f *ir.Func) *Facts {
	k := new(Facts)
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			k.of(phi)
		}
	}
	return k
}

// Range returns the values that v can have.
//
//go:noinline
func (k *Facts) Range(v *ir.Value) Interval { return k.of(v).Interval }

// Zeros returns how many low bits of v are always zero.
func (k *Facts) Zeros(v *ir.Value) int { return int(k.of(v).zeros) }

func (k *Facts) of(v *ir.Value) fact {
	v = v.Resolve()
	if v.IsConst() {
		return fact{Interval{v.Int(), v.Int()}, uint8(min(bits.TrailingZeros64(v.Aux), v.Type.Bits())), true}
	}
	if int(v.ID) < len(k.places) && k.places[v.ID] != 0 {
		return k.known[k.places[v.ID]-1]
	}
	f := fact{Interval: Whole(v.Type)}
	if v.Type.IsInt() {
		*k.entry(v) = f // what a cycle of phis sees
		if r, ok := k.interval(v); ok && r.Within(f.Interval) {
			f.Interval, f.exact = r, true
		}
		f.zeros = uint8(min(k.zeros(v), v.Type.Bits()))
		*k.entry(v) = f
	}
	return f
}

// entry returns the place of v's fact, which is good until the next call.
func (k *Facts) entry(v *ir.Value) *fact {
	if id := int(v.ID); id >= len(k.places) {
		k.places = append(k.places, make([]int32, max(id+1-len(k.places), len(k.places)))...)
	}
	if k.places[v.ID] == 0 {
		if n := len(k.known); n == cap(k.known) { // append would grow it by only a quarter
			k.known = slices.Grow(k.known, max(n, 16))
		}
		k.known = append(k.known, fact{})
		k.places[v.ID] = int32(len(k.known))
	}
	return &k.known[k.places[v.ID]-1]
}

func (k *Facts) zeros(v *ir.Value) int {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpOr, ir.OpXor, ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return min(k.Zeros(v.Args[0]), k.Zeros(v.Args[1]))
	case ir.OpSelect:
		return min(k.Zeros(v.Args[1]), k.Zeros(v.Args[2]))
	case ir.OpAnd:
		return max(k.Zeros(v.Args[0]), k.Zeros(v.Args[1]))
	case ir.OpMul:
		return k.Zeros(v.Args[0]) + k.Zeros(v.Args[1])
	case ir.OpShl:
		if v.HasImm(ir.OpShl) {
			return k.Zeros(v.Args[0]) + shiftCount(v)
		}
		return k.Zeros(v.Args[0])
	case ir.OpSExt, ir.OpZExt, ir.OpTrunc, ir.OpLeave:
		return k.Zeros(v.Args[0])
	case ir.OpPhi:
		n := 64
		for _, a := range v.Args {
			a = a.Resolve()
			if a.Op == ir.OpAdd && a.Args[0].Resolve() == v { // a counter keeps the zeros of its start and its step
				a = a.Args[1]
			}
			n = min(n, k.Zeros(a))
		}
		return n
	}
	return 0
}

//go:noinline
func shiftCount(v *ir.Value) int { return int(v.Args[1].Aux) & (v.Type.Bits() - 1) }

// roomy holds the values whose sums cannot overflow an int64.
var roomy = Interval{-1 << 61, 1 << 61}

// interval returns the range of v, as if it could not wrap, and whether there is one.
func (k *Facts) interval(v *ir.Value) (Interval, bool) {
	switch op := v.Op; {
	case op == ir.OpPhi:
		return k.phiInterval(v), true
	case op == ir.OpSelect:
		return k.Range(v.Args[1]).union(k.Range(v.Args[2])), true
	case op == ir.OpItem:
		return Interval{0, int64(v.Aux>>2) - 1}, true
	case op == ir.OpField: // see ir.Func.Field
		return Interval{0, 1<<(v.Aux>>32) - 1}, v.Aux>>32 != 0
	case op == ir.OpRegionLen: // specialising may have put its bits in Aux
		return Interval{0, 1<<v.Aux - 1}, v.Aux != 0
	case op.HasCell() && v.Cell() < ir.B32 && v.Type.Shortness() == 0:
		n := int64(1) << (8 * v.Cell().Size())
		if v.Cell().Signed() {
			return Interval{-n / 2, n/2 - 1}, true
		}
		return Interval{0, n - 1}, true
	case op == ir.OpClz || op == ir.OpCtz || op == ir.OpPopcount:
		return Interval{0, int64(v.Type.Bits())}, true
	case op == ir.OpZExt && k.Range(v.Args[0]).Lo < 0:
		return Interval{0, math.MaxUint32}, true
	case op.Is(ir.Extension) || op == ir.OpTrunc || op == ir.OpLeave || op == ir.OpSplat:
		return k.Range(v.Args[0]), true
	case op == ir.OpAbs:
		r := k.Range(v.Args[0])
		return Interval{0, max(-r.Lo, r.Hi)}, r.Within(roomy)
	case op.Is(ir.Wrapping), v.HasImm(ir.OpShl):
		return k.arithmetic(v, k.Range(v.Args[0]), k.Range(v.Args[1]))
	case op.Is(ir.Division | ir.Logic | ir.Shift | ir.Extreme):
		return k.bounded(v, k.Range(v.Args[0]), k.Range(v.Args[1]))
	}
	return Interval{}, false
}

func (k *Facts) arithmetic(v *ir.Value, x, y Interval) (Interval, bool) {
	if v.Op == ir.OpShl {
		y.Lo = 1 << shiftCount(v)
		y.Hi = y.Lo
	}
	ok := x.Within(roomy) && y.Within(roomy)
	switch v.Op {
	case ir.OpAdd:
		return Interval{x.Lo + y.Lo, x.Hi + y.Hi}, ok
	case ir.OpSub:
		return Interval{x.Lo - y.Hi, x.Hi - y.Lo}, ok
	}
	size := func(r Interval) int { return bits.Len64(uint64(max(-r.Lo, r.Hi))) }
	a, b, c, d := x.Lo*y.Lo, x.Lo*y.Hi, x.Hi*y.Lo, x.Hi*y.Hi
	return Interval{min(a, b, c, d), max(a, b, c, d)}, ok && size(x)+size(y) < 63
}

// bounded handles the operations whose result is limited by an argument.
func (k *Facts) bounded(v *ir.Value, x, y Interval) (Interval, bool) {
	natural := x.Lo >= 0 && y.Lo >= 0
	switch op := v.Op; {
	case op == ir.OpMinS, op == ir.OpMinU && natural:
		return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)}, true
	case op == ir.OpMaxS, op == ir.OpMaxU && natural:
		return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)}, true
	case op == ir.OpAnd && natural:
		return Interval{0, min(x.Hi, y.Hi)}, true
	case (op == ir.OpAnd || op == ir.OpMinU) && x.Lo >= 0:
		return Interval{0, x.Hi}, true
	case op == ir.OpAnd || op == ir.OpMinU:
		return Interval{0, y.Hi}, y.Lo >= 0
	case op == ir.OpOr || op == ir.OpXor:
		return Interval{0, 1<<bits.Len64(uint64(x.Hi|y.Hi)) - 1}, natural
	case v.HasImm(ir.OpShrS), v.HasImm(ir.OpShrU) && x.Lo >= 0:
		return Interval{x.Lo >> shiftCount(v), x.Hi >> shiftCount(v)}, true
	case v.HasImm(ir.OpShrU):
		return Interval{0, int64(v.Type.Mask() >> shiftCount(v))}, shiftCount(v) > 0
	case op == ir.OpShrS || op == ir.OpShrU:
		return Interval{0, x.Hi}, x.Lo >= 0
	case y.Lo <= 0: // a division by zero gives zero, and leaves all as the remainder
		return Interval{0, x.Hi}, natural && op.Is(ir.Division)
	case op == ir.OpRemU, op == ir.OpRemS && x.Lo >= 0:
		return Interval{0, y.Hi - 1}, true
	case op == ir.OpRemS:
		return Interval{1 - y.Hi, y.Hi - 1}, true
	case op == ir.OpDivS, op == ir.OpDivU && natural:
		return Interval{min(x.Lo/y.Lo, 0), max(x.Hi/y.Lo, 0)}, true
	}
	return Interval{}, false
}

func (k *Facts) phiInterval(phi *ir.Value) Interval {
	r := Interval{math.MaxInt64, math.MinInt64}
	var step int64
	for i, a := range phi.Args {
		a = a.Resolve()
		counts := a.HasImm(ir.OpAdd) && a.Args[0].Resolve() == phi
		if counts && step == 0 {
			if limit, ok := k.counterLimit(a, phi.Block.Preds[i], phi.Block); ok {
				step = a.Args[1].Int()
				r = r.union(Interval{limit, limit})
				continue
			}
		}
		r = r.union(k.Range(a))
	}
	// The counter stays between its start and its limit, unless a step wraps.
	whole := Whole(phi.Type)
	wraps := step > 0 && r.Hi > whole.Hi-step || step < 0 && r.Lo < whole.Lo-step
	if r.Lo > r.Hi || wraps {
		return whole
	}
	return r
}

// counterLimit returns the furthest that next, a counter plus a constant, can
// have moved when it is passed along the edge from one block to another.
func (k *Facts) counterLimit(next *ir.Value, from, to *ir.Block) (int64, bool) {
	if from.Cond == nil && len(from.Preds) == 1 { // the test is before the latch
		from, to = from.Preds[0], from
	}
	if from.Cond == nil || from.Succs[0] != to {
		return 0, false
	}
	c := from.Cond.Resolve()
	if !c.Op.Is(ir.Order) {
		return 0, false
	}
	var strict int64
	if c.Op.Strict() {
		strict = 1
	}
	up, signed := next.Args[1].Int() > 0, !c.Op.Is(ir.Natural)
	switch {
	case up && c.Args[0].Resolve() == next:
		bound := k.Range(c.Args[1])
		return bound.Hi - strict, bound.Hi > math.MinInt64 && (signed || bound.Lo >= 0)
	case !up && c.Args[1].Resolve() == next:
		bound := k.Range(c.Args[0])
		return bound.Lo + strict, bound.Lo < math.MaxInt64 && signed
	}
	return 0, false
}
