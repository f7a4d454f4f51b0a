package opt

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Identity returns the operand with which an op that combines numbers changes nothing.
//
//go:noinline
func Identity(op ir.Op, t ir.Type) int64 {
	switch op {
	case ir.OpFAdd: // a float is given by its bits
		return int64(t.SignBit())
	case ir.OpFMin, ir.OpFMax:
		infinity := uint64(math.Float32bits(float32(math.Inf(1))))
		if t.Wide() {
			infinity = math.Float64bits(math.Inf(1))
		}
		if op == ir.OpFMax {
			infinity |= t.SignBit()
		}
		return int64(infinity)
	case ir.OpAnd, ir.OpMinU:
		return -1
	case ir.OpMinS:
		return math.MaxInt64 >> (64 - t.Bits())
	case ir.OpMaxS:
		return math.MinInt64 >> (64 - t.Bits())
	}
	return 0
}

// reduction returns the one operation by which the loop gathers a total in phi,
// or OpInvalid if it does anything else with the partial totals. Floats come out
// differently in another order.
func (c *counted) reduction(phi *ir.Value) (op ir.Op) {
	partial := map[*ir.Value]bool{phi: true}
	isPartial := func(v *ir.Value) bool { return partial[v] }
	var users []*ir.Value
	usesPartial := func(v *ir.Value) bool { return v != phi && lists.Any(v.Args, isPartial) }
	for _, b := range c.Blocks {
		for _, v := range b.Values { // an inner loop's phi comes after its first argument
			if usesPartial(v) {
				partial[v] = true
				lists.Push(&users, v)
			}
		}
	}
	// Along a back edge, a partial total may go only to a phi that holds one already.
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			foreign := v.Op == ir.OpPhi && (v.Block == c.Header || !partial[v])
			if foreign && usesPartial(v) {
				return ir.OpInvalid
			}
		}
	}
	// Each user must choose between partial totals, or add something else to one.
	for _, v := range users {
		own, fit := v.Op, false
		switch {
		case v.Op == ir.OpPhi:
			own, fit = op, !lists.Any(v.Args, func(x *ir.Value) bool { return !partial[x] })
		case v.Op == ir.OpSelect:
			own, fit = op, !partial[v.Args[0]] && partial[v.Args[1]] && partial[v.Args[2]]
		case v.Op == ir.OpSub:
			own, fit = ir.OpAdd, !partial[v.Args[1]]
		case v.Op == ir.OpFSub:
			own, fit = ir.OpFAdd, !partial[v.Args[1]]
		case v.Op == ir.OpFMA:
			own, fit = ir.OpFAdd, !partial[v.Args[0]] && !partial[v.Args[1]]
		case v.Op == ir.OpAdd, v.Op.Is(ir.Logic | ir.Extreme), v.Op == ir.OpFAdd, v.Op == ir.OpFMin, v.Op == ir.OpFMax:
			fit = partial[v.Args[0]] != partial[v.Args[1]]
		}
		mixed := op != ir.OpInvalid && own != op
		if !fit || mixed {
			return ir.OpInvalid
		}
		op = own
	}
	if !phi.Type.IsInt() && !phi.Type.IsFloat() || !partial[phi.Args[1]] {
		return ir.OpInvalid
	}
	return op
}
