package opt

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A work-item that works through a row of its own is better run alone, with the
// iterations of its loop in the lanes: they touch neighbouring elements, and
// neighbouring work-items do not.
//
//	for (i = 0; i < n; i++)        for (i = 0; i < n; i += lanes)
//		s += row[i];          =>       if (i + lane < n) part += row[i + lane];
//	                               s = the sum of the lanes' parts;

// maxSpreadStride is the most bytes between the elements of two iterations.
const maxSpreadStride = 16

// Spreading describes the loops that [Spread] takes.
type Spreading struct {
	Share    float64 // of the work, by a guess
	Reorders bool    // some have a total of floats
	Stores   bool    // some write memory
}

// Spreadable says what [Spread] would find.
func Spreadable(f *ir.Func, reorder bool, c *Config) (s Spreading) {
	nest := f.NormalLoops()
	work := func(blocks []*ir.Block) (sum float64) {
		for _, b := range blocks {
			sum += float64(len(b.Values)) * float64(int64(1)<<(4*min(nest.Depth(b), 8)))
		}
		return sum
	}
	for _, l := range rowLoops(f, nest, reorder, c) {
		s.Share, s.Reorders = s.Share+work(l.Blocks), s.Reorders || l.floats
		s.Stores = s.Stores || lists.Any(l.accesses(), func(v *ir.Value) bool { return v.Op != ir.OpLoad })
	}
	s.Share /= max(work(f.Blocks), 1)
	return s
}

// Spread returns the pass that makes each loop of independent iterations do so
// many of them at once, one in each lane. All lanes run the rest alike. A
// lane's number is the coordinate [ir.InGroup]. With reorder, totals may be floats.
func Spread(lanes int, reorder bool) Pass {
	return Pass{"spread", func(f *ir.Func, c *Config) bool {
		// The rounds that fill all lanes get a loop of their own, which needs no mask.
		var fronts []*front
		for _, l := range rowLoops(f, f.NormalLoops(), reorder, c) {
			if factor := l.perLane(); factor > 0 {
				fronts = append(fronts, l.front(int64(lanes), factor))
			}
		}
		if addFronts(f, fronts) {
			c.Run(f, Tidy)
		}
		sums := map[*ir.Value]*ir.Value{} // of the lanes' parts, by the total that they stand for
		for _, l := range rowLoops(f, f.NormalLoops(), reorder, c) {
			l.spread(f, int64(lanes), sums)
		}
		dom := f.Dominators()
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				for i, x := range v.Args {
					user := v.Block
					if v.Op == ir.OpPhi {
						user = user.Preds[i]
					}
					if sum := sums[x]; sum != nil && dom.Dominates(sum.Block, user) {
						v.Args[i] = sum
					}
				}
			}
		}
		f.Finish()
		return true
	}}
}

// A rowLoop is a loop whose iterations pass nothing to each other or to what
// follows, but counters and totals.
type rowLoop struct {
	counted
	counters []*ir.Value
	totals   []total
	floats   bool // some totals are
}

// perLane returns how many neighbouring iterations a lane should take in a full round, or 0
// if the loop is too long to copy. A total of bytes or shorts is quickest by whole words.
func (r *rowLoop) perLane() int64 {
	const word, mostValues = 4, 256
	least, most, size := int64(word), int64(0), 0
	for _, b := range r.Blocks {
		for _, v := range b.Values {
			size++
			if !v.Op.IsAccess() {
				continue
			}
			n, ok := r.advance(v.Args[1])
			n = max(n, -n)
			if !ok || v.Op != ir.OpLoad {
				n = word
			}
			if n > 0 {
				least, most = min(least, n), max(most, n)
			}
		}
	}
	switch {
	case size > mostValues:
		return 0
	case most >= word || least == 3 || r.floats || len(r.Blocks) > 2:
		return 1
	}
	return word / least
}

