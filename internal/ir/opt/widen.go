package opt

import "github.com/cleat-go/cleat/internal/ir"

// widenBudget is the most values in the body of a loop once it is widened.
const widenBudget = 320

// widen finds loops in which a work-item reads consecutive elements, and puts
// before each a loop that does several iterations at once. Their loads can then
// share a check and an instruction.
//
//	do s += a[i]; while (++i < n);   =>   while (i + 3 < n) { s += a[i]; ... s += a[i + 3]; i += 4; }
//	                                      and then the loop as it was, if any is left
func widen(f *ir.Func, _ *Config) bool {
	nest := f.NormalLoops()
	if f.Size() >= functionBudget {
		return false
	}
	var loops []counted
	factors := map[*ir.Loop]int{}
	for _, l := range nest.Loops {
		if c, ok := asCounted(nest, l); ok && l.Inner {
			if factor := c.chooseFactor(); factor > 1 {
				loops, factors[l] = append(loops, c), factor
			}
		}
	}
	if len(loops) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return factors[nest.Of(b)] > 0 })
	scratch := make([]*ir.Value, f.NumValues())
	for _, c := range loops {
		c.addWideLoop(f, factors[c.Loop], scratch)
	}
	f.Finish()
	return true
}

// chooseFactor returns how many iterations fill 16 bytes, or at least four
// elements, for the loop's narrowest run of loads; or 0.
func (c counted) chooseFactor() (factor int) {
	size := 0
	for v := range ir.ValuesOf(c.Blocks) {
		size++
		if Orders(v) || len(c.Blocks) > 2 {
			return 0
		}
		if v.Op != ir.OpLoad {
			continue
		}
		if n, ok := c.advance(v.Args[1]); ok && 0 < n && n <= 8 {
			factor = max(factor, int(16/n), 4)
		}
	}
	for factor*size > widenBudget {
		factor /= 2
	}
	return factor
}

// addWideLoop builds the new loop from the demoted one, which stays to do what is left.
func (c counted) addWideLoop(f *ir.Func, factor int, scratch []*ir.Value) {
	t, ahead := c.counter.Type, int64(factor-1)*c.step
	less, atLeast, least := ir.OpLtS, ir.OpMaxS, Whole(t).Lo
	if c.test.Op.Is(ir.Natural) {
		less, atLeast, least = ir.OpLtU, ir.OpMaxU, 0
	}
	b, head := ir.NewBuilder(f), f.NewBlock()
	c.Preheader().Redirect(c.Header, head)
	b.Block, b.Pos = head, c.test.Pos
	// The bound is raised first, so that taking the lead off it cannot wrap.
	limit := b.Imm(ir.OpSub, b.Imm(atLeast, c.test.Args[1], least+ahead), ahead)
	start := f.NewBlock()
	b.Branch(b.Op(less, b.Get(ir.Var(c.counter.Aux)), limit), start, c.Header)
	for i := range factor {
		copies := copyLoop(f, c.nest, c.Loop, scratch)
		start.Link(copies[0])
		start = copies[len(copies)-1]
		if end := start.Preds[0]; i < factor-1 {
			end.Unlink(end.Succs[1])
		}
	}
	start.Link(head)
}
