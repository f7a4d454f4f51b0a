// Package spmd turns a kernel, written for one work-item, into a function that
// runs many, with neighbouring work-items in the lanes of vectors.
//
//	out[id] = a * x[id];   =>   for each vector of ids, from i on:
//	                                if (i + lanes <= both lengths) write(out + i, splat(a) * read(x + i));
//	                                else check and move them lane by lane;
//
// The result is still IR, and knows no machine. Everything is explicit in it:
// the loops over units and work-items, masks, bounds checks and their slow
// paths. Its only input is a frame.
//
// This package orders the steps, and does the last:
//
//   - [specialise] makes constants of what the [Spec] fixes. Ids become arithmetic
//     on loop counters, and the scalar passes run on that.
//   - [routine] fits the functions that it calls to their calls.
//   - [phase] cuts the kernel at its barriers.
//   - [shape] finds how each value differs between the lanes, and where they part.
//   - [cost] chooses how many lanes to use, and along which dimension.
//   - [frame] lays out a worker's memory.
//   - Emission keeps uniform values and branches scalar, makes linear addresses
//     vector accesses behind one scalar check, and masks the rest.
package spmd

import (
	"cmp"
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/routine"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
	"github.com/cleat-go/cleat/internal/target/native/thin"
)

// MaxLanes is the most work-items that run at once.
const MaxLanes = frame.MaxLanes

// longKernel is more values than unrolling aims for.
const longKernel = 30_000

// The largest sizes and offsets of a grid whose ids fit an I32, and the largest
// region that 32-bit offsets can reach with room for a displacement.
const (
	SmallSize   = 1 << 30
	SmallOffset = 1 << 29
	SmallRegion = 1<<31 - 1<<21
)

// Spec is what a compiled kernel may assume of its launches.
type Spec struct {
	Kind
	specialise.Args
	Odd []bool // by region: it is shorter than a word or longer than SmallRegion
	Own []bool // by region: it is a tally of which each thread has a copy
}

// Kind is the part of a Spec that can be compared.
type Kind struct {
	specialise.Grid
	Lanes   [3]int  // the most that are worth using along each dimension, a power of two
	Even    [3]bool // they divide the global size
	Large   bool    // a size or offset is beyond SmallSize or SmallOffset
	Lenient bool
	Aliased bool // some arguments overlap
	Bulky   bool // the arguments are larger than the cores' own caches
	Huge    bool // than any cache
	// LongRows says that the kernel may reorder sums of floats, and has data enough to gain by it.
	LongRows bool
}

// Machine is a processor, and a way of using it.
type Machine struct {
	cost.Processor
	Permutes bool // it has OpPermute
	Gathers  bool // gather with the instruction for it, not a load for each lane
	Stream   bool // write bulky output past the caches, and fetch rows early
	Spread   bool // put a loop's iterations in the lanes, and not work-items; see opt.Spread
	Lanes    int  // if not zero, the lanes to use, as far as the launch allows
	Pack     Packing
	Items    int // if not zero, the most work-items at once in a kernel that has packs
}

// Program is a kernel in vector form.
type Program struct {
	Func     *ir.Func
	Routines []*ir.Func // by the Aux of an OpCall
	frame.Layout
	cost.Choice
	Grouped          bool    // a unit is a group; otherwise it is a tile of the grid
	InStep           int     // if not zero, the only number of lanes that is right
	Axis             int     // the dimension that runs along the lanes of a tile
	Looping          bool    // the kernel has a loop
	Gathers, Streams bool    // whether Machine.Gathers and Machine.Stream matter to it
	Spread           bool    // see Machine.Spread
	Packed           bool    // it has packs
	Transposes       bool    // it spends much on transposing, which more packs might spare
	Items            int     // the work-items at once: Lanes, or with packs perhaps fewer
	Gain             float64 // how many times faster the packs seem to make it
	TileLanes        int     // every way's work-items at once divide it
	Sites            []Site
	Remarks          []Remark
}

