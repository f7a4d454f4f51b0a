package x86

import (
	"encoding/binary"
	"math/bits"
)

// operand is what the r/m field names: a register, or memory.
type operand struct {
	kind        operandKind
	base, index int   // base is also the register; index is -1 for none
	scale       uint8 // 1, 2, 4 or 8
	disp        int32 // or the offset in the pool
}

type operandKind uint8

const (
	direct operandKind = iota
	memory
	pooled
	scaled // with an index and no base
)

func register(n int) operand     { return operand{base: n, index: -1} }
func inFrame(disp int32) operand { return operand{kind: memory, base: frame, index: -1, disp: disp} }

// fields are the variable parts of an encoding.
type fields struct {
	reg, vvvv int
	rm        operand
	mask      int // an EVEX write mask
	imm       int64
	immBytes  int // beyond the one that imm8 implies
}

// encoder appends instructions to its code.
type encoder struct {
	code   []byte
	evex   bool
	short  bool // there are no vectors, so floats take the narrowest registers, which are quicker
	fixups []fixup
}

// fixup is a displacement to the pool, which is yet to be placed.
type fixup struct{ at, end int }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

//go:noinline
func (e *encoder) bytes(b ...byte) { e.code = append(e.code, b...) }

//go:noinline
func (e *encoder) int32(n int32) { e.code = binary.LittleEndian.AppendUint32(e.code, uint32(n)) }

// put encodes one instruction.
func (e *encoder) put(o opcode, f fields) {
	evex := o&simd != 0 && e.evex
	if o&simd != 0 && e.short {
		o |= xmm
	}
	x, b := byte(max(f.rm.index, 0)>>3&1), byte(f.rm.base>>3&1)
	switch {
	case evex:
		e.prefixEVEX(o, f, x, b)
	case o&(simd|vex) != 0:
		e.prefixVEX(o, f, x, b)
	default:
		e.prefixLegacy(o, f, x, b)
	}
	e.bytes(byte(o))
	e.modRM(f.reg, f.rm, evex)
	at := len(e.code) - 4
	if o&imm8 != 0 || f.immBytes == 1 {
		e.bytes(byte(f.imm))
	} else if f.immBytes == 4 {
		e.int32(int32(f.imm))
	}
	if f.rm.kind == pooled {
		e.fixups = append(e.fixups, fixup{at, len(e.code)})
	}
}

func (e *encoder) prefixLegacy(o opcode, f fields, x, b byte) {
	if o&lock != 0 {
		e.bytes(0xf0)
	}
	if pp := o >> 8 & 3; pp != 0 {
		e.bytes([...]byte{1: 0x66, 0xf3, 0xf2}[pp])
	}
	if rex := bit(o&wide != 0)<<3 | byte(f.reg>>3)<<2 | x<<1 | b; rex != 0 || o&byteRegs != 0 {
		e.bytes(0x40 | rex)
	}
	if o&m0F != 0 {
		e.bytes(0x0f)
	}
}

func (e *encoder) prefixVEX(o opcode, f fields, x, b byte) {
	long := o&vexL != 0 || o&simd != 0 && o&(xmm|half) == 0
	r, opMap := byte(f.reg>>3), byte(o>>10&3)
	last := ^byte(f.vvvv)&15<<3 | bit(long)<<2 | byte(o>>8&3)
	if opMap == 1 && o&wide == 0 && x|b == 0 {
		e.bytes(0xc5, ^r<<7|last)
		return
	}
	e.bytes(0xc4, ^(r<<2|x<<1|b)<<5|opMap, bit(o&wide != 0)<<7|last)
}

func (e *encoder) prefixEVEX(o opcode, f fields, x, b byte) {
	length := byte(2)
	if o&xmm != 0 {
		length = 0
	} else if o&half != 0 {
		length = 1
	}
	if f.rm.kind == direct {
		x = byte(f.rm.base >> 4)
	}
	v := byte(f.vvvv>>4) | byte(max(f.rm.index, 0)>>4) // a gather's index can be a high register
	e.bytes(0x62,
		^(byte(f.reg>>3&1)<<3|x<<2|b<<1|byte(f.reg>>4))<<4|byte(o>>10&3),
		bit(o&(wide|wideEVEX) != 0)<<7|^byte(f.vvvv)&15<<3|4|byte(o>>8&3),
		length<<5|^v&1<<3|byte(f.mask))
}

// modRM encodes the operands. EVEX scales a short displacement by a size that
// depends on the instruction, so there only zero is short.
func (e *encoder) modRM(reg int, rm operand, evex bool) {
	r, base := byte(reg&7)<<3, byte(rm.base&7)
	switch rm.kind {
	case direct:
		e.bytes(0xc0 | r | base)
		return
	case scaled:
		e.bytes(r|4, byte(bits.TrailingZeros8(rm.scale))<<6|byte(rm.index&7)<<3|5)
		e.int32(rm.disp)
		return
	case pooled:
		e.bytes(r | 5)
		e.int32(rm.disp)
		return
	}
	// RBP and R13 have no form without a displacement, and RSP and R12 none without an index byte.
	mod := byte(0x80)
	if rm.disp == 0 && base != 5 {
		mod = 0
	} else if rm.disp == 0 || !evex && rm.disp == int32(int8(rm.disp)) {
		mod = 0x40
	}
	switch {
	case rm.index >= 0:
		e.bytes(mod|r|4, byte(bits.TrailingZeros8(rm.scale))<<6|byte(rm.index&7)<<3|base)
	case base == 4:
		e.bytes(mod|r|4, 0x24)
	default:
		e.bytes(mod | r | base)
	}
	if mod == 0x40 {
		e.bytes(byte(rm.disp))
	} else if mod == 0x80 {
		e.int32(rm.disp)
	}
}

// withImm encodes add, or, and, sub, xor or cmp with a constant.
func (e *encoder) withImm(o opcode, rm operand, n int64) {
	f := fields{reg: int(o >> 3 & 7), rm: rm, imm: n, immBytes: 4}
	code := o&wide | 0x81
	if n == int64(int8(n)) {
		code, f.immBytes = o&wide|0x83, 1
	}
	e.put(code, f)
}

// shortJump starts a jump to where the function that it returns is called.
func (e *encoder) shortJump(c cc) (land func()) {
	if c == always {
		e.bytes(0xeb, 0)
	} else {
		e.bytes(0x70|byte(c), 0)
	}
	from := len(e.code)
	return func() { e.code[from-1] = byte(len(e.code) - from) }
}

// plain is [encoder.put] for the many instructions that have only these two fields.
//
//go:noinline
func (e *encoder) plain(o opcode, reg int, rm operand) { e.put(o, fields{reg: reg, rm: rm}) }

// align pads with long no-ops to a multiple of n bytes.
//
//go:noinline
func (e *encoder) align(n int) {
	nops := [...]string{1: "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00",
		"\x66\x0f\x1f\x44\x00\x00", "\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00",
		"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00"}
	for len(e.code)%n != 0 {
		e.code = append(e.code, nops[min(n-len(e.code)%n, len(nops)-1)]...)
	}
}
