package x86

import (
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
)

// A row is an opcode and what it must decode to: a mnemonic and operands, in
// Intel's order. With a bar, AVX2's text comes first and AVX-512's second; an
// empty one means that the level lacks the instruction.
//
// An operand's first letter is its field: r for reg, v for vvvv, m for r/m, b for
// a register there, a for an address, g for a gather's, i for a register in the
// immediate, and k for a write mask. The second is its size: F for the level's
// full vector, H for half, X for xmm, K for a mask, or Q, D, W or B.
type row struct {
	code opcode
	text string
}

const (
	un  = " rF mF"
	bin = " rF vF mF"
	k3  = " rK vK bK"
)

var vectorRows = []row{
	{vmovups, "vmovups" + un}, {vmovups | xmm, "vmovups rX mX"}, {vmovups | half, "vmovups rH mH"},
	{vmovupsStore, "vmovups a rF"}, {vmovupsStore, "|vmovups a k rF"}, {vmovaps, "vmovaps" + un}, {vmovntps, "vmovntps a rF"},
	{vmovd, "vmovd rX mD"}, {vmovd | wide, "vmovq rX mQ"}, {vmovdStore, "vmovd mD rX"}, {vmovdStore | wide, "vmovq mQ rX"},
	{vunpcklps, "vunpcklps" + bin}, {vunpckhps, "vunpckhps" + bin},
	{vshufps, "vshufps" + bin}, {vpshufd, "vpshufd" + un}, {vpshufb, "vpshufb" + bin}, {vpermq, "vpermq" + un}, {vpermd, "vpermd" + bin},
	{vpinsrd, "vpinsrd rX vX mD"}, {vpinsrb, "vpinsrb rX vX mD"}, {vpinsrw, "vpinsrw rX vX mD"},
	{vinsertps, "vinsertps rX vX mX"}, {vmovhps, "vmovhps rX vX a"}, {vpextrd, "vpextrd mD rX"},
	{vinsertLane, "vinsertf128 rF vF mX|vinsertf32x4 rF vF mX"}, {vextractLane, "vextractf128 mX rF|vextractf32x4 mX rF"},
	{vpand, "vpand" + bin + "|vpandd" + bin}, {vpandn, "vpandn" + bin + "|vpandnd" + bin},
	{vpor, "vpor" + bin + "|vpord" + bin}, {vpxor, "vpxor" + bin + "|vpxord" + bin},
	{vpmuludq, "vpmuludq" + bin}, {vpmuldq, "vpmuldq" + bin}, {vpmovsxdq, "vpmovsxdq rF mH"}, {vpmovzxdq, "vpmovzxdq rF mH"},
	{vcvtdq2ps, "vcvtdq2ps" + un}, {vcvttps2dq, "vcvttps2dq" + un}, {vcvtdq2pd, "vcvtdq2pd rF mH"},
	{vcvttpd2dq, "vcvttpd2dq rH mF"}, {vcvtps2pd, "vcvtps2pd rF mH"}, {vcvtpd2ps, "vcvtpd2ps rH mF"},
	{vcvtph2ps, "vcvtph2ps rF mH"}, {vpopcnt, "|vpopcntd" + un}, {vpopcnt | wide, "|vpopcntq" + un},
	{vfmadd132ps, "vfmadd132ps" + bin}, {vfmadd132ps + 0x12, "vfmsub213ps" + bin},
	{vfmadd132ps + 0x24, "vfnmadd231ps" + bin}, {vfmadd132ps + 0x26 | wide, "vfnmsub231pd" + bin},

	{vmovmskps, "vmovmskps rD bF|"}, {vtestps, "vtestps" + un + "|"}, {vblendvps, "vblendvps" + bin + " iF|"},
	{vblendps, "vblendps" + bin + "|"}, {vperm2f128, "vperm2f128" + bin + "|"}, {vrsqrtps, "vrsqrtps" + un + "|"},

	{vinsertHalf, "|vinsertf64x4 rF vF mH"}, {vextractHalf, "|vextractf64x4 mH rF"}, {vshuff32x4, "|vshuff32x4" + bin},
	{vpmovdb, "|vpmovdb mX rF"}, {vpmovdw, "|vpmovdw mH rF"}, {vpmullq, "|vpmullq" + bin},
	{vpbroadcastr, "|vpbroadcastd rF bD"}, {vpbroadcastr | wide, "|vpbroadcastq rF bQ"},
	{vpcmp, "|vpcmpd rK vF mF"}, {vpcmp | wide, "|vpcmpq rK vF mF"}, {vpcmpu, "|vpcmpud rK vF mF"}, {vpcmpu | wide, "|vpcmpuq rK vF mF"},
	{vblendmps, "|vblendmps rF k vF mF"}, {vblendmps | wide, "|vblendmpd rF k vF mF"}, {vrsqrt14ps, "|vrsqrt14ps" + un},
	{vpternlogd, "|vpternlogd" + bin}, {vpshld, "|vpshldd" + bin}, {vpshld | wide, "|vpshldq" + bin},
	{toFloats[0][0], "|vcvtudq2ps" + un}, {toFloats[0][1], "|vcvtudq2pd rF mH"}, {toFloats[1][0], "|vcvtqq2ps rH mF"},
	{toFloats[1][1], "|vcvtqq2pd" + un}, {toFloats[2][0], "|vcvtuqq2ps rH mF"}, {toFloats[2][1], "|vcvtuqq2pd" + un},
	{vucomis[0], "vucomiss rX mX"}, {vucomis[1], "vucomisd rX mX"},
	{vpermi2d, "|vpermi2d" + bin},
	{vbroadcastLane, "vbroadcastf128 rF a|vbroadcastf32x4 rF a"}, {vbroadcastHalf, "|vbroadcastf64x4 rF a"},
	{kandw, "|kandw" + k3}, {kandnw, "|kandnw" + k3}, {korw, "|korw" + k3}, {kxorw, "|kxorw" + k3}, {kunpckbw, "|kunpckbw" + k3},
	{kortestw, "|kortestw rK bK"}, {kmovw, "|kmovw rK mK"}, {kmovwStore, "|kmovw a rK"},
	{kmovwFromGPR, "|kmovw rK bD"}, {kmovwToGPR, "|kmovw rD bK"}, {kshiftrw, "|kshiftrw rK bK"},

	{vcmp[0], "vcmpps" + bin + "|vcmpps rK vF mF"}, {vcmp[1], "vcmppd" + bin + "|vcmppd rK vF mF"},
	{vround[0], "vroundps" + un + "|vrndscaleps" + un}, {vround[1], "vroundpd" + un + "|vrndscalepd" + un},
	{vbroadcast[0], "vpbroadcastd rF mX"}, {vbroadcast[1], "vpbroadcastq rF mX"},
	{vpcmpeq[0], "vpcmpeqd" + bin + "|"}, {vpcmpeq[1], "vpcmpeqq" + bin + "|"},
	{vpcmpgt[0], "vpcmpgtd" + bin + "|"}, {vpcmpgt[1], "vpcmpgtq" + bin + "|"},
	{vgather[0], "vpgatherdd rF gF vF|vpgatherdd rF k gF"}, {vgather[1], "vpgatherdq rF gH vF|vpgatherdq rF k gH"},
	{vmaskmov[0], "vmaskmovps a vF rF|"}, {vmaskmov[1], "vmaskmovpd a vF rF|"},
}

