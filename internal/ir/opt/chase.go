package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// carryLoads hands to the next iteration of a loop what it would load again. That is usual
// where a loop follows links: its test reads what its body then needs.
//
//	do p = a[p]; while (a[p] != p);   =>   t = a[p]; do { p = t; t = a[p]; } while (t != p);
func carryLoads(f *ir.Func, c *Config) (changed bool) {
	const mostLoads = 64 // of a loop, since each is compared with all
	nest, memory, b := f.NormalLoops(), c.Survey(f), ir.NewBuilder(f)
	for _, l := range nest.Loops {
		var loads []*ir.Value
		for _, block := range l.Blocks {
			for _, v := range block.Values {
				if nest.Of(block) == l && memory.unchanging(v) && len(loads) < mostLoads {
					lists.Push(&loads, v)
				}
			}
		}
		chase := chase{nest, l}
		for _, v := range loads {
			next := chase.find(v, loads, 1)
			if next == nil || !chase.followsLink(v.Args[1], maxChaseDepth) {
				continue
			}
			first := chase.find(v, chase.before(memory), 0)
			if first == nil && chase.startsWith(v) {
				b.Block, b.Pos = l.Preheader(), v.Pos
				first = b.EmitFlags(v.Op, v.Type, v.Aux, v.Flags, v.Args[0], chase.atStart(b, v.Args[1]))
			}
			if first != nil {
				phi := f.Place(l.Header, ir.OpPhi, v.Type, 0, first, next)
				l.Header.Values, changed = lists.Insert(l.Header.Values, 0, phi), true
				v.ReplaceWith(phi)
			}
		}
	}
	f.Sweep()
	return changed
}

// maxChaseDepth bounds the arithmetic between a phi and an offset.
const maxChaseDepth = 6

type chase struct {
	nest *ir.Nest
	*ir.Loop
}

func (c chase) isPhi(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == c.Header }

// followsLink reports whether v depends on a phi that is no counter. Other passes want
// the loads that walk a row as they are.
func (c chase) followsLink(v *ir.Value, depth int) bool {
	if c.isPhi(v) {
		next := v.Args[1]
		return next.Op != ir.OpAdd || next.Args[0] != v && next.Args[1] != v
	}
	return depth > 0 && v.Op.Pure() && lists.Any(v.Args, func(x *ir.Value) bool { return c.followsLink(x, depth-1) })
}

// find returns the one of some loads that has v's value when the header is next reached from
// one of its predecessors, or nil.
func (c chase) find(v *ir.Value, loads []*ir.Value, pred int) *ir.Value {
	for _, w := range loads {
		alike := w != v && w.Args[0] == v.Args[0] && w.Aux == v.Aux && w.Type == v.Type && w.Pair == 0 && v.Pair == 0
		if alike && c.nest.Dominates(w.Block, c.Header.Preds[pred]) && c.becomes(v.Args[1], w.Args[1], pred, maxChaseDepth) {
			return w
		}
	}
	return nil
}

// becomes reports whether v is w, once the phis have their arguments from a predecessor.
func (c chase) becomes(v, w *ir.Value, pred, depth int) bool {
	switch {
	case c.isPhi(v):
		return v.Args[pred] == w
	case !c.nest.Contains(c.Loop, v.Block):
		return v == w
	case depth == 0 || !v.Op.Pure() || v.Op != w.Op || v.Type != w.Type || v.Aux != w.Aux:
		return false
	}
	return slices.EqualFunc(v.Args, w.Args, func(x, y *ir.Value) bool { return c.becomes(x, y, pred, depth-1) })
}

// before returns the loads of the blocks just before the loop, where its first test is.
func (c chase) before(memory *Memory) (loads []*ir.Value) {
	for _, b := range []*ir.Block{c.Preheader(), c.nest.Parent(c.Preheader())} {
		if b != nil {
			lists.PushAll(&loads, b.Values[max(len(b.Values)-64, 0):]...)
		}
	}
	return lists.DeleteFunc(loads, func(v *ir.Value) bool { return !memory.unchanging(v) })
}

// startsWith reports whether the load v is sure to be made once the loop is entered.
func (c chase) startsWith(v *ir.Value) bool {
	at := slices.Index(c.Header.Values, v)
	return at >= 0 && !lists.Any(c.Header.Values[:at], func(w *ir.Value) bool { return mayEnd(w) || Orders(w) })
}

// atStart builds what v is in the first iteration. It has passed [chase.becomes].
func (c chase) atStart(b *ir.Builder, v *ir.Value) *ir.Value {
	if c.isPhi(v) {
		return v.Args[0]
	}
	if !c.nest.Contains(c.Loop, v.Block) {
		return v
	}
	args := lists.Clone(v.Args)
	for i, x := range args {
		args[i] = c.atStart(b, x)
	}
	return b.EmitFlags(v.Op, v.Type, v.Aux, v.Flags, args...)
}
