// Package spmd turns a kernel, written for one work-item, into a function that
// runs many, with neighbouring work-items in the lanes of vectors.
//
// The result is still IR, and knows no machine. Everything is explicit in it:
// the loops over units and work-items, masks, bounds checks and their slow
// paths. Its only input is a frame; see [Layout].
//
// The steps are:
//
//   - bind: what the [Spec] fixes becomes constants, and ids become arithmetic
//     on loop counters. The scalar passes run on that.
//   - phases: barriers cut the kernel into phases, each a loop over the group.
//   - analysis: each value gets a shape across the lanes, and each block the
//     set of blocks where other lanes may be waiting.
//   - emission: uniform values and branches stay scalar, linear addresses
//     become vector loads behind one scalar check, and the rest is masked.
package spmd

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// MaxLanes is the most work-items that run at once: one for each bit of a word.
const MaxLanes = 64

// The largest sizes and offsets of a grid whose ids fit an I32, and the largest
// region that 32-bit offsets can reach with room for a displacement.
const (
	SmallSize   = 1 << 30
	SmallOffset = 1 << 29
	SmallRegion = 1<<31 - 1<<21
)

// Spec is what a compiled kernel may assume of its launches.
type Spec struct {
	Dims    int
	Local   [3]int64 // needed if the kernel is Grouped or UsesGroups
	Ragged  bool     // some group is smaller than Local
	Large   bool     // a size or offset is beyond SmallSize or SmallOffset
	Offset  bool     // some global offset is not zero
	Extents [3]Extent
	Words   map[int]uint64 // the argument words that are fixed
	Regions []RegionSpec
	Lenient bool
	Aliased bool // some arguments overlap
	Bulky   bool // the arguments are larger than the cores' own caches
	Huge    bool // than any cache
}

// Extent describes the global size in one dimension.
type Extent struct {
	Lanes int  // the most lanes worth using along it, a power of two
	Even  bool // Lanes divides it
}

// RegionSpec is what is fixed about a region.
type RegionSpec struct {
	Size int64 // of a local argument
	Odd  bool  // shorter than a word or longer than SmallRegion
	Own  bool  // a Tally of which each thread has a copy
}

// Machine is what planning needs to know of a processor.
type Machine struct {
	Width     int  // 32-bit lanes in a register
	Registers int  // vector registers
	Permutes  bool // it has OpPermute
	MaskRegs  bool // masks have registers of their own
	Gathers   bool // gather with the instruction for it, not a load for each lane
	Stream    bool // write bulky output past the caches
	Spread    bool // put a loop's iterations in the lanes, and not work-items; see opt.Spread
	Lanes     int  // if not zero, the lanes to use, as far as the launch allows
}

// Program is a kernel in vector form.
type Program struct {
	Func *ir.Func
	Layout
	Grouped          bool // a unit is a group; otherwise it is a tile of the grid
	InStep           int  // if not zero, the only number of lanes that is right
	Axis             int  // the dimension that runs along the lanes of a tile
	Looping          bool // the kernel has a loop
	Gathers, Streams bool // whether Machine.Gathers and Machine.Stream matter to it
	// Wasteful says that lanes may do it little good: it has a divergent loop,
	// or much of its work is accesses that they make one by one.
	Wasteful         bool
	Spread           bool // see Machine.Spread
	Lanes, MostLanes int  // in use, and the most that the launch allows
	TileLanes        int  // every way's work-items at once divide it
	Sites            []Site
	Remarks          []Remark
}

// Remark points out something slow in a kernel.
type Remark struct {
	Pos  ir.Pos
	Text string
}

// ErrTooLarge reports a kernel that needs too much code or private memory.
var ErrTooLarge = errors.New("kernel is too large")

// Kernel is a kernel that is specialised and optimised, and can be vectorised in
// several ways. All of them number units alike.
type Kernel struct {
	base   kernel
	config *opt.Config
	early  *ir.Func // before the late passes, if it can be spread
	spread bool     // that looks the better way
}

