package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// rowLanes is the first guess at the lanes for work-items that walk rows. Each is a stream
// of its own, and processors follow only a few dozen of those.
const rowLanes = 16

// mostOfTheWork is the share of a kernel that loops must have for spreading them to come first.
const mostOfTheWork = 0.8

// surveyRows returns the share of f's work that is in loops which can be spread, and whether
// that counts on reordering floats.
func (k *Kernel) surveyRows(f *ir.Func) (share float64, reorders bool) {
	if k.Grouped {
		return 0, false
	}
	s := opt.Spreadable(f, f.Reorder && k.spec.LongRows, k.config)
	if s.Reorders && s.Share <= mostOfTheWork {
		s = opt.Spreadable(f, false, k.config)
	}
	// Totals of short rows are quicker side by side than added up across the lanes.
	if !k.spec.LongRows && !s.Stores && slices.Max(k.spec.Lanes[:]) >= rowLanes {
		s.Share = min(s.Share, mostOfTheWork)
	}
	return s.Share, s.Reorders
}

// lengthenWalks applies [opt.Lengthen] to the loops in which each lane has a row, or in
// which the lanes stride along one row and would need a mask for its end.
func (k *Kernel) lengthenWalks(f *ir.Func, width int) {
	walks := opt.Walks(f)
	if len(walks) == 0 {
		return
	}
	whole, along := &phase.Phase{Func: f, Nest: shape.CloseLoops(f)}, ir.InGroup
	if !k.Grouped {
		along = cost.Axis([]*phase.Phase{whole}, width, k.spec.Lanes[:k.spec.Dims])
	}
	a := shape.Analyse(f, whole.Nest, width, along)
	walks = lists.DeleteFunc(walks, func(w *opt.Walk) bool {
		if followsData(a, w.Test(), 6) { // the shortest of such rows is very short
			return true
		}
		w.Accesses = lists.DeleteFunc(w.Accesses, func(v *ir.Value) bool { return !apart(a.Shape(v.Args[1])) })
		k.walksRows = k.walksRows || len(w.Accesses) > 0
		return len(w.Accesses) == 0 && a.Uniform(w.Test())
	})
	shape.OpenLoops(f)
	k.config.Run(f, opt.Lengthen(walks, int64(4*width)))
}

// apart reports whether lanes whose offsets have the shape s may have long rows between them.
func apart(s shape.Shape) bool {
	return s.Kind == shape.Varying || max(s.Stride, -s.Stride) > maxCluster
}

// followsData reports whether the lanes may differ in v by more than their ids make them.
func followsData(a *shape.Analysis, v *ir.Value, depth int) bool {
	switch {
	case a.Shape(v).Kind != shape.Varying:
		return false
	case depth == 0:
		return true
	case v.Op == ir.OpPhi && a.Of(v.Block) != nil && a.Of(v.Block).Header == v.Block:
		return followsData(a, v.Args[0], depth-1)
	}
	return !v.Op.Pure() || lists.Any(v.Args, func(x *ir.Value) bool { return followsData(a, x, depth-1) })
}

// reduceLanes combines the running lanes of a source value.
func (e *emitter) reduceLanes(op ir.Op, x *ir.Value) *ir.Value {
	s := e.an.Shape(x)
	if e.Lanes == 1 || s.Uniform() && op.Is(ir.Extreme) {
		return e.base(x)
	}
	rises := s.Kind == shape.Exact && s.Stride > 0 && e.an.SafeFromWrap(x, op.Is(ir.Natural))
	if rises && op.Is(ir.Maximum) && e.mask.bits == e.allBits() {
		return e.Imm(ir.OpAdd, e.base(x), e.an.Span(s))
	}
	identity := uint64(opt.Identity(op, x.Type))
	return e.combine(ir.Combination{Op: op, Cluster: e.Lanes}, e.padded(x, identity), identity)
}
