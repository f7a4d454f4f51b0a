// Package regalloc gives registers to machine code in SSA form. It knows no
// instruction set.
//
// It is a greedy allocator. It takes the blocks in order, each starting from
// the registers that one predecessor left, and when it runs out it evicts the
// value that is needed farthest ahead. Cold blocks come last, so they adapt to
// the hot path and never disturb it. Edges into a block with several
// predecessors are mended afterwards, so none may leave a block that branches.
//
// Before that, what only cold blocks use sinks into them, and where vector registers run
// out, the instructions are put in an order that needs fewer; see [scheduler].
//
// A live value that is in no register is in its slot. It is stored where it is
// defined, or where it is evicted if that place runs less often. With two registers:
//
//	a = ...           r0 = ...;  slot = r0
//	b = ...           r1 = ...
//	c = ...     =>    r0 = ...               a is needed last, so it makes room
//	use b, c          use r1, r0
//	use a             r0 = slot;  use r0
package regalloc

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Class is a kind of register.
type Class uint8

// The classes.
const (
	Scalar Class = iota
	Vector
	Mask
	numClasses
)

// Reg is a virtual register. Zero is none.
type Reg int32

// Where says what kind of place a Loc is.
type Where uint8

// The kinds of place.
const (
	Nowhere    Where = iota
	InRegister       // At is its number
	InFrame          // At is an offset
	InPool           // At is the target's index of a constant
)

// Loc is the place of a value.
type Loc struct {
	Where Where
	Class Class
	At    int32
}

// MaxInputs is the most registers that an instruction reads.
const MaxInputs = 4

// Traits tell the allocator what an instruction can and cannot do.
type Traits uint8

// The traits. The low bits say which inputs may be read from memory; one is at most.
const (
	Effect   Traits = 1 << (MaxInputs + iota) // it stays even if its result is unused
	Distinct                                  // the result shares no register with an input
	Clobbers                                  // no register keeps its value across it
	Copy                                      // the allocator's own: it moves input 0 to the result
)

// FromMemory lets input i be read from memory.
func FromMemory(i int) Traits { return 1 << i }

// Hints tell what an instruction is for, so that it can be moved. The low bits number
// the share of the lanes that its result holds, if it is OfPart.
type Hints uint8

// The hints.
const (
	Parts   Hints = 16 // the shares into which the lanes are divided
	OfPart  Hints = 16
	Pure    Hints = 32  // its result depends only on its inputs
	Slow    Hints = 64  // that takes several cycles
	Ordered Hints = 128 // it reads memory that others may change
)

// Instr is an instruction. What it does is in Op, which belongs to the target.
type Instr[Op any] struct {
	_ [0]func() // so no equality function is linked

	Op     Op
	Traits Traits
	Hints  Hints
	Pos    ir.Pos
	Out    Reg // gets a dying input's register if it can, the earliest first
	Temp   Reg // a register for the instruction's own use
	In     [MaxInputs]Reg

	// The places, once allocated.
	OutLoc, TempLoc Loc
	InLoc           [MaxInputs]Loc

	dies uint8 // the inputs that are not needed again, then the result
}

// Phi merges one register from each predecessor. An input of zero is undefined.
type Phi struct {
	Out Reg
	In  []Reg
}

// Block is a basic block. With two successors, its last instruction is the branch.
type Block[Op any] struct {
	Phis         []Phi
	Code         []Instr[Op]
	Preds, Succs []int
	Cold         bool
	Depth        int
	// Loop is the header of the innermost loop around the block, or -1. For a
	// header, the blocks up to LoopEnd are its loop.
	Loop, LoopEnd int
}

// Func is a function. Its blocks follow their predecessors, back edges aside,
// and a hot block has a hot one among those.
type Func[Op any] struct {
	Blocks []Block[Op]
	// Homes has each register's class. If it has a place too, the register is
	// never defined: it is a constant that can always be loaded from there.
	Homes []Loc
}

