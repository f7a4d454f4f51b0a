package x86

import "github.com/cleat-go/cleat/internal/ir"

// opcode is the fixed part of an encoding, as the manual's tables give it: the
// opcode byte, with the flags below.
type opcode uint32

const (
	// The mandatory prefix and the opcode map.
	p66, pF3, pF2     opcode = 1 << 8, 2 << 8, 3 << 8
	m0F, m0F38, m0F3A opcode = 1 << 10, 2 << 10, 3 << 10
	wide              opcode = 1 << 12 // W
	wideEVEX          opcode = 1 << 13 // W, but only in an EVEX encoding
	simd              opcode = 1 << 14 // VEX, or EVEX at AVX512; of the level's full width unless
	xmm, half         opcode = 1 << 15, 1 << 16
	vex               opcode = 1 << 17 // VEX at any level, with L clear unless
	vexL              opcode = 1 << 18
	imm8              opcode = 1 << 19
	byteRegs          opcode = 1 << 20 // needs a REX prefix to name the low bytes
	lock              opcode = 1 << 21
	digitShift               = 24
	ps, pd                   = simd | m0F, simd | m0F | p66 | wideEVEX
	v0F, v38, v3A            = simd | p66 | m0F, simd | p66 | m0F38, simd | p66 | m0F3A | imm8
	maskOp                   = vex | vexL | m0F
)

// digit returns the opcode extension that stands in the reg field.
func (o opcode) digit() int { return int(o >> digitShift) }

// Vector instructions.
const (
	vmovups      = ps | 0x10
	vmovupsStore = ps | 0x11
	vmovaps      = ps | 0x28
	vmovntps     = ps | 0x2b
	vmovd        = v0F | xmm | 0x6e // wide for vmovq
	vmovdStore   = v0F | xmm | 0x7e
	vunpcklps    = ps | 0x14
	vunpckhps    = ps | 0x15
	vshufps      = ps | imm8 | 0xc6
	vpshufd      = v0F | imm8 | 0x70
	vpshufb      = v38        // opcode 0
	vpermq       = v3A | wide // opcode 0
	vpermd       = v38 | 0x36
	vpinsrd      = v3A | xmm | 0x22
	vpinsrb      = v3A | xmm | 0x20
	vpinsrw      = v0F | xmm | imm8 | 0xc4
	vinsertps    = v3A | xmm | 0x21
	vmovhps      = ps | xmm | 0x16
	vpextrd      = v3A | xmm | 0x16
	vinsertLane  = v3A | 0x18 // vinsertf128, vinsertf32x4
	vextractLane = v3A | 0x19
	vpand        = v0F | 0xdb
	vpandn       = v0F | 0xdf
	vpor         = v0F | 0xeb
	vpxor        = v0F | 0xef
	vpmuludq     = v0F | wideEVEX | 0xf4
	vpmuldq      = v38 | wideEVEX | 0x28
	vpmovsxdq    = v38 | 0x25
	vpmovzxdq    = v38 | 0x35
	vcvtdq2ps    = ps | 0x5b
	vcvttps2dq   = ps | pF3 | 0x5b
	vcvtdq2pd    = ps | pF3 | 0xe6
	vcvttpd2dq   = pd | 0xe6
	vcvtps2pd    = ps | 0x5a
	vcvtpd2ps    = pd | 0x5a
	vcvtph2ps    = v38 | 0x13
	vfmadd132ps  = v38 | 0x98 // +0x10 for 213, +0x20 for 231; +2 negates the addend, +4 the product

	vbroadcastLane = v38 | 0x1a        // vbroadcastf128, vbroadcastf32x4
	vbroadcastHalf = v38 | wide | 0x1b // at AVX-512 alone

	// AVX2 alone.
	vmovmskps  = ps | 0x50
	vtestps    = v38 | 0x0e
	vblendps   = v3A | 0x0c
	vblendvps  = v3A | 0x4a
	vperm2f128 = v3A | 0x06
	vrsqrtps   = ps | 0x52

	// AVX-512 alone.
	vinsertHalf  = v3A | wide | 0x1a // vinsertf64x4
	vextractHalf = v3A | wide | 0x1b
	vshuff32x4   = v3A | 0x23
	vpermi2d     = v38 | 0x76
	vpternlogd   = v3A | 0x25
	vpmovdb      = simd | pF3 | m0F38 | 0x31
	vpmovdw      = simd | pF3 | m0F38 | 0x33
	vpshld       = v3A | 0x71 // VBMI2
	vpmullq      = v38 | wide | 0x40
	vpbroadcastr = v38 | 0x7c // from a general register
	vpcmp        = v3A | 0x1f
	vpcmpu       = v3A | 0x1e
	vblendmps    = v38 | 0x65
	vrsqrt14ps   = v38 | 0x4e
	kandw        = maskOp | 0x41
	kandnw       = maskOp | 0x42
	korw         = maskOp | 0x45
	kxorw        = maskOp | 0x47
	kunpckbw     = maskOp | p66 | 0x4b
	kortestw     = vex | m0F | 0x98
	kmovw        = vex | m0F | 0x90
	kmovwStore   = vex | m0F | 0x91
	kmovwFromGPR = vex | m0F | 0x92
	kmovwToGPR   = vex | m0F | 0x93
	kshiftrw     = vex | p66 | m0F3A | wide | imm8 | 0x30
)

