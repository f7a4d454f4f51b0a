package arm64

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
)

// word is an instruction. The constants have zeros for its operands.
type word uint32

// Instructions on general registers, in their 32-bit forms.
const (
	x64 word = 1 << 31 // makes any of them 64-bit

	add      word = 0x0b000000
	sub      word = 0x4b000000
	subs     word = 0x6b000000
	and      word = 0x0a000000
	orr      word = 0x2a000000
	eor      word = 0x4a000000
	ands     word = 0x6a000000
	inverted word = 1 << 21    // makes and, orr and eor invert their second operand
	extended word = 1 << 21    // makes add and sub extend theirs
	bitmask  word = 0x08000000 // added to and, orr, eor or ands, gives the form with a constant
	addImm   word = 0x11000000
	negative word = 1 << 30 // turns addImm into a subtraction
	setFlags word = 1 << 29

	madd  word = 0x1b000000
	msub  word = 0x1b008000
	mul   word = madd | zero<<10
	smull word = 0x9b207c00
	umull word = 0x9ba07c00
	smulh word = 0x9b407c00
	umulh word = 0x9bc07c00
	udiv  word = 0x1ac00800
	sdiv  word = 0x1ac00c00
	lslv  word = 0x1ac02000
	lsrv  word = 0x1ac02400
	asrv  word = 0x1ac02800
	rorv  word = 0x1ac02c00
	rbit  word = 0x5ac00000
	clz   word = 0x5ac01000
	sbfm  word = 0x13000000
	ubfm  word = 0x53000000
	extr  word = 0x13800000
	sxtw  word = 0x93407c00
	uxtw  word = 0xd3407c00
	csel  word = 0x1a800000
	csinc word = 0x1a800400
	movn  word = 0x12800000
	movz  word = 0x52800000
	movk  word = 0x72800000
	adr   word = 0x10000000
	adrp  word = 0x90000000

	jump    word = 0x14000000
	jumpIf  word = 0x54000000
	cbz     word = 0x34000000
	cbnz    word = 0x35000000
	br      word = 0xd61f0000
	ret     word = 0xd65f03c0
	dmb     word = 0xd5033bbf
	dmbLoad word = 0xd50339bf
)

// Atomic accesses of 32 bits.
const (
	atomic64 word = 1 << 30

	ldaddal word = 0xb8e00000
	swpal   word = 0xb8e08000
	casal   word = 0x88e0fc00
	ldaxr   word = 0x885ffc00
	stlxr   word = 0x8800fc00
	stlr    word = 0x889ffc00
)

// Loads and stores, with an unscaled offset; see [access].
const (
	store      word = 0x38000000
	load       word = store | 1<<22
	loadSigned word = store | 3<<22 // to 32 bits
	toVector   word = 1 << 26
	storePair  word = 0xad000000 // of whole vector registers
	storeLane  word = 0x0d008000
)

// Instructions between general and vector registers, for single precision.
const (
	fcmp       word = 0x1e202000
	scvtfFrom  word = 0x1e220000
	ucvtfFrom  word = 0x1e230000
	fcvtzsTo   word = 0x1e380000
	fcvtzuTo   word = 0x1e390000
	dupGeneral word = 0x4e000c00
	umov       word = 0x0e003c00
	smov       word = 0x4e002c00
)

