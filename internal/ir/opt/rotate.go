package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The most values that are copied to put a loop's test at its end, and to take off
// its first iteration.
const (
	rotateBudget = 64
	peelBudget   = 256
)

// rotate moves the test at the start of a loop to its end, where other passes look for it.
//
//	for (;;) { if (!c) break; f(); }   =>   if (c) do f(); while (c);
func rotate(f *ir.Func, _ *Config) bool {
	nest := f.NormalLoops()
	loops := lists.DeleteFunc(lists.Clone(nest.Loops), func(l *ir.Loop) bool {
		h, latch := l.Header, l.Latch()
		testsAtEnd := len(latch.Values) == 0 && len(latch.Preds) == 1 && nest.Exits(l, latch.Preds[0])
		stays := lists.Any(h.Values, Orders) || lists.Any(h.Values, ir.IsCollective)
		return testsAtEnd || !nest.Exits(l, h) || len(h.Values) > rotateBudget || stays
	})
	if len(loops) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return nest.Of(b) != nil && nest.Of(b).Header == b })
	scratch := make([]*ir.Value, f.NumValues())
	for _, l := range loops {
		first := f.CopyBlock(l.Header, scratch)
		l.Preheader().Redirect(l.Header, first)
		for _, s := range l.Header.Succs {
			first.Link(s)
		}
	}
	f.Finish()
	return true
}

// peel takes the first iteration off each loop that repeats a check or a load which
// could not be hoisted past another check. The rest then need not make it again.
//
//	do { check(j < n); s += a[j] * b[0]; } while (...);   =>   the body once; while (...) { check(j < n); s += a[j] * t; }
func peel(f *ir.Func, c *Config) bool {
	nest, memory, roomy := f.NormalLoops(), c.Survey(f), f.Size() < functionBudget/2
	var loops []*ir.Loop
	chosen := map[*ir.Loop]bool{}
	for _, l := range nest.Loops {
		size, repeats := 0, false
		for _, b := range l.Blocks {
			for _, v := range b.Values {
				same := !lists.Any(v.Args, func(x *ir.Value) bool { return nest.Contains(l, x.Block) })
				costs := memory.unchanging(v) || isCheck(v) && v.Pair == 0
				size, repeats = size+1, repeats || same && costs && nest.Dominates(v.Block, l.Latch())
			}
		}
		if repeats && l.Inner && size <= peelBudget && roomy {
			loops, chosen[l] = append(loops, l), true
		}
	}
	if len(loops) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return chosen[nest.Of(b)] })
	scratch := make([]*ir.Value, f.NumValues())
	for _, l := range loops {
		copies := copyLoop(f, nest, l, scratch)
		l.Preheader().Redirect(l.Header, copies[0])
		copies[len(copies)-1].Link(l.Header)
	}
	f.Finish()
	return true
}