// fills reports whether the loop's iterations are plainly a multiple of the lanes.
func (r *rowLoop) fills(lanes int64) bool {
	var facts Facts
	round := r.step * lanes
	fromZero := r.isUsual() && r.test.Op.Strict() && r.counter.Args[0].Is(0) && round&(round-1) == 0
	return fromZero && facts.Zeros(r.bound) >= bits.TrailingZeros64(uint64(round)) && r.entersBelowBound(&facts)
}

// entersBelowBound reports whether the loop is entered only with a positive bound.
func (r *rowLoop) entersBelowBound(facts *Facts) bool {
	least, pre := facts.Range(r.bound).Lo, r.Preheader()
	if least != 0 || len(pre.Preds) != 1 {
		return least > 0
	}
	test := pre.Preds[0].Cond
	return test != nil && test.Op == ir.OpNe && test.Args[0] == r.bound && test.Args[1].Is(0) && pre.Preds[0].Succs[0] == pre
}

// A total is a phi, and the operation that the loop gathers it by.
type total struct {
	*ir.Value
	by ir.Op
}

// rowLoops returns those that walk along a row. None is inside another.
func rowLoops(f *ir.Func, nest *ir.Nest, reorder bool, c *Config) (loops []*rowLoop) {
	if len(nest.Loops) == 0 {
		return nil
	}
	results := map[*ir.Loop][]*ir.Value{} // what is used after the loop
	usedIn := func(b *ir.Block, x *ir.Value) {
		if x == nil || x.Block == nil {
			return
		}
		for l := nest.Of(x.Block); l != nil && !nest.Contains(l, b); l = l.Parent {
			results[l] = append(results[l], x)
		}
	}
	for _, b := range f.Blocks {
		usedIn(b, b.Cond)
		for _, v := range b.Values {
			if Orders(v) { // every lane would do it
				return nil
			}
			for _, x := range v.Args {
				usedIn(b, x)
			}
		}
	}
	memory, around := c.Survey(f), map[*ir.Loop]bool{}
	for _, l := range nest.Loops {
		loop, ok := asAnyCounted(nest, l)
		r := &rowLoop{counted: loop}
		suits := ok && !around[l] && r.endsOnlyByTest() && r.walksRow(f, memory) && r.checksTogether()
		if !suits || !r.sortPhis(results[l]) || r.floats && !reorder {
			continue
		}
		loops = append(loops, r)
		for outer := l.Parent; outer != nil; outer = outer.Parent {
			around[outer] = true
		}
	}
	return loops
}

// sortPhis finds the counters and totals, and reports whether they are all the
// phis, and the final totals all the loop's results.
func (r *rowLoop) sortPhis(results []*ir.Value) bool {
	const mostTotals = 16
	for _, phi := range r.Header.Phis() {
		if _, ok := r.advance(phi); ok {
			lists.Push(&r.counters, phi)
		} else if op := r.reduction(phi); op != ir.OpInvalid && len(r.totals) < mostTotals {
			r.totals, r.floats = append(r.totals, total{phi, op}), r.floats || phi.Type.IsFloat()
		} else {
			return false
		}
	}
	return !lists.Any(results, func(x *ir.Value) bool {
		return !lists.Any(r.totals, func(t total) bool { return t.Args[1] == x })
	})
}

// walksRow reports whether the loop steps through neighbouring elements,
// and no iteration touches what another stores.
func (c *counted) walksRow(f *ir.Func, m *Memory) (walks bool) {
	const mostAccesses = 256
	accesses := c.accesses()
	for _, v := range accesses {
		region := v.Args[0]
		stride, ok := c.advance(v.Args[1])
		stride = max(stride, -stride)
		steps := ok && stride > 0 && stride <= maxSpreadStride && f.InSpace(v, lang.Global)
		walks = walks || steps
		if v.Op == ir.OpLoad {
			continue
		}
		// Whatever may alias a store must stay within the element of its own iteration.
		index, at := v.Args[1].SplitConst()
		meets := func(w *ir.Value) bool {
			other, there := w.Args[1].SplitConst()
			within := there-at+w.Cell().Size() <= stride && at-there+v.Cell().Size() <= stride
			return m.MayAlias(region, w.Args[0]) && (w.Args[0] != region || other != index || !within)
		}
		alone := len(accesses) <= mostAccesses && !lists.Any(accesses, meets)
		if !steps || !alone {
			return false
		}
	}
	return walks
}

