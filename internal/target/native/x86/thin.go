package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

const (
	vpmovmskb  = v0F | 0xd7                // AVX2
	vpmovb2m   = simd | pF3 | m0F38 | 0x29 // AVX-512, as are the next two; W is for shorts
	vmovdqu8   = simd | pF2 | m0F | 0x7f   // a store
	kmovqToGPR = vex | pF2 | m0F | wide | 0x93
)

// widenings doubles the size of cells, and shortenings halves it to these, in each 16 bytes.
var (
	widenings   = [...]opcode{ir.U8: v38 | 0x30, ir.S8: v38 | 0x20, ir.U16: v38 | 0x33, ir.S16: v38 | 0x23}
	shortenings = [...]opcode{ir.U8: v0F | 0x67, ir.S8: v0F | 0x63, ir.U16: v38 | 0x2b, ir.S16: v0F | 0x6b}
)

// thin lowers what [isel.IsThin] accepts.
func (s *selector) thin(v *ir.Value) []vreg {
	switch v.Op {
	case ir.OpWiden:
		in := s.Parts(v.Args[0])
		return isel.Each(s.Count(v.Type), func(i int) vreg { return s.unary(widenings[v.Cell()], 0, s.half(in, i)) })
	case ir.OpShorten:
		return s.shorten(v, v.Args[0])
	case ir.OpMaskBits:
		return []vreg{s.byteBits(s.Parts(v.Args[0]))}
	}
	m := s.mode(v.Args[0], false)
	switch {
	case v.Cell() == ir.B32:
		return s.access(v)
	case v.Op == ir.OpRead:
		return isel.Each(s.Count(v.Type), func(i int) vreg { return s.load(widenings[v.Cell()], 0, m.plus(2*s.width*i), 0) })
	}
	size, masks := opcode(v.Cell().Size()-1), s.Parts(v.Args[2])
	for i, part := range s.Parts(v.Args[1]) {
		if v.Args[1].Type.Shortness() == 0 {
			s.store(vpmovdb+2*size, 0, m.plus(i*s.partSize(v.Cell())), part, masks[i])
			continue
		}
		at := m.plus(4 * s.width * i)
		s.withMask(0, instr{Op: at.op(formCells, vmovdqu8|wide*size, 0), Traits: regalloc.Effect, In: [4]vreg{at.base, at.index, part, masks[i]}})
	}
	return nil
}

// shorten packs two registers, or four if x is shortened too, and then puts their words in order.
func (s *selector) shorten(v, x *ir.Value) []vreg {
	pack := func(v *ir.Value, in []vreg) []vreg {
		return isel.Each(len(in)/2, func(i int) vreg { return s.binary(shortenings[v.Cell()], 0, in[2*i], in[2*i+1]) })
	}
	in, sources := s.Parts(x), 2
	if x.Op == ir.OpShorten && s.Near(x) {
		in, sources = pack(x, s.Parts(x.Args[0])), 4
	}
	each, run := s.width/sources, 4/sources // the words from one source in a register, and in 16 bytes
	order := s.Table(ir.I32, func(i int) uint64 { return uint64(i%each/run*4 + i/each*run + i%run) })
	packed := pack(v, in)
	return isel.Each(len(packed), func(i int) vreg { return s.binary(vpermd, 0, order, packed[i]) })
}

// byteBits returns the top bit of each byte.
func (s *selector) byteBits(parts []vreg) vreg {
	if s.level == AVX512 {
		return s.withMask(regalloc.Scalar, instr{Op: opOf(formCells, vpmovb2m), In: [4]vreg{parts[0]}})
	}
	bits := s.general(opOf(formUnary, vpmovmskb), 0, parts[0])
	if len(parts) == 1 {
		return bits
	}
	high := s.general(opOf(formInPlace, generalShifts[ir.OpShl][0]|wide).with(32), 0, s.byteBits(parts[1:]))
	return s.general(opOf(formTwoWay, or|wide), first|second, bits, high)
}
