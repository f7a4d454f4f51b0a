package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// counted is a loop that goes on until a counter, which moves by a constant, meets a bound.
type counted struct {
	*ir.Loop
	nest                 *ir.Nest
	counter, test, bound *ir.Value
	step                 int64
	region               *ir.Value // if not nil, the test is of the address that has the counter as its offset
	lead                 int64     // how far what it compares is ahead of the next iteration's counter
}

// asCounted takes only the usual kind: the counter rises in small steps while it is below the bound.
func asCounted(nest *ir.Nest, l *ir.Loop) (c counted, ok bool) {
	c, ok = asAnyCounted(nest, l)
	return c, ok && c.isUsual()
}

//go:noinline
func (c *counted) isUsual() bool {
	return c.test.Op.Is(ir.Order) && c.test.Args[0] == c.counter.Args[1] && c.step > 0 && c.step <= 16
}

// asAnyCounted also takes pointers, counters that fall, and tests by !=.
func asAnyCounted(nest *ir.Nest, l *ir.Loop) (c counted, ok bool) {
	const longestStep = 1 << 20
	latch := l.Latch()
	bare := len(latch.Preds) == 1 && len(latch.Values) == 0
	if l.Header.Cold || !bare {
		return c, false
	}
	end := latch.Preds[0]
	test := end.Cond
	compares := test != nil && (test.Op.Is(ir.Order) || test.Op == ir.OpNe)
	testsAtEnd := compares && end.Succs[0] == latch && !nest.Contains(l, end.Succs[1])
	for side := 0; testsAtEnd && side < 2; side++ {
		c = counted{Loop: l, nest: nest, counter: test.Args[side], test: test, bound: test.Args[1-side]}
		if c.counter.Op == ir.OpAddress && c.counter.Args[0].IsConst() {
			c.region, c.counter = c.counter.Args[0], c.counter.Args[1]
		}
		c.counter, c.lead = c.counter.SplitConst()
		knownBefore := c.bound.Block == nil || nest.Dominates(c.bound.Block, l.Preheader())
		if !knownBefore || c.counter == nil || !c.isCounter(c.counter) {
			continue
		}
		c.step = stepOf(c.counter)
		c.lead -= c.step
		nears := test.Op == ir.OpNe || (c.step > 0) == (side == 0)
		return c, nears && c.step != 0 && -longestStep <= c.step && c.step <= longestStep
	}
	return c, false
}

func (c *counted) endsOnlyByTest() bool {
	return !lists.Any(c.Blocks, func(b *ir.Block) bool { return b != c.Latch().Preds[0] && c.nest.Exits(c.Loop, b) })
}

// accesses returns the loop's, in their order.
func (c *counted) accesses() (all []*ir.Value) {
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			if v.Op.IsAccess() {
				lists.Push(&all, v)
			}
		}
	}
	return all
}

// isCounter reports whether v is a phi to which each iteration adds a constant.
func (c *counted) isCounter(v *ir.Value) bool {
	return v.Op == ir.OpPhi && v.Block == c.Header && v.Args[1].HasImm(ir.OpAdd) && v.Args[1].Args[0] == v
}

//go:noinline
func stepOf(counter *ir.Value) int64 { return counter.Args[1].Args[1].Int() }

// stepped returns x after so many steps.
//
//go:noinline
func stepped(b *ir.Builder, x, times *ir.Value, step int64) *ir.Value {
	return b.Op(ir.OpAdd, x, b.Imm(ir.OpMul, b.Recast(times, x.Type), step))
}

// goesOn returns the test that lets an iteration begin with the given counter, and what
// that compares with the bound.
func (c *counted) goesOn(b *ir.Builder, counter *ir.Value) (test, x *ir.Value) {
	x = b.Imm(ir.OpAdd, counter, c.lead)
	if c.region != nil {
		x = b.Address(ir.Pointer{Region: c.region, Offset: x})
	}
	if c.step < 0 {
		return b.Op(c.test.Op, c.bound, x), x
	}
	return b.Op(c.test.Op, x, c.bound), x
}

// following returns an I32 that is how many iterations, up to most, are sure to follow the
// one that begins with the given counter.
func (c *counted) following(b *ir.Builder, counter *ir.Value, most int64) *ir.Value {
	test, x := c.goesOn(b, counter)
	room := b.Op(ir.OpSub, c.bound, x)
	if c.step < 0 {
		room = b.Op(ir.OpSub, x, c.bound)
	}
	if c.test.Op == ir.OpNe || c.test.Op.Strict() {
		room = b.Imm(ir.OpSub, room, 1)
	}
	more := b.Imm(ir.OpMinU, b.Imm(ir.OpDivU, room, max(c.step, -c.step)), most)
	return b.Recast(b.Select(test, more, b.Int(more.Type, 0)), ir.I32)
}

// advance returns how much v grows in an iteration, if that is a constant.
func (c *counted) advance(v *ir.Value) (int64, bool) { return c.advanceWithin(v, 8) }

func (c *counted) advanceWithin(v *ir.Value, depth int) (int64, bool) {
	switch factor, scaled := v.Factor(); {
	case !c.nest.Contains(c.Loop, v.Block):
		return 0, true
	case depth == 0:
	case c.isCounter(v):
		return stepOf(v), true
	case scaled:
		n, ok := c.advanceWithin(v.Args[0], depth-1)
		return n * factor, ok
	case v.Op.Is(ir.Extension):
		return c.advanceWithin(v.Args[0], depth-1)
	case v.Op == ir.OpAdd:
		n, ok := c.advanceWithin(v.Args[0], depth-1)
		m, also := c.advanceWithin(v.Args[1], depth-1)
		return n + m, ok && also
	}
	return 0, false
}