// Funcs returns the kernel, and then its routines.
//
//go:noinline
func (p *Program) Funcs() []*ir.Func { return lists.Concat([]*ir.Func{p.Func}, p.Routines) }

// Remark points out something slow in a kernel.
type Remark struct {
	Pos  ir.Pos
	Text string
}

// Kernel is a kernel that is specialised and optimised, and can be vectorised in
// several ways. All of them number units alike.
type Kernel struct {
	Program
	*phase.Kernel
	spec      *Spec
	config    *opt.Config
	memory    *opt.Memory
	written   []bool // by region: the kernel or a routine that names it may write it
	machine   Machine
	along     int      // the OpItem coordinate that runs along the lanes
	early     *ir.Func // before the late passes, if it can be spread
	spread    bool     // that looks the better way
	reorders  bool     // and it changes the order of sums of floats, so it is the only way
	walksRows bool     // a loop takes long pieces of each work-item's row
	long      bool     // it has more than longKernel values

	packing  *packing // nil if it has no packs
	remarks  map[Remark]bool
	routines *routine.Set
	bodies   []*phase.Phase // of the routines
	varying  [][]bool       // by routine and argument: the lanes of some call differ in it
}

// Prepare does what does not depend on the lanes, for registers of the given
// width. It consumes f, which has no image operations.
func Prepare(f *ir.Func, spec *Spec, width int, c opt.Config) (*Kernel, error) {
	c.Aliased, c.Lenient = spec.Aliased, spec.Lenient
	c.Small = func(region int) bool { return region >= len(spec.Odd) || !spec.Odd[region] }
	k := &Kernel{spec: spec, config: &c, Program: Program{Grouped: specialise.TraitsOf(f).Grouped, InStep: cmp.Or(f.SubGroup, f.InStep), Layout: frame.New(f)}}
	c.Run(f, opt.Pass{Name: "bind", Run: k.bind})
	c.Run(f, opt.Early...)
	inRowLoops, reorders := k.surveyRows(f)
	if inRowLoops > 0 {
		k.early = f.Clone()
	}
	k.lengthenWalks(f, width)
	if err := k.finish(f); err != nil {
		return nil, err
	}

	k.Looping = len(k.bodies) > 0 || lists.Any(k.Phases, func(p *phase.Phase) bool { return len(p.Nest.Loops) > 0 })
	k.along = ir.InGroup
	if !k.Grouped {
		k.Axis = cost.Axis(k.Phases, width, spec.Lanes[:spec.Dims])
		k.along = k.Axis
	}
	k.TileLanes = k.mostLanes(width)
	for _, p := range lists.Concat(k.Phases, k.bodies) {
		p.Nest = shape.SplitExits(p.Func, p.Nest, width, k.along)
		p.Changed()
	}
	// Spreading comes first if such loops are most of the work, and work-items suit the lanes badly.
	if inRowLoops > mostOfTheWork {
		work := cost.Count(k.Phases, width, k.along)
		k.spread = work.Scattered > work.Accesses/4 || spec.Lanes[k.Axis] < width
	}
	k.reorders = reorders && k.spread
	return k, nil
}

// finish runs the late passes on f, and cuts it into phases.
func (k *Kernel) finish(f *ir.Func) error {
	k.config.Run(f, opt.Late...)
	k.config.Run(f, thin.Words)
	if err := k.fitRoutines(f); err != nil {
		return err
	}
	k.routines.Settle(k.config) // the steps to come hide how regions escape
	for _, g := range f.Funcs() {
		f.Within(g, func() { k.config.Run(g, opt.Pass{Name: "tables", Run: k.ReadTable}) })
	}
	f.ShareRegions()
	k.memory, k.bodies, k.long = k.config.Survey(f), nil, f.Size() > longKernel
	for _, g := range f.Callees {
		lists.Push(&k.bodies, &phase.Phase{Func: g, Nest: shape.CloseLoops(g)})
	}
	k.written = make([]bool, len(f.Regions))
	for _, g := range f.Funcs() {
		memory := k.config.Survey(g)
		for _, region := range memory.Named {
			k.written[region] = k.written[region] || memory.Written(region)
		}
	}
	k.config.Run(f, opt.Pass{Name: "reenter", Run: phase.Reenter})
	k.Kernel = phase.Split(f, k.config)
	return nil
}

