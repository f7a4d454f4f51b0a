package x86

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// op is a selected instruction, which may be a short sequence. Its form says
// how the allocated operands fill the encoding.
type op struct {
	imm   int64
	code  opcode
	disp  int32
	form  form
	scale uint8
	cc    cc
	// For a form that starts with a comparison: whether its second operand is
	// imm, and whether it only asks if the stop flag is zero.
	hasImm, inFrame bool
}

type instr = regalloc.Instr[op]

type form uint8

// The forms. An address is inputs 0 and 1, of which the first defaults to the
// frame and the second to none, with disp and scale.
const (
	formBinary   form = iota // out, in0 in vvvv, in1 in r/m; in2 is a mask
	formUnary                // out, in0 in r/m
	formExtract              // out in r/m, in0
	formShift                // out in vvvv, in0 in r/m
	formLoad                 // out, address; in2 goes in vvvv
	formStore                // address, in2; in3 is a mask
	formFMA                  // in0 + in1*in2
	formTernary              // imm is the truth table of in0, in1 and in2
	formCopy                 // out = in0
	formInto                 // out = in0, updated by in1 and in2
	formMasked               // likewise, in the lanes of the mask in3
	formCells                // something with a mask of bytes or shorts
	formIndexed              // out = in2, then an instruction on out, in0 and in1
	formGather               // base, vector index, mask
	formTwoWay               // a general out = in0 op in1
	formImm                  // a general out = in0 op imm
	formInPlace              // out = in0, then an instruction with a digit on out
	formRAX                  // a division, or the high half of a product
	formExchange             // address, in2, and what cmpxchg expects
	formScale                // a general out = in0*scale + disp
	formUpdate               // address op= imm
	formPrefetch             // address
	formFence
	formCall   // routine imm, with the place to return to in RAX
	formLink   // out = that place
	formReturn // to in0
	formBranch // compares in0 with in1
	formSet    // likewise, and sets out to the condition
	formSelect // likewise, and picks in2 or in3
)

var forms = [...]func(*assembler, *instr){
	formBinary: (*assembler).binary,
	formUnary:  func(a *assembler, c *instr) { a.put(c.Op.code, fields{reg: out(c), rm: a.in(c, 0), imm: c.Op.imm}) },
	formExtract: func(a *assembler, c *instr) {
		a.put(c.Op.code, fields{reg: reg(c, 0), rm: register(out(c)), imm: c.Op.imm})
	},
	formShift:    (*assembler).shift,
	formLoad:     (*assembler).load,
	formStore:    (*assembler).store,
	formFMA:      (*assembler).fma,
	formTernary:  (*assembler).ternary,
	formCopy:     func(a *assembler, c *instr) { a.copy(c.OutLoc, c.InLoc[0]) },
	formInto:     (*assembler).into,
	formMasked:   (*assembler).masked,
	formCells:    (*assembler).cells,
	formIndexed:  (*assembler).indexed,
	formGather:   (*assembler).gather,
	formTwoWay:   (*assembler).twoWay,
	formImm:      (*assembler).immediate,
	formInPlace:  (*assembler).inPlace,
	formRAX:      (*assembler).throughRAX,
	formExchange: (*assembler).exchange,
	formScale: func(a *assembler, c *instr) {
		a.plain(c.Op.code, out(c), operand{kind: scaled, index: reg(c, 0), scale: c.Op.scale, disp: c.Op.disp})
	},
	formUpdate:   func(a *assembler, c *instr) { a.withImm(c.Op.code, address(c), c.Op.imm) },
	formPrefetch: func(a *assembler, c *instr) { a.plain(c.Op.code, c.Op.code.digit(), address(c)) },
	formFence:    func(a *assembler, _ *instr) { a.put(lock|0x83, fields{reg: 1, rm: inFrame(a.spare), immBytes: 1}) },
	formCall:     (*assembler).call,
	formLink:     func(a *assembler, c *instr) { a.plain(mov|wide, out(c), register(rax)) },
	formReturn:   func(a *assembler, c *instr) { a.plain(0xff, 4, register(reg(c, 0))) }, // jmp
	formBranch:   (*assembler).compare,
	formSet:      (*assembler).set,
	formSelect:   (*assembler).choose,
}

//go:noinline
func out(c *instr) int { return int(c.OutLoc.At) }

//go:noinline
func reg(c *instr, i int) int { return int(c.InLoc[i].At) }

//go:noinline
func (a *assembler) in(c *instr, i int) operand { return a.operand(c.InLoc[i]) }

//go:noinline
func (a *assembler) operand(l regalloc.Loc) operand {
	switch l.Where {
	case regalloc.InFrame:
		return inFrame(l.At)
	case regalloc.InPool:
		return operand{kind: pooled, index: -1, disp: l.At}
	}
	return register(int(l.At))
}