// NewReg adds a virtual register.
//
//go:noinline
func (f *Func[Op]) NewReg(home Loc) Reg {
	if len(f.Homes) == 0 {
		f.Homes = append(f.Homes, Loc{})
	}
	f.Homes = append(f.Homes, home)
	return Reg(len(f.Homes) - 1)
}

// Target describes the registers.
type Target struct {
	Allowed [numClasses]uint32 // as bits
	Size    [numClasses]int32  // of a slot, in bytes
}

// Allocate gives each operand of f a place and inserts the copies that this
// needs. Slots go in the frame from offset start on; it returns their end.
func Allocate[Op any](f *Func[Op], t *Target, start int) (end int) {
	f.removeDead()
	f.sinkToCold()
	a := &allocator[Op]{Func: f, Target: t, values: make([]value, len(f.Homes)), info: make([]blockInfo, len(f.Blocks))}
	a.findLiveness()
	if a.reorder() {
		clear(a.values)
		clear(a.info)
		a.findLiveness()
	}
	for _, cold := range []bool{false, true} {
		for b := range f.Blocks {
			if f.Blocks[b].Cold == cold {
				a.allocateBlock(b)
			}
		}
	}
	end = a.assignSlots(int32(start))
	for b := range f.Blocks {
		a.finishBlock(b)
	}
	return end
}

// removeDead drops the instructions and phis whose results have no effect.
func (f *Func[Op]) removeDead() {
	inputs := make([][]Reg, len(f.Homes)) // of whatever defines each register
	used := make([]bool, len(f.Homes))
	var work []Reg
	mark := func(in []Reg) {
		for _, r := range in {
			if r != 0 && !used[r] {
				used[r], work = true, append(work, r)
			}
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			inputs[phi.Out] = phi.In
		}
		for i := range b.Code {
			if in := &b.Code[i]; in.Traits&Effect != 0 {
				mark(in.In[:])
			} else {
				inputs[in.Out] = in.In[:]
			}
		}
	}
	for len(work) > 0 {
		mark(inputs[lists.Pop(&work)])
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		b.Phis = lists.DeleteFunc(b.Phis, func(phi Phi) bool { return !used[phi.Out] })
		kept := 0 // instructions are large, so they are not handed to a function
		for j := range b.Code {
			if c := &b.Code[j]; c.Traits&Effect != 0 || used[c.Out] {
				if kept != j {
					b.Code[kept] = *c
				}
				kept++
			}
		}
		b.Code = b.Code[:kept]
	}
}

// Code is what a target makes of an allocated function.
type Code struct {
	Bytes []byte // instructions, then constants
	Cold  int    // where the seldom-run instructions start
	End   int    // where the constants start
	Marks []Mark
}

// Mark gives the source position of the instructions from an offset on.
type Mark struct {
	Offset int
	Pos    ir.Pos
}

// Outline returns empty blocks with the edges and loops of a nest, in its order.
// A block is cold if it says so, or if only cold blocks lead to it.
func Outline[Op any](nest *ir.Nest) []Block[Op] {
	blocks := make([]Block[Op], len(nest.Order))
	edges := make([]int, 4*len(blocks))
	for i, b := range nest.Order {
		out := &blocks[i]
		out.Preds, out.Succs = edges[4*i:4*i:4*i+2], edges[4*i+2:4*i+2:4*i+4]
		out.Depth, out.Loop, out.Cold = nest.Depth(b), -1, i > 0
		if l := nest.Of(b); l != nil {
			out.Loop = nest.Place(l.Header)
			out.LoopEnd = out.Loop + len(l.Blocks)
		}
		for _, p := range b.Preds {
			out.Preds = append(out.Preds, nest.Place(p))
			out.Cold = out.Cold && (b.Cold || nest.Place(p) >= i || blocks[nest.Place(p)].Cold)
		}
		for _, s := range b.Succs {
			out.Succs = append(out.Succs, nest.Place(s))
		}
	}
	return blocks
}
