package isel

import "github.com/cleat-go/cleat/internal/ir"

// splitConditions branches on each of two tests in turn, which spares making them numbers.
//
//	if (a < b & c < d) f();   =>   if (a < b) if (c < d) f();
func splitConditions(f *ir.Func) {
	uses := f.CountUses()
	for i := 0; i < len(f.Blocks); i++ {
		b := f.Blocks[i]
		for joinsTests(b, b.Cond, uses) {
			both, decided := b.Cond, b.Succs[1] // which the first test alone can send it to
			if both.Op == ir.OpOr {
				decided = b.Succs[0]
			}
			rest := f.SplitBlock(b, len(b.Values))
			b.Cond, rest.Cond = both.Args[0], both.Args[1]
			b.Link(decided)
			decided.PhisFrom(rest)
			if both.Op == ir.OpOr {
				b.Succs[0], b.Succs[1] = decided, rest
			}
		}
	}
}

// joinsTests reports whether c is an and or an or that only the branch of b needs.
func joinsTests(b *ir.Block, c *ir.Value, uses []int32) bool {
	if c == nil || c.Op != ir.OpAnd && c.Op != ir.OpOr || uses[c.ID] != 1 {
		return false
	}
	// One that was computed before a loop is a single test in it.
	for at := b; at != c.Block; at = at.Preds[0] {
		if len(at.Values) > 0 || len(at.Preds) != 1 {
			return false
		}
	}
	return true
}
