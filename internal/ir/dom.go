package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Prune drops the blocks that cannot be reached and sorts the rest in reverse
// postorder.
func (f *Func) Prune() {
	type frame struct {
		block *Block
		next  int
	}
	seen := make([]bool, f.numBlocks)
	order := make([]*Block, 0, len(f.Blocks))
	stack := append(make([]frame, 0, 128), frame{f.Blocks[0], 0})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		b := top.block
		seen[b.ID] = true
		if top.next == len(b.Succs) {
			order = append(order, lists.Pop(&stack).block)
			continue
		}
		// The last successor goes first, so that the first comes next in the order.
		top.next++
		if s := b.Succs[len(b.Succs)-top.next]; !seen[s.ID] {
			stack = append(stack, frame{s, 0})
		}
	}
	for _, b := range f.Blocks {
		for !seen[b.ID] && len(b.Succs) > 0 {
			b.Unlink(b.Succs[0])
		}
	}
	slices.Reverse(order)
	f.Blocks = order
	for i, b := range order {
		b.ID = int32(i)
		for j := 8; j < len(b.Preds); j++ { // the first few are quickly found
			b.Preds[j].place = int32(j)
		}
	}
	f.numBlocks = int32(len(order))
}

// DomTree is a function's dominator tree.
type DomTree struct {
	// Order lists the blocks in preorder, with siblings in reverse postorder.
	// So each block follows its predecessors, except those in a cycle with it.
	Order []*Block

	blocks      []*Block // by ID
	parent      []*Block
	first, size []int32 // a subtree's place in Order
	leaps       []leap
}

// A leap is a way up the tree. Their lengths are 1, 1, 3, 1, 1, 3, 7 and so on down each
// path, so that any ancestor is a logarithmic number of leaps and steps away.
type leap struct {
	to, depth int32 // an ancestor's ID, and the depth of the block that leaps
}

// Dominators prunes f, which renumbers its blocks, and returns its tree. It
// intersects paths to the entry until nothing changes, as Cooper, Harvey and
// Kennedy describe.
func (f *Func) Dominators() *DomTree {
	f.Prune()
	n := len(f.Blocks)
	t := &DomTree{Order: make([]*Block, n), parent: make([]*Block, n), first: make([]int32, n), size: make([]int32, n)}
	t.blocks, t.leaps = lists.Clone(f.Blocks), make([]leap, n)
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks[1:] {
			var d *Block
			for i := len(b.Preds) - 1; i >= 0; i-- {
				p := b.Preds[i]
				if p.ID == 0 || t.parent[p.ID] != nil {
					d = t.Common(d, p)
				}
			}
			if t.parent[b.ID] != d {
				t.parent[b.ID], changed = d, true
			}
			t.leaps[b.ID] = t.leapBelow(d)
		}
	}
	// Number the tree in preorder, so that a subtree is a range of numbers.
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		b := f.Blocks[i]
		t.size[b.ID]++
		if p := t.parent[b.ID]; p != nil {
			t.size[p.ID] += t.size[b.ID]
		}
	}
	used := make([]int32, n)
	for _, b := range f.Blocks {
		if p := t.parent[b.ID]; p != nil {
			t.first[b.ID] = t.first[p.ID] + 1 + used[p.ID]
			used[p.ID] += t.size[b.ID]
		}
		t.Order[t.first[b.ID]] = b
	}
	return t
}

// leapBelow returns the leap of a child of b: over the next two if they are equally long.
func (t *DomTree) leapBelow(b *Block) leap {
	first := t.leaps[b.ID]
	second := t.leaps[first.to]
	if first.depth-second.depth == second.depth-t.leaps[second.to].depth {
		return leap{second.to, first.depth + 1}
	}
	return leap{b.ID, first.depth + 1}
}

// Parent returns b's immediate dominator, or nil for the entry.
func (t *DomTree) Parent(b *Block) *Block { return t.parent[b.ID] }

// Dominates reports whether every path to b passes a. A block dominates itself.
//
//go:noinline
func (t *DomTree) Dominates(a, b *Block) bool {
	return uint32(t.first[b.ID]-t.first[a.ID]) < uint32(t.size[a.ID])
}

// Common returns the nearest block that dominates both a and b; a may be nil.
func (t *DomTree) Common(a, b *Block) *Block {
	for a != nil && a != b {
		if a.ID > b.ID {
			a, b = b, a
		}
		// What they have in common does not come after a, so b may leap over all that does.
		if to := t.leaps[b.ID].to; to >= a.ID {
			b = t.blocks[to]
		} else {
			b = t.parent[b.ID]
		}
	}
	return b
}

// blockLists returns n empty lists. Most stay so short that they need no allocation of their own.
//
//go:noinline
func blockLists(n int) [][]*Block {
	all, room := make([][]*Block, n), make([]*Block, 2*n)
	for i := range all {
		all[i] = room[2*i : 2*i : 2*i+2]
	}
	return all
}

// frontiers returns, for each block, the joins where its dominance ends.
func (t *DomTree) frontiers() [][]*Block {
	df := blockLists(len(t.Order))
	for _, b := range t.Order {
		for _, p := range b.Preds {
			for ; p != t.parent[b.ID]; p = t.parent[p.ID] {
				if lists.EndsIn(df[p.ID], b) {
					break
				}
				df[p.ID] = append(df[p.ID], b)
			}
		}
	}
	return df
}
