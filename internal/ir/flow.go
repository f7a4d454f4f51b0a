package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A Flow knows which values use each value of an optimised function, and so
// what becomes of its ids and of the numbers that it loads.
type Flow struct {
	f     *Func
	all   []*Value
	users map[*Value][]*Value
}

// Flow studies f, which must not change afterwards.
func (f *Func) Flow() *Flow {
	w := &Flow{f: f, users: map[*Value][]*Value{}}
	for _, b := range f.Blocks {
		w.all = append(w.all, b.Values...)
		for _, v := range b.Values {
			for _, arg := range v.Args {
				w.users[arg] = append(w.users[arg], v)
			}
		}
	}
	return w
}

// chain returns v and what is made of it, for as long as each value has a single
// user, with one of the ops or a change of width.
func (w *Flow) chain(v *Value, ops ...Op) []*Value {
	ops = append(ops, OpSExt, OpZExt, OpTrunc, OpFExt, OpFNarrow, OpFromHalf, OpToHalf)
	chain := []*Value{v}
	for len(w.users[v]) == 1 && slices.Contains(ops, w.users[v][0].Op) {
		v = w.users[v][0]
		chain = append(chain, v)
	}
	return chain
}

// derived returns the values with one of the ops, and all that is computed from
// them without passing through memory.
func (w *Flow) derived(ops ...Op) map[*Value]bool {
	found := map[*Value]bool{}
	work := lists.DeleteFunc(slices.Clone(w.all), func(v *Value) bool { return !slices.Contains(ops, v.Op) })
	for ; len(work) > 0; work = work[1:] {
		found[work[0]] = true
		for _, user := range w.users[work[0]] {
			if !found[user] && !user.touchesMemory() {
				found[user], work = true, append(work, user)
			}
		}
	}
	return found
}

// A Dimension is what a kernel asks about one dimension of its grid.
type Dimension struct {
	Global bool // the global id, or the group's
	Local  bool // the local id
	// Needed says that a flat grid of as many work-items cannot stand in for it.
	Needed bool
}

// Dimensions returns what the kernel asks about each dimension.
func (w *Flow) Dimensions() (dims [3]Dimension) {
	// A kernel that asks how many there are is taken to serve any number.
	adapts := slices.ContainsFunc(w.all, func(v *Value) bool { return v.Op == OpWorkDim })
	for _, v := range w.all {
		switch v.Op {
		case OpLocalID:
			dims[v.Aux].Local = true
		case OpGlobalID, OpGroupID:
			d := &dims[v.Aux]
			d.Global, d.Needed = true, d.Needed || !adapts && !w.isLinear(v)
		}
	}
	return dims
}

// isLinear reports whether an id and its like of dimension 0 go into one number,
// as in y*w + x, and into nothing else.
func (w *Flow) isLinear(id *Value) bool {
	scaled := w.chain(id, OpAdd, OpSub, OpMul, OpShl)
	return slices.ContainsFunc(w.all, func(x *Value) bool {
		return x.Op == id.Op && x.Aux == 0 && slices.ContainsFunc(w.chain(x, OpAdd, OpSub), func(sum *Value) bool {
			return slices.Contains(scaled, sum)
		})
	})
}

// A Role is the part that the memory of a parameter plays for a kernel.
type Role struct {
	// Consumed says that the kernel reads it other than by atomics and +=.
	Consumed bool
	// Binned says that no position in the grid chooses where it is written, but
	// the data, or a loop of atomics over a group's bins.
	Binned bool
}

// Roles returns the Role of each parameter.
func (w *Flow) Roles() []Role {
	roles, regions := make([]Role, len(w.f.Params)), newRegionFinder(w.f)
	placed, loaded := w.derived(OpGlobalID, OpGroupID, OpAtomic), w.derived(OpLoad, OpImageRead)
	for _, v := range w.all {
		if !v.touchesMemory() {
			continue
		}
		at := v.Args[1]
		consumed := v.Op == OpImageRead || v.Op == OpLoad && !w.isAddedTo(v)
		binned := !placed[at] && (v.Op == OpStore && loaded[at] || v.Op == OpAtomic && !at.IsConst())
		for region := range regions.of(v.Args[0]).regions {
			if r := w.f.Regions[region]; r.Origin == Argument {
				role := &roles[r.Param]
				role.Consumed, role.Binned = role.Consumed || consumed, role.Binned || binned
			}
		}
	}
	return roles
}

// isAddedTo reports whether a load is that of a += or a -=.
func (w *Flow) isAddedTo(load *Value) bool {
	chain := w.chain(load, OpAdd, OpSub, OpFAdd, OpFSub, OpFMA)
	for i, v := range chain[1:] {
		subtracted := (v.Op == OpSub || v.Op == OpFSub) && v.Args[0] != chain[i]
		multiplied := v.Op == OpFMA && v.Args[2] != chain[i]
		if subtracted || multiplied {
			return false
		}
	}
	return slices.ContainsFunc(w.users[chain[len(chain)-1]], func(v *Value) bool {
		return v.Op == OpStore && slices.Equal(v.Args[:2], load.Args[:2])
	})
}
