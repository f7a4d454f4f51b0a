package ir

import (
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Near is what NoWrap says of an access: its offset fits an I32. Like InBounds, that
// may hold only once the checks before it have passed.
const Near = NoWrap

// Check makes the work-item panic unless the Bool ok is true, with the I64s x and y
// for the message. Of the checks that an item would fail, the first is the one that
// is reported, and it comes before the fault of any later access.
//
// A check that has a Pair has no Bool, and tests that x is below y, unsigned. The
// next access of its block with that Pair is out of bounds whenever it fails, so an
// engine may leave the test to the access.
func (b *Builder) Check(site lang.GoSite, x, y, ok *Value) {
	b.Func.Sites = append(b.Func.Sites, site)
	b.Emit(OpCheck, Void, uint64(len(b.Func.Sites)-1), x, y, ok)
}

// Passes reports whether the check v passes with these bits in its arguments.
func (v *Value) Passes(x, y, ok uint64) bool {
	if v.Pair != 0 {
		return x < y
	}
	return ok != 0
}

// Repeatable reports whether [Value.Eval] gives the very bits that any machine does.
//
//go:noinline
func (v *Value) Repeatable() bool {
	return ops[v.Op].eval != nil && !lists.Any(v.Args, func(x *Value) bool { return x.Type.IsFloat() })
}

// KnownFrom returns, for each value of b, how many of b's values must have been
// computed for repeatable operations to give it or, for a check, its arguments.
func (b *Block) KnownFrom() map[*Value]int {
	known := make(map[*Value]int, len(b.Values))
	for i, v := range b.Values {
		if v.Op != OpCheck && !v.Repeatable() {
			known[v] = i + 1
			continue
		}
		for _, x := range v.Args {
			known[v] = max(known[v], known[x])
		}
	}
	return known
}