// Instructions on vectors, with 32-bit lanes if they have a choice.
const (
	double word = 1 << 22 // gives any of them 64-bit lanes
	upper  word = 1 << 30 // makes one that widens or narrows use the upper half

	vand  word = 0x4e201c00
	vbic  word = 0x4e601c00
	vorr  word = 0x4ea01c00
	veor  word = 0x6e201c00
	vbsl  word = 0x6e601c00
	vbit  word = 0x6ea01c00
	vbif  word = 0x6ee01c00
	vnot  word = 0x6e205800
	vzero word = 0x6f00e400
	vtbl  word = 0x4e000000
	vcnt  word = 0x4e205800
	vdup  word = 0x4e000400

	vadd    word = 0x4ea08400
	vsub    word = 0x6ea08400
	vmul    word = 0x4ea09c00
	vmla    word = 0x4ea09400
	vmls    word = 0x6ea09400
	vsmax   word = 0x4ea06400
	vsmin   word = 0x4ea06c00
	vumax   word = 0x6ea06400
	vumin   word = 0x6ea06c00
	vsshl   word = 0x4ea04400
	vushl   word = 0x6ea04400
	vneg    word = 0x6ea0b800
	vabs    word = 0x4ea0b800
	vclz    word = 0x6ea04800
	vcmeq   word = 0x6ea08c00
	vcmtst  word = 0x4ea08c00
	vcmgt   word = 0x4ea03400
	vcmge   word = 0x4ea03c00
	vcmhi   word = 0x6ea03400
	vcmhs   word = 0x6ea03c00
	vuaddlp word = 0x6ea02800
	vsmull  word = 0x0ea0c000
	vumull  word = 0x2ea0c000
	vumlal  word = 0x2ea08000
	vaddv   word = 0x4eb1b800
	vumaxv  word = 0x6eb0a800
	vuminv  word = 0x6eb1a800
	vxtn    word = 0x0ea12800
	vrev64  word = 0x4ea00800
	vrev32  word = 0x6e600800 // of 16-bit lanes
	vuzp1   word = 0x4e801800
	vuzp2   word = 0x4e805800
	vzip1   word = 0x4e803800
	vzip2   word = 0x4e807800

	vshl   word = 0x4f005400 // these six hold the lanes' width with the count
	vsshr  word = 0x4f000400
	vushr  word = 0x6f000400
	vsri   word = 0x6f004400
	vushll word = 0x2f00a400
	vsshll word = 0x0f00a400

	vfadd     word = 0x4e20d400
	vfsub     word = 0x4ea0d400
	vfmul     word = 0x6e20dc00
	vfdiv     word = 0x6e20fc00
	vfmla     word = 0x4e20cc00
	vfmls     word = 0x4ea0cc00
	vfmulLane word = 0x4f809000 // these three take lane 0 of their last operand
	vfmlaLane word = 0x4f801000
	vfmlsLane word = 0x4f805000
	vfmaxnm   word = 0x4e20c400
	vfminnm   word = 0x4ea0c400
	vfcmeq    word = 0x4e20e400
	vfcmge    word = 0x6e20e400
	vfcmgt    word = 0x6ea0e400
	vfneg     word = 0x6ea0f800
	vfabs     word = 0x4ea0f800
	vfsqrt    word = 0x6ea1f800
	vfrintn   word = 0x4e218800
	vfrintm   word = 0x4e219800
	vfrintp   word = 0x4ea18800
	vfrintz   word = 0x4ea19800
	vfrsqrte  word = 0x6ea1d800
	vfrsqrts  word = 0x4ea0fc00
	vscvtf    word = 0x4e21d800
	vucvtf    word = 0x6e21d800
	vfcvtzs   word = 0x4ea1b800
	vfcvtzu   word = 0x6ea1b800
	vfcvtl    word = 0x0e217800 // from halves or, with double, to doubles
	vfcvtn    word = 0x0e216800 // the reverse
)

var generalOps = map[ir.Op]word{
	ir.OpAdd: add, ir.OpSub: sub, ir.OpMul: mul, ir.OpMulHiS: smulh, ir.OpMulHiU: umulh, ir.OpDivS: sdiv, ir.OpDivU: udiv,
	ir.OpAnd: and, ir.OpOr: orr, ir.OpXor: eor, ir.OpShl: lslv, ir.OpShrS: asrv, ir.OpShrU: lsrv,
	ir.OpSToF: scvtfFrom, ir.OpUToF: ucvtfFrom, ir.OpFToS: fcvtzsTo, ir.OpFToU: fcvtzuTo,
}

// lanewise has the instruction for each operation. Those for order are of the
// operands the other way round, and those for Ne and FNe give the inverse.
var lanewise = [ir.NumOps]word{
	ir.OpAdd: vadd, ir.OpSub: vsub, ir.OpMul: vmul, ir.OpAnd: vand, ir.OpOr: vorr, ir.OpXor: veor,
	ir.OpShl: vshl, ir.OpShrS: vsshr, ir.OpShrU: vushr, ir.OpMulHiS: vsmull, ir.OpMulHiU: vumull,
	ir.OpMinS: vsmin, ir.OpMinU: vumin, ir.OpMaxS: vsmax, ir.OpMaxU: vumax, ir.OpAbs: vabs, ir.OpClz: vclz,
	ir.OpFAdd: vfadd, ir.OpFSub: vfsub, ir.OpFMul: vfmul, ir.OpFDiv: vfdiv, ir.OpFMin: vfminnm, ir.OpFMax: vfmaxnm,
	ir.OpFNeg: vfneg, ir.OpFAbs: vfabs, ir.OpSqrt: vfsqrt,
	ir.OpFloor: vfrintm, ir.OpCeil: vfrintp, ir.OpFTrunc: vfrintz, ir.OpRint: vfrintn,
	ir.OpEq: vcmeq, ir.OpNe: vcmeq, ir.OpLtS: vcmgt, ir.OpLeS: vcmge, ir.OpLtU: vcmhi, ir.OpLeU: vcmhs,
	ir.OpFEq: vfcmeq, ir.OpFNe: vfcmeq, ir.OpFLt: vfcmgt, ir.OpFLe: vfcmge,
	ir.OpSToF: vscvtf, ir.OpUToF: vucvtf, ir.OpFToS: vfcvtzs, ir.OpFToU: vfcvtzu,
}

