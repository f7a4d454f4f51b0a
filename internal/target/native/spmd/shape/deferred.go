package shape

import "github.com/cleat-go/cleat/internal/ir"

// Deferred marks, by ID, the 64-bit arithmetic of varying offsets. It is to be
// built only on demand, since most accesses get by with 32 bits of it.
func (a *Analysis) Deferred() []bool {
	const deepest, longest = 6, 8
	deferred := make([]bool, a.f.NumValues())
	var mark func(v *ir.Value, depth int)
	mark = func(v *ir.Value, depth int) {
		wideVector := v.Type == ir.I64 && a.Shape(v).Kind == Varying
		switch {
		case depth == 0 || !wideVector || deferred[v.ID]:
		case v.Op.Is(ir.Extension):
			deferred[v.ID] = true
			if x := v.Args[0]; x.Op == ir.OpAdd && (a.Uniform(x.Args[0]) || a.Uniform(x.Args[1])) { // a step along a row
				deferred[x.ID] = true
			}
		case v.Op.Is(ir.Wrapping) || v.HasImm(ir.OpShl):
			deferred[v.ID] = true
			mark(v.Args[0], depth-1)
			mark(v.Args[1], depth-1)
		}
	}
	for _, b := range a.f.Blocks {
		for _, v := range b.Values {
			if v.Op.IsAccess() {
				mark(v.Args[1], deepest)
			}
			if v.Op == ir.OpCheck { // only a fault needs its numbers
				mark(v.Args[0], deepest)
				mark(v.Args[1], deepest)
				for ok := v.Last(); ok.Op == ir.OpOr && a.Shape(ok).Kind == Varying; ok = ok.Args[1] {
					deferred[ok.ID] = ok.Type == ir.Bool // scalars may answer for it
				}
			}
		}
	}
	// A long chain of them would be built again for each link.
	length := make([]uint8, len(deferred))
	for _, b := range a.Order {
		for _, v := range b.Values {
			if deferred[v.ID] {
				length[v.ID] = 1 + max(length[v.Args[0].ID], length[v.Last().ID])
			}
			if length[v.ID] > longest {
				deferred[v.ID], length[v.ID] = false, 0
			}
		}
	}
	return deferred
}