//go:noinline
func address(c *instr) operand {
	m := operand{kind: memory, base: frame, index: -1, scale: c.Op.scale, disp: c.Op.disp}
	if c.In[0] != 0 {
		m.base = reg(c, 0)
	}
	if c.In[1] != 0 {
		m.index = reg(c, 1)
	}
	return m
}

// copy moves a value, without touching the flags.
func (a *assembler) copy(to, from regalloc.Loc) {
	codes := [...][2]opcode{regalloc.Scalar: {mov | wide, movStore | wide}, regalloc.Vector: {vmovaps, vmovupsStore}, regalloc.Mask: {kmovw, kmovwStore}}[to.Class]
	switch {
	case to == from:
	case to.Where != regalloc.InRegister:
		a.plain(codes[1], int(from.At), a.operand(to))
	case to.Class == regalloc.Scalar && from.Where == regalloc.InPool && a.pool.Scalar(from.At)>>32 == 0:
		a.put(0xc7, fields{rm: a.operand(to), imm: int64(a.pool.Scalar(from.At)), immBytes: 4})
	default:
		a.plain(codes[0], int(to.At), a.operand(from))
	}
}

func (a *assembler) binary(c *instr) {
	f := fields{reg: out(c), vvvv: reg(c, 0), rm: a.in(c, 1), imm: c.Op.imm}
	if c.InLoc[0].Where != regalloc.InRegister { // it commutes
		f.vvvv, f.rm = reg(c, 1), a.in(c, 0)
	}
	if c.InLoc[2].Class == regalloc.Mask {
		f.mask = reg(c, 2)
	} else if c.In[2] != 0 {
		f.imm = int64(reg(c, 2)) << 4
	}
	a.put(c.Op.code, f)
}

func (a *assembler) shift(c *instr) {
	a.put(c.Op.code, fields{reg: c.Op.code.digit(), vvvv: out(c), rm: a.in(c, 0), imm: c.Op.imm})
}

func (a *assembler) load(c *instr) {
	a.put(c.Op.code, fields{reg: out(c), vvvv: reg(c, 2), rm: address(c), imm: c.Op.imm})
}

func (a *assembler) store(c *instr) {
	f := fields{reg: reg(c, 2), rm: address(c), imm: c.Op.imm}
	if a.evex {
		f.mask = reg(c, 3)
	} else {
		f.vvvv = reg(c, 3)
	}
	a.streams = a.streams || c.Op.code == vmovntps
	a.put(c.Op.code, f)
}

// fma picks the variant that overwrites the input in the result's register.
func (a *assembler) fma(c *instr) {
	const f132, f213, f231 = 0, 0x10, 0x20
	addend, x, y := c.InLoc[0], c.InLoc[1], c.InLoc[2]
	if y == c.OutLoc || x.Where != regalloc.InRegister {
		x, y = y, x
	}
	variant, vvvv, rm := opcode(f132), addend, y
	switch {
	case x != c.OutLoc:
		a.copy(c.OutLoc, addend)
		variant, vvvv, rm = f231, x, y
	case y.Where == regalloc.InRegister:
		variant, vvvv, rm = f213, y, addend
	}
	a.put(c.Op.code+variant, fields{reg: out(c), vvvv: int(vvvv.At), rm: a.operand(rm)})
}

// ternary overwrites its first operand, so it puts there the input that is in
// the result's register. One in memory goes last. It rearranges the truth table to match.
func (a *assembler) ternary(c *instr) {
	in, columns := [3]regalloc.Loc(c.InLoc[:3]), [3]uint{2, 1, 0}
	swap := func(i, j int) { in[i], in[j], columns[i], columns[j] = in[j], in[i], columns[j], columns[i] }
	if i := slices.Index(in[:], c.OutLoc); i > 0 {
		swap(0, i)
	}
	if in[1].Where != regalloc.InRegister {
		swap(1, 2)
	}
	var table int64
	for row := range 8 {
		table |= c.Op.imm >> (row>>2&1<<columns[0] | row>>1&1<<columns[1] | row&1<<columns[2]) & 1 << row
	}
	a.copy(c.OutLoc, in[0])
	a.put(c.Op.code, fields{reg: out(c), vvvv: int(in[1].At), rm: a.operand(in[2]), imm: table})
}

func (a *assembler) indexed(c *instr) {
	a.copy(c.OutLoc, c.InLoc[2])
	a.put(c.Op.code, fields{reg: out(c), vvvv: reg(c, 0), rm: a.in(c, 1)})
}

func (a *assembler) gather(c *instr) {
	a.copy(c.TempLoc, c.InLoc[2]) // the instruction clears its mask
	a.put(vpxor|xmm, fields{reg: out(c), vvvv: out(c), rm: register(out(c))})
	f := fields{reg: out(c), rm: address(c), vvvv: int(c.TempLoc.At)}
	if a.evex {
		f.vvvv, f.mask = 0, f.vvvv
	}
	a.put(c.Op.code, f)
}

