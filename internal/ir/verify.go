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
			case info.args != variadic && info.args != len(v.Args) || !info.rule(v):
				return fmt.Errorf("%s: %v: wrong types: %s", f.Name, b, v.Long())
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

func anyTypes(*Value) bool { return true }

func allOfType(args []*Value, t Type) bool {
	return !slices.ContainsFunc(args, func(a *Value) bool { return a.Type != t })
}

func sameTypes(v *Value) bool  { return allOfType(v.Args, v.Type) }
func sameInts(v *Value) bool   { return v.Type.IsInt() && sameTypes(v) }
func sameFloats(v *Value) bool { return v.Type.IsFloat() && sameTypes(v) }
func sameBits(v *Value) bool   { return (v.Type.IsInt() || v.Type.Elem() == Bool) && sameTypes(v) }
func dimension(v *Value) bool  { return v.Type == I64 && v.Aux < 3 }
func addressed(v *Value) bool  { return len(v.Args) > 0 && v.Args[0].Type == I64 }
func floatToInt(v *Value) bool { return v.Type.IsInt() && v.Args[0].Type.IsFloat() }
func intToFloat(v *Value) bool { return v.Type.IsFloat() && v.Args[0].Type.IsInt() }

func sameWidth(v *Value) bool {
	from := v.Args[0].Type
	return v.Type.Int() == from.Int() && v.Type.Bits() == from.Bits() && v.Type != from
}

func selectTypes(v *Value) bool {
	return v.Args[0].Type == Bool.Like(v.Type) && allOfType(v.Args[1:], v.Type)
}

func compares(v *Value) bool {
	t := v.Args[0].Type
	return v.Type == Bool.Like(t) && v.Args[1].Type == t
}

func compareFloats(v *Value) bool { return compares(v) && v.Args[0].Type.IsFloat() }

func compareInts(v *Value) bool {
	t := v.Args[0].Type
	return compares(v) && (t.IsInt() || t == Reg && (v.Op == OpEq || v.Op == OpNe))
}

//go:noinline
func typed(result Type, args ...Type) func(*Value) bool {
	return func(v *Value) bool {
		return v.Type.Elem() == result &&
			slices.EqualFunc(v.Args, args, func(a *Value, t Type) bool { return a.Type == t.Like(v.Type) })
	}
}

func reduces(result Type) func(*Value) bool {
	return func(v *Value) bool { return v.Type == result && v.Args[0].Type == Bool.Vector() }
}

func checkTypes(v *Value) bool {
	return typed(Void, I64, I64, Bool)(v) || v.Pair != 0 && typed(Void, I64, I64)(v)
}

func accessTypes(v *Value) bool {
	if len(v.Args) < 2 || v.Args[0].Type != Reg || v.Args[1].Type != I64 {
		return false
	}
	t := v.Moved()
	if v.Op == OpAtomic {
		operands := 1 + int(bit(v.AtomicOp() == AtomicCmpXchg))
		return t.IsInt() && v.Cell() == CellOf(t) && len(v.Args) == 2+operands && allOfType(v.Args[2:], t)
	}
	return t == I32 && v.Cell() < B32 || (t.IsInt() || t.IsFloat()) && v.Cell() == CellOf(t)
}
