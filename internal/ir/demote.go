package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Demote moves into variables the phis of the chosen blocks and of their
// successors, and the values that the chosen blocks define for other blocks.
// Those blocks can then be copied and linked freely, until [Func.Finish]. It
// returns the variable of each value that has one.
func (f *Func) Demote(chosen func(*Block) bool) map[*Value]Var {
	for _, b := range f.Blocks {
		touched := chosen(b)
		for _, p := range b.Preds {
			touched = touched || chosen(p)
		}
		if touched {
			f.demotePhis(b)
		}
	}
	// Uses come first, so that only values with a use elsewhere get a variable.
	vars := map[*Value]Var{}
	for _, b := range f.Blocks {
		var values []*Value
		read := func(v *Value) *Value {
			if v.Block == nil || v.Block == b || !chosen(v.Block) {
				return v
			}
			x, ok := vars[v]
			if !ok {
				x = f.NewVar(v.Type)
				vars[v] = x
			}
			get := f.Place(b, OpGet, v.Type, uint64(x))
			lists.Push(&values, get)
			return get
		}
		b.RewriteUses(&values, read)
	}
	for _, b := range f.Blocks {
		if chosen(b) {
			f.setAfterDefinitions(b, vars)
		}
	}
	return vars
}

// demotePhis makes each phi of b a read of a variable that the predecessors write.
func (f *Func) demotePhis(b *Block) {
	for _, phi := range b.Phis() {
		x := f.NewVar(phi.Type)
		for i, p := range b.Preds {
			lists.Push(&p.Values, f.Place(p, OpSet, Void, uint64(x), phi.Args[i]))
		}
		phi.Op, phi.Aux, phi.Args = OpGet, uint64(x), nil
	}
}

func (f *Func) setAfterDefinitions(b *Block, vars map[*Value]Var) {
	values := make([]*Value, 0, len(b.Values))
	for _, v := range b.Values {
		values = append(values, v)
		if x, ok := vars[v]; ok {
			lists.Push(&values, f.Place(b, OpSet, Void, uint64(x), v))
		}
	}
	b.Values = values
}

// Place returns a value for the caller to put in b.
//
//go:noinline
func (f *Func) Place(b *Block, op Op, t Type, aux uint64, args ...*Value) *Value {
	v := f.NewValue(op, t, aux, args...)
	v.Block = b
	return v
}

// CopyBlock adds to f a copy of b, without its edges. The block has no phis and
// belongs to f or to the function of which f is a sibling. The slice copies,
// indexed by the IDs of b's values, is scratch space.
func (f *Func) CopyBlock(b *Block, copies []*Value) *Block {
	n := f.NewBlock()
	n.Cold, n.Pos, n.Values = b.Cold, b.Pos, make([]*Value, len(b.Values))
	copyOf := func(v *Value) *Value {
		switch v.Block {
		case nil:
			return f.Import(v)
		case b:
			return copies[v.ID]
		}
		return v
	}
	for i, v := range b.Values {
		w := f.Place(n, v.Op, v.Type, v.Aux, v.Args...)
		w.Flags, w.Promise, w.Pos, w.Pair = v.Flags, v.Promise, v.Pos, v.Pair
		for j, a := range w.Args {
			w.Args[j] = copyOf(a)
		}
		copies[v.ID], n.Values[i] = w, w
	}
	if b.Cond != nil {
		n.Cond = copyOf(b.Cond)
	}
	return n
}

// AdoptVars gives f, which has copies of another function's blocks and no variables,
// those variables that the copies use.
func (f *Func) AdoptVars(from *Func) {
	var accesses []*Value
	var used []int
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == OpGet || v.Op == OpSet {
				lists.Push(&accesses, v)
				lists.Push(&used, int(v.Aux))
			}
		}
	}
	lists.SortInts(used)
	used = slices.Compact(used)
	for _, x := range used {
		f.NewVar(from.vars[x])
	}
	for _, v := range accesses {
		x, _ := slices.BinarySearch(used, int(v.Aux))
		v.Aux = uint64(x)
	}
}

// RewriteUses replaces each use in b by what use returns for it; a phi's
// arguments count as used at the end of its predecessors. The block's values are
// gathered in values, to which use may append those that it makes.
func (b *Block) RewriteUses(values *[]*Value, use func(*Value) *Value) {
	for _, v := range b.Values {
		for i, a := range v.Args {
			if v.Op != OpPhi {
				v.Args[i] = use(a)
			}
		}
		*values = append(*values, v)
	}
	for _, s := range b.Succs {
		for _, phi := range s.Phis() {
			i := s.PredIndex(b)
			phi.Args[i] = use(phi.Args[i])
		}
	}
	if b.Cond != nil {
		b.Cond = use(b.Cond)
	}
	b.Values = *values
}
