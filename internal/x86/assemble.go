package x86

import (
	"encoding/binary"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/regalloc"
)

// assembler lays out an allocated function: hot blocks, cold blocks, constants.
type assembler struct {
	encoder
	level   Level
	spare   int32 // 16 free bytes of the frame
	pool    *pool
	streams bool

	blocks []regalloc.Block[op]
	starts []int // by block; 0 until it is placed
	jumps  []jump
	marks  []regalloc.Mark
}

// jump is a 32-bit displacement that ends at an offset.
type jump struct{ end, block int }

func (a *assembler) assemble(f *regalloc.Func[op]) *regalloc.Code {
	a.evex, a.blocks = a.level == AVX512, f.Blocks
	exit := len(f.Blocks)
	a.starts = make([]int, exit+1)
	order, hot := []int{0}, 0
	for _, cold := range []bool{false, true} {
		hot = len(order)
		for b := 1; b < exit; b++ {
			if f.Blocks[b].Cold == cold && a.target(b) == b {
				order = append(order, b)
			}
		}
	}
	order = append(order, exit)
	code := &regalloc.Code{}
	for i, b := range order {
		if i == hot {
			code.Cold = len(a.code)
		}
		if b != exit {
			a.block(b, order[i+1])
		}
	}
	a.starts[exit] = len(a.code)
	a.mark(0)
	if a.streams {
		a.bytes(0x0f, 0xae, 0xf8) // sfence
	}
	a.bytes(0xc5, 0xf8, 0x77, 0xc3) // vzeroupper, ret
	code.End = len(a.code)
	a.align(64)
	for _, j := range a.jumps {
		binary.LittleEndian.PutUint32(a.code[j.end-4:], uint32(a.starts[j.block]-j.end))
	}
	for _, x := range a.fixups {
		binary.LittleEndian.PutUint32(a.code[x.at:], binary.LittleEndian.Uint32(a.code[x.at:])+uint32(len(a.code)-x.end))
	}
	code.Bytes, code.Marks = append(a.code, a.pool.bytes...), a.marks
	return code
}

// target follows a jump through empty blocks. Every loop polls or counts, so none is empty.
func (a *assembler) target(b int) int {
	for len(a.blocks[b].Code) == 0 {
		if len(a.blocks[b].Succs) == 0 {
			return len(a.blocks)
		}
		b = a.blocks[b].Succs[0]
	}
	return b
}

func (a *assembler) mark(pos ir.Pos) {
	if n := len(a.marks); n == 0 || a.marks[n-1].Pos != pos {
		a.marks = append(a.marks, regalloc.Mark{Offset: len(a.code), Pos: pos})
	}
}

func (a *assembler) block(b, next int) {
	block := &a.blocks[b]
	if block.Loop == b && !block.Cold {
		a.align(32)
	}
	a.starts[b] = len(a.code)
	for i := range block.Code {
		if c := &block.Code[i]; c.Traits&regalloc.Copy != 0 {
			a.copy(c.OutLoc, c.InLoc[0])
		} else {
			a.mark(c.Pos)
			forms[c.Op.form](a, c)
		}
	}
	last := len(a.blocks)
	switch len(block.Succs) {
	case 1:
		last = a.target(block.Succs[0])
	case 2:
		first, cond := a.target(block.Succs[0]), block.Code[len(block.Code)-1].Op.cc
		last = a.target(block.Succs[1])
		if first == next || last != next && a.likelier(last, first) {
			first, last, cond = last, first, cond^1
		}
		a.jump(cond, first)
	}
	if last != next {
		a.jump(always, last)
	}
}

// likelier guesses whether a branch goes to block b more often than to other.
func (a *assembler) likelier(b, other int) bool {
	cold := func(b int) bool { return b == len(a.blocks) || a.blocks[b].Cold }
	if cold(b) != cold(other) {
		return cold(other)
	}
	return b < other
}

func (a *assembler) jump(c cc, b int) {
	if back := a.starts[b] - len(a.code) - 2; a.starts[b] != 0 && back >= -128 {
		a.shortJump(c)
		a.code[len(a.code)-1] = byte(back)
		return
	}
	if c == always {
		a.bytes(0xe9)
	} else {
		a.bytes(0x0f, 0x80|byte(c))
	}
	a.int32(0)
	a.jumps = append(a.jumps, jump{len(a.code), b})
}

// pool holds the constants, each aligned to its size.
type pool struct {
	bytes   []byte
	offsets map[string]int32
}

func (p *pool) add(data []byte) int32 {
	at, ok := p.offsets[string(data)]
	if !ok {
		p.bytes = append(p.bytes, make([]byte, -len(p.bytes)&(len(data)-1))...)
		at = int32(len(p.bytes))
		p.bytes, p.offsets[string(data)] = append(p.bytes, data...), at
	}
	return at
}

func (p *pool) scalar(at int32) uint64 { return binary.LittleEndian.Uint64(p.bytes[at:]) }
