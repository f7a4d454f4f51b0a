// Package x86 turns a function in vector form into x86-64 machine code, for
// AVX2 or AVX-512.
//
// The code takes its frame in RBX, uses no stack, calls nothing outside itself, and
// keeps no register but RSP. RAX is scratch within an instruction. An I32 in a general
// register has zeros above it, and a Bool is 0 or 1.
//
// A vector takes as many registers as its lanes need; these are its parts. A
// scalar float is kept in every lane of a vector register, so it shares the
// vector instructions and costs nothing to broadcast.
package x86

import (
	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/legal"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
)

// Level is an instruction set.
type Level uint8

// The levels.
const (
	AVX2 Level = iota + 1
	AVX512
)

// Supported reports whether this processor and its system run code for l.
func (l Level) Supported() bool {
	x := &cpu.X86
	base := x.HasAVX2 && x.HasFMA && x.HasBMI1 && x.HasBMI2 && x.HasPOPCNT
	return base && (l == AVX2 || x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512CD)
}

// Name returns the level as CLEAT_SIMD spells it.
func (l Level) Name() string { return [...]string{AVX2: "avx2", AVX512: "avx512"}[l] }

// Machine describes the registers to the vectoriser.
//
//go:noinline
func (l Level) Machine() spmd.Machine {
	if l == AVX512 {
		return spmd.Machine{Processor: cost.Processor{Width: 16, Registers: 32, MaskRegs: true}, Permutes: true, Gathers: true}
	}
	return spmd.Machine{Processor: cost.Processor{Width: 8, Registers: 16}, Permutes: true}
}

// Narrower returns the level for vectors of eight lanes.
func (Level) Narrower() isel.Target { return AVX2 }

// Legal describes the operations to the legaliser.
func (l Level) Legal() legal.Target {
	return legal.Target{Align: int64(4 * l.Machine().Width), Has: func(v *ir.Value) bool {
		if v.Op == ir.OpPacked {
			return l.packs(v)
		}
		if v.Op == ir.OpPopcount || v.Op == ir.OpFromHalf { // F16C is older than AVX2
			return true
		}
		_, native := avx512Only[v.Op]
		return l == AVX512 && (native || toFloat(v) != 0) && v.Type.IsVector()
	}}
}

func hasVectors(f *ir.Func) bool {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Type.IsVector() || lists.Any(v.Args, func(x *ir.Value) bool { return x.Type.IsVector() }) {
				return true
			}
		}
	}
	return false
}

// Generate returns the code for p, which must be legal, and extends p's frame.
func (l Level) Generate(p *spmd.Program) *regalloc.Code {
	target := regalloc.Target{Allowed: [...]uint32{0xffff &^ (1<<rax | 1<<frame | 1<<rsp), 0xffff, 0}, Size: [...]int32{8, 32, 2}}
	if l == AVX512 {
		target.Allowed[regalloc.Vector], target.Allowed[regalloc.Mask], target.Size[regalloc.Vector] = 0xffffffff, 0xfe, 64
	}
	a := &assembler{level: l, spare: int32(p.Size), pool: isel.NewPool()}
	a.short = p.Lanes == 1 && !lists.Any(p.Funcs(), hasVectors)
	p.Size += 16
	for _, f := range p.Funcs() {
		s := newSelector(l, f, a.pool)
		s.Walk(s.lower, s.branch)
		p.Size = regalloc.Allocate(&s.Out, &target, p.Size)
		lists.Push(&a.entries, a.blocks.Append(s.Out.Blocks))
	}
	return a.assemble()
}
