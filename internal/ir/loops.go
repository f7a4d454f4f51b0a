package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Loop is a natural loop.
type Loop struct {
	Header *Block
	Parent *Loop
	Depth  int      // 1 for an outermost loop
	Blocks []*Block // nested loops' too, in the order of Nest.Order
	Inner  bool     // no loop is nested in it

	first, last int32
}

// Nest is the loops of a function.
type Nest struct {
	*DomTree
	Loops []*Loop // inner ones before those around them

	// Order lists each block after its predecessors, back edges aside. The
	// blocks of a loop are consecutive, and so are those that a block
	// dominates, except that loops end first. It hides DomTree.Order.
	Order []*Block

	of    []*Loop
	place []int32
}

// Loops prunes f and finds its natural loops.
func (f *Func) Loops() *Nest {
	n := &Nest{DomTree: f.Dominators()}
	n.of, n.place = make([]*Loop, len(f.Blocks)), make([]int32, len(f.Blocks))
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		h := f.Blocks[i]
		var work []*Block
		for _, p := range h.Preds {
			if n.Dominates(h, p) {
				lists.Push(&work, p)
			}
		}
		if work != nil {
			n.collect(&Loop{Header: h, Inner: true}, work)
		}
	}
	for i := len(n.Loops) - 1; i >= 0; i-- {
		l := n.Loops[i]
		l.Depth = 1 + l.Parent.depth()
	}
	n.order(f)
	return n
}

func (l *Loop) depth() int {
	if l == nil {
		return 0
	}
	return l.Depth
}

// collect walks back from the latches in work to l's header.
func (n *Nest) collect(l *Loop, work []*Block) {
	n.Loops = append(n.Loops, l)
	n.of[l.Header.ID] = l
	for len(work) > 0 {
		b := lists.Pop(&work)
		inner := n.of[b.ID]
		if inner == nil {
			n.of[b.ID] = l
			work = append(work, b.Preds...)
			continue
		}
		for inner.Parent != nil {
			inner = inner.Parent
		}
		if inner != l {
			inner.Parent, l.Inner = l, false
			lists.PushAll(&work, inner.Header.Preds...)
		}
	}
}

// order walks the dominator tree, with each block that follows a loop moved
// to the end of the children of that loop's header.
func (n *Nest) order(f *Func) {
	// A block's children are two linked lists of IDs, which end in 0.
	type links struct{ inside, after, next int32 }
	tree := make([]links, len(f.Blocks))
	for id := int32(len(f.Blocks) - 1); id > 0; id-- {
		d := n.Parent(f.Blocks[id])
		head := &tree[d.ID].inside
		if left := n.Left(d, f.Blocks[id]); left != nil {
			head = &tree[left.Header.ID].after
		}
		tree[id].next, *head = *head, id
	}
	n.Order = make([]*Block, 0, len(f.Blocks))
	var visit func(b *Block)
	visit = func(b *Block) {
		n.place[b.ID] = int32(len(n.Order))
		n.Order = append(n.Order, b)
		// Of two arms, the shorter goes first, so that less waits for less.
		first := tree[b.ID].inside
		second := tree[first].next
		twoArms := second != 0 && len(f.Blocks[first].Preds) == 1 && len(f.Blocks[second].Preds) == 1
		if twoArms && n.size[second] < n.size[first] {
			tree[first].next, tree[second].next = tree[second].next, first
			first = second
		}
		for c := first; c != 0; c = tree[c].next {
			visit(f.Blocks[c])
		}
		if l := n.of[b.ID]; l != nil && l.Header == b {
			l.first, l.last = n.place[b.ID], int32(len(n.Order)-1)
			l.Blocks = n.Order[l.first:len(n.Order):len(n.Order)]
		}
		for c := tree[b.ID].after; c != 0; c = tree[c].next {
			visit(f.Blocks[c])
		}
	}
	visit(f.Blocks[0])
}

// Of returns the innermost loop around b, or nil.
//
//go:noinline
func (n *Nest) Of(b *Block) *Loop { return n.of[b.ID] }