// sized holds an instruction for 32-bit lanes and one for 64-bit lanes.
type sized [2]opcode

//go:noinline
func (s sized) of(t ir.Type) opcode {
	if t.Wide() {
		return s[1]
	}
	return s[0]
}

func floats(o opcode) sized { return sized{ps | o, pd | o} }

// byW is for instructions whose lane size is their W bit.
func byW(o opcode) sized { return sized{o, o | wide} }

var (
	vcmp       = floats(imm8 | 0xc2)
	vucomis    = floats(xmm | 0x2e)
	vround     = sized{v3A | 0x08, v3A | wideEVEX | 0x09}
	vbroadcast = sized{v38 | 0x58, v38 | wideEVEX | 0x59}
	vpcmpeq    = sized{v0F | 0x76, v38 | 0x29}
	vpcmpgt    = sized{v0F | 0x66, v38 | 0x37}
	vgather    = byW(v38 | 0x90)
	vmaskmov   = sized{v38 | 0x2e, v38 | 0x2f}

	// widening loads, by cell
	vpmovx = [...]opcode{ir.U8: v38 | 0x31, ir.S8: v38 | 0x21, ir.U16: v38 | 0x33, ir.S16: v38 | 0x23, ir.B32: vmovups, ir.B64: vmovups}

	// inserts load a cell into an element, whose immediate grows by step.
	inserts = [...]struct {
		code opcode
		step int64
	}{ir.U8: {vpinsrb, 4}, ir.S8: {vpinsrb, 4}, ir.U16: {vpinsrw, 2}, ir.S16: {vpinsrw, 2}, ir.B32: {vinsertps, 16}, ir.B64: {vmovhps, 0}}

	// lanewise has the operations that are one instruction for each part.
	// Those with 64-bit integer lanes that AVX2 lacks are dealt with before.
	lanewise = [ir.NumOps]sized{
		ir.OpAdd:  {v0F | 0xfe, v0F | wideEVEX | 0xd4},
		ir.OpSub:  {v0F | 0xfa, v0F | wideEVEX | 0xfb},
		ir.OpMul:  {v38 | 0x40, vpmullq},
		ir.OpAnd:  {vpand, vpand},
		ir.OpOr:   {vpor, vpor},
		ir.OpXor:  {vpxor, vpxor},
		ir.OpShl:  byW(v38 | 0x47),
		ir.OpShrS: byW(v38 | 0x46),
		ir.OpShrU: byW(v38 | 0x45),
		ir.OpRotl: byW(v38 | 0x15),
		ir.OpMinS: byW(v38 | 0x39),
		ir.OpMinU: byW(v38 | 0x3b),
		ir.OpMaxS: byW(v38 | 0x3d),
		ir.OpMaxU: byW(v38 | 0x3f),
		ir.OpAbs:  {v38 | 0x1e, v38 | wide | 0x1f},
		ir.OpClz:  byW(v38 | 0x44),
		ir.OpFAdd: floats(0x58),
		ir.OpFSub: floats(0x5c),
		ir.OpFMul: floats(0x59),
		ir.OpFDiv: floats(0x5e),
		ir.OpFMin: floats(0x5d),
		ir.OpFMax: floats(0x5f),
		ir.OpSqrt: floats(0x51),
	}

	// shiftsByImm has the shifts by a constant. AVX2 lacks the rotation.
	shiftsByImm = [ir.NumOps]sized{
		ir.OpShl:  {v0F | imm8 | 6<<digitShift | 0x72, v0F | wideEVEX | imm8 | 6<<digitShift | 0x73},
		ir.OpShrU: {v0F | imm8 | 2<<digitShift | 0x72, v0F | wideEVEX | imm8 | 2<<digitShift | 0x73},
		ir.OpShrS: byW(v0F | imm8 | 4<<digitShift | 0x72),
		ir.OpRotl: byW(v0F | imm8 | 1<<digitShift | 0x72),
	}

	// avx512Only has the operations that need no legalising at that level.
	avx512Only = map[ir.Op]struct{}{ir.OpAbs: {}, ir.OpClz: {}, ir.OpShrS: {}}

	maskLogic = [ir.NumOps]opcode{ir.OpAnd: kandw, ir.OpOr: korw, ir.OpXor: kxorw}

	// roundings has vround's modes, with the inexact flag suppressed.
	roundings = [ir.NumOps]uint8{ir.OpRint: 8, ir.OpFloor: 9, ir.OpCeil: 10, ir.OpFTrunc: 11}

	// predicates has the immediates of vcmp and vpcmp.
	predicates = [ir.NumOps]uint8{
		ir.OpEq: 0, ir.OpLtS: 1, ir.OpLtU: 1, ir.OpLeS: 2, ir.OpLeU: 2, ir.OpNe: 4,
		ir.OpFEq: 0, ir.OpFLt: 1, ir.OpFLe: 2, ir.OpFNe: 4,
	}
)