// checksTogether reports whether all the checks of an iteration can be made at the
// first. Only then is it known which of several iterations would fail first.
func (c *counted) checksTogether() bool {
	var known map[*ir.Value]int
	var first *ir.Value
	var at int // where that is in its block
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			if !isCheck(v) {
				continue
			}
			if first == nil {
				first, known, at = v, v.Block.KnownFrom(), slices.Index(v.Block.Values, v)
			}
			inTime := v.Block == first.Block && known[v] <= at
			if !inTime || c.nest.Of(v.Block) != c.Loop {
				return false
			}
		}
	}
	return true
}

// spread keeps the counters the same in all lanes. Each round takes as many
// iterations as are left, up to one for each lane, and the body adds the lane's number.
func (r *rowLoop) spread(f *ir.Func, lanes int64, sums map[*ir.Value]*ir.Value) {
	head, end, full := r.Header, r.Latch().Preds[0], r.fills(lanes)
	join := f.SplitBlock(end, len(end.Values))
	body := f.SplitBlock(head, len(head.Phis()))
	head.Unlink(body)

	b := ir.NewBuilder(f)
	b.Block, b.Pos = r.Preheader(), r.test.Pos
	lane := b.Item(ir.I32, ir.InGroup, lanes)
	b.Block = head
	// A round has one iteration for sure, since the test is at the end, and so many more.
	more, runs := b.Int(ir.I32, lanes-1), b.Bool(true)
	if !full {
		more = r.following(b, r.counter, lanes-1)
		runs = b.Op(ir.OpLeS, lane, more)
	}
	inLane := map[*ir.Value]*ir.Value{}
	for _, phi := range r.counters {
		inLane[phi] = stepped(b, phi, lane, stepOf(phi))
	}
	b.Branch(runs, body, join)
	inside := append([]*ir.Block{body}, r.Blocks[1:]...)
	replaceIn(inside, inLane)

	r.spreadTotals(b, lane, join, sums)
	b.Block = join
	for _, phi := range r.counters {
		phi.Args[1] = stepped(b, phi, b.Imm(ir.OpAdd, more, 1), stepOf(phi))
	}
	join.Cond, _ = r.goesOn(b, r.counter.Args[1])
}

// spreadTotals gives each lane a part of each total, and combines those after the loop.
func (r *rowLoop) spreadTotals(b *ir.Builder, lane *ir.Value, join *ir.Block, sums map[*ir.Value]*ir.Value) {
	f := b.Func
	after := f.SplitEdge(join, join.Succs[1])
	for _, t := range r.totals {
		b.Block = r.Preheader()
		t.Args[0] = b.Select(b.Imm(ir.OpEq, lane, 0), t.Args[0], b.Int(t.Type, Identity(t.by, t.Type)))
		part := f.Place(join, ir.OpPhi, t.Type, 0, t.Args[1], t.Value)
		part.Args = part.Args[:len(join.Preds)] // in a full round, no lane passes the body by
		b.Block = after
		lists.Push(&join.Values, part)
		sums[t.Args[1]], t.Args[1] = b.Emit(ir.OpAcross, t.Type, uint64(t.by), part), part
	}
}

func replaceIn(blocks []*ir.Block, with map[*ir.Value]*ir.Value) {
	for _, b := range blocks {
		for _, v := range b.Values {
			for i, x := range v.Args {
				v.Args[i] = cmp.Or(with[x], x)
			}
		}
	}
}
