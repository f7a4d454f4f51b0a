package opt

import "github.com/cleat-go/cleat/internal/ir"

// readLiterals replaces each load from a constant place in a literal by its value.
//
//	constant int t[] = {5, 7};  x = t[1];   =>   x = 7;
func readLiterals(f *ir.Func, _ *Config) (changed bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			r := f.RegionOf(v)
			plainLoad := v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0
			if !plainLoad || !fixedWithin(v, r) || r.Origin != ir.Literal {
				continue
			}
			var cell [8]byte // beyond Init, a literal is zeros
			copy(cell[:], r.Init[min(v.Args[1].Int(), int64(len(r.Init))):])
			v.ReplaceWith(f.Const(v.Type, v.Cell().Load(cell[:])))
			changed = true
		}
	}
	f.Sweep()
	return changed
}

// fixedWithin reports whether the access v is at a constant offset in r, which may be nil.
func fixedWithin(v *ir.Value, r *ir.Region) bool {
	at := v.Args[1]
	return r != nil && at.IsConst() && at.Int() >= 0 && at.Int() <= r.Size-v.Cell().Size()
}
