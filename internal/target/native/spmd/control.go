package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// analysis knows how the lanes of one function part and meet, and the shape of
// each value across them.
//
// Blocks run in the order of the loop nest. Lanes that branch to a later block
// wait there while the earlier ones run, and a block with no lane is skipped, so
// a block that runs always has a lane. A branch that all lanes take alike stays
// a branch. This is partial linearisation, after Moll and Hack.
type analysis struct {
	*kernel
	*ir.Nest
	lanes, along int // lanes is 0 to ask what is uniform in a whole group
	facts        opt.Facts
	shapes       []shape           // by value ID
	flows        []flow            // by place
	divergent    map[*ir.Loop]bool // lanes may leave it at different times
	changed      bool
}

// flow is how lanes reach a block.
type flow struct {
	waiting   []int     // the places where other lanes may be while it runs, sorted
	gathering bool      // lanes may wait for it
	owner     *ir.Block // the block whose lanes it has; itself if they are its own
}

func (a *analysis) flow(b *ir.Block) *flow { return &a.flows[a.Place(b)] }

// closeLoops puts f's loops in normal form, and makes each use of a value after
// its loop go through an OpLeave.
func closeLoops(f *ir.Func) *ir.Nest {
	nest := f.NormalLoops()
	for _, b := range f.Blocks {
		var values []*ir.Value
		left := map[*ir.Value]*ir.Value{}
		use := func(v *ir.Value) *ir.Value {
			if v.Block == nil || nest.Left(v.Block, b) == nil {
				return v
			}
			if left[v] == nil {
				left[v] = f.Place(b, ir.OpLeave, v.Type, 0, v)
				values = append(values, left[v])
			}
			return left[v]
		}
		b.RewriteUses(&values, use)
	}
	return nest
}

// analyse starts from the hope that everything is uniform and gives it up
// where it must, until nothing changes. The loops of f must be closed.
func (k *kernel) analyse(f *ir.Func, nest *ir.Nest, lanes, along int) *analysis {
	a := &analysis{kernel: k, Nest: nest, lanes: lanes, along: along, divergent: map[*ir.Loop]bool{},
		shapes: make([]shape, f.NumValues()), flows: make([]flow, len(nest.Order))}
	for a.changed = true; a.changed; {
		a.changed = false
		for _, b := range a.Order {
			for _, v := range b.Values {
				a.update(v)
			}
			a.follow(b)
		}
	}
	for _, b := range a.Order {
		a.flow(b).owner = a.owner(b)
	}
	return a
}

// parts reports whether the lanes may go different ways at the end of b.
func (a *analysis) parts(b *ir.Block) bool { return b.Cond != nil && !a.shape(b.Cond).uniform() }

// with returns the sorted set with the places of the blocks added.
func (a *analysis) with(set []int, blocks ...*ir.Block) []int {
	for _, b := range blocks {
		if i, found := slices.BinarySearch(set, a.Place(b)); !found {
			set = slices.Insert(slices.Clip(set), i, a.Place(b))
		}
	}
	return set
}

// follow records where the lanes are after b.
func (a *analysis) follow(b *ir.Block) {
	waiting := a.flow(b).waiting
	if a.flow(b).gathering || len(b.Succs) == 0 {
		a.proceed(waiting)
	}
	if a.parts(b) {
		a.gather(b.Succs...)
		a.proceed(a.with(waiting, b.Succs...))
	}
	for _, s := range b.Succs {
		for l := a.Of(b); l != nil && !a.Contains(l, s); l = l.Parent {
			if !a.divergent[l] && (a.parts(b) || len(waiting) > 0 && a.Contains(l, a.Order[waiting[0]])) {
				a.divergent[l], a.changed = true, true
			}
		}
		if !a.parts(b) {
			if len(waiting) > 0 && waiting[0] <= a.Place(s) {
				a.gather(s)
			}
			a.proceed(a.with(waiting, s))
		}
	}
}

func (a *analysis) gather(blocks ...*ir.Block) {
	for _, b := range blocks {
		if f := a.flow(b); !f.gathering {
			f.gathering, a.changed = true, true
		}
	}
}

// proceed goes to the first of the places where lanes are; the rest wait.
func (a *analysis) proceed(places []int) {
	if len(places) == 0 {
		return
	}
	f := &a.flows[places[0]]
	before := len(f.waiting)
	if before == 0 {
		f.waiting = places[1:]
	}
	for _, p := range places[1:] {
		f.waiting = a.with(f.waiting, a.Order[p])
	}
	a.changed = a.changed || len(f.waiting) != before
}

// owner finds an earlier block that always has the same lanes as b.
func (a *analysis) owner(b *ir.Block) *ir.Block {
	l := a.Of(b)
	switch {
	case len(b.Preds) == 0:
		return b
	case l != nil && l.Header == b:
		if a.divergent[l] {
			return b
		}
		return a.flow(l.Preheader()).owner
	}
	d := a.Parent(b)
	for a.Left(d, b) != nil {
		d = a.Parent(d)
	}
	if a.allReach(d, b) {
		return a.flow(d).owner
	}
	owner := a.flow(b.Preds[0]).owner
	if a.flow(b).gathering || slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return a.flow(p).owner != owner }) {
		return b
	}
	return owner
}

// allReach reports whether every lane that runs d, which dominates b, then runs b.
func (a *analysis) allReach(d, b *ir.Block) bool {
	first, last := a.Place(d), a.Place(b)
	for _, x := range a.Order[first:last] {
		if len(x.Succs) == 0 {
			return false
		}
		for _, s := range x.Succs {
			if p := a.Place(s); p <= first || p > last {
				return false
			}
		}
	}
	return true
}

// staggered reports whether lanes may be in different iterations of a loop
// that has from but not to.
func (a *analysis) staggered(from, to *ir.Block) bool {
	for l := a.Of(from); l != nil && !a.Contains(l, to); l = l.Parent {
		if a.divergent[l] {
			return true
		}
	}
	return false
}

// splitExits takes apart a loop's test that is partly uniform, such as a limit
// on its iterations, so that this part is a branch and costs no vector work.
func (k *kernel) splitExits(p *phase, lanes int) {
	if len(p.nest.Loops) == 0 {
		return
	}
	a := k.analyse(p.Func, p.nest, lanes, k.along)
	for _, b := range a.Order {
		c := b.Cond
		if c == nil || c.Op != ir.OpAnd || a.Left(b, b.Succs[1]) == nil || a.shape(c.Args[0]).uniform() == a.shape(c.Args[1]).uniform() {
			continue
		}
		uniform, other, exit := c.Args[0], c.Args[1], b.Succs[1]
		if a.shape(other).uniform() {
			uniform, other = other, uniform
		}
		rest := p.SplitBlock(b, len(b.Values))
		b.Cond, rest.Cond = uniform, other
		b.Link(exit)
		for _, phi := range exit.Phis() {
			phi.Args = append(phi.Args, phi.Args[exit.PredIndex(rest)])
		}
	}
	if len(p.Blocks) != len(a.Order) {
		openLoops(p.Func)
		p.RemoveDead()
		p.nest = closeLoops(p.Func)
	}
}

// openLoops undoes closeLoops.
func openLoops(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpLeave {
				v.ReplaceWith(v.Args[0])
			}
		}
	}
	f.Sweep()
}
