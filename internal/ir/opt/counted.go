package opt

import "github.com/cleat-go/cleat/internal/ir"

// counted is a loop that goes on while a counter, which rises by a constant, is
// below a bound.
type counted struct {
	*ir.Loop
	nest          *ir.Nest
	counter, test *ir.Value
	step          int64
}

func asCounted(nest *ir.Nest, l *ir.Loop) (c counted, ok bool) {
	latch := l.Latch()
	bare := len(latch.Preds) == 1 && len(latch.Values) == 0
	if l.Header.Cold || !bare {
		return c, false
	}
	end := latch.Preds[0]
	test := end.Cond
	testsAtEnd := test != nil && test.Op.Is(ir.Order) && end.Succs[0] == latch && !nest.Contains(l, end.Succs[1])
	if !testsAtEnd {
		return c, false
	}
	next, bound := test.Args[0], test.Args[1]
	knownBefore := bound.Block == nil || nest.Dominates(bound.Block, l.Preheader())
	if !next.HasImm(ir.OpAdd) || !knownBefore {
		return c, false
	}
	c = counted{Loop: l, nest: nest, counter: next.Args[0], test: test, step: next.Args[1].Int()}
	return c, c.step > 0 && c.step <= 16 && c.isCounter(c.counter) && c.counter.Args[1] == next
}

// isCounter reports whether v is a phi to which each iteration adds a constant.
func (c counted) isCounter(v *ir.Value) bool {
	return v.Op == ir.OpPhi && v.Block == c.Header && v.Args[1].HasImm(ir.OpAdd) && v.Args[1].Args[0] == v
}

// advance returns how much v grows in an iteration, if that is a constant.
func (c counted) advance(v *ir.Value) (int64, bool) { return c.advanceWithin(v, 6) }

func (c counted) advanceWithin(v *ir.Value, depth int) (int64, bool) {
	switch factor, scaled := v.Factor(); {
	case !c.nest.Contains(c.Loop, v.Block):
		return 0, true
	case depth == 0:
	case c.isCounter(v):
		return v.Args[1].Args[1].Int(), true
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
