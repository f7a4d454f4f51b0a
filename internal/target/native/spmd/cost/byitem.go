package cost

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// GoesByItem reports whether a kernel is large, and lanes would make much of its accesses one
// item at a time: those through a pointer that may be to private memory or to another. A loop
// over the lanes for each takes several times as long to compile as scalar code.
func GoesByItem(phases []*phase.Phase) bool {
	const many = 128
	mayBePrivate := func(r ir.Region) bool { return r.Pinned && r.PerItem() }
	if !lists.Any(phases[0].Regions, mayBePrivate) {
		return false
	}
	var accesses, untraced int
	for _, p := range phases {
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				if v.Op.IsAccess() {
					accesses++
					if !v.Args[0].IsConst() {
						untraced++
					}
				}
			}
		}
	}
	return untraced >= many && 4*untraced >= accesses
}