// Prepare does what does not depend on the lanes. It consumes f, which has no
// image operations.
func Prepare(f *ir.Func, spec *Spec, width int, c *opt.Config) (*Kernel, error) {
	prepared := &Kernel{config: c}
	k := &prepared.base
	k.spec, k.Program = spec, &Program{Grouped: TraitsOf(f).Grouped, InStep: f.InStep, Layout: newLayout(f)}
	c.Aliased, c.Lenient = spec.Aliased, spec.Lenient
	c.Small = func(region int) bool { return !spec.Regions[region].Odd }
	passes := []opt.Pass{{Name: "bind", Run: k.bind}}
	if err := c.Run(f, append(passes, opt.Early...)...); err != nil {
		return nil, err
	}
	share := 0.0
	if !k.Grouped {
		if share = opt.Spreadable(f, c); share > 0 {
			prepared.early = f.Clone()
		}
	}
	if err := k.finish(f, c); err != nil {
		return nil, err
	}
	k.chooseAxis(width)
	k.TileLanes = k.mostLanes(width)
	for _, p := range k.phases {
		k.splitExits(p, width)
	}
	if share > 0.8 {
		across := k.survey(width, k.along)
		prepared.spread = across.scattered > across.accesses/4 || spec.Extents[k.Axis].Lanes < width
	}
	return prepared, nil
}

// finish runs the late passes on f, and cuts it into phases.
func (k *kernel) finish(f *ir.Func, c *opt.Config) error {
	if err := c.Run(f, opt.Late...); err != nil {
		return err
	}
	k.memory = c.Survey(f)
	for i, escapes := range k.memory.Escapes { // the steps to come hide how
		f.Regions[i].Pinned = escapes
	}
	if err := c.Run(f, opt.Pass{Name: "tables", Run: k.readTables}); err != nil {
		return err
	}
	k.regions = f.Regions
	return k.split(f, c)
}

// Spreads reports whether Machine.Spread matters to the kernel, and whether it
// is the way to try first.
func (prepared *Kernel) Spreads() (can, first bool) { return prepared.early != nil, prepared.spread }

// Vectorise returns the kernel in vector form.
func (prepared *Kernel) Vectorise(m Machine) (*Program, error) {
	k, program := prepared.base, *prepared.base.Program
	k.Program, k.machine, k.slots = &program, m, slices.Clone(k.slots)
	if m.Spread && prepared.early != nil && m.Lanes != 1 {
		if err := k.spread(prepared.early.Clone(), prepared.config); err != nil {
			return nil, err
		}
	} else {
		k.chooseLanes()
	}
	if err := k.allocate(); err != nil {
		return nil, err
	}
	k.emit()
	return k.Program, nil
}

// spread starts again from f, to run it a work-item at a time. The lanes have
// the coordinate that counts a group, which it does not have.
func (k *kernel) spread(f *ir.Func, c *opt.Config) error {
	k.Spread, k.along, k.table, k.Layout = true, inGroup, 0, newLayout(f)
	k.lanes, k.MostLanes = cmp.Or(k.machine.Lanes, 32), MaxLanes
	k.lanes = max(k.lanes, k.machine.Width)
	lane := func(b *ir.Builder) *ir.Value { return b.Emit(ir.OpItem, ir.I32, uint64(k.lanes)<<2|inGroup) }
	if err := c.Run(f, opt.Spread(k.lanes, lane)); err != nil {
		return err
	}
	return k.finish(f, c)
}

// kernel is the state that the steps share.
type kernel struct {
	*Program
	spec    *Spec
	regions []ir.Region
	memory  *opt.Memory
	table   int // the region that is the frame's table of regions, or 0
	phases  []*phase
	slots   []slot
	homes   []home // by region
	machine Machine
	lanes   int
	along   int // the OpItem coordinate that runs along the lanes
}

// Traits are the properties of a kernel that decide what its Spec must hold.
type Traits struct {
	Grouped    bool // it has barriers or local memory, or its items run in step
	Barriers   bool
	UsesGroups bool // it asks for local or group ids or sizes
}

// TraitsOf inspects a kernel.
func TraitsOf(f *ir.Func) (t Traits) {
	t.Grouped = f.InStep != 0
	for _, r := range f.Regions {
		t.Grouped = t.Grouped || r.Space == ir.Local
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			switch v.Op {
			case ir.OpBarrier:
				t.Grouped, t.Barriers = true, true
			case ir.OpLocalID, ir.OpGroupID, ir.OpLocalSize, ir.OpEnqueuedSize, ir.OpNumGroups:
				t.UsesGroups = true
			}
		}
	}
	return t
}
