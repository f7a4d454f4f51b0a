package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/pack"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Packing says which of an item's own vectors to keep in the order of memory; see [pack].
type Packing uint8

// The choices.
const (
	PackSome Packing = iota // those that seem to pay
	PackNone
	PackAll
)

// SurePacks is the gain from which on packs need not be raced against other ways.
const SurePacks = 1.5

// fewChains is so few registers, carried around a loop, that it would wait for their results.
const fewChains = 4

// A packing is the plans of a kernel's phases, for some number of items at once.
type packing struct {
	pack.Way
	plans                    []*pack.Plan // by phase
	phases                   []pack.Phase
	shelves                  []pack.Shelf
	shelfAt                  []int64   // where each is in the frame
	buffers                  [][]int64 // by phase and by the ID of a pack
	cost, plain, transposing float64
	carried                  int
	longest                  int // the most slices of a pack
	packed                   bool
}

// choosePacks plans the packs, and may lower the number of items at once.
func (k *Kernel) choosePacks(m *Machine) {
	k.Items, k.packing = k.Lanes, nil
	if m.Pack == PackNone || k.Spread || k.spec.Lenient || !k.hasRuns() {
		return
	}
	// Items that run in step are a whole vector, and a routine expects one.
	mayBeFew, guessing := k.InStep == 0 && len(k.bodies) == 0, k.machine.Lanes == 0 && k.InStep == 0
	items := k.Lanes
	if guessing { // a pack is several registers' worth already
		items = min(items, m.Width)
	}
	if mayBeFew && m.Items != 0 {
		items = min(items, m.Items)
	}
	best := k.plan(m, items)
	sure := best.packed && best.plain > SurePacks*best.cost
	k.Wasteful = (k.Wasteful || best.transposing > best.plain/2) && !sure
	k.Transposes = best.transposing > best.plain/4 && !sure && !k.walksRows // rows have a cheaper transposition
	switch {
	case !best.packed:
		return
	case !guessing || items != m.Width || items == k.Lanes || best.longest > fewChains:
	case !sure: // the rest of the kernel decides
		best = k.plan(m, k.Lanes)
	case 0 < best.carried && best.carried <= fewChains:
		best = k.plan(m, 2*items)
	}
	if guessing && mayBeFew {
		best = k.fewerItems(m, best)
	}
	if !best.packed {
		return
	}
	k.packing, k.Items, k.Lanes = best, best.Items, min(k.Lanes, best.Lanes)
	if k.Items == 1 {
		k.Lanes = 1
	}
	k.Packed, k.Gain = true, best.plain/best.cost
}

// PacksFill reports whether packs make the items that fill a register of the narrow machine
// clearly faster on the wide one.
func (k *Kernel) PacksFill(narrow, wide *Machine) bool {
	if k.InStep != 0 || len(k.bodies) > 0 || k.spec.Lenient || k.TileLanes < narrow.Width || !k.hasRuns() {
		return false
	}
	p := k.plan(wide, narrow.Width)
	return p.packed && p.cost < 0.75*k.plan(narrow, narrow.Width).cost
}

// fewerItems tries ever fewer items at once while the loops are short of registers, and
// one at a time if lanes may be idle, and returns the best.
func (k *Kernel) fewerItems(m *Machine, first *packing) *packing {
	best := first
	try := func(items int) *packing {
		p := k.plan(m, items)
		p.plain = first.plain
		if p.packed && p.cost < best.cost {
			best = p
		}
		return p
	}
	last := first
	for last.Items > 1 && last.carried > m.Registers*2/3 {
		last = try(last.Items / 2)
	}
	diverges := lists.Any(first.phases, func(p pack.Phase) bool { return len(p.Analysis.Divergent) > 0 })
	if diverges && last.Items > 1 {
		try(1)
	}
	return best
}

// hasRuns is a quick test of whether any access may be followed by one to the next cell.
func (k *Kernel) hasRuns() bool {
	for _, p := range k.Phases {
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				isHalf := v.Op == ir.OpFromHalf
				if isHalf {
					v = v.Args[0]
				}
				if v.Op.IsAccess() && (isHalf || v.Cell() >= ir.B32) && constantPart(v)&15 >= 8 {
					return true
				}
			}
		}
	}
	return false
}

// plan returns the packing for so many items at once.
func (k *Kernel) plan(m *Machine, items int) *packing {
	p := &packing{Way: pack.Way{Items: items, Lanes: max(items, m.Width), Width: m.Width, Registers: m.Registers, All: m.Pack == PackAll}}
	p.phases = make([]pack.Phase, len(k.Phases))
	for i, ph := range k.Phases {
		an := ph.Analyse(items, k.along)
		p.phases[i] = pack.Phase{Func: ph.Func, Analysis: an, Groups: k.groupsOf(ph, an)}
	}
	p.plans, p.shelves = pack.Find(p.phases, k.Slots, p.Way)
	for _, plan := range p.plans {
		p.cost, p.plain, p.carried = p.cost+plan.Cost, p.plain+plan.Plain, max(p.carried, plan.Carried)
		for _, q := range plan.Packs {
			p.longest = max(p.longest, p.Slices(q))
		}
		p.transposing += plan.Transposing
		p.packed = p.packed || len(plan.Packs) > 0
	}
	return p
}

// groupsOf returns the groups of accesses of a phase that packs may take.
func (k *Kernel) groupsOf(p *phase.Phase, an *shape.Analysis) (groups [][]*ir.Value) {
	e := &emitter{driver: &driver{Kernel: k, memory: k.memory}, an: an}
	e.offer = func(group []*ir.Value) {
		v, region := group[0], p.RegionOf(group[0])
		if len(group) < 2 || region == nil || region.PerItem() || v.Op == ir.OpAtomic {
			return
		}
		// Items that store to one place have a race, and the last of them wins it.
		races := v.Op == ir.OpStore && an.Lanes() > 1 && an.Uniform(v.Args[1])
		blind := v.Op == ir.OpLoad && e.isBlind(&cluster{members: group, leader: v})
		if !races && !blind {
			lists.Push(&groups, lists.Clone(group))
		}
	}
	for _, b := range an.Order {
		e.findChecks(b)
		e.findClusters(b)
	}
	return groups
}

// placePacks gives the packs their part of the frame, before the temporaries.
func (k *Kernel) placePacks() {
	p, start := k.packing, int64(k.Temps)
	if p == nil {
		return
	}
	p.shelfAt, p.buffers = make([]int64, len(p.shelves)), make([][]int64, len(p.plans))
	for i, shelf := range p.shelves {
		p.shelfAt[i] = start
		start += frame.RoundUp(k.groupItems(), MaxLanes) * int64(len(shelf)) * ir.CellOf(k.Slots[shelf[0]].Type).Size()
	}
	for i, plan := range p.plans {
		buffers, end := placeBuffers(plan, p.phases[i].Analysis, start)
		p.buffers[i], k.Temps = buffers, max(k.Temps, int(end))
	}
	k.Size = k.Temps
}
