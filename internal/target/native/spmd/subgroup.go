package spmd

import "github.com/cleat-go/cleat/internal/ir"

// A kernel that has sub-groups runs one in each vector, so the lanes that meet in a
// collective operation are those of the mask.

// collective emits one of those.
func (e *emitter) collective(v *ir.Value) {
	switch v.Op {
	case ir.OpBallot:
		e.define(v, e.bitsOf(e.narrowed(e.mask, v.Args[0], true)))
	case ir.OpShuffle:
		e.define(v, e.shuffle(e.padded(v.Args[0], 0), v.Args[1]))
	case ir.OpCombine:
		e.define(v, e.combine(v.Combination(), e.padded(v.Args[0], v.Args[1].Aux), v.Args[1].Aux))
	}
}

// padded returns the lanes of a source value, with the given bits in the idle ones.
func (e *emitter) padded(v *ir.Value, bits uint64) *ir.Value {
	return e.Select(e.lanesOf(e.mask), e.vector(v), e.Func.Const(v.Type.Vector(), bits))
}

// swizzle returns a t whose lane i is lane from(i) of x, modulo their number.
func (e *emitter) swizzle(t ir.Type, x *ir.Value, from func(i int) int) *ir.Value {
	lanes := make([]uint8, e.Lanes)
	for i := range lanes {
		lanes[i] = uint8(from(i) & (e.Lanes - 1))
	}
	return e.Swizzle(t, x, x, lanes)
}

// shuffle picks lanes of x by a source value. The result is a scalar if that is uniform.
func (e *emitter) shuffle(x, from *ir.Value) *ir.Value {
	t := x.Type
	if e.an.Uniform(from) {
		t = t.Elem()
	}
	indices := e.Imm(ir.OpAnd, e.vector(from), int64(e.Lanes-1))
	if known := e.knownLanes(indices, maxIndexDepth); known != nil {
		return e.swizzle(t, x, func(i int) int { return int(known[i]) })
	}

	table, width := e.spill(0, x), e.machine.Width
	if !t.IsVector() {
		return e.readBack(t, e.element(table, t, e.Imm(ir.OpAnd, e.base(from), int64(e.Lanes-1))))
	}
	const mostPermuted = 4 // registers; the work grows with their square
	if t.Wide() || !e.machine.Permutes || e.Lanes > mostPermuted*width {
		offsets := e.Imm(ir.OpMul, indices, ir.CellOf(t).Size())
		return e.Emit(ir.OpGather, t, 0, e.inFrame(table), offsets, e.fullMask().vector)
	}
	result := e.Emit(ir.OpPermute, t, 0, e.inFrame(table), indices)
	for first := int64(width); first < int64(e.Lanes); first += int64(width) {
		part := e.Emit(ir.OpPermute, t, 0, e.inFrame(table+4*first), indices)
		result = e.Select(e.Imm(ir.OpLtS, indices, first), result, part)
	}
	return result
}

// maxIndexDepth bounds the operations, one upon another, that knownLanes looks through.
const maxIndexDepth = 7

// knownLanes returns the bits of each lane of a vector, or nil if they do not follow
// from constants.
func (e *emitter) knownLanes(x *ir.Value, depth int) []uint64 {
	lanes := make([]uint64, e.Lanes)
	var args [3][]uint64
	switch {
	case x.IsConst():
		for i := range lanes {
			lanes[i] = x.Aux
		}
		return lanes
	case x.Op == ir.OpRamp:
		for i := range lanes {
			lanes[i] = uint64(i) * x.Aux & x.Type.Mask()
		}
		return lanes
	case depth == 0 || !x.Repeatable():
		return nil
	}
	for i := range args {
		args[i] = lanes // which are zeros until they are read
		if i < len(x.Args) {
			args[i] = e.knownLanes(x.Args[i], depth-1)
		}
		if args[i] == nil {
			return nil
		}
	}
	eval := x.Eval()
	for i := range lanes {
		lanes[i] = eval(args[0][i], args[1][i], args[2][i])
	}
	return lanes
}

// combine takes the steps that [ir.Combination] lays down. Of a whole reduction only
// lane 0 is wanted, so the work on the other registers is dropped later.
func (e *emitter) combine(c ir.Combination, x *ir.Value, identity uint64) *ir.Value {
	t := x.Type
	below := func(lane int) *ir.Value { return e.Imm(ir.OpLtS, e.Func.Ramp(ir.I32.Vector(), 1), int64(lane)) }
	for d := 1; c.Cluster == 0 && d < e.Lanes; d *= 2 {
		x = e.Select(below(d), x, e.Op(c.Op, e.earlier(x, d), x))
	}
	for d := c.Cluster / 2; d > 0; d /= 2 {
		x = e.Op(c.Op, x, e.swizzle(t, x, func(i int) int { return i ^ d }))
	}
	switch {
	case c.Exclusive:
		return e.Select(below(1), e.Func.Const(t, identity), e.earlier(x, 1))
	case c.Cluster == e.Lanes:
		return e.swizzle(t.Elem(), x, func(int) int { return 0 })
	}
	return x
}

// earlier gives each lane the one of x that is d before it, or else the first.
//
//go:noinline
func (e *emitter) earlier(x *ir.Value, d int) *ir.Value {
	return e.swizzle(x.Type, x, func(i int) int { return max(i-d, 0) })
}