// groupItems returns the most work-items in a group.
//
//go:noinline
func (k *Kernel) groupItems() int64 {
	return cmp.Or(k.spec.Room, k.spec.Local[0]*k.spec.Local[1]*k.spec.Local[2])
}

// mostLanes returns the most work-items that the launch allows at once.
func (k *Kernel) mostLanes(width int) int {
	most := int64(k.spec.Lanes[k.Axis])
	if k.Grouped {
		most = k.groupItems()
	}
	switch {
	case k.InStep != 0:
		return k.InStep
	case most < 3:
		return 1
	}
	return max(1<<(bits.Len64(uint64(min(most, MaxLanes)))-1), width)
}

// Spreads reports whether Machine.Spread matters to the kernel, and whether it
// is the way to try first.
func (k *Kernel) Spreads() (can, first bool) { return k.early != nil && !k.reorders, k.spread }

// Vectorise returns the kernel in vector form. It works on a copy of k.
func (k Kernel) Vectorise(m Machine) (*Program, error) {
	k.machine = m
	if m.Lanes == 0 && !m.Spread && cost.GoesByItem(k.Phases) {
		m.Lanes = 1
	}
	// A kernel tells little of the registers that its routines want, and a long one
	// would be slow to compile for more lanes. The tuner can try them later.
	if len(k.bodies) > 0 || k.long {
		m.Lanes = cmp.Or(m.Lanes, m.Width)
	}
	spreads := m.Spread && k.early != nil && m.Lanes != 1
	switch {
	case k.InStep != 0:
		k.Choice = cost.Choice{Lanes: k.InStep, MostLanes: k.InStep}
	case spreads:
		if err := k.spreadLoops(k.early.Clone()); err != nil {
			return nil, err
		}
	case k.TileLanes == 1 || m.Lanes == 1:
		k.Choice = cost.Choice{Lanes: 1, MostLanes: k.TileLanes}
	default:
		if k.walksRows {
			m.Lanes = cmp.Or(m.Lanes, rowLanes)
		}
		k.Choice = m.Choose(k.Phases, cost.Limits{Along: k.along, Row: k.spec.Local[0], Most: k.TileLanes, Wanted: cmp.Or(m.Lanes, k.lanesForCells(m.Width))})
	}
	k.choosePacks(&m)
	if err := k.Allocate(k.Kernel, k.routines, k.written, k.spec.LocalRooms, k.Lanes, k.groupItems()*int64(k.Lanes/k.Items)); err != nil {
		return nil, err
	}
	k.placePacks()
	k.emit()
	for _, f := range k.Program.Funcs() {
		k.config.Done("vectorise", f)
	}
	return new(k.Program), nil // a copy, so that it does not keep the rest of k alive
}

// spreadLoops starts again from f, to run it a work-item at a time. The lanes have
// the coordinate that counts a group, which it does not have.
func (k *Kernel) spreadLoops(f *ir.Func) error {
	k.Spread, k.along, k.Layout = true, ir.InGroup, frame.New(f)
	k.Lanes, k.MostLanes = max(cmp.Or(k.machine.Lanes, spreadLanes(f, k.machine.Width)), k.machine.Width), MaxLanes
	if k.reorders { // another number of lanes would give other bits
		k.InStep = k.Lanes
	}
	k.config.Run(f, opt.Spread(k.Lanes, k.reorders))
	return k.finish(f)
}
