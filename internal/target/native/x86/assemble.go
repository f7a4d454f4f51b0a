package x86

import (
	"encoding/binary"

	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// assembler lays out allocated functions: hot blocks, cold blocks, constants.
type assembler struct {
	encoder
	level   Level
	spare   int32 // 16 free bytes of the frame
	pool    *isel.Pool
	streams bool

	blocks  isel.Layout[op]
	entries []int // the first block of the kernel, and then of each routine
	starts  []int // by block; 0 until it is placed
	jumps   []jump
	marks   isel.Marks
}

// jump is a 32-bit displacement that ends at an offset.
type jump struct{ end, block int }

func (a *assembler) assemble() *regalloc.Code {
	a.evex = a.level == AVX512
	exit := len(a.blocks)
	a.starts = make([]int, exit+1)
	order, hot := a.blocks.Order()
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
	a.marks.Add(len(a.code), 0)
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
	code.Bytes, code.Marks = append(a.code, a.pool.Bytes...), a.marks
	return code
}

func (a *assembler) block(b, next int) {
	block := &a.blocks[b]
	if block.Loop == b && !block.Cold && a.innermost(b) {
		a.align(32)
	}
	a.starts[b] = len(a.code)
	for i := range block.Code {
		if c := &block.Code[i]; c.Traits&regalloc.Copy != 0 {
			a.copy(c.OutLoc, c.InLoc[0])
		} else {
			a.marks.Add(len(a.code), c.Pos)
			forms[c.Op.form](a, c)
		}
	}
	taken, negate, last := a.blocks.Exits(b, next)
	if taken >= 0 {
		a.jump(block.Code[len(block.Code)-1].Op.cc^cc(bit(negate)), taken)
	}
	if last != next {
		a.jump(always, last)
	}
}

// innermost reports whether the loop that starts at a block has no other in it, but on slow paths.
func (a *assembler) innermost(header int) bool {
	for b := header + 1; b < len(a.blocks) && a.blocks[b].Depth >= a.blocks[header].Depth; b++ {
		if a.blocks[b].Loop == b && !a.blocks[b].Cold {
			return a.blocks[b].Depth == a.blocks[header].Depth
		}
	}
	return true
}

func (a *assembler) call(c *instr) {
	a.bytes(0x48, 0x8d, 0x05, 5, 0, 0, 0) // lea rax, [the end of the jump]
	a.bytes(0xe9, 0, 0, 0, 0)
	a.jumps = append(a.jumps, jump{len(a.code), a.entries[1+c.Op.imm]})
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
