package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// An access is fast only if its region is a constant, and a private array can be
// laid out for the lanes only if all its accesses are.
const (
	mostRegions = 4    // that one pointer chooses among
	swapsBudget = 3072 // values in a loop once it is repeated
)

// fixRegions gives constant regions to accesses through pointers that take turns among
// a few arrays. A loop that swaps them is repeated until they are back in their places,
// and any other access to private arrays branches.
//
//	for (...) { f(p, q); swap(p, q); }  *p   =>   for (...) { f(a, b); ...; f(b, a); }  c ? *a : *b
func fixRegions(f *ir.Func, c *Config) bool {
	if !lists.Any(f.Blocks, func(b *ir.Block) bool { return lists.Any(b.Values, isRegionChoice) }) {
		return false
	}
	for round := 0; round < mostRegions && repeatSwaps(f); round++ {
		simplify(f, c)
	}
	return branchOnRegions(f)
}

func isRegionChoice(v *ir.Value) bool {
	return v.Type == ir.Reg && (v.Op == ir.OpPhi || v.Op == ir.OpSelect)
}

// repeatSwaps repeats the body of one loop that swaps pointers, and reports whether it found any.
func repeatSwaps(f *ir.Func) bool {
	nest := f.NormalLoops()
	for _, l := range nest.Loops {
		n := swapPeriod(f, l)
		if size, _ := measure(f, l); n < 2 || n*size > swapsBudget {
			continue
		}
		f.Demote(func(b *ir.Block) bool { return nest.Contains(l, b) })
		last, scratch := l.Latch(), make([]*ir.Value, f.NumValues())
		last.Unlink(l.Header)
		for range n - 1 {
			copies := copyLoop(f, nest, l, scratch)
			last.Link(copies[0])
			last = copies[len(copies)-1]
		}
		last.Link(l.Header)
		f.Finish()
		return true
	}
	return false
}

// swapPeriod returns after how many trips of l some pointer into a private or local array
// is back where it started, if it takes turns with others; else 0.
func swapPeriod(f *ir.Func, l *ir.Loop) int {
	for _, phi := range l.Header.Phis() {
		if phi.Type != ir.Reg || !phi.Args[0].IsConst() {
			continue
		}
		space := f.Regions[phi.Args[0].Aux].Space
		if space != lang.Private && space != lang.Local {
			continue
		}
		next := phi.Args[1]
		for n := 1; n <= mostRegions && next.Op == ir.OpPhi && next.Block == l.Header; n++ {
			if next == phi {
				return n
			}
			next = next.Args[1]
		}
	}
	return 0
}

// branchOnRegions makes one access for each region that a pointer may have, if those are
// a few private ones. Integers choose among them, since a choice of regions exposes those.
func branchOnRegions(f *ir.Func) bool {
	const mostAccesses = 256
	choices, numbers := map[*ir.Value][]*ir.Value{}, map[*ir.Value]*ir.Value{}
	// Each access grows into a branch for each region, so only so many are taken.
	var accesses []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Args[0].IsConst() || v.Pair != 0 || len(accesses) == mostAccesses {
				continue
			}
			if regions := privateChoices(f, v.Args[0]); regions != nil {
				choices[v] = regions
				lists.Push(&accesses, v)
			}
		}
	}
	if len(accesses) == 0 {
		return false
	}
	// A pointer's number mirrors its phis and selects, and so is built before blocks are split.
	for _, v := range accesses {
		numbers[v] = numberOf(f, v.Args[0], numbers)
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		regions := choices[v]
		if regions == nil {
			return nil
		}
		number, end := numbers[v].Resolve(), b.NewBlock()
		result := b.Let(f.Const(v.Moved(), 0))
		for i, region := range regions {
			mine, other := b.NewBlock(), b.NewBlock()
			// The last region is all that is left, so its test folds to true.
			b.Branch(b.Op(ir.OpOr, b.Imm(ir.OpEq, number, region.Int()), b.Bool(i == len(regions)-1)), mine, other)
			b.Block = mine
			w := b.EmitFlags(v.Op, v.Type, v.Aux, v.Flags, append([]*ir.Value{region}, v.Args[1:]...)...)
			if v.Op == ir.OpLoad {
				b.Set(result, w)
			}
			b.Jump(end)
			b.Block = other
		}
		b.Block = end
		return b.Get(result)
	})
	return true
}

// privateChoices returns the regions that v chooses among, if those are a few private ones.
func privateChoices(f *ir.Func, v *ir.Value) (regions []*ir.Value) {
	const mostSteps = 32
	met := []*ir.Value{v}
	for i := 0; i < len(met); i++ {
		switch w := met[i]; {
		case w.IsConst() && f.Regions[w.Aux].PerItem() && len(regions) < mostRegions:
			lists.Push(&regions, w)
		case !isRegionChoice(w) || len(met) > mostSteps:
			return nil
		}
		for _, x := range met[i].Args {
			if x.Type == ir.Reg && !slices.Contains(met, x) {
				lists.Push(&met, x)
			}
		}
	}
	return regions
}

// numberOf returns an I32 that is chosen as the region v is.
func numberOf(f *ir.Func, v *ir.Value, numbers map[*ir.Value]*ir.Value) *ir.Value {
	switch {
	case v.Type != ir.Reg: // the condition of a select
		return v
	case v.IsConst():
		return f.Const(ir.I32, v.Aux)
	case numbers[v] != nil:
		return numbers[v]
	}
	b, n := v.Block, f.Place(v.Block, v.Op, ir.I32, 0, v.Args...)
	numbers[v], b.Values = n, lists.Insert(b.Values, slices.Index(b.Values, v), n)
	for i, x := range v.Args {
		n.Args[i] = numberOf(f, x, numbers)
	}
	return n
}
