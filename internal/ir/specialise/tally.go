package specialise

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Tally is an argument that a kernel only adds to, or combines with in one
// other way, by atomics whose results it ignores: a histogram or a counter.
// Nothing can tell if each thread does that to a copy of its own, and the copies
// are combined at the end.
type Tally struct {
	Region  int
	Op      ir.Op
	Type    ir.Type
	Combine ir.EvalFunc // Op on Type
	Looping bool        // a work-item may update it many times
}

// Identity returns the value that the elements of a copy start with.
//
//go:noinline
func (t *Tally) Identity() uint64 { return uint64(opt.Identity(t.Op, t.Type)) & t.Type.Mask() }

// TalliesOf finds a kernel's tallies. It prunes f.
func TalliesOf(f *ir.Func) (tallies []Tally) {
	uses, nest := f.CountUses(), f.Loops()
	found, other, memory := make([]Tally, len(f.Regions)), make([]bool, len(f.Regions)), new(opt.Config).Survey(f)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if f.RegionOf(v) == nil {
				continue
			}
			r := int(v.Args[0].Aux)
			t, op := &found[r], v.AtomicOp().Op()
			combines := v.Op == ir.OpAtomic && op != ir.OpInvalid && uses[v.ID] == 0
			asBefore := t.Op == ir.OpInvalid || t.Op == op && t.Type == v.Type
			other[r] = other[r] || !combines || !asBefore
			*t = Tally{Region: r, Op: op, Type: v.Type, Looping: t.Looping || nest.Of(v.Block) != nil}
		}
	}
	for r, t := range found {
		isBuffer := f.Regions[r].Origin == ir.Argument && f.Regions[r].Space == lang.Global
		if isBuffer && t.Op != ir.OpInvalid && !other[r] && !memory.Escapes(r) {
			t.Combine = t.Op.Eval(t.Type)
			tallies = append(tallies, t)
		}
	}
	return tallies
}
