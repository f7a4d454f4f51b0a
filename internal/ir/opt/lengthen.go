package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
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
	// Accesses are those that step, in every iteration. [Lengthen] goes by them, so its caller leaves only
	// the ones in which neighbouring work-items are far apart.
	Accesses []*ir.Value
	size     int64 // in values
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
		// In Go, a load cannot leave its block, since it must stay behind its check.
		if !ok || !l.Inner || len(l.Blocks) > 2 && len(f.Sites) > 0 || !c.endsOnlyByTest() {
			continue
		}
		w := &Walk{counted: c}
		for v := range ir.ValuesOf(l.Blocks) {
			w.size++
			// The items of one iteration could be in either loop, and would not meet.
			if Orders(v) || ir.IsCollective(v) || w.size > lengthenBudget {
				w.Accesses = nil
				break
			}
			if !f.InSpace(v, lang.Global) || !nest.Dominates(v.Block, l.Latch()) {
				continue
			}
			if n, ok := c.advance(v.Args[1]); ok && n != 0 {
				lists.Push(&w.Accesses, v)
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
	return Pass{"lengthen", func(f *ir.Func, c *Config) bool {
		var fronts []*front
		memory := c.Survey(f)
		for _, w := range walks {
			long, short := w.factorFor(bytes), w.factorFor(16)
			var movable []*ir.Value
			if len(w.Blocks) > 2 { // its branches cost more than long pieces would save
				long, movable = 1, w.movable(f, memory)
			}
			if len(movable) > 0 {
				long = short
			}
			plan := w.front(1, long)
			plan.movable = movable
			plan.together, plan.leavesLittle = true, long > 1
			if 1 < short && short < long {
				plan.factors = append(plan.factors, short)
			}
			if long > 1 || len(w.Accesses) == 0 || len(plan.counters) > 1 || !w.isUsual() {
				fronts = append(fronts, plan)
			}
		}
		return addFronts(f, fronts)
	}}
}

// factorFor returns the iterations in which the slowest access gets so many bytes on, as
// far as the budget allows.
func (w *Walk) factorFor(bytes int64) int64 {
	factor := int64(1)
	for _, v := range w.Accesses {
		n, _ := w.advance(v.Args[1])
		n = max(n, -n)
		awkward := n > 16 && n&(n-1) != 0 // a block with a header, whose words would not line up with the next
		for !awkward && 2*factor*n <= bytes && 2*factor*w.size <= lengthenBudget {
			factor *= 2
		}
	}
	return factor
}

// movable returns the accesses that can join their like from other iterations: loads
// before all of those, and stores after them.
func (w *Walk) movable(f *ir.Func, m *Memory) (found []*ir.Value) {
	if !w.walksRow(f, m) {
		return nil
	}
	all := w.accesses()
	for _, v := range w.Accesses {
		at := slices.Index(all, v)
		passed := all[at+1:]
		if v.Op == ir.OpLoad {
			passed = all[:at]
		}
		meets := func(x *ir.Value) bool { return (x.Op != ir.OpLoad || v.Op != ir.OpLoad) && m.Conflict(v, x) }
		if !lists.Any(passed, meets) {
			lists.Push(&found, v)
		}
	}
	return found
}

// A front is the plan for loops that go before a counted one, and do most of its iterations.
type front struct {
	counted
	counters     []*ir.Value
	steps        []int64
	factors      []int64     // for each loop, the iterations in one of its own
	round        int64       // each loop runs a multiple of so many times; like those, a power of two
	together     bool        // they run as often for all the work-items of a vector
	movable      []*ir.Value // see Walk.movable
	leavesLittle bool        // for the old loop to do
}

func (c *counted) front(round, factor int64) *front {
	p := &front{counted: *c, round: round, factors: []int64{factor}}
	for _, phi := range c.Header.Phis() {
		if c.isCounter(phi) {
			p.counters, p.steps = append(p.counters, phi), append(p.steps, stepOf(phi))
		}
	}
	return p
}

// addFronts carries out the plans, and reports whether there were any.
func addFronts(f *ir.Func, fronts []*front) bool {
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
	var bodies []*frontBody
	for _, p := range fronts {
		b.Block, b.Pos = f.NewBlock(), p.test.Pos
		if x, ok := vars[p.bound]; ok { // an earlier loop has found it
			p.bound = b.Get(x)
		}
		exit := p.Latch().Preds[0].Succs[1]
		p.Preheader().Redirect(p.Header, b.Block)
		for _, factor := range p.factors {
			bodies = append(bodies, p.add(b, factor, exit, scratch))
		}
		b.Jump(p.Header)
		for _, old := range p.Blocks {
			old.Cold = old.Cold || p.leavesLittle
		}
	}
	f.Finish()
	for _, body := range bodies {
		body.gather()
	}
	return true
}

// A frontBody is the blocks of a new loop in their order, and the accesses that may move.
type frontBody struct {
	blocks  []*ir.Block
	movable []*ir.Value
}

// gather moves those loads to the first block, and those stores to the last.
func (body *frontBody) gather() {
	first, last := body.blocks[0], body.blocks[len(body.blocks)-1]
	var move func(v *ir.Value, to *ir.Block)
	move = func(v *ir.Value, to *ir.Block) {
		for _, x := range v.Args {
			if to == first && slices.Contains(body.blocks[1:], x.Block) { // it is arithmetic on counters
				move(x, to)
			}
		}
		if at := slices.Index(v.Block.Values, v); at >= 0 { // else it was dead
			v.Block.Values = slices.Delete(v.Block.Values, at, at+1)
			v.Block = to
			lists.Push(&to.Values, v)
		}
	}
	for _, v := range body.movable {
		if v.Op == ir.OpLoad {
			move(v, first)
		} else {
			move(v, last)
		}
	}
}

// add builds one loop from the demoted one, and goes on where iterations are left.
func (p *front) add(b *ir.Builder, factor int64, exit *ir.Block, scratch []*ir.Value) *frontBody {
	f := b.Func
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
	trips = b.Imm(ir.OpAnd, b.Imm(ir.OpMinU, trips, mostTrips), -factor*p.round)
	done, head, after, rest := b.Let(b.Int(ir.I32, 0)), f.NewBlock(), f.NewBlock(), f.NewBlock()
	b.Branch(b.Imm(ir.OpNe, trips, 0), head, rest)

	// The copies need no test of their own.
	b.Block = head
	setCounters(b.Get(done))
	body := &frontBody{blocks: []*ir.Block{head}}
	for range factor {
		copies := copyLoop(f, p.nest, p.Loop, scratch)
		lists.PushAll(&body.blocks, copies...)
		for _, v := range p.movable {
			lists.Push(&body.movable, scratch[v.ID])
		}
		b.Jump(copies[0])
		b.Block = copies[len(copies)-1]
		b.Block.Preds[0].Unlink(exit)
	}
	b.Set(done, b.Imm(ir.OpAdd, b.Get(done), factor))
	b.Branch(b.Op(ir.OpLtS, b.Get(done), trips), head, after)

	b.Block = after
	setCounters(trips)
	more, _ := p.goesOn(b, b.Get(ir.Var(p.counter.Aux)))
	b.Branch(more, rest, exit)
	b.Block = rest
	return body
}

// sureToFollow returns the iterations that the front may count on after the first.
func (p *front) sureToFollow(b *ir.Builder, start *ir.Value) *ir.Value {
	across := func(op ir.Op, x *ir.Value) *ir.Value { return b.Emit(ir.OpAcross, x.Type, uint64(op), x) }
	plain := p.step > 0 && p.test.Op.Is(ir.Order) && p.region == nil && p.lead == 0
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
	return depth > 0 && v.Repeatable() && !lists.Any(v.Args, differs)
}
