package spmd

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// plan chooses the dimension that runs along the lanes, and the number of lanes.
//
// Several registers' worth of lanes run at once where the registers allow it.
// That hides the latency of dependent operations, and spreads the scalar work
// of addresses, checks and branches over more work-items.
func (k *kernel) plan(m Machine, traits Traits) {
	k.along = inGroup
	most := k.spec.Local[0] * k.spec.Local[1] * k.spec.Local[2]
	if !k.Grouped {
		k.Axis = k.chooseAxis(m)
		k.along, most = k.Axis, int64(k.spec.Extents[k.Axis].Lanes)
	}
	var need float64
	for _, p := range k.phases {
		k.Looping = k.Looping || len(p.nest.Loops) > 0
		need = max(need, k.analyse(p.Func, p.nest, m.Width, k.along).pressure(p.Func, m))
	}
	// A vector that spans two rows of a group has no linear ids.
	row := k.spec.Local[k.Axis]
	keepRows := (k.Grouped || traits.UsesGroups) && row%int64(m.Width) == 0
	k.lanes = m.Width
	for next := 2 * k.lanes; next <= MaxLanes && int64(next) <= most; next *= 2 {
		roomy := need*float64(next/m.Width) <= slack[next/m.Width]*float64(m.Registers)
		if m.Lanes != 0 {
			roomy = next <= m.Lanes
		}
		if !roomy || keepRows && row%int64(next) != 0 {
			break
		}
		k.lanes = next
	}
	if most < 3 || m.Lanes == 1 || k.takesLocks() {
		k.lanes = 1
	}
}

// slack is how many times the registers a kernel may want, by the number of
// registers that each value then takes. A few spills cost less than idle units.
var slack = map[int]float64{2: 1.6, 4: 1.1, 8: 0.6, 16: 0.5}

// chooseAxis returns the dimension along which most accesses are consecutive.
func (k *kernel) chooseAxis(m Machine) int {
	best, least := 0, math.Inf(1)
	for d := range k.spec.Dims {
		if k.spec.Dims == 1 {
			break
		}
		p := k.phases[0]
		cost := k.analyse(p.Func, p.nest, m.Width, d).accessCost()
		cost *= float64(m.Width) / float64(min(k.spec.Extents[d].Lanes, m.Width))
		if cost < 0.8*least {
			best, least = d, cost
		}
	}
	return best
}

// weight estimates how often b runs.
func (a *analysis) weight(b *ir.Block) float64 {
	if b.Cold {
		return 0
	}
	return math.Pow(16, float64(min(a.Depth(b), 8)))
}

func (a *analysis) accessCost() float64 {
	const scattered = 6
	cost := 1.0
	for _, b := range a.Order {
		for _, v := range b.Values {
			if !v.Op.IsAccess() {
				continue
			}
			if s := a.shape(v.Args[1]); s.kind == varying || max(s.stride, -s.stride) > 64 {
				cost += scattered * a.weight(b)
			} else {
				cost += a.weight(b)
			}
		}
	}
	return cost
}

// pressure returns the registers that one vector's worth of lanes needs: the
// mean over the operations, by how often they run, plus what an operation
// needs for itself. Values that a loop only carries past are left out, as they
// can wait in memory.
func (a *analysis) pressure(f *ir.Func, m Machine) float64 {
	deferred := a.deferredValues(f)
	size := func(v *ir.Value) int {
		switch {
		case v.Block == nil || a.shape(v).kind != varying || deferred[v.ID] || v.Type == ir.Void, v.Type == ir.Bool && m.MaskRegs:
			return 0
		case v.Type.Wide():
			return 2
		}
		return 1
	}
	liveIn := f.LiveIn()
	seen := make([]*ir.Block, f.NumValues())
	var sum, count float64
	for _, b := range a.Order {
		live, l := 0, a.Of(b)
		use := func(v *ir.Value) {
			if seen[v.ID] != b {
				seen[v.ID], live = b, live+size(v)
			}
		}
		for _, s := range b.Succs {
			for _, v := range liveIn[s.ID] {
				if l == nil || a.Contains(l, v.Block) {
					use(v)
				}
			}
			for _, phi := range s.Phis() {
				use(phi.Args[s.PredIndex(b)])
			}
		}
		if a.divergent[l] && !m.MaskRegs {
			live++
		}
		for i := len(b.Values) - 1; i >= len(b.Phis()); i-- {
			v := b.Values[i]
			if size(v) > 0 {
				sum, count = sum+float64(live)*a.weight(b), count+a.weight(b)
			}
			if seen[v.ID] == b {
				live -= size(v)
			}
			for _, x := range v.Args {
				use(x)
			}
		}
	}
	return max(sum/max(count, 1), 1)
}

// takesLocks reports whether the kernel seems to spin on a lock. Its holder
// would wait for ever for a lane that spins, so it must run a work-item at a time.
func (k *kernel) takesLocks() bool {
	for _, p := range k.phases {
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpAtomic && v.AtomicOp() >= ir.AtomicXchg && v.Args[2].IsConst() && p.nest.Of(b) != nil {
					return true
				}
			}
		}
	}
	return false
}
