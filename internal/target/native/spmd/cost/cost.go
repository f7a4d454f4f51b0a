// Package cost guesses which way of filling the lanes will be fastest: along which
// dimension, and how many at once. The tuner corrects it later.
//
//	a[y * w + x]   is consecutive along x and scattered along y, so x goes in the lanes
package cost

import (
	"cmp"
	"math"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Work describes a kernel. Each thing counts by how often it runs.
type Work struct {
	Operations, Accesses float64
	Scattered            float64 // the accesses whose lanes are far apart
	Products             float64 // of longs, which a scalar does in one step and vectors in many
}

// Count returns the work with so many lanes along a coordinate.
func Count(phases []*phase.Phase, lanes, along int) (w Work) {
	for _, p := range phases {
		w.add(p.Func, p.Analyse(lanes, along))
	}
	return w
}

func (w *Work) add(f *ir.Func, a *shape.Analysis) {
	const near, longestRun = 16, 128 // bytes between lanes, which shuffles can still serve, and packs
	filled := make([]int32, f.NumValues())
	for _, b := range a.Order {
		runs := Weight(a, b)
		w.Operations += runs * float64(len(b.Values))
		// Accesses with one index that fill the room between the lanes are not scattered.
		var accesses []*ir.Value
		for _, v := range b.Values {
			if v.Type == ir.I64 && v.Op.Is(ir.HighProduct) && !a.Uniform(v) {
				w.Products += runs
			}
			if v.Op.IsAccess() {
				lists.Push(&accesses, v)
				filled[index(v)] += int32(v.Cell().Size())
			}
		}
		for _, v := range accesses {
			w.Accesses += runs
			s := a.Shape(v.Args[1])
			if s.Kind == shape.Varying || max(s.Stride, -s.Stride) > max(near, min(int64(filled[index(v)]), longestRun)) {
				w.Scattered += runs
			}
		}
		for _, v := range accesses {
			filled[index(v)] = 0
		}
	}
}

// index returns the ID of the variable part of the offset of v, or else its own.
//
//go:noinline
func index(v *ir.Value) int32 {
	x, _ := v.Args[1].SplitConst()
	return cmp.Or(x, v).ID
}

// Weight estimates how often b runs.
//
//go:noinline
func Weight(a *shape.Analysis, b *ir.Block) float64 {
	if b.Cold {
		return 0
	}
	return float64(int64(1) << (4 * min(a.Depth(b), 8))) // 16 times for each loop
}

// Axis picks the dimension along which most accesses are consecutive. For each
// dimension, room has the lanes that the grid can fill.
func Axis(phases []*phase.Phase, width int, room []int) (axis int) {
	least := math.Inf(1)
	for d := 0; d < len(room) && len(room) > 1; d++ {
		w := Count(phases, width, d)
		cost := (1 + w.Accesses + 5*w.Scattered) * float64(width) / float64(min(room[d], width))
		if cost < 0.8*least { // a later dimension must be clearly better
			axis, least = d, cost
		}
	}
	return axis
}

// Processor is what the choice of lanes needs to know of one.
type Processor struct {
	Width     int  // 32-bit lanes in a register
	Registers int  // vector registers
	MaskRegs  bool // masks have registers of their own
}

// Limits are what a launch sets to the lanes.
type Limits struct {
	Along  int   // the coordinate that runs along them
	Row    int64 // the items in a row of a group, or 0
	Most   int
	Wanted int // if not zero, the lanes to use, as far as Most allows
}

// Choice is a number of lanes.
type Choice struct {
	Lanes, MostLanes int // in use, and the most that are worth a try
	// Wasteful says that lanes may do the kernel little good: it has a divergent loop,
	// or much of its work is accesses that they make one by one, or whole products of longs.
	Wasteful bool
	// Orderly says that it has too few scattered accesses for their form to matter.
	Orderly bool
	// Crowded says that even one register of lanes wants many more registers than there are.
	Crowded bool
	// Long says that it has many barriers, and too much code for more lanes; see maxFirstPhases.
	Long bool
}

// slack is how many times the registers a kernel may want, by the number of
// registers that each value then takes. A few spills cost less than idle units.
var slack = [...]float64{2: 1.6, 4: 1.1, 8: 0.6, 16: 0.5}

// maxFirstCode bounds the operations of a first guess, each counted for all its registers.
// Longer code outgrows the processor's caches, and is slow to compile.
const maxFirstCode = 1 << 16

// maxFirstPhases is that bound for a kernel that has many barriers. A phase's vectors follow
// each other closely and do not depend on each other, so the processor overlaps them anyway.
const maxFirstPhases, manyPhases = 1 << 11, 6

// Choose makes a first guess at the number of lanes.
//
// Several registers' worth of lanes run at once where the registers allow it.
// That hides the latency of dependent operations, and spreads the scalar work
// of addresses, checks and branches over more work-items.
func (m Processor) Choose(phases []*phase.Phase, l Limits) Choice {
	var base Work
	var pressure float64
	var size int
	for _, p := range phases {
		a := p.Analyse(m.Width, l.Along)
		base.add(p.Func, a)
		pressure, size = max(pressure, m.pressure(p.Func, a)), size+p.Size()
	}
	c := Choice{Lanes: m.Width, MostLanes: l.Most, Wasteful: base.Scattered > 0.08*base.Operations}
	c.Wasteful = c.Wasteful || base.Products > 0.01*float64(m.Width)*base.Operations
	c.Orderly, c.Crowded = base.Scattered < 0.003*base.Operations, pressure > 1.5*float64(m.Registers)
	room := maxFirstCode
	if len(phases) >= manyPhases {
		room, c.Long = maxFirstPhases, 2*size > maxFirstPhases
	}
	for lanes := 2 * m.Width; lanes <= c.MostLanes; lanes *= 2 {
		parts := lanes / m.Width
		roomy := parts < len(slack) && pressure*float64(parts) <= slack[parts]*float64(m.Registers)
		spansRows := l.Row%int64(lanes) != 0 // and so may have no linear addresses
		switch {
		case lanes <= l.Wanted:
			c.Lanes = lanes
		case spansRows && Count(phases, lanes, l.Along).Scattered > 1.5*base.Scattered:
			c.MostLanes = lanes / 2
		case l.Wanted == 0 && roomy && size*parts <= room:
			c.Lanes = lanes
		}
	}
	return c
}