// General instructions. Those that take a register and then a register or
// memory write the first.
const (
	add        opcode = 0x03
	or         opcode = 0x0b
	and        opcode = 0x23
	sub        opcode = 0x2b
	xor        opcode = 0x33
	cmp        opcode = 0x3b
	test       opcode = 0x85
	xchg       opcode = 0x87
	movStore   opcode = 0x89
	mov        opcode = 0x8b
	lea        opcode = 0x8d
	movsxd            = wide | 0x63
	imul              = m0F | 0xaf
	cmov              = m0F | 0x40 // plus a condition
	setcc             = m0F | 0x90
	xadd              = lock | m0F | 0xc1
	cmpxchg           = lock | m0F | 0xb1
	mulRAX     opcode = 4<<digitShift | 0xf7
	imulRAX    opcode = 5<<digitShift | 0xf7
	divRAX     opcode = 6<<digitShift | 0xf7
	idivRAX    opcode = 7<<digitShift | 0xf7
	neg        opcode = 3<<digitShift | 0xf7
	prefetcht0        = m0F | 1<<digitShift | 0x18
	rorx              = vex | pF2 | m0F3A | imm8 | 0xf0
)

var (
	generalOps    = [ir.NumOps]opcode{ir.OpAdd: add, ir.OpSub: sub, ir.OpAnd: and, ir.OpOr: or, ir.OpXor: xor, ir.OpMul: imul}
	generalCounts = [ir.NumOps]opcode{ir.OpClz: pF3 | m0F | 0xbd, ir.OpCtz: pF3 | m0F | 0xbc, ir.OpPopcount: pF3 | m0F | 0xb8}
	generalRAX    = [ir.NumOps]opcode{ir.OpMulHiU: mulRAX, ir.OpMulHiS: imulRAX, ir.OpDivU: divRAX, ir.OpDivS: idivRAX}
	// generalShifts has each shift by a constant, then by a register.
	generalShifts = [ir.NumOps][2]opcode{
		ir.OpShl:  {imm8 | 4<<digitShift | 0xc1, vex | p66 | m0F38 | 0xf7},
		ir.OpShrU: {imm8 | 5<<digitShift | 0xc1, vex | pF2 | m0F38 | 0xf7},
		ir.OpShrS: {imm8 | 7<<digitShift | 0xc1, vex | pF3 | m0F38 | 0xf7},
	}
	generalLoads  = [...]opcode{ir.U8: m0F | 0xb6, ir.S8: m0F | 0xbe, ir.U16: m0F | 0xb7, ir.S16: m0F | 0xbf, ir.B32: mov, ir.B64: mov | wide}
	generalStores = [...]opcode{ir.U8: byteRegs | 0x88, ir.S8: byteRegs | 0x88, ir.U16: p66 | movStore, ir.S16: p66 | movStore, ir.B32: movStore, ir.B64: movStore | wide}
)

// cc is a condition code. Flipping its low bit negates it.
type cc uint8

const (
	below        cc = 0x2
	equal        cc = 0x4
	notEqual     cc = 0x5
	belowOrEqual cc = 0x6
	above        cc = 0x7
	less         cc = 0xc
	lessOrEqual  cc = 0xe
	greater      cc = 0xf
	always       cc = 0x10
)

// conditions has the code for x op y after comparing x with y, then y with x.
var conditions = [ir.NumOps][2]cc{
	ir.OpEq: {equal, equal}, ir.OpNe: {notEqual, notEqual},
	ir.OpLtS: {less, greater}, ir.OpLeS: {lessOrEqual, less ^ 1},
	ir.OpLtU: {below, above}, ir.OpLeU: {belowOrEqual, below ^ 1},
}

// The registers with fixed jobs.
const (
	rax   = 0
	rdx   = 2
	frame = 3
	rsp   = 4
)
