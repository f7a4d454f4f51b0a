package x86

import (
	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// Instructions on bytes and shorts. Those for shorts have the next opcode, or W set.
const (
	vpabsb   = v38 | 0x1c
	vpcmpub  = v3A | 0x3e // AVX-512; the next opcode is signed
	vpmovm2b = simd | pF3 | m0F38 | 0x28
	vpdpbusd = v38 | 0x50 // VNNI, as is the next
	vpdpwssd = v38 | 0x52
)

// packings has the instruction for each cell, if there is one.
var packings = [ir.NumPackings][ir.B32]opcode{
	ir.PackedAdd:      {v0F | 0xfc, v0F | 0xfc, v0F | 0xfd, v0F | 0xfd},
	ir.PackedSub:      {v0F | 0xf8, v0F | 0xf8, v0F | 0xf9, v0F | 0xf9},
	ir.PackedAddSat:   {v0F | 0xdc, v0F | 0xec, v0F | 0xdd, v0F | 0xed},
	ir.PackedSubSat:   {v0F | 0xd8, v0F | 0xe8, v0F | 0xd9, v0F | 0xe9},
	ir.PackedMin:      {v0F | 0xda, v38 | 0x38, v38 | 0x3a, v0F | 0xea},
	ir.PackedMax:      {v0F | 0xde, v38 | 0x3c, v38 | 0x3e, v0F | 0xee},
	ir.PackedAverage:  {ir.U8: v0F | 0xe0, ir.U16: v0F | 0xe3},
	ir.PackedMul:      {ir.U16: v0F | 0xd5, ir.S16: v0F | 0xd5},
	ir.PackedMulHi:    {ir.U16: v0F | 0xe4, ir.S16: v0F | 0xe5},
	ir.PackedShl:      {ir.U16: v0F | imm8 | 6<<digitShift | 0x71, ir.S16: v0F | imm8 | 6<<digitShift | 0x71},
	ir.PackedShr:      {ir.U16: v0F | imm8 | 2<<digitShift | 0x71, ir.S16: v0F | imm8 | 4<<digitShift | 0x71},
	ir.PackedEq:       {v0F | 0x74, v0F | 0x74, v0F | 0x75, v0F | 0x75}, // these two are AVX2's,
	ir.PackedLess:     {ir.S8: v0F | 0x64, ir.S16: v0F | 0x65},          // and this tests for greater
	ir.PackedDot:      {ir.S16: v0F | 0xf5},
	ir.PackedPairs:    {v38 | 0x04},
	ir.PackedDistance: {v0F | 0xf6},
}

// hasVNNI reports whether this processor has the dot products that accumulate, in l's encoding.
func (l Level) hasVNNI() bool {
	if l == AVX512 {
		return cpu.X86.HasAVX512VNNI
	}
	return cpu.X86.HasAVXVNNI
}

// packs reports whether the OpPacked v needs no legalising.
func (l Level) packs(v *ir.Value) bool {
	switch v.Packing() {
	case ir.PackedDot:
		return v.Cell() == ir.S16
	case ir.PackedMixedDot:
		return l.hasVNNI()
	case ir.PackedDistance:
		return v.Type.Wide()
	}
	return true
}

// packed lowers an OpPacked. A scalar goes through a vector register.
func (s *selector) packed(v *ir.Value) []vreg {
	parts := func(x *ir.Value) []vreg {
		switch {
		case x.Type.IsVector():
			return s.Parts(x)
		case x.IsConst():
			return []vreg{s.Constant(x.Type.Vector(), x.Aux)}
		}
		return []vreg{s.broadcast(x.Type, s.one(x))}
	}
	xs, ys := parts(v.Args[0]), parts(v.Args[1])
	out := eachUnlike(func(i int) vreg { return s.packedPart(v, xs[i], ys[i]) }, xs, ys)
	if !v.Type.IsVector() {
		out[0] = s.firstLane(v.Type, out[0])
	}
	return out
}

func (s *selector) packedPart(v *ir.Value, x, y vreg) vreg {
	p, c := v.Packing(), v.Cell()
	code := packings[p][c]
	switch p {
	case ir.PackedShl, ir.PackedShr:
		return s.Emit(regalloc.Vector, opOf(formShift, code).with(v.Args[1].Int()&15), 0, x)
	case ir.PackedAbsDiff:
		if c.Signed() && v.Args[1].Is(0) {
			return s.unary(vpabsb+opcode(c.Size()-1), 0, x)
		}
		return s.binary(packings[ir.PackedSub][c], 0, s.symmetric(packings[ir.PackedMax][c], x, y), s.symmetric(packings[ir.PackedMin][c], x, y))
	case ir.PackedPick:
		return s.binary(vpshufb, 0, x, s.Picks(v))
	case ir.PackedEq, ir.PackedLess:
		return s.compareCells(p, c, x, y)
	case ir.PackedMixedDot:
		return s.dotInto(vpdpbusd, s.Constant(ir.I32.Vector(), 0), x, y)
	case ir.PackedSub, ir.PackedSubSat, ir.PackedPairs:
		return s.binary(code, 0, x, y)
	}
	return s.symmetric(code, x, y)
}

func (s *selector) compareCells(p ir.Packing, c ir.Cell, x, y vreg) vreg {
	switch {
	case s.level == AVX512:
		code := vpcmpub + opcode(bit(c.Signed())) | wide*opcode(c.Size()-1)
		return s.withMask(regalloc.Vector, instr{Op: opOf(formCells, code).with(int64(p - ir.PackedEq)), Traits: second, In: [4]vreg{x, y}})
	case p == ir.PackedEq:
		return s.symmetric(packings[p][c], x, y)
	case !c.Signed():
		c++
		least, _ := c.Limits()
		signs := s.Constant(ir.I32.Vector(), uint64(c.Repeat(least)))
		x, y = s.symmetric(vpxor, x, signs), s.symmetric(vpxor, y, signs)
	}
	return s.binary(packings[p][c], 0, y, x)
}

// withMask adds a formCells. The mask of bytes or shorts is wider than those that the
// allocator can spill, so it lasts only within the instruction.
func (s *selector) withMask(result regalloc.Class, c instr) vreg {
	c.Pos, c.Temp = s.Pos, s.Out.NewReg(regalloc.Loc{Class: regalloc.Mask})
	if c.Traits&regalloc.Effect == 0 {
		c.Out = s.Out.NewReg(regalloc.Loc{Class: result})
	}
	s.Code = append(s.Code, c)
	return c.Out
}

// cells encodes a comparison, a masked store, or the move of a mask's bits to a general register.
func (a *assembler) cells(c *instr) {
	mask, size := int(c.TempLoc.At), c.Op.code&wide
	switch c.Op.code &^ size {
	case vmovdqu8:
		a.put(vpmovb2m|size, fields{reg: mask, rm: a.in(c, 3)})
		a.put(c.Op.code, fields{reg: reg(c, 2), rm: address(c), mask: mask})
	case vpmovb2m:
		a.put(vpmovb2m, fields{reg: mask, rm: a.in(c, 0)})
		a.put(kmovqToGPR, fields{reg: out(c), rm: register(mask)})
	default:
		a.put(c.Op.code, fields{reg: mask, vvvv: reg(c, 0), rm: a.in(c, 1), imm: c.Op.imm})
		a.put(vpmovm2b|size, fields{reg: out(c), rm: register(mask)})
	}
}

// dotToAdd returns the argument of the sum v that is a dot product which can do the sum too, or -1.
func (s *selector) dotToAdd(v *ir.Value) int {
	for i := 1; i >= 0 && v.Op == ir.OpAdd && s.level.hasVNNI(); i-- {
		x := v.Args[i]
		isDot := x.IsPacked(ir.PackedDot) || x.IsPacked(ir.PackedMixedDot)
		if isDot && x.Block == s.Block && s.uses[x.ID] == 1 {
			return i
		}
	}
	return -1
}

func (s *selector) addDot(total, dot *ir.Value) []vreg {
	code := vpdpbusd
	if dot.Cell() == ir.S16 {
		code = vpdpwssd
	}
	totals, xs, ys := s.Parts(total), s.Parts(dot.Args[0]), s.Parts(dot.Args[1])
	return eachUnlike(func(i int) vreg { return s.dotInto(code, totals[i], xs[i], ys[i]) }, totals, xs, ys)
}

// eachUnlike makes a part from each of those of the inputs, but only once for a broadcast value.
func eachUnlike(part func(i int) vreg, inputs ...[]vreg) []vreg {
	parts := make([]vreg, len(inputs[0]))
	for i := range parts {
		if i > 0 && !lists.Any(inputs, func(in []vreg) bool { return in[i] != in[i-1] }) {
			parts[i] = parts[i-1]
		} else {
			parts[i] = part(i)
		}
	}
	return parts
}

// dotInto adds to a copy of total, which is free if total is not needed again.
func (s *selector) dotInto(code opcode, total, x, y vreg) vreg {
	total = s.Emit(regalloc.Vector, opOf(formCopy, 0), first, total)
	return s.Emit(regalloc.Vector, opOf(formInto, code), third, total, x, y)
}

// into encodes an instruction that overwrites its first input, which nothing else uses.
func (a *assembler) into(c *instr) {
	a.put(c.Op.code, fields{reg: reg(c, 0), vvvv: reg(c, 1), rm: a.in(c, 2)})
	a.copy(c.OutLoc, c.InLoc[0])
}
