package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks that a finished function is well formed: its edges agree, its
// values have the types that their ops need, and each dominates its uses.
func (f *Func) Verify() error {
	for _, b := range f.Blocks {
		if err := verifyEdges(b); err != nil {
			return fmt.Errorf("%s: %v: %w", f.Name, b, err)
		}
	}
	// In the tree's order, whatever dominates a use has been seen before it.
	dom := f.Dominators()
	defined := make([]bool, f.numValues)
	reaches := func(v *Value, use *Block) bool {
		return v.forward == nil && (v.Block == nil && len(v.Args) == 0 || defined[v.ID] && dom.Dominates(v.Block, use))
	}
	for _, b := range dom.Order {
		phis := len(b.Phis())
		for i, v := range b.Values {
			badPhi := v.Op == OpPhi && (i >= phis || len(v.Args) != len(b.Preds))
			switch info := ops[v.Op]; {
			case v.Block != b || defined[v.ID] || badPhi:
				return fmt.Errorf("%s: %v: misplaced: %s", f.Name, b, v.Long())
			case info.args != variadic && info.args != len(v.Args) || !typeRule(v.Op)(v):
				return fmt.Errorf("%s: %v: wrong types: %s", f.Name, b, v.Long())
			case !keepsPromise(v):
				return fmt.Errorf("%s: %v: an impossible promise: %s", f.Name, b, v.Long())
			case v.Op != OpPhi && slices.ContainsFunc(v.Args, func(a *Value) bool { return !reaches(a, b) }):
				return fmt.Errorf("%s: %v: an argument does not dominate %s", f.Name, b, v.Long())
			}
			defined[v.ID] = true
		}
		if b.Cond != nil && !reaches(b.Cond, b) {
			return fmt.Errorf("%s: %v: the condition does not dominate the branch", f.Name, b)
		}
		for _, s := range b.Succs {
			for _, phi := range s.Phis() {
				if i := s.PredIndex(b); i >= len(phi.Args) || !reaches(phi.Args[i], b) {
					return fmt.Errorf("%s: %v: no value from %v for %s", f.Name, s, b, phi.Long())
				}
			}
		}
	}
	return nil
}

func verifyEdges(b *Block) error {
	branches := len(b.Succs) == 2
	switch {
	case len(b.Succs) > 2 || branches && b.Succs[0] == b.Succs[1]:
		return errors.New("bad successors")
	case branches != (b.Cond != nil) || branches && b.Cond.Type != Bool:
		return errors.New("bad condition")
	case slices.ContainsFunc(b.Succs, func(s *Block) bool { return s.PredIndex(b) < 0 }),
		slices.ContainsFunc(b.Preds, func(p *Block) bool { return !slices.Contains(p.Succs, b) }):
		return errors.New("an edge has only one end")
	}
	return nil
}
