package ir

import (
	"slices"
	"sort"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Finish turns variables into SSA values, and drops unreachable blocks and
// unused values. Builders made before it must not be used with variables again.
func (f *Func) Finish() {
	dom := f.Dominators()
	if len(f.vars) > 0 {
		phis := f.placePhis(dom)
		if f.splitWideJoins(phis) {
			dom = f.Dominators()
			phis = f.placePhis(dom)
		}
		f.rename(dom, phis)
		f.vars = nil
		f.Sweep()
	}
	f.RemoveDead()
}

// varPhi is a phi that merges the values of a variable.
type varPhi struct {
	x   Var
	phi *Value
}

// placePhis adds phis at the iterated dominance frontier of each variable's
// writes, where the variable may be live.
func (f *Func) placePhis(dom *DomTree) [][]varPhi {
	writes, reads := blockLists(len(f.vars)), blockLists(len(f.vars))
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != OpGet && v.Op != OpSet {
				continue
			}
			switch w := writes[v.Aux]; {
			case lists.EndsIn(w, b):
			case v.Op == OpSet:
				writes[v.Aux] = append(w, b)
			default:
				reads[v.Aux] = append(reads[v.Aux], b)
			}
		}
	}
	frontier, live := dom.frontiers(), newVarLiveness(f)
	phis := make([][]varPhi, f.numBlocks)
	for i, work := range writes {
		x := Var(i)
		missesWrite := func(b *Block) bool { return b == work[0] || !dom.Dominates(work[0], b) }
		if len(reads[x]) == 0 || len(work) == 1 && !lists.Any(reads[x], missesWrite) {
			continue
		}
		live.find(reads[x], work)
		for len(work) > 0 {
			for _, join := range frontier[lists.Pop(&work).ID] {
				placed := phis[join.ID]
				if len(placed) > 0 && placed[len(placed)-1].x == x || !live.at(join) {
					continue
				}
				phis[join.ID] = append(placed, varPhi{x, f.Place(join, OpPhi, f.vars[x], 0)})
				lists.Push(&work, join)
			}
		}
	}
	return phis
}

// WideJoin reports whether a block with so many phis and predecessors is better made a tree.
func WideJoin(phis, preds int) bool { return phis > 16 && preds > 16 }

// splitWideJoins makes the edges of each block that would be a wide join meet a few at a
// time. A variable that differs on few of them, as in a switch whose cases each set their
// own, then needs no argument for every one. It reports whether there was such a block.
func (f *Func) splitWideJoins(phis [][]varPhi) (split bool) {
	const fanIn = 4
	for _, b := range f.Blocks {
		if !WideJoin(len(phis[b.ID]), len(b.Preds)) {
			continue
		}
		split = true
		// Edges that go back stay apart from the others, or a loop would get several entries.
		preds := lists.Clone(b.Preds)
		slices.SortStableFunc(preds, func(p, q *Block) int { return int(p.ID - q.ID) })
		forward := sort.Search(len(preds), func(i int) bool { return preds[i].ID >= b.ID })
		for _, level := range [][]*Block{preds[:forward], preds[forward:]} {
			for len(level) > fanIn {
				var next []*Block
				for few := range slices.Chunk(level, fanIn) {
					lists.Push(&next, f.funnel(few, b))
				}
				level = next
			}
		}
	}
	return split
}

// rename walks the dominator tree with the current value of each variable.
func (f *Func) rename(dom *DomTree, phis [][]varPhi) {
	type shadowed struct {
		x     Var
		old   *Value
		block *Block
	}
	var undo []shadowed
	current := make([]*Value, len(f.vars))
	for x, t := range f.vars {
		current[x] = f.Const(t, 0)
	}
	for _, b := range f.Blocks {
		for _, p := range phis[b.ID] {
			p.phi.Args = slices.Grow(p.phi.Args, len(b.Preds))[:len(b.Preds)]
		}
	}
	for _, b := range dom.Order {
		// What was set in a branch of the tree that is finished no longer holds.
		for len(undo) > 0 && !dom.Dominates(undo[len(undo)-1].block, b) {
			last := lists.Pop(&undo)
			current[last.x] = last.old
		}
		set := func(x Var, v *Value) { undo, current[x] = append(undo, shadowed{x, current[x], b}), v }
		values := make([]*Value, 0, len(phis[b.ID])+len(b.Values))
		for _, p := range phis[b.ID] {
			lists.Push(&values, p.phi)
			set(p.x, p.phi)
		}
		for _, v := range b.Values {
			switch v.Op {
			case OpGet:
				v.ReplaceWith(current[v.Aux])
			case OpSet:
				set(Var(v.Aux), v.Args[0])
			default:
				values = append(values, v)
			}
		}
		b.Values = values
		for _, s := range b.Succs {
			if len(phis[s.ID]) > 0 {
				i := s.PredIndex(b)
				for _, p := range phis[s.ID] {
					p.phi.Args[i] = current[p.x]
				}
			}
		}
	}
}

// Removable reports whether v can go when nothing uses its result. A load that
// might leave its region stays, so that every engine reports the same faults.
func (v *Value) Removable() bool {
	switch v.Op {
	case OpRead:
		return v.Flags&Volatile == 0
	case OpLoad:
		return v.Flags&(Volatile|InBounds) == InBounds
	}
	return v.Op.Is(pure | droppable)
}

// RemoveDead drops the values that have no effect.
func (f *Func) RemoveDead() {
	live := make([]bool, f.numValues)
	work := make([]*Value, 0, 64)
	mark := func(v *Value) {
		if !live[v.ID] {
			live[v.ID] = true
			work = append(work, v)
		}
	}
	// Marking from the effects also finds dead cycles of phis, which counting uses would not.
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !v.Removable() {
				mark(v)
			}
		}
		if b.Cond != nil {
			mark(b.Cond)
		}
		for len(work) > 0 {
			for _, a := range lists.Pop(&work).Args {
				mark(a)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = lists.DeleteFunc(b.Values, func(v *Value) bool { return !live[v.ID] })
	}
}
