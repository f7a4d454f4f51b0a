package spmd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// chooseAxis picks the dimension along which most accesses are consecutive.
func (k *kernel) chooseAxis(width int) {
	k.Looping = slices.ContainsFunc(k.phases, func(p *phase) bool { return len(p.nest.Loops) > 0 })
	if k.Grouped {
		k.along = inGroup
		return
	}
	least := math.Inf(1)
	for d := 0; d < k.spec.Dims && k.spec.Dims > 1; d++ {
		e := k.survey(width, d)
		cost := (1 + e.accesses + 5*e.scattered) * float64(width) / float64(min(k.spec.Extents[d].Lanes, width))
		if cost < 0.8*least {
			k.Axis, k.along, least = d, d, cost
		}
	}
}

// mostLanes returns the most work-items that the launch allows at once.
func (k *kernel) mostLanes(width int) int {
	most := int64(k.spec.Extents[k.Axis].Lanes)
	if k.Grouped {
		most = k.spec.Local[0] * k.spec.Local[1] * k.spec.Local[2]
	}
	switch {
	case k.InStep != 0:
		return k.InStep
	case most < 3:
		return 1
	}
	return max(1<<(bits.Len64(uint64(min(most, MaxLanes)))-1), width)
}

// chooseLanes makes a first guess at the number of lanes.
//
// Several registers' worth of lanes run at once where the registers allow it.
// That hides the latency of dependent operations, and spreads the scalar work
// of addresses, checks and branches over more work-items.
func (k *kernel) chooseLanes() {
	m := k.machine
	k.lanes, k.MostLanes = m.Width, k.TileLanes
	if k.InStep != 0 {
		k.lanes = k.InStep
		return
	}
	if k.MostLanes == 1 || m.Lanes == 1 {
		k.lanes = 1
		return
	}
	base := k.survey(m.Width, k.along)
	k.Wasteful = base.scattered > 0.08*base.operations
	roomy := func(parts int) bool { return base.pressure*float64(parts) <= slack[parts]*float64(m.Registers) }
	for lanes := 2 * m.Width; lanes <= k.MostLanes; lanes *= 2 {
		// A vector that spans two rows of a group may have no linear addresses.
		if k.spec.Local[0]%int64(lanes) != 0 && k.survey(lanes, k.along).scattered > 1.5*base.scattered && lanes > m.Lanes {
			k.MostLanes = lanes / 2
		} else if lanes <= m.Lanes || m.Lanes == 0 && roomy(lanes/m.Width) {
			k.lanes = lanes
		}
	}
}

// slack is how many times the registers a kernel may want, by the number of
// registers that each value then takes. A few spills cost less than idle units.
var slack = map[int]float64{2: 1.6, 4: 1.1, 8: 0.6, 16: 0.5}

// estimate describes the work of a kernel. Its counts are by how often each thing runs.
type estimate struct {
	operations, accesses float64
	scattered            float64 // the accesses whose lanes are far apart
	pressure             float64
}

func (k *kernel) survey(lanes, along int) (e estimate) {
	for _, p := range k.phases {
		a := k.analyse(p.Func, p.nest, lanes, along)
		a.count(&e)
		if lanes == k.machine.Width {
			e.pressure = max(e.pressure, a.pressure(p.Func, k.machine))
		}
	}
	return e
}

// weight estimates how often b runs.
func (a *analysis) weight(b *ir.Block) float64 {
	if b.Cold {
		return 0
	}
	return math.Pow(16, float64(min(a.Depth(b), 8)))
}

func (a *analysis) count(e *estimate) {
	for _, b := range a.Order {
		weight := a.weight(b)
		e.operations += weight * float64(len(b.Values))
		for _, v := range b.Values {
			if !v.Op.IsAccess() {
				continue
			}
			e.accesses += weight
			if s := a.shape(v.Args[1]); s.kind == varying || max(s.stride, -s.stride) > 16 {
				e.scattered += weight
			}
		}
	}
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
