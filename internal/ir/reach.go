package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/lang"
)

// A Reach is a set of ways in which the place of an access depends on the
// work-item's position in the grid.
type Reach uint8

// The ways.
const (
	// Fixed is a place that the position does not give, such as a weight in a
	// loop, or a bin or an entry of a table that the data chooses.
	Fixed Reach = 1 << iota
	// Swept is a place in a loop that starts at the work-item's id and steps by
	// the grid's size, and so covers the same places on any grid.
	Swept
	// Own is the work-item's own part: x[i], x[4*i+1], x[y*w+x], or its pixel.
	Own
	// Swapped is like Own, but id 1 runs along the rows.
	Swapped
	// Moving is any other place that depends on the position.
	Moving
)

// IDsUsed returns in how many dimensions f asks for ids, and whether it asks
// for any but the global ones.
func (f *Func) IDsUsed() (dims int, groups bool) {
	for _, g := range f.Funcs() {
		for v := range g.Values() {
			if v.Op.isID() {
				dims = max(dims, int(v.Aux)+1)
				groups = groups || v.Op != OpGlobalID
			}
		}
	}
	return dims, groups
}

func (op Op) isID() bool {
	return op == OpGlobalID || op == OpLocalID || op == OpGroupID || op == OpLocalIndex
}

// places knows how the values of a function depend on the position.
type places struct {
	// depends has Moving for a value that is computed from an id, and Swept for
	// one that is computed from the counter of a sweep.
	depends []Reach
	sums    map[*Value]sum
}

func newPlaces(f *Func, blocks []*Block) *places {
	p := &places{depends: make([]Reach, f.NumValues()), sums: map[*Value]sum{}}
	var kept Reach // by all that is stored in private and local memory
	isScratch := func(region *Value) bool {
		return !region.IsConst() || f.Regions[region.Aux].Space == lang.Local || f.Regions[region.Aux].Space == lang.Private
	}
	for changed := true; changed; {
		changed = false
		grow := func(set *Reach, by Reach) {
			changed = changed || by&^*set != 0
			*set |= by
		}
		for _, b := range blocks {
			for _, v := range b.Values {
				switch own := &p.depends[v.ID]; {
				case v.Op.isID(), v.Op == OpAtomic: // a counter can hand out positions
					grow(own, Moving)
				case isSweep(v):
					grow(own, Swept)
				case v.Op == OpStore && isScratch(v.Args[0]):
					grow(&kept, p.depends[v.Args[2].ID])
				case v.Op == OpLoad && isScratch(v.Args[0]):
					grow(own, kept)
				case !v.touchesMemory():
					grow(own, p.union(v.Args))
				}
			}
		}
	}
	return p
}

func (p *places) union(values []*Value) (r Reach) {
	for _, v := range values {
		r |= p.depends[v.ID]
	}
	return r
}

// isSweep reports whether v is i in "for (i = get_global_id(0); ...; i += get_global_size(0))".
func isSweep(v *Value) bool {
	if v.Op != OpPhi || len(v.Args) != 2 {
		return false
	}
	has := func(values []*Value, test func(*Value) bool) bool {
		return slices.ContainsFunc(values, func(x *Value) bool { return test(unconverted(x)) })
	}
	isStart := func(x *Value) bool { return x.Op == OpGlobalID && x.Aux == 0 }
	isStep := func(x *Value) bool { return x.Op == OpGlobalSize && x.Aux == 0 }
	isNext := func(x *Value) bool {
		return x.Op == OpAdd && has(x.Args, isStep) && has(x.Args, func(y *Value) bool { return y == v })
	}
	return has(v.Args, isStart) && has(v.Args, isNext)
}

// unconverted returns an integer as it was before any change of width.
func unconverted(v *Value) *Value {
	for v.Op == OpSExt || v.Op == OpZExt || v.Op == OpTrunc {
		v = v.Args[0]
	}
	return v
}

// reach describes an access. With Own it gives the bytes of each part.
func (p *places) reach(v *Value) (r Reach, stride int64) {
	at := v.Args[1:2]
	switch v.Op {
	case OpImageRead:
		at = v.Args[2:]
	case OpImageWrite:
		at = v.Args[1 : len(v.Args)-4]
	}
	switch depends := p.union(at); {
	case depends == 0:
		return Fixed, 0
	case depends == Swept:
		return Swept, 0
	case !v.Op.IsAccess():
		for dim, coordinate := range at {
			if p.sum(coordinate) != idSum(dim) {
				return Moving, 0
			}
		}
		return Own, 0
	}

	// A part starts at the id times the stride, and the access lies within it.
	s := p.sum(at[0])
	runsAlong := func(dim int) bool { return s[dim] > 0 && 0 <= s[constantTerm] && s[constantTerm] < s[dim] }
	switch {
	case runsAlong(0) && (s[1] <= 0 || s[1] > s[0]):
		return Own, s[0]
	case runsAlong(1) && s[0] != 0:
		return Swapped, 0
	}
	return Moving, 0
}

// A sum is an integer as a factor for each global id, and a constant term.
type sum [4]int64

const (
	constantTerm = 3
	// unknown is a factor that is not constant, such as a width. As the constant
	// term it also stands for whatever is no such sum.
	unknown = -1 << 63
)

func idSum(dim int) (s sum) {
	s[dim] = 1
	return s
}

func (p *places) sum(v *Value) sum {
	v = unconverted(v)
	s, ok := p.sums[v]
	if ok {
		return s
	}
	switch {
	case v.IsConst() && v.Type.IsInt():
		s[constantTerm] = v.Int()
	case v.Op == OpGlobalID:
		s = idSum(int(v.Aux))
	case v.Op == OpGlobalOffset: // it only undoes the offset in the id
	case v.Op == OpAdd:
		s = p.sum(v.Args[0]).plus(p.sum(v.Args[1]))
	case v.Op == OpSub:
		s = p.sum(v.Args[0]).plus(p.sum(v.Args[1]).times(-1))
	case v.Op == OpShl && v.Args[1].IsConst():
		s = p.sum(v.Args[0]).times(1 << (v.Args[1].Aux & 63))
	case v.Op == OpMul && p.depends[v.Args[1].ID] == 0:
		s = p.sum(v.Args[0]).times(p.sum(v.Args[1])[constantTerm])
	case v.Op == OpMul && p.depends[v.Args[0].ID] == 0:
		s = p.sum(v.Args[1]).times(p.sum(v.Args[0])[constantTerm])
	default:
		s[constantTerm] = unknown
	}
	p.sums[v] = s
	return s
}

func (s sum) plus(t sum) sum {
	for i := range s {
		if s[i] == unknown || t[i] == unknown {
			s[i] = unknown
		} else {
			s[i] += t[i]
		}
	}
	return s
}

func (s sum) times(n int64) sum {
	for i := range s {
		if s[i] != 0 && (s[i] == unknown || n == unknown) {
			s[i] = unknown
		} else {
			s[i] *= n
		}
	}
	return s
}
