package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// widenBudget is the most values in the body of a loop once it is widened.
const widenBudget = 320

// widen finds loops in which a work-item reads consecutive elements, and puts
// before each a loop that does several iterations at once. Their loads can then
// share a check and an instruction.
//
//	do s += a[i]; while (++i < n);   =>   while (i + 3 < n) { s += a[i]; ... s += a[i + 3]; i += 4; }
//	                                      and then the loop as it was, if any is left
func widen(f *ir.Func, config *Config) bool {
	nest := f.NormalLoops()
	if f.Size() >= functionBudget {
		return false
	}
	var loops []counted
	var facts Facts
	factors, natural := map[*ir.Loop]int{}, map[*ir.Loop]bool{}
	for _, l := range nest.Loops {
		if c, ok := asCounted(nest, l); ok && l.Inner && !c.keepsRowsInStep(f) {
			leftAlone := config.Scalar && c.uneven()
			if factor := c.chooseFactor(); factor > 1 && !leftAlone {
				loops, factors[l] = append(loops, c), factor
				natural[l] = facts.Range(c.counter).Lo >= 0
			}
		}
	}
	if len(loops) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return factors[nest.Of(b)] > 0 })
	b, scratch := ir.NewBuilder(f), make([]*ir.Value, f.NumValues())
	for _, c := range loops {
		c.addWideLoop(b, factors[c.Loop], natural[c.Loop], scratch)
	}
	f.Finish()
	return true
}

// chooseFactor returns how many iterations fill 16 bytes, or at least four
// elements, for the loop's narrowest run of loads; or 0.
func (c *counted) chooseFactor() (factor int) {
	size := 0
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			size++
			// The items of one iteration could be in either loop, and would not meet.
			if Orders(v) || ir.IsCollective(v) || len(c.Blocks) > 2 {
				return 0
			}
			if v.Op != ir.OpLoad {
				continue
			}
			if n, ok := c.advance(v.Args[1]); ok && 0 < n && n <= 8 {
				factor = max(factor, int(16/n), 4)
			}
		}
	}
	for factor*size > widenBudget {
		factor /= 2
	}
	return factor
}

// keepsRowsInStep reports whether the loop walks a private array from one place, and may
// end at different times. The items would each start what is left at a place of their own,
// and so need gathers and scatters.
func (c *counted) keepsRowsInStep(f *ir.Func) bool {
	const depth = 8
	if !mayDiffer(f, c.test.Args[1], depth) || mayDiffer(f, c.counter.Args[0], depth) {
		return false
	}
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			if r := f.RegionOf(v); r != nil && r.PerItem() && c.nest.Contains(c.Loop, v.Args[1].Block) {
				return true
			}
		}
	}
	return false
}

// mayDiffer guesses whether v differs between items, by looking so deep for an id.
func mayDiffer(f *ir.Func, v *ir.Value, depth int) bool {
	r := f.RegionOf(v)
	if v.Op == ir.OpItem || v.Op.Is(ir.GridQuery) || r != nil && r.PerItem() {
		return true
	}
	return depth > 0 && lists.Any(v.Args[:min(len(v.Args), 3)], func(x *ir.Value) bool { return mayDiffer(f, x, depth-1) })
}

// addWideLoop builds the new loop from the demoted one, which stays to do what is left.
// Its counter may be known to be natural.
func (c *counted) addWideLoop(b *ir.Builder, factor int, natural bool, scratch []*ir.Value) {
	t, ahead := c.counter.Type, int64(factor-1)*c.step
	less, atLeast, least := ir.OpLtS, ir.OpMaxS, Whole(t).Lo
	if c.test.Op.Is(ir.Natural) {
		less, atLeast, least = ir.OpLtU, ir.OpMaxU, 0
	}
	f := b.Func
	head := f.NewBlock()
	c.Preheader().Redirect(c.Header, head)
	b.Block, b.Pos = head, c.test.Pos
	bound, spared := c.boundChecked(b)
	// The bound is raised first, so that taking the lead off it cannot wrap.
	limit := b.Imm(ir.OpSub, b.Imm(atLeast, bound, least+ahead), ahead)
	start, counter := f.NewBlock(), b.Get(ir.Var(c.counter.Aux))
	goesOn := b.Op(less, counter, limit)
	if len(spared) > 0 && !natural {
		goesOn = b.Op(ir.OpAnd, goesOn, b.Op(ir.OpLeS, b.Int(t, 0), counter))
	}
	b.Branch(goesOn, start, c.Header)
	for i := range factor {
		copies := copyLoop(f, c.nest, c.Loop, scratch)
		copies[0].Values = lists.DeleteFunc(copies[0].Values, func(v *ir.Value) bool { return isCheck(v) && spared[v.Pair] })
		for _, v := range copies[0].Values {
			if v.Op == ir.OpLoad && spared[v.Pair] {
				v.Flags |= ir.InBounds
			}
		}
		start.Link(copies[0])
		start = copies[len(copies)-1]
		if end := start.Preds[0]; i < factor-1 {
			end.Unlink(end.Succs[1])
		}
	}
	start.Link(head)
}

// boundChecked returns the loop's bound, lowered to the lengths that its counter is checked
// against, and the pairs of those checks. They pass while the counter is natural and below it.
func (c *counted) boundChecked(b *ir.Builder) (bound *ir.Value, spared map[int32]bool) {
	bound, spared = c.test.Args[1], map[int32]bool{}
	if c.counter.Type != ir.I32 || c.test.Op.Is(ir.Natural) {
		return bound, nil
	}
	for _, v := range c.Header.Values {
		if !isCheck(v) || v.Pair == 0 {
			continue
		}
		index, length := v.Args[0], v.Args[1]
		if index.Op.Is(ir.Extension) && index.Args[0] == c.counter && !c.nest.Contains(c.Loop, length.Block) {
			bound = b.Op(ir.OpMinS, bound, b.Convert(ir.OpTrunc, ir.I32, b.Imm(ir.OpMinS, length, Int32.Hi)))
			spared[v.Pair] = true
		}
	}
	return bound, spared
}