func (a *assembler) twoWay(c *instr) {
	o, x, y := c.Op.code, c.InLoc[0], c.InLoc[1]
	inRegisters := x.Where == regalloc.InRegister && y.Where == regalloc.InRegister
	switch {
	case y == c.OutLoc && x != y && o&^wide == sub:
		a.plain(neg|o&wide, neg.digit(), register(out(c)))
		a.plain(add|o&wide, out(c), a.operand(x))
	case y == c.OutLoc:
		a.plain(o, out(c), a.operand(x))
	case x != c.OutLoc && o&^wide == add && inRegisters:
		a.plain(lea|o&wide, out(c), operand{kind: memory, base: int(x.At), index: int(y.At), scale: 1})
	default:
		a.copy(c.OutLoc, x)
		a.plain(o, out(c), a.operand(y))
	}
}

func (a *assembler) immediate(c *instr) {
	switch o := c.Op.code; {
	case o&^wide == imul:
		a.put(0x69|o&wide, fields{reg: out(c), rm: a.in(c, 0), imm: c.Op.imm, immBytes: 4})
	case o&^wide == add && c.InLoc[0] != c.OutLoc && c.InLoc[0].Where == regalloc.InRegister:
		a.plain(lea|o&wide, out(c), operand{kind: memory, base: reg(c, 0), index: -1, disp: int32(c.Op.imm)})
	default:
		a.copy(c.OutLoc, c.InLoc[0])
		a.withImm(o, register(out(c)), c.Op.imm)
	}
}

func (a *assembler) inPlace(c *instr) {
	a.copy(c.OutLoc, c.InLoc[0])
	a.put(c.Op.code, fields{reg: c.Op.code.digit(), rm: register(out(c)), imm: c.Op.imm})
}

// throughRAX saves RDX in the temporary, around an instruction that needs it. A divisor that
// would trap is 0 or -1, and for those the product will do as the quotient.
func (a *assembler) throughRAX(c *instr) {
	o, w := c.Op.code&^wide, c.Op.code&wide
	high := regalloc.Loc{Where: regalloc.InRegister, At: rdx}
	y, result := reg(c, 1), rax
	if y == rdx {
		y = int(c.TempLoc.At)
	}
	a.copy(c.TempLoc, high)
	a.plain(mov|wide, rax, a.in(c, 0))
	if o == mulRAX || o == imulRAX {
		a.plain(o|w, o.digit(), register(y))
		result = rdx
	} else {
		signed := int64(bit(o == idivRAX))
		a.plain(lea|w, rdx, operand{kind: memory, base: y, index: -1, disp: int32(signed)})
		a.withImm(cmp|w, register(rdx), signed)
		safe := a.shortJump(above)
		a.plain(imul|w, rax, register(y))
		done := a.shortJump(always)
		safe()
		if signed == 0 {
			a.plain(xor, rdx, register(rdx))
		} else {
			a.prefixLegacy(w, fields{}, 0, 0)
			a.bytes(0x99) // cdq or cqo
		}
		a.plain(o|w, o.digit(), register(y))
		done()
	}
	a.plain(mov|w, out(c), register(result))
	if c.OutLoc != high {
		a.copy(high, c.TempLoc)
	}
}

func (a *assembler) exchange(c *instr) {
	o := c.Op.code
	if o&^wide == cmpxchg {
		a.plain(mov|wide, rax, a.in(c, 3))
		a.plain(o, reg(c, 2), address(c))
	} else {
		a.plain(mov|wide, rax, a.in(c, 2))
		a.plain(o, rax, address(c))
	}
	a.plain(mov|o&wide, out(c), register(rax))
}

// compare sets the flags.
func (a *assembler) compare(c *instr) {
	x := a.in(c, 0)
	switch o := c.Op.code; {
	case c.Op.inFrame:
		// The flag is zero or all ones, and without a constant this fuses with its branch.
		a.plain(test|wide, frame, inFrame(0))
	case c.Op.hasImm && o&^wide == test:
		a.put(0xf7|o&wide, fields{rm: x, imm: c.Op.imm, immBytes: 4})
	case c.Op.hasImm && c.Op.imm == 0 && x.kind == direct:
		a.put(test|o&wide, fields{reg: x.base, rm: x})
	case c.Op.hasImm:
		a.withImm(o, x, c.Op.imm)
	case x.kind != direct:
		a.put(o-2, fields{reg: reg(c, 1), rm: x}) // cmp with its operands the other way round
	default:
		a.plain(o, x.base, a.in(c, 1))
	}
}

func (a *assembler) set(c *instr) {
	a.compare(c)
	a.put(setcc|opcode(c.Op.cc), fields{rm: register(rax)})
	a.plain(generalLoads[ir.U8], out(c), register(rax))
}

func (a *assembler) choose(c *instr) {
	a.compare(c)
	yes, no, cond := c.InLoc[2], c.InLoc[3], c.Op.cc
	if yes == c.OutLoc {
		yes, no, cond = no, yes, cond^1
	}
	a.copy(c.OutLoc, no)
	a.plain(cmov|wide|opcode(cond), out(c), a.operand(yes))
}