// Depth returns the number of loops around b.
//
//go:noinline
func (n *Nest) Depth(b *Block) int { return n.of[b.ID].depth() }

// Place returns the index of b in Order.
//
//go:noinline
func (n *Nest) Place(b *Block) int { return int(n.place[b.ID]) }

// Contains reports whether b, which may be nil or newer than n, is in l.
//
//go:noinline
func (n *Nest) Contains(l *Loop, b *Block) bool {
	return b != nil && int(b.ID) < len(n.place) && l.first <= n.place[b.ID] && n.place[b.ID] <= l.last
}

// Exits reports whether b, a block of l, can go to one that is not.
//
//go:noinline
func (n *Nest) Exits(l *Loop, b *Block) bool {
	return lists.Any(b.Succs, func(s *Block) bool { return !n.Contains(l, s) })
}

// Left returns the outermost loop that has from but not to, or nil.
//
//go:noinline
func (n *Nest) Left(from, to *Block) *Loop {
	var left *Loop
	for a, b := n.of[from.ID], n.of[to.ID]; a != b; {
		if a.depth() >= b.depth() {
			left, a = a, a.Parent
		} else {
			b = b.Parent
		}
	}
	return left
}

// Preheader returns the block before l, which must be in normal form.
//
//go:noinline
func (l *Loop) Preheader() *Block { return l.Header.Preds[0] }

// Latch returns the block that jumps back to the header of l, which must be
// in normal form.
//
//go:noinline
func (l *Loop) Latch() *Block { return l.Header.Preds[1] }

// NormalLoops gives each loop's header two predecessors, which both jump to
// it: first a preheader, then a latch. It returns the loops.
func (f *Func) NormalLoops() *Nest {
	n := f.Loops()
	blocks := len(f.Blocks)
	for _, l := range n.Loops {
		h := l.Header
		var outside, inside []*Block
		for _, p := range h.Preds {
			if n.Contains(l, p) {
				lists.Push(&inside, p)
			} else {
				lists.Push(&outside, p)
			}
		}
		pre := f.funnel(outside, h)
		f.funnel(inside, h)
		if h.Preds[0] != pre {
			slices.Reverse(h.Preds)
			for _, phi := range h.Phis() {
				slices.Reverse(phi.Args)
			}
		}
	}
	if len(f.Blocks) != blocks {
		return f.Loops()
	}
	return n
}

// funnel makes the edges from preds reach b through one jump, and returns the
// block of that jump.
func (f *Func) funnel(preds []*Block, b *Block) *Block {
	if len(preds) == 1 {
		if len(preds[0].Succs) == 1 {
			return preds[0]
		}
		return f.SplitEdge(preds[0], b)
	}
	m := f.NewBlock()
	m.Cold, m.Pos = b.Cold, b.Pos
	for _, phi := range b.Phis() {
		part := f.Place(m, OpPhi, phi.Type, 0)
		lists.Push(&m.Values, part)
		lists.Push(&phi.Args, part)
	}
	m.Link(b)
	for _, p := range preds {
		for i, phi := range b.Phis() {
			lists.Push(&m.Values[i].Args, phi.Args[b.PredIndex(p)])
		}
		p.Redirect(b, m)
	}
	// A new phi whose arguments are all the same is not needed.
	for _, phi := range b.Phis() {
		last := &phi.Args[len(phi.Args)-1]
		if part := *last; allSame(part.Args) {
			*last, m.Values = part.Args[0], lists.DeleteFunc(m.Values, func(v *Value) bool { return v == part })
		}
	}
	return m
}

func allSame(values []*Value) bool {
	return !lists.Any(values, func(v *Value) bool { return v != values[0] })
}

// Redirect makes the edge from b to old go to s. The caller extends the phis of s.
func (b *Block) Redirect(old, s *Block) {
	b.Succs[slices.Index(b.Succs, old)] = s
	lists.Push(&s.Preds, b)
	old.dropPred(b)
}