// cond is a condition on the flags. Flipping its lowest bit negates it.
type cond uint8

const (
	equal cond = iota
	notEqual
	aboveOrEqual
	below
	minus
	_
	_
	_
	above
	belowOrEqual
	greaterOrEqual
	less
	greater
	lessOrEqual
)

// conditions has each comparison's, then the one for its operands swapped.
var conditions = map[ir.Op][2]cond{
	ir.OpEq: {equal, equal}, ir.OpNe: {notEqual, notEqual},
	ir.OpLtS: {less, greater}, ir.OpLeS: {lessOrEqual, greaterOrEqual},
	ir.OpLtU: {below, above}, ir.OpLeU: {belowOrEqual, aboveOrEqual},
	ir.OpFEq: {equal}, ir.OpFNe: {notEqual}, ir.OpFLt: {minus}, ir.OpFLe: {belowOrEqual},
}

// regs fills in the result and two operands.
func (w word) regs(d, n, m word) word { return w | d | n<<5 | m<<16 }

func when(yes bool, w word) word {
	if yes {
		return w
	}
	return 0
}

// sized returns a general instruction for operands of type t.
func (w word) sized(t ir.Type) word { return w | when(t.Wide(), x64) }

// of returns a vector instruction for lanes of type t.
func (w word) of(t ir.Type) word { return w | when(t.Wide(), double) }

// lanes returns an integer vector instruction for lanes of size bytes.
func (w word) lanes(size int64) word { return w&^(3<<22) | log2(size)<<22 }

// lane names lane i, of size bytes, in a dup, umov or smov.
func (w word) lane(size int64, i int) word { return w | word((2*int64(i)+1)*size)<<16 }

// by returns a vector shift of t's lanes by n, which is not 0 if to the right.
func (w word) by(t ir.Type, n int64) word {
	if w == vshl {
		return w | word(int64(t.Bits())+n)<<16
	}
	return w | word(2*int64(t.Bits())-n)<<16
}

// field returns a bit-field instruction on a t, with its rotation and last bit.
func (w word) field(t ir.Type, rotation, last int64) word {
	return w | when(t.Wide(), x64|1<<22) | word(rotation)<<16 | word(last)<<10
}

func log2(n int64) word { return word(bits.TrailingZeros64(uint64(n))) }

// access returns a load or store of size bytes.
func access(w word, size int64) word {
	if size == vectorBytes {
		return w | 1<<23
	}
	return w | log2(size)<<30
}

// size returns the bytes that a load or store moves.
func (w word) size() int64 {
	if w&toVector != 0 && w&(1<<23) != 0 {
		return vectorBytes
	}
	return 1 << (w >> 30)
}

// addConstant returns the instruction that adds n, if one does.
func addConstant(n int64) (word, bool) {
	w := addImm
	if n < 0 {
		w, n = w|negative, -n
	}
	if n >= 1<<12 && n&0xfff == 0 {
		w, n = w|1<<22, n>>12
	}
	return w | word(n&0xfff)<<10, uint64(n) < 1<<12
}

// logicConstant returns the form of a logical instruction on a t that has x as
// its constant. There is one if x repeats a rotated run of ones.
func logicConstant(w word, t ir.Type, x uint64) (word, bool) {
	if !t.Wide() {
		x |= x << 32
	}
	if x == 0 || ^x == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(x &^ bits.RotateLeft64(x, 1))
	run := bits.RotateLeft64(x, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(x, period) != x {
		return 0, false
	}
	w = (w + bitmask).sized(t) | when(period == 64, 1<<22)
	return w | word(-start&(period-1))<<16 | word(-2*period|(ones-1))&63<<10, true
}
