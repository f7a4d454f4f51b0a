package lib

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// DefaultSubGroupSize is that of a kernel which requires none. It is a GPU's warp.
const DefaultSubGroupSize = 32

// IsSubGroupSize reports whether a kernel can have sub-groups of n work-items.
func IsSubGroupSize(n int) bool { return slices.Contains([]int{1, 8, 16, 32, 64}, n) }

// joinSubGroup prepares the call of a function that has a sub-group for its scope.
func (s *site) joinSubGroup() {
	if s.SubGroupSize == 1 {
		return // each work-item is alone, as in a kernel that has none
	}
	s.B.Func.SubGroup = s.SubGroupSize
	if s.Meets() {
		s.Meetings++
	}
	if s.NeedsAll() && s.Op != GroupBarrier {
		s.B.Emit(ir.OpMeet, ir.Void, ir.Unordered)
	}
}

// Meets reports whether work-items may have to come to the function together.
func (id Identity) Meets() bool { return id.Scope != 0 && table[id.Op].traits&alone == 0 }

// NeedsAll reports whether all the work-items of the function's scope must call it.
func (id Identity) NeedsAll() bool {
	return id.Meets() && !id.NonUniform && table[id.Op].traits&anyItems == 0
}

// A subGroupQuery gives an integer that depends on no other work-item.
type subGroupQuery func(s *site) *ir.Value

func (f subGroupQuery) emit(s *site) Value { return Value{s.B.Recast(f(s), ir.I32)} }

// localIndex is the work-item's number in its group, as an I32.
func (s *site) localIndex() *ir.Value {
	if s.B.Func.SubGroup == 0 {
		return s.B.Recast(localLinearID(s.B), ir.I32)
	}
	return s.B.Recast(s.B.Emit(ir.OpLocalIndex, ir.I64, 0), ir.I32)
}

func maxSubGroupSize(s *site) *ir.Value { return s.B.Int(ir.I32, int64(s.SubGroupSize)) }
func subGroupID(s *site) *ir.Value      { return s.B.Op(ir.OpDivU, s.localIndex(), maxSubGroupSize(s)) }
func ownLane(s *site) *ir.Value         { return s.B.Imm(ir.OpAnd, s.localIndex(), int64(s.SubGroupSize-1)) }

func subGroupSize(s *site) *ir.Value {
	b, most := s.B, maxSubGroupSize(s)
	items := b.Recast(groupSize(b), ir.I32)
	// Only the last can be short. Said this way, it is a constant where none is.
	over := b.Op(ir.OpRemU, items, most)
	isLast := b.Op(ir.OpEq, subGroupID(s), b.Op(ir.OpDivU, items, most))
	return b.Select(b.Op(ir.OpAnd, b.Imm(ir.OpNe, over, 0), isLast), over, most)
}

// subGroupsIn counts the sub-groups of a group whose sizes the operation gives.
type subGroupsIn ir.Op

func (size subGroupsIn) emit(s *site) Value {
	b, n := s.B, int64(s.SubGroupSize)
	return Value{b.Imm(ir.OpDivU, b.Imm(ir.OpAdd, b.Recast(volume(b, ir.Op(size)), ir.I32), n-1), n)}
}

// combineLanes folds the values of a sub-group, or of each of its clusters.
func (s *site) combineLanes(f fold, x *ir.Value) *ir.Value {
	b, identity, op := s.B, f.identity(s), s.bySign(f.signed, f.unsigned)
	if s.kind == types.Half { // it is rounded once, at the end
		x, identity = Convert(b, x, types.Half, types.Float), Convert(b, identity, types.Half, types.Float)
	}
	if s.kind.IsFloat() {
		op = f.float
	}
	if op == ir.OpFMin || op == ir.OpFMax { // these pass over a NaN
		x = b.Select(b.Op(ir.OpFEq, x, x), x, identity)
	}
	by := func(cluster int) *ir.Value {
		return b.Combine(ir.Combination{Op: op, Cluster: cluster, Exclusive: s.Scan == Exclusive}, x, identity)
	}

	var total *ir.Value
	switch s.Scan {
	case Reduce:
		total = by(s.SubGroupSize)
	case Clustered:
		total = s.byCluster(s.args[1][0], by)
	default:
		total = by(0)
	}
	switch {
	case s.kind == types.Half:
		return Convert(b, total, types.Float, types.Half)
	case s.kind.IsInteger():
		return b.Extend(Cells[s.kind], total)
	}
	return total
}

