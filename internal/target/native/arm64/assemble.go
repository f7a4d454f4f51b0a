package arm64

import (
	"encoding/binary"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// assembler lays out allocated functions: hot blocks, cold blocks, constants.
type assembler struct {
	NEON
	pool      *isel.Pool
	blocks    isel.Layout[op]
	entries   []int // the first block of the kernel, and then of each routine
	tailStart int64
	far       bool // conditional branches must reach beyond a megabyte

	code   []word
	starts []int // by block
	jumps  []branch
	marks  isel.Marks
	test   word     // the branch that the last comparison calls for
	last   transfer // see pair
}

type branch struct{ at, block int }

// assemble fails if a conditional branch is out of reach.
func (a *assembler) assemble() (*regalloc.Code, bool) {
	a.put(0, 0) // these will find the constants
	a.addOffset(tail, frame, a.tailStart)
	a.starts = make([]int, len(a.blocks)+1)
	order, hot := a.blocks.Order()
	out := &regalloc.Code{}
	for i, b := range order {
		if i == hot {
			out.Cold = 4 * len(a.code)
		}
		a.starts[b], a.last = len(a.code), transfer{}
		if b < len(a.blocks) {
			a.block(b, order[i+1])
		}
	}
	a.marks.Add(4*len(a.code), 0)
	a.put(ret)
	out.End, out.Marks = 4*len(a.code), a.marks
	for _, j := range a.jumps {
		if !a.aim(j.at, a.starts[j.block]) {
			return nil, false
		}
	}
	a.put(make([]word, -len(a.code)&(vectorBytes/4-1))...)
	size := word(4 * len(a.code))
	a.code[0] = adrp | size>>12&3<<29 | size>>14<<5 | pool
	a.code[1] = (addImm | x64 | size&0xfff<<10).regs(pool, pool, 0)
	out.Bytes = make([]byte, 0, int(size)+len(a.pool.Bytes))
	for _, w := range a.code {
		out.Bytes = binary.LittleEndian.AppendUint32(out.Bytes, uint32(w))
	}
	out.Bytes = append(out.Bytes, a.pool.Bytes...)
	return out, true
}

func (a *assembler) put(words ...word) { a.code = append(a.code, words...) }

// aim points the branch at an index to another, and reports whether it reaches.
// A plain jump does: it spans 128 MiB, far more than the largest kernel's code.
func (a *assembler) aim(at, to int) bool {
	if a.code[at] == jump {
		a.code[at] |= word(to-at) & (1<<26 - 1)
		return true
	}
	a.code[at] |= word(to-at) & (1<<19 - 1) << 5
	return max(to-at, at-to) < 1<<18
}

// skip adds a forward branch, which lands where the function returned is called.
func (a *assembler) skip(w word) func() {
	at := len(a.code)
	a.put(w)
	return func() { a.aim(at, len(a.code)) }
}

// repeat adds a branch back to an index.
func (a *assembler) repeat(w word, to int) {
	a.put(w)
	a.aim(len(a.code)-1, to)
}

func (a *assembler) block(b, next int) {
	for i := range a.blocks[b].Code {
		if c := &a.blocks[b].Code[i]; c.Traits&regalloc.Copy != 0 {
			a.copy(c.OutLoc, c.InLoc[0])
		} else {
			a.marks.Add(4*len(a.code), c.Pos)
			forms[c.Op.form](a, c)
		}
	}
	taken, negate, last := a.blocks.Exits(b, next)
	flip := cbz ^ cbnz
	if a.test>>24 == jumpIf>>24 {
		flip = 1
	}
	switch test := a.test ^ when(negate, flip); {
	case taken < 0:
	case a.far:
		over := a.skip(test ^ flip)
		a.jump(jump, taken)
		over()
	default:
		a.jump(test, taken)
	}
	if last != next {
		a.jump(jump, last)
	}
}

func (a *assembler) call(c *instr) {
	a.put(adr | 2<<5 | scratch2) // two instructions on
	a.jump(jump, a.entries[1+c.Op.offset])
}

func (a *assembler) jump(w word, block int) {
	a.jumps = append(a.jumps, branch{len(a.code), block})
	a.put(w)
}

// copy moves a value, without touching the flags.
func (a *assembler) copy(to, from regalloc.Loc) {
	d, n := word(to.At), word(from.At)
	kind := access(0, 8)
	if to.Class == regalloc.Vector {
		kind = access(toVector, vectorBytes)
	}
	switch {
	case to == from:
	case to.Where == regalloc.InFrame:
		a.transfer(store|kind, n, frame, int64(to.At))
	case from.Where == regalloc.InFrame:
		a.transfer(load|kind, d, frame, int64(from.At))
	case from.Where == regalloc.InRegister && to.Class == regalloc.Vector:
		a.put(vorr.regs(d, n, n))
	case from.Where == regalloc.InRegister:
		a.put((orr | x64).regs(d, zero, n))
	case to.Class == regalloc.Scalar:
		a.constant(d, a.pool.Scalar(from.At))
	case a.pool.Scalar(from.At)|a.pool.Scalar(from.At+8) == 0:
		a.put(vzero | d)
	default:
		a.transfer(load|kind, d, pool, int64(from.At))
	}
}

// constant sets a general register, 16 bits at a time.
func (a *assembler) constant(d word, x uint64) {
	if w, ok := logicConstant(orr, ir.I64, x); ok {
		a.put(w.regs(d, zero, 0))
		return
	}
	first, fill := movz|x64, word(0)
	if x>>48 == 0xffff {
		first, fill = movn|x64, 0xffff
	}
	if x == 0 || ^x == 0 {
		a.put(first | d)
		return
	}
	for i := range word(4) {
		piece := word(x>>(16*i)) & 0xffff
		switch {
		case piece == fill:
		case first != 0:
			a.put(first | i<<21 | (piece^fill)<<5 | d)
			first = 0
		default:
			a.put(movk | x64 | i<<21 | piece<<5 | d)
		}
	}
}

// addOffset sets d, which is not base, to base plus n.
func (a *assembler) addOffset(d, base word, n int64) {
	if w, ok := addConstant(n); ok {
		a.put((w | x64).regs(d, base, 0))
		return
	}
	a.constant(d, uint64(n))
	a.put((add | x64).regs(d, base, d))
}

// transfer is a load or store at a constant offset, and the index after it.
type transfer struct {
	code, reg, base word
	offset          int64
	end             int
}

// reaches reports whether one instruction moves size bytes at an offset.
func reaches(size, offset int64) bool {
	return offset >= -256 && offset < 256 || offset > 0 && offset%size == 0 && offset/size < 1<<12
}

func (a *assembler) transfer(code, reg, base word, offset int64) {
	if base == frame && offset >= a.tailStart {
		base, offset = tail, offset-a.tailStart
	}
	size, t := code.size(), transfer{code, reg, base, offset, len(a.code) + 1}
	switch {
	case a.pair(t):
		return
	case !reaches(size, offset):
		a.constant(scratch, uint64(offset))
		a.put(indexed(code, wholeIndex).regs(reg, base, scratch))
	case offset >= 0 && offset%size == 0:
		a.put((code | 1<<24 | word(offset/size)<<10).regs(reg, base, 0))
	default:
		a.put((code | word(offset)&511<<12).regs(reg, base, 0))
	}
	a.last = t
}

// pair merges a transfer of a vector register into the instruction before it,
// if that moves the neighbouring bytes.
func (a *assembler) pair(t transfer) bool {
	low, high := a.last, t
	alike := low.code == t.code && low.base == t.base && low.reg != t.reg
	if !alike || low.end != len(a.code) || t.code.size() != vectorBytes {
		return false
	}
	if low.offset > high.offset {
		low, high = high, low
	}
	n := low.offset / vectorBytes
	neighbours := low.offset == n*vectorBytes && high.offset == (n+1)*vectorBytes
	if !neighbours || n < -64 || n >= 64 {
		return false
	}
	a.code[len(a.code)-1] = (storePair | t.code&(load^store) | word(n)&127<<15 | high.reg<<10).regs(low.reg, t.base, 0)
	a.last = transfer{}
	return true
}

// How an instruction extends the register that it adds.
const (
	wholeIndex  word = 3 << 13
	signedIndex word = 6 << 13
	scaledIndex word = 1 << 12 // a load or store multiplies it by its size
)

// indexed returns the form of a load or store that adds a register to its base.
func indexed(code, how word) word { return code | 1<<21 | 2<<10 | how }