var generalRows = []row{
	{movsxd, "movsxd rQ mD"}, {setcc | opcode(less), "setl a"}, {lea, "lea rD a"}, {lea | wide, "lea rQ a"}, {prefetcht0, "prefetcht0 a"},
}

// eitherWidth has instructions whose operands are all D, or with W all Q.
var eitherWidth = []row{
	{add, "add rD mD"}, {or, "or rD mD"}, {and, "and rD mD"}, {sub, "sub rD mD"}, {xor, "xor rD mD"}, {cmp, "cmp rD mD"},
	{test, "test mD rD"}, {xchg, "xchg a rD"}, {movStore, "mov mD rD"}, {mov, "mov rD mD"}, {imul, "imul rD mD"},
	{xadd, "lock xadd a rD"}, {cmpxchg, "lock cmpxchg a rD"}, {neg, "neg mD"}, {rorx, "rorx rD mD"},
	{mulRAX, "mul mD"}, {imulRAX, "imul mD"}, {divRAX, "div mD"}, {idivRAX, "idiv mD"},
	{cmov | opcode(below), "cmovb rD mD"}, {cmov | opcode(equal), "cmovz rD mD"}, {cmov | opcode(notEqual), "cmovnz rD mD"},
	{cmov | opcode(belowOrEqual), "cmovbe rD mD"}, {cmov | opcode(above), "cmovnbe rD mD"}, {cmov | opcode(less), "cmovl rD mD"},
	{cmov | opcode(lessOrEqual), "cmovle rD mD"}, {cmov | opcode(greater), "cmovnle rD mD"},
}

// byOp pairs each entry of a table with the texts of its opcodes. An entry with
// no text is an error.
func byOp[V comparable](t *testing.T, table [ir.NumOps]V, codes func(V) []opcode, texts map[ir.Op][]string) (rows []row) {
	for op := range ir.NumOps {
		entry := table[op]
		if entry == *new(V) {
			continue
		}
		if len(texts[op]) != len(codes(entry)) {
			t.Fatalf("%v has %d rows, and %d opcodes", op, len(texts[op]), len(codes(entry)))
		}
		for i, code := range codes(entry) {
			rows = append(rows, row{code, texts[op][i]})
		}
	}
	return rows
}

func one(o opcode) []opcode { return []opcode{o} }
func two(s sized) []opcode  { return s[:] }

// pair gives the texts for two mnemonics. A star marks one that needs AVX-512.
func pair(narrow, wide, operands string) []string {
	return []string{strings.Replace(narrow, "*", "|", 1) + operands, strings.Replace(wide, "*", "|", 1) + operands}
}