// byCluster returns the result for the least size of cluster that is at least size. That
// is meant to be a constant, but compilers also take the counter of a loop.
func (s *site) byCluster(size *ir.Value, by func(cluster int) *ir.Value) *ir.Value {
	if size.IsConst() {
		cluster := 1
		for cluster < s.SubGroupSize && uint64(cluster) < size.Aux {
			cluster *= 2
		}
		return by(cluster)
	}
	total := by(s.SubGroupSize)
	for cluster := s.SubGroupSize / 2; cluster > 0; cluster /= 2 {
		total = s.B.Select(s.B.Imm(ir.OpLeU, size, int64(cluster)), by(cluster), total)
	}
	return total
}

// A source gives the lane from which a shuffle takes its first argument.
type source func(s *site) *ir.Value

func (f source) emit(s *site) Value { return s.shuffled(0, f(s)) }

// shuffled returns argument a as the given lane has it.
func (s *site) shuffled(a int, from *ir.Value) Value {
	out := s.vector(a, s.n)
	for i, x := range out {
		out[i] = s.B.Shuffle(x, from)
	}
	return out
}

//go:noinline
func namedLane(s *site) *ir.Value { return s.args[len(s.args)-1][0] }
func xorLane(s *site) *ir.Value   { return s.B.Op(ir.OpXor, ownLane(s), namedLane(s)) }
func lowerLane(s *site) *ir.Value { return s.B.Op(ir.OpSub, ownLane(s), namedLane(s)) }
func upperLane(s *site) *ir.Value { return s.B.Op(ir.OpAdd, ownLane(s), namedLane(s)) }

// rotatedLane goes round within a cluster, or else within the sub-group.
func rotatedLane(s *site) *ir.Value {
	b, own := s.B, ownLane(s)
	from := b.Op(ir.OpAdd, own, s.args[1][0])
	if s.Scan != Clustered {
		return from
	}
	within := b.Imm(ir.OpSub, namedLane(s), 1)
	return b.Op(ir.OpOr, b.Op(ir.OpAnd, own, b.Not(within)), b.Op(ir.OpAnd, from, within))
}

// firstLane is the first of those that come to the call.
func firstLane(s *site) *ir.Value {
	return s.B.Recast(s.B.Unary(ir.OpCtz, s.B.Ballot(s.B.Bool(true))), ir.I32)
}

// A window is a shuffle of two values that stand end to end.
type window struct {
	from    source
	current int // the argument that lanes within the sub-group name
}

func (w window) emit(s *site) Value {
	from := w.from(s)
	within := s.B.Op(ir.OpLtU, from, maxSubGroupSize(s))
	out, beyond := s.shuffled(w.current, from), s.shuffled(1-w.current, from)
	for i := range out {
		out[i] = s.B.Select(within, out[i], beyond[i])
	}
	return out
}

func elect(s *site) Value { return truth(s.B, s.B.Op(ir.OpEq, ownLane(s), firstLane(s))) }

// inNone returns the Bool that says whether c is false in all the lanes that are here.
func (s *site) inNone(c *ir.Value) *ir.Value { return s.B.Imm(ir.OpEq, s.B.Ballot(c), 0) }

func allEqual(s *site) Value {
	b, x := s.B, s.args[0][0]
	differs := ir.OpNe
	if s.kind.IsFloat() {
		differs = ir.OpFNe
	}
	if s.kind == types.Half {
		x = Convert(b, x, types.Half, types.Float)
	}
	return truth(b, s.inNone(b.Op(differs, x, b.Shuffle(x, firstLane(s)))))
}

// Extension returns the one that brings a sub-group function.
func (f *Func) Extension() string {
	has := func(word string) bool { return strs.Contains(f.Name, word) }
	switch {
	case has("rotate"):
		return "cl_khr_subgroup_rotate"
	case f.Elem == types.UChar:
		return "cl_intel_subgroups_char"
	case f.Elem == types.ULong:
		return "cl_intel_subgroups_long"
	case has("intel_") && (f.Elem != 0 || !has("shuffle") && !has("block")):
		return "cl_intel_subgroups_short"
	case has("intel_"):
		return "cl_intel_subgroups"
	case has("clustered"):
		return "cl_khr_subgroup_clustered_reduce"
	case has("ballot"), has("_mask"), has("_first"), has("non_uniform_broadcast"):
		return "cl_khr_subgroup_ballot"
	case has("shuffle_up"), has("shuffle_down"):
		return "cl_khr_subgroup_shuffle_relative"
	case has("shuffle"):
		return "cl_khr_subgroup_shuffle"
	case has("non_uniform_a"), has("elect"):
		return "cl_khr_subgroup_non_uniform_vote"
	case has("non_uniform"):
		return "cl_khr_subgroup_non_uniform_arithmetic"
	}
	return "cl_khr_subgroups"
}
