package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// widenBudget is the most values in the body of a loop once it is widened.
const widenBudget = 320

// counted is a loop that goes on while a counter, which rises by a constant, is
// below a bound.
type counted struct {
	*ir.Loop
	counter, test *ir.Value
	step          int64
	factor        int
}

// widen finds loops in which a work-item reads consecutive elements, and puts
// before each a loop that does several iterations at once. Their loads can then
// share a check and an instruction.
func widen(f *ir.Func, _ *Config) bool {
	nest := f.NormalLoops()
	var loops []counted
	chosen := map[*ir.Loop]bool{}
	for _, l := range nest.Loops {
		if c, ok := asCounted(nest, l); ok && f.Size() < functionBudget {
			if c.factor = c.chooseFactor(nest); c.factor > 1 {
				loops, chosen[l] = append(loops, c), true
			}
		}
	}
	if len(loops) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return chosen[nest.Of(b)] })
	scratch := make([]*ir.Value, f.NumValues())
	for _, c := range loops {
		c.addWideLoop(f, nest, scratch)
	}
	f.Finish()
	return true
}

func asCounted(nest *ir.Nest, l *ir.Loop) (c counted, ok bool) {
	if !l.Inner || l.Header.Cold || len(l.Latch().Preds) != 1 || len(l.Latch().Values) > 0 {
		return c, false
	}
	end := l.Latch().Preds[0]
	test := end.Cond
	if test == nil || test.Op < ir.OpLtS || test.Op > ir.OpLeU || end.Succs[0] != l.Latch() || nest.Contains(l, end.Succs[1]) {
		return c, false
	}
	next, bound := test.Args[0], test.Args[1]
	if !next.HasImm(ir.OpAdd) || nest.Contains(l, bound.Block) || bound.Block != nil && !nest.Dominates(bound.Block, l.Preheader()) {
		return c, false
	}
	c = counted{Loop: l, counter: next.Args[0], test: test, step: next.Args[1].Int()}
	return c, c.step > 0 && c.step <= 16 && slices.Contains(l.Header.Phis(), c.counter) && c.counter.Args[1] == next
}

// chooseFactor returns how many iterations fill 16 bytes, or at least four
// elements, for the loop's narrowest run of loads; or 0.
func (c counted) chooseFactor(nest *ir.Nest) (factor int) {
	size := 0
	for _, b := range c.Blocks {
		size += len(b.Values)
		for _, v := range b.Values {
			if Orders(v) || len(c.Blocks) > 2 {
				return 0
			}
			if n, ok := c.advance(nest, v, 6); ok && n > 0 && n <= 8 {
				factor = max(factor, int(16/n), 4)
			}
		}
	}
	for factor*size > widenBudget {
		factor /= 2
	}
	return factor
}

// advance returns how much v, or the offset of v if it is a load, grows in an
// iteration.
func (c counted) advance(nest *ir.Nest, v *ir.Value, depth int) (int64, bool) {
	const top = 6
	switch factor, scaled := v.Factor(); {
	case (v.Op == ir.OpLoad) != (depth == top) && nest.Contains(c.Loop, v.Block), depth == 0:
	case !nest.Contains(c.Loop, v.Block):
		return 0, true
	case v.Op == ir.OpLoad:
		return c.advance(nest, v.Args[1], depth-1)
	case v.Op == ir.OpPhi && v.Block == c.Header && v.Args[1].HasImm(ir.OpAdd) && v.Args[1].Args[0] == v:
		return v.Args[1].Args[1].Int(), true
	case scaled:
		n, ok := c.advance(nest, v.Args[0], depth-1)
		return n * factor, ok
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt:
		return c.advance(nest, v.Args[0], depth-1)
	case v.Op == ir.OpAdd:
		n, ok := c.advance(nest, v.Args[0], depth-1)
		m, also := c.advance(nest, v.Args[1], depth-1)
		return n + m, ok && also
	}
	return 0, false
}

// addWideLoop builds the new loop from the demoted one, which stays to do what is left.
func (c counted) addWideLoop(f *ir.Func, nest *ir.Nest, scratch []*ir.Value) {
	t, ahead := c.counter.Type, int64(c.factor-1)*c.step
	less, atLeast, least := ir.OpLtS, ir.OpMaxS, Whole(t).Lo
	if c.test.Op >= ir.OpLtU {
		less, atLeast, least = ir.OpLtU, ir.OpMaxU, 0
	}
	b, head := ir.NewBuilder(f), f.NewBlock()
	c.Preheader().Redirect(c.Header, head)
	b.Block, b.Pos = head, c.test.Pos
	limit := b.Imm(ir.OpSub, b.Imm(atLeast, c.test.Args[1], least+ahead), ahead)
	start := f.NewBlock()
	b.Branch(b.Op(less, b.Get(ir.Var(c.counter.Aux)), limit), start, c.Header)
	for i := range c.factor {
		copies := copyLoop(f, nest, c.Loop, scratch)
		start.Link(copies[0])
		start = copies[len(copies)-1]
		if end := start.Preds[0]; i < c.factor-1 {
			end.Unlink(end.Succs[1])
		}
	}
	start.Link(head)
}
