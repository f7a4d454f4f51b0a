// Package arm64 turns a function in vector form into A64 machine code with
// NEON, which every arm64 processor has.
//
// The code takes its frame in X0, uses no stack and calls nothing outside itself.
// It leaves alone X18, which some systems own, and X28 to X30, through which Go's signal
// handler finds the goroutine. It must start on a 4096-byte boundary.
//
// An I32 in a general register has zeros above it, and a Bool is 0 or 1. A
// true lane of a Bool vector is 32 ones. For parts and scalar floats, see [isel].
package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/legal"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
)

// NEON is the target.
type NEON struct {
	Atomics bool // the processor has the atomic instructions of Armv8.1
	Dots    bool // it has the dot products of Armv8.2
}

// The registers that are not allocated.
const (
	frame    = 0  // so an input of none, which encodes as 0, is the frame
	tail     = 1  // the frame's temporaries and slots, which may be far from its start
	pool     = 2  // the constants
	scratch  = 16 // this and the next two are free within an instruction
	scratch2 = 17
	scratch3 = 27
	zero     = 31

	reserved = 1<<frame | 1<<tail | 1<<pool | 1<<scratch | 1<<scratch2 | 1<<18 | 1<<scratch3 | 0xf<<28

	vectorScratch = 31
	vectorBytes   = 16
)

// Name returns the target as CLEAT_SIMD spells it.
func (NEON) Name() string { return "neon" }

// Machine describes the registers to the vectoriser.
func (NEON) Machine() spmd.Machine {
	return spmd.Machine{Processor: cost.Processor{Width: vectorBytes / 4, Registers: 31}}
}

// Legal describes the operations to the legaliser.
func (n NEON) Legal() legal.Target {
	return legal.Target{Align: 1, Has: n.has}
}

// native reports whether v is selected as it is, though not all machines have it.
func native(v *ir.Value) bool {
	switch t := v.Type; v.Op {
	case ir.OpShrS, ir.OpFToS, ir.OpFToU:
		return true
	case ir.OpAbs, ir.OpPopcount, ir.OpFromHalf, ir.OpToHalf:
		return t.IsVector()
	case ir.OpClz:
		return !t.Wide()
	case ir.OpSToF, ir.OpUToF: // a long that went through a double would be rounded twice
		return t != ir.F32.Vector() || !v.Args[0].Type.Wide()
	}
	return false
}

// Generate returns the code for p, which must be legal, and extends p's frame.
func (n NEON) Generate(p *spmd.Program) *regalloc.Code {
	target := regalloc.Target{
		Allowed: [...]uint32{^uint32(reserved), ^uint32(1 << vectorScratch), 0},
		Size:    [...]int32{8, vectorBytes, 0},
	}
	start, sink := assembler{NEON: n, pool: isel.NewPool(), tailStart: int64(p.Temps)}, int64(p.Size)
	p.Size += vectorBytes
	for _, f := range p.Funcs() {
		s := &selector{Selector: isel.New[op](f, n.Machine(), start.pool), sink: sink,
			masks: map[*ir.Value]*maskForms{}, firstLane: map[*ir.Value]vreg{}}
		s.Walk(s.lower, s.branch)
		p.Size = regalloc.Allocate(&s.Out, &target, p.Size)
		start.entries = append(start.entries, start.blocks.Append(s.Out.Blocks))
	}
	for ; ; start.far = true {
		a := start
		if code, ok := a.assemble(); ok {
			return code
		}
	}
}
