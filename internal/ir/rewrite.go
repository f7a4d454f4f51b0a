package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Clone returns a copy of f that shares no block or value with it. It only
// reads f, which must be finished.
func (f *Func) Clone() *Func {
	g := f.Sibling()
	blocks := make([]*Block, f.numBlocks)
	values := make([]*Value, f.numValues)
	for i, b := range f.Blocks {
		n := g.Blocks[0]
		if i > 0 {
			n = g.NewBlock()
		}
		blocks[b.ID] = n
		n.Cold, n.Pos, n.Values = b.Cold, b.Pos, make([]*Value, len(b.Values))
		for j, v := range b.Values {
			w := g.Place(n, v.Op, v.Type, v.Aux, v.Args...)
			w.Flags, w.Promise, w.Pos, w.Pair = v.Flags, v.Promise, v.Pos, v.Pair
			values[v.ID], n.Values[j] = w, w
		}
	}
	// A phi may name a later value, so arguments and edges wait until all exist.
	copyOf := func(v *Value) *Value {
		if v.Block == nil {
			return g.Import(v)
		}
		return values[v.ID]
	}
	for _, b := range f.Blocks {
		n := blocks[b.ID]
		for _, w := range n.Values {
			for i, a := range w.Args {
				w.Args[i] = copyOf(a)
			}
		}
		if b.Cond != nil {
			n.Cond = copyOf(b.Cond)
		}
		for _, s := range b.Succs {
			lists.Push(&n.Succs, blocks[s.ID])
		}
		for _, p := range b.Preds {
			lists.Push(&n.Preds, blocks[p.ID])
		}
	}
	return g
}

// Rewrite offers each value but the phis to expand, in an order in which its
// arguments come first, and folds those that it keeps. The function returns
// nil to keep a value, or builds a replacement, with control flow and
// variables if it likes, and returns that. For a value with no result, any
// other value will do. For a Tuple it returns [Func.Tuple].
func (f *Func) Rewrite(expand func(b *Builder, v *Value) *Value) {
	f.Prune()
	b := NewBuilder(f)
	var succs []*Block
	for _, block := range lists.Clone(f.Blocks) {
		phis := block.Phis()
		values := block.Values[len(phis):]
		cond, pos := block.Cond, block.Pos
		succs = append(succs[:0], block.Succs...)
		block.Values = append(make([]*Value, 0, len(block.Values)), phis...)
		block.Cond, block.Succs = nil, block.Succs[:0]
		b.Block = block
		for _, v := range values {
			v.ResolveArgs()
			b.Pos = v.Pos
			w := expand(b, v)
			if w == nil {
				w = b.Insert(v)
			}
			if w != v {
				v.ReplaceWith(w)
			}
		}
		end := b.Block
		end.Cond, end.Succs, end.Pos = cond, append(end.Succs, succs...), pos
		for _, s := range succs {
			s.Preds[s.PredIndex(block)] = end
		}
	}
	f.Sweep()
	f.Finish()
}

// Tuple bundles the results that replace a value of type Tuple in a rewrite.
func (f *Func) Tuple(results ...*Value) *Value { return f.NewValue(OpInvalid, Tuple, 0, results...) }

// Prepend builds straight-line code at the start of f.
func (f *Func) Prepend(build func(*Builder)) {
	entry := f.Blocks[0]
	rest := entry.Values
	entry.Values = nil
	build(NewBuilder(f))
	lists.PushAll(&entry.Values, rest...)
}

// SplitBlock moves the values of b from index i on, and its successors, to a
// new block that b jumps to, and returns that block.
func (f *Func) SplitBlock(b *Block, i int) *Block {
	n := f.NewBlock()
	n.Cold, n.Pos, n.Cond, n.Values = b.Cold, b.Pos, b.Cond, b.Values[i:]
	for _, v := range n.Values {
		v.Block = n
	}
	for _, s := range b.Succs {
		s.Preds[s.PredIndex(b)] = n
		lists.Push(&n.Succs, s)
	}
	b.Values, b.Cond, b.Succs = b.Values[:i:i], nil, b.Succs[:0]
	b.Link(n)
	return n
}

// SplitAtBarriers makes each barrier the last value of its block, and returns the
// blocks that follow them.
func (f *Func) SplitAtBarriers() (after []*Block) {
	var ranks [][]*Block // those after the first barrier of a block, the second, and so on
	for _, b := range f.Blocks {
		var parts []*Block
		for at, v := range slices.Backward(b.Values) { // so that no value moves twice
			if v.Op == OpBarrier {
				lists.Push(&parts, f.SplitBlock(b, at+1))
			}
		}
		slices.Reverse(parts)
		for i, part := range parts {
			if i == len(ranks) {
				ranks = append(ranks, nil)
			}
			lists.Push(&ranks[i], part)
		}
	}
	return lists.Concat(ranks...)
}
