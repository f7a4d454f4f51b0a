package opt

import "github.com/cleat-go/cleat/internal/ir"

// readLiterals replaces each load from a constant place in a literal by its value.
func readLiterals(f *ir.Func, _ *Config) (changed bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.OpLoad || v.Flags&ir.Volatile != 0 || !v.Args[0].IsConst() || !v.Args[1].IsConst() {
				continue
			}
			r, at, size := &f.Regions[v.Args[0].Aux], v.Args[1].Int(), v.Cell().Size()
			if r.Origin != ir.Literal || at < 0 || at > r.Size-size {
				continue
			}
			var cell [8]byte
			copy(cell[:size], r.Init[min(at, int64(len(r.Init))):])
			v.ReplaceWith(f.Const(v.Type, v.Cell().Load(cell[:])))
			changed = true
		}
	}
	f.Sweep()
	return changed
}