func laneRows(t *testing.T) []row {
	floats := func(stem, operands string) []string { return pair(stem+"ps", stem+"pd", operands) }
	logic := func(stem string) []string { return pair(stem+bin+"|"+stem+"d", stem+bin+"|"+stem+"d", bin) }
	rows := byOp(t, lanewise, two, map[ir.Op][]string{
		ir.OpAdd: pair("vpaddd", "vpaddq", bin), ir.OpSub: pair("vpsubd", "vpsubq", bin), ir.OpMul: pair("vpmulld", "*vpmullq", bin),
		ir.OpAnd: logic("vpand"), ir.OpOr: logic("vpor"), ir.OpXor: logic("vpxor"),
		ir.OpShl: pair("vpsllvd", "vpsllvq", bin), ir.OpShrS: pair("vpsravd", "*vpsravq", bin),
		ir.OpShrU: pair("vpsrlvd", "vpsrlvq", bin), ir.OpRotl: pair("*vprolvd", "*vprolvq", bin),
		ir.OpMinS: pair("vpminsd", "*vpminsq", bin), ir.OpMinU: pair("vpminud", "*vpminuq", bin),
		ir.OpMaxS: pair("vpmaxsd", "*vpmaxsq", bin), ir.OpMaxU: pair("vpmaxud", "*vpmaxuq", bin),
		ir.OpAbs: pair("vpabsd", "*vpabsq", un), ir.OpClz: pair("*vplzcntd", "*vplzcntq", un),
		ir.OpFAdd: floats("vadd", bin), ir.OpFSub: floats("vsub", bin), ir.OpFMul: floats("vmul", bin), ir.OpFDiv: floats("vdiv", bin),
		ir.OpFMin: floats("vmin", bin), ir.OpFMax: floats("vmax", bin), ir.OpSqrt: floats("vsqrt", un),
	})
	rows = append(rows, byOp(t, shiftsByImm, two, map[ir.Op][]string{
		ir.OpShl: pair("vpslld", "vpsllq", " vF bF"), ir.OpShrU: pair("vpsrld", "vpsrlq", " vF bF"),
		ir.OpShrS: pair("vpsrad", "*vpsraq", " vF bF"), ir.OpRotl: pair("*vprold", "*vprolq", " vF bF"),
	})...)
	return append(rows, byOp(t, maskLogic, one, map[ir.Op][]string{
		ir.OpAnd: {"|kandw" + k3}, ir.OpOr: {"|korw" + k3}, ir.OpXor: {"|kxorw" + k3},
	})...)
}

func scalarRows(t *testing.T) (rows []row) {
	const two = " rD mD"
	for _, r := range slices.Concat(eitherWidth,
		byOp(t, generalOps, one, map[ir.Op][]string{
			ir.OpAdd: {"add" + two}, ir.OpSub: {"sub" + two}, ir.OpAnd: {"and" + two},
			ir.OpOr: {"or" + two}, ir.OpXor: {"xor" + two}, ir.OpMul: {"imul" + two}}),
		byOp(t, generalCounts, one, map[ir.Op][]string{ir.OpClz: {"lzcnt" + two}, ir.OpCtz: {"tzcnt" + two}, ir.OpPopcount: {"popcnt" + two}}),
		byOp(t, generalRAX, one, map[ir.Op][]string{ir.OpMulHiU: {"mul mD"}, ir.OpMulHiS: {"imul mD"}, ir.OpDivU: {"div mD"}, ir.OpDivS: {"idiv mD"}}),
		byOp(t, generalShifts, func(o [2]opcode) []opcode { return o[:] }, map[ir.Op][]string{
			ir.OpShl: {"shl mD", "shlx rD mD vD"}, ir.OpShrU: {"shr mD", "shrx rD mD vD"}, ir.OpShrS: {"sar mD", "sarx rD mD vD"}}),
	) {
		rows = append(rows, r, row{r.code | wide, strings.ReplaceAll(r.text, "D", "Q")})
	}
	return rows
}

func cellRows() (rows []row) {
	for cell, texts := range [len(vpmovx)][4]string{
		ir.U8:  {"vpmovzxbd rF mX", "vpinsrb rX vX a", "movzx rD a", "mov a rB"},
		ir.S8:  {"vpmovsxbd rF mX", "vpinsrb rX vX a", "movsx rD a", "mov a rB"},
		ir.U16: {"vpmovzxwd rF mH", "vpinsrw rX vX a", "movzx rD mW", "mov a rW"},
		ir.S16: {"vpmovsxwd rF mH", "vpinsrw rX vX a", "movsx rD mW", "mov a rW"},
		ir.B32: {"vmovups" + un, "vinsertps rX vX a", "mov rD mD", "mov a rD"},
		ir.B64: {"vmovups" + un, "vmovhps rX vX a", "mov rQ mQ", "mov a rQ"},
	} {
		for i, code := range []opcode{vpmovx[cell], inserts[cell].code, generalLoads[cell], generalStores[cell]} {
			rows = append(rows, row{code, texts[i]})
		}
	}
	return rows
}

func allRows(t *testing.T) []row {
	return slices.Concat(vectorRows, generalRows, laneRows(t), scalarRows(t), cellRows(), packedRows())
}
