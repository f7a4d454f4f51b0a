package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// forwardMemory gives a load the value that was last loaded from, or stored to,
// the same place.
//
//	a[i] = x;  y = a[i];   =>   a[i] = x;  y = x;
func forwardMemory(f *ir.Func, c *Config) (changed bool) {
	const window = 64 // the accesses that are remembered
	type summary struct {
		known  []*ir.Value
		writes int // in the blocks up to this one
	}
	m, dom, writes := c.Survey(f), f.Dominators(), 0
	after := make([]summary, len(f.Blocks))
	for _, b := range dom.Order {
		var known []*ir.Value
		// The ways from a block's dominator to it pass only blocks between them in the order.
		loops := lists.Any(b.Preds, func(p *ir.Block) bool { return p.ID >= b.ID })
		if d := dom.Parent(b); d != nil && !loops {
			if len(b.Preds) == 1 || after[d.ID].writes == writes {
				known = lists.Clone(after[d.ID].known)
			}
		}
		remember := func(v *ir.Value) { known = append(known[max(0, len(known)-window):], v) }
		for _, v := range b.Values {
			v.ResolveArgs()
			switch {
			case Orders(v):
				known, writes = known[:0], writes+1
			case v.Op == ir.OpStore:
				writes++
				known = lists.DeleteFunc(known, func(w *ir.Value) bool { return m.Conflict(v, w) })
				// A narrow store cuts its value, and a lenient launch drops one that is out of bounds.
				mayBeDropped := c.Lenient && v.Flags&ir.InBounds == 0
				if v.Cell() >= ir.B32 && !mayBeDropped {
					remember(v)
				}
			case v.Op == ir.OpLoad:
				if w := recall(known, v); w != nil {
					v.ReplaceWith(w)
					changed = true
				} else {
					remember(v)
				}
			}
		}
		after[b.ID] = summary{known, writes}
	}
	f.Sweep()
	return changed
}

// recall returns what one of the known accesses shows that load will give, or nil.
func recall(known []*ir.Value, load *ir.Value) *ir.Value {
	for _, w := range known {
		sameCell := slices.Equal(w.Args[:2], load.Args) && w.Cell() == load.Cell()
		switch {
		case !sameCell || w.Moved() != load.Type:
		case w.Op == ir.OpStore:
			return w.Args[2]
		default:
			return w
		}
	}
	return nil
}
