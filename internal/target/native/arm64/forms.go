package arm64

import (
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// op is a selected instruction, which may be a short sequence. Its form says
// how the allocated operands fill the encoding.
type op struct {
	offset int64
	code   word
	form   form
	cond   cond
}

type instr = regalloc.Instr[op]

type form uint8

// The forms.
const (
	formPlain   form = iota // the result and up to three inputs, in the usual fields
	formCopy                // out = in0
	formInto                // out = in0, then an instruction on out, in1 and in2
	formBlend               // the bits of in1 where in0 is set, else those of in2
	formLoad                // from in0 plus offset
	formStore               // in2, likewise
	formStoreAt             // in2, with in0 and in1 in the usual fields
	formAtomic              // at in0, with in1, and what a casal expects
	formCall                // the routine that offset numbers, with the place to return to in scratch2
	formLink                // out = that place
	formBranch              // compares in0 with in1
	formSet                 // likewise, and sets out to the condition
	formSelect              // likewise, and picks in2 or in3
)

var forms = [...]func(*assembler, *instr){
	formPlain:   func(a *assembler, c *instr) { a.put(c.Op.code.regs(out(c), in(c, 0), in(c, 1)) | in(c, 2)<<10) },
	formCopy:    func(a *assembler, c *instr) { a.copy(c.OutLoc, c.InLoc[0]) },
	formInto:    (*assembler).into,
	formBlend:   (*assembler).blend,
	formLoad:    func(a *assembler, c *instr) { a.transfer(c.Op.code, out(c), in(c, 0), c.Op.offset) },
	formStore:   func(a *assembler, c *instr) { a.transfer(c.Op.code, in(c, 2), in(c, 0), c.Op.offset) },
	formStoreAt: func(a *assembler, c *instr) { a.put(c.Op.code.regs(in(c, 2), in(c, 0), in(c, 1))) },
	formAtomic:  (*assembler).atomic,
	formCall:    (*assembler).call,
	formLink:    func(a *assembler, c *instr) { a.put((orr | x64).regs(out(c), zero, scratch2)) },
	formBranch:  (*assembler).branch,
	formSet: func(a *assembler, c *instr) {
		a.put(comparison(c), (csinc|word(c.Op.cond^1)<<12).regs(out(c), zero, zero))
	},
	formSelect: func(a *assembler, c *instr) {
		a.put(comparison(c), (csel|x64|word(c.Op.cond)<<12).regs(out(c), in(c, 2), in(c, 3)))
	},
}

func out(c *instr) word       { return word(c.OutLoc.At) }
func in(c *instr, i int) word { return word(c.InLoc[i].At) }

func comparison(c *instr) word { return c.Op.code.regs(0, in(c, 0), in(c, 1)) }

func (a *assembler) branch(c *instr) {
	if c.Op.code&^x64 == compareWithZero && c.Op.cond <= notEqual {
		a.test = cbz | when(c.Op.cond == notEqual, cbnz) | c.Op.code&x64 | in(c, 0)
		return
	}
	a.put(comparison(c))
	a.test = jumpIf | word(c.Op.cond)
}

func (a *assembler) into(c *instr) {
	via := c.OutLoc
	if via != c.InLoc[0] && (via == c.InLoc[1] || via == c.InLoc[2]) {
		via.At = vectorScratch
	}
	a.copy(via, c.InLoc[0])
	a.put(c.Op.code.regs(word(via.At), in(c, 1), in(c, 2)))
	a.copy(c.OutLoc, via)
}

// blend picks the variant that overwrites the input in the result's register.
func (a *assembler) blend(c *instr) {
	switch d, mask, yes, no := out(c), in(c, 0), in(c, 1), in(c, 2); d {
	case yes:
		a.put(vbif.regs(d, no, mask))
	case no:
		a.put(vbit.regs(d, yes, mask))
	default:
		a.copy(c.OutLoc, c.InLoc[0])
		a.put(vbsl.regs(d, yes, no))
	}
}

// unalignedLock guards atomics on a slice that itself starts at an odd
// address, where the processor's own would trap.
var unalignedLock uint32

// atomic makes a sequentially consistent update. The old value is in scratch
// until the end.
func (a *assembler) atomic(c *instr) {
	address, wide := in(c, 0), c.Op.code&atomic64
	test, _ := logicConstant(ands, ir.I64, uint64(3|when(wide != 0, 7)))
	a.put(test.regs(zero, address, 0))
	aligned := a.skip(jumpIf | word(equal))
	a.lockedUpdate(c)
	done := a.skip(jump)
	aligned()
	switch {
	case !a.Atomics:
		again := len(a.code)
		a.put((ldaxr | wide).regs(scratch, address, 0))
		a.put(nextValue(c)...)
		a.put((stlxr | wide).regs(scratch2, address, scratch3))
		a.repeat(cbnz|scratch3, again)
		a.put(dmb)
	case c.Op.code&^wide == casal:
		a.put((orr|x64).regs(scratch, zero, in(c, 2)), c.Op.code.regs(in(c, 1), address, scratch))
	default:
		a.put(c.Op.code.regs(scratch, address, in(c, 1)))
	}
	done()
	a.put((orr | x64).regs(out(c), zero, scratch))
}

// nextValue sets scratch2 to what an atomic writes, given the old value in scratch.
func nextValue(c *instr) []word {
	size := when(c.Op.code&atomic64 != 0, x64)
	switch c.Op.code &^ atomic64 {
	case ldaddal:
		return []word{(add | size).regs(scratch2, scratch, in(c, 1))}
	case swpal:
		return []word{(orr | size).regs(scratch2, zero, in(c, 1))}
	}
	return []word{(subs | size).regs(zero, scratch, in(c, 2)), (csel | size | word(equal)<<12).regs(scratch2, in(c, 1), scratch)}
}

func (a *assembler) lockedUpdate(c *instr) {
	a.constant(scratch3, uint64(uintptr(unsafe.Pointer(&unalignedLock))))
	a.constant(scratch, 1)
	again := len(a.code)
	a.put(ldaxr.regs(scratch2, scratch3, 0))
	a.repeat(cbnz|scratch2, again)
	a.put(stlxr.regs(scratch, scratch3, scratch2))
	a.repeat(cbnz|scratch2, again)
	size := int64(4 + when(c.Op.code&atomic64 != 0, 4))
	a.put(access(load, size).regs(scratch, in(c, 0), 0))
	a.put(nextValue(c)...)
	a.put(access(store, size).regs(scratch2, in(c, 0), 0), stlr.regs(zero, scratch3, 0), dmb)
}
