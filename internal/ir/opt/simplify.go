package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// simplify repeats folding and value numbering while they change the control
// flow or a phi, since each such change can allow more.
//
//	x = 3; if (c) x = 3;  if (x == 3) a[i] = i * n + n * i;   =>   t = i * n;  a[i] = t + t;
func simplify(f *ir.Func, c *Config) bool {
	const maxRounds = 8
	seen := newValueSet(f.Size())
	for round := 0; ; round++ {
		again := renumber(f, c, seen)
		f.Prune()
		again = removeTrivialPhis(f) || again
		f.Sweep()
		f.RemoveDead()
		again = straighten(f) || again
		if !again || round == maxRounds {
			f.Prune()
			return false
		}
	}
}

// renumber folds each value again and replaces it by an equal one that
// dominates it. It reports whether it folded a branch.
func renumber(f *ir.Func, c *Config, seen *valueSet) (again bool) {
	dom := f.Dominators()
	memory := c.Survey(f)
	seen.clear()
	b := ir.NewBuilder(f)
	b.Number = func(v *ir.Value) *ir.Value {
		place := seen.find(v)
		if w := *place; w != nil && dom.Dominates(w.Block, b.Block) {
			w.Flags &= v.Flags // it stands for both, so it promises only what both did
			return w
		}
		*place = v
		return v
	}
	var values []*ir.Value
	reached := make([]bool, len(dom.Order))
	for _, block := range dom.Order {
		// In a cycle that has lost its entry, a value can be its own argument.
		reached[block.ID] = block.ID == 0 || lists.Any(block.Preds, func(p *ir.Block) bool { return reached[p.ID] })
		if !reached[block.ID] {
			dead := !lists.Any(block.Preds, func(p *ir.Block) bool { return !dom.Dominates(block, p) })
			for dead && len(block.Succs) > 0 {
				block.Unlink(block.Succs[0])
			}
			continue
		}
		values = append(values[:0], block.Values...)
		b.Block, block.Values = block, block.Values[:0]
		for _, v := range values {
			v.ResolveArgs()
			b.Pos = v.Pos
			w := v
			if v.Op == ir.OpPhi {
				w = soleArgument(v)
			} else if memory.unchanging(v) || isCheck(v) {
				w = b.Number(v)
			}
			if w == v {
				w = b.Insert(v)
			}
			if w != v {
				v.ReplaceWith(w)
			}
		}
		again = foldBranch(block) || again
	}
	return again
}

// soleArgument returns the one value that phi merges, or else phi.
func soleArgument(phi *ir.Value) *ir.Value {
	sole := phi
	for _, a := range phi.Args {
		switch a := a.Resolve(); {
		case a == phi || a == sole:
		case sole != phi:
			return phi
		default:
			sole = a
		}
	}
	return sole
}

func removeTrivialPhis(f *ir.Func) (removed bool) {
	for changed := true; changed; removed = removed || changed {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis() {
				if w := soleArgument(phi); w != phi && phi.Resolve() == phi {
					phi.ReplaceWith(w)
					changed = true
				}
			}
		}
	}
	return removed
}

func foldBranch(b *ir.Block) bool {
	if b.Cond == nil {
		return false
	}
	b.Cond = b.Cond.Resolve()
	switch {
	case b.Cond.IsNot():
		b.Cond = b.Cond.Args[0]
		slices.Reverse(b.Succs)
	case b.Cond.IsConst():
		b.Unlink(b.Succs[b.Cond.Aux])
		return true
	}
	return false
}

// straighten joins each block to a successor that has no other predecessor,
// and makes edges pass by empty blocks. It reports whether a branch went.
func straighten(f *ir.Func) (again bool) {
	for _, b := range f.Blocks {
		for jumpsOn(b) && len(b.Succs[0].Preds) == 1 && len(b.Succs[0].Phis()) == 0 {
			absorb(b, b.Succs[0])
		}
	}
	for _, b := range slices.Backward(f.Blocks[1:]) {
		if len(b.Values) == 0 && jumpsOn(b) {
			again = bypass(b, b.Succs[0]) || again
		}
	}
	return again
}

func jumpsOn(b *ir.Block) bool { return len(b.Succs) == 1 && b.Succs[0] != b }

// absorb moves all of s to the end of b, its one predecessor.
func absorb(b, s *ir.Block) {
	for _, v := range s.Values {
		v.Block = b
	}
	lists.PushAll(&b.Values, s.Values...)
	b.Cond, b.Pos, b.Succs = s.Cond, s.Pos, append(b.Succs[:0], s.Succs...)
	b.Cold = b.Cold && s.Cold
	for _, next := range s.Succs {
		next.Preds[next.PredIndex(s)] = b
	}
	s.Values, s.Cond, s.Succs, s.Preds = nil, nil, nil, nil
}

// bypass sends the predecessors of the empty block b straight to s.
func bypass(b, s *ir.Block) (droppedBranch bool) {
	if b.Cold && !s.Cold {
		return false // the block says which way the branch seldom goes
	}
	if len(b.Preds) > 1 && ir.WideJoin(len(s.Phis()), len(s.Preds)+len(b.Preds)) {
		return false
	}
	for _, p := range lists.Clone(b.Preds) {
		from, direct := s.PredIndex(b), s.PredIndex(p)
		if direct < 0 {
			s.PhisFrom(b)
			p.Redirect(b, s)
		} else if !lists.Any(s.Phis(), func(phi *ir.Value) bool { return phi.Args[from] != phi.Args[direct] }) {
			p.Unlink(b)
			droppedBranch = true
		}
	}
	if len(b.Preds) == 0 {
		b.Unlink(s)
	}
	return droppedBranch
}
