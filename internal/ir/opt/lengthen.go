package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// Work-items that each walk a row of their own go fastest if they take a long piece of it at
// a time, and keep together. So the iterations that all of a vector are sure to make come
// first, in a loop whose one counter is the same for all.
//
//	do s += *p; while (++p < end);   =>   n = the least end - p of the vector, rounded down;
//	                                      for (j = 0; j < n; j += 16) { s += p[j]; ... s += p[j + 15]; }
//	                                      and then the loop as it was, if any is left

const (
	// lengthenBudget is the most values in the body of the new loop.
	lengthenBudget = 768
	// mostTrips bounds the iterations that it stands for, so that its counter is plainly small.
	mostTrips = 1 << 30
)

// A Walk is an inner loop that steps through global memory.
type Walk struct {
	counted
	// Accesses are those that step. [Lengthen] goes by them, so its caller leaves only
	// the ones in which neighbouring work-items are far apart.
	Accesses []*ir.Value
}

// Test returns the condition on which the loop goes on.
func (w *Walk) Test() *ir.Value { return w.test }

// Walks returns those of f.
func Walks(f *ir.Func) (walks []*Walk) {
	if f.Size() >= functionBudget/2 {
		return nil
	}
	nest := f.NormalLoops()
	for _, l := range nest.Loops {
		c, ok := asAnyCounted(nest, l)
		if !ok || len(l.Blocks) > 2 || len(l.Header.Values) > lengthenBudget {
			continue
		}
		// The items of one iteration could be in either loop, and would not meet.
		if slices.ContainsFunc(l.Header.Values, Orders) || slices.ContainsFunc(l.Header.Values, ir.IsCollective) {
			continue
		}
		w := &Walk{counted: c}
		for _, v := range l.Header.Values {
			if !f.InSpace(v, lang.Global) {
				continue
			}
			if n, ok := c.advance(v.Args[1]); ok && n != 0 {
				w.Accesses = append(w.Accesses, v)
			}
		}
		if w.Accesses != nil {
			walks = append(walks, w)
		}
	}
	return walks
}

// Lengthen returns the pass that makes each walk take so many bytes of its rows at a time.
// One with no access only gets a loop in which the work-items keep together.
func Lengthen(walks []*Walk, bytes int64) Pass {
	return Pass{"lengthen", func(f *ir.Func, _ *Config) bool {
		var fronts []front
		for _, w := range walks {
			factor := int64(1)
			for _, v := range w.Accesses {
				n, _ := w.advance(v.Args[1])
				for 2*factor*max(n, -n) <= bytes && 2*factor*int64(len(w.Header.Values)-len(w.Header.Phis())) <= lengthenBudget {
					factor *= 2
				}
			}
			ahead := w.front(factor, factor)
			ahead.together = true
			if factor > 1 || len(w.Accesses) == 0 || len(ahead.counters) > 1 || !w.isUsual() {
				fronts = append(fronts, ahead)
			}
		}
		return addFronts(f, fronts)
	}}
}

// A front is the plan for a loop that goes before a counted one, and does most of its iterations.
type front struct {
	counted
	counters []*ir.Value
	steps    []int64
	factor   int64 // the iterations in one of its own
	multiple int64 // of the iterations that it does; a power of two
	together bool  // it does as many for all the work-items of a vector
}

func (c counted) front(factor, multiple int64) front {
	p := front{counted: c, factor: factor, multiple: multiple}
	for _, phi := range c.Header.Phis() {
		if c.isCounter(phi) {
			p.counters, p.steps = append(p.counters, phi), append(p.steps, stepOf(phi))
		}
	}
	return p
}

// addFronts carries out the plans, and reports whether there were any.
func addFronts(f *ir.Func, fronts []front) bool {
	if len(fronts) == 0 {
		return false
	}
	chosen := make([]bool, f.NumBlocks())
	for _, p := range fronts {
		for _, b := range p.Blocks {
			chosen[b.ID] = true
		}
	}
	vars := f.Demote(func(b *ir.Block) bool { return chosen[b.ID] })
	b, scratch := ir.NewBuilder(f), make([]*ir.Value, f.NumValues())
	for _, p := range fronts {
		b.Block, b.Pos = f.NewBlock(), p.test.Pos
		if x, ok := vars[p.bound]; ok { // an earlier loop has found it
			p.bound = b.Get(x)
		}
		p.add(b, scratch)
	}
	f.Finish()
	return true
}

// add builds the front of the demoted loop.
func (p front) add(b *ir.Builder, scratch []*ir.Value) {
	f, exit := b.Func, p.Latch().Preds[0].Succs[1]
	p.Preheader().Redirect(p.Header, b.Block)
	starts := make([]*ir.Value, len(p.counters))
	for i, phi := range p.counters {
		starts[i] = b.Get(ir.Var(phi.Aux))
	}
	setCounters := func(done *ir.Value) {
		for i, phi := range p.counters {
			b.Set(ir.Var(phi.Aux), stepped(b, starts[i], done, p.steps[i]))
		}
	}
	trips := b.Imm(ir.OpAdd, p.sureToFollow(b, starts[slices.Index(p.counters, p.counter)]), 1)
	trips = b.Imm(ir.OpAnd, b.Imm(ir.OpMinU, trips, mostTrips), -p.multiple)
	done, head, after := b.Let(b.Int(ir.I32, 0)), f.NewBlock(), f.NewBlock()
	b.Branch(b.Imm(ir.OpNe, trips, 0), head, p.Header)

	// The copies need no test of their own.
	b.Block = head
	setCounters(b.Get(done))
	for range p.factor {
		copies := copyLoop(f, p.nest, p.Loop, scratch)
		b.Jump(copies[0])
		b.Block = copies[len(copies)-1]
		b.Block.Preds[0].Unlink(exit)
	}
	b.Set(done, b.Imm(ir.OpAdd, b.Get(done), p.factor))
	b.Branch(b.Op(ir.OpLtS, b.Get(done), trips), head, after)

	b.Block = after
	setCounters(trips)
	more, _ := p.goesOn(b, b.Get(ir.Var(p.counter.Aux)))
	b.Branch(more, p.Header, exit)
}

// sureToFollow returns the iterations that the front may count on after the first.
func (p front) sureToFollow(b *ir.Builder, start *ir.Value) *ir.Value {
	across := func(op ir.Op, x *ir.Value) *ir.Value { return b.Emit(ir.OpAcross, x.Type, uint64(op), x) }
	plain := p.step > 0 && p.test.Op.Is(ir.Order) && p.region == nil && !p.lags
	switch {
	case !p.together:
		return p.following(b, start, mostTrips)
	case plain && sameForAll(p.bound, 4) && p.test.Op.Is(ir.Natural): // the furthest item ends first
		return p.following(b, across(ir.OpMaxU, start), mostTrips)
	case plain && sameForAll(p.bound, 4):
		return p.following(b, across(ir.OpMaxS, start), mostTrips)
	}
	return across(ir.OpMinS, p.following(b, start, mostTrips))
}

// sameForAll reports whether v plainly follows from the kernel's arguments alone.
func sameForAll(v *ir.Value, depth int) bool {
	if v.Block == nil {
		return true
	}
	differs := func(x *ir.Value) bool { return !sameForAll(x, depth-1) }
	return depth > 0 && v.Repeatable() && !slices.ContainsFunc(v.Args, differs)
}
