package routine

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// A variable that is lent cannot live in registers. In memory, one access is one
// vector only if all accesses to it have the same size. So those of a struct with
// fields of several sizes are made words.
//
//	x = load.b64 p   =>   x = load.b32 p | load.b32 (p + 4) << 32

// evenOut rewrites the accesses of each class that gains by it.
func (s *Set) evenOut(c *opt.Config) {
	sizes, refused := map[int]int{}, make([]bool, len(s.kernel.Regions)) // by class; a bit for each size
	for _, class := range s.alike {
		sizes[s.Class(class)] = 0
	}
	classOf := func(v *ir.Value) int {
		if s.kernel.RegionOf(v) == nil {
			return 0
		}
		return s.Class(int(v.Args[0].Aux))
	}
	for _, f := range s.kernel.Funcs() {
		var facts opt.Facts
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				class := classOf(v)
				if _, isLent := sizes[class]; isLent {
					sizes[class] |= int(v.Cell().Size())
					refused[class] = refused[class] || !canBeWords(v, &s.kernel.Regions[class], facts.Zeros(v.Args[1]))
				}
			}
		}
	}
	for _, f := range s.kernel.Funcs() {
		c.Run(f, opt.Pass{Name: "words", Run: func(f *ir.Func, _ *opt.Config) (changed bool) {
			f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
				class := classOf(v)
				if bits.OnesCount(uint(sizes[class])) < 2 || refused[class] || v.Cell() == ir.B32 {
					return nil
				}
				changed = true
				return asWords(b, v)
			})
			return changed
		}})
	}
}

// canBeWords reports whether aligned words can do the work of the access v to r, and
// fault just as it would. So many low bits of its offset are zero.
func canBeWords(v *ir.Value, r *ir.Region, zeros int) bool {
	size, inBounds := v.Cell().Size(), v.Flags&ir.InBounds != 0
	switch {
	case r.Pinned || v.Op == ir.OpAtomic || v.Flags&ir.Atomic != 0:
		return false
	case size == 8: // both halves must be in bounds, or neither
		return zeros >= 2 && inBounds || zeros >= 3 && r.Size%8 == 0
	case size == 4:
		return zeros >= 2
	}
	return inBounds && r.Size%4 == 0 && int64(zeros) >= size-1
}

// asWords builds a load or a store that is wider or narrower than a word.
func asWords(b *ir.Builder, v *ir.Value) *ir.Value {
	p, cell := ir.Pointer{Region: v.Args[0], Offset: v.Args[1]}, v.Cell()
	load := func(p ir.Pointer) *ir.Value { return b.Load(ir.I32, ir.B32, p, v.Flags) }
	if cell == ir.B64 && v.Op == ir.OpLoad {
		low, high := b.Recast(load(p), ir.I64), b.Recast(load(b.Advance(p, 4)), ir.I64)
		return b.Recast(b.Op(ir.OpOr, low, b.Imm(ir.OpShl, high, 32)), v.Type)
	}
	if cell == ir.B64 {
		x := b.Recast(v.Args[2], ir.I64)
		b.Store(ir.B32, p, b.Recast(x, ir.I32), v.Flags)
		b.Store(ir.B32, b.Advance(p, 4), b.Recast(b.Imm(ir.OpShrU, x, 32), ir.I32), v.Flags)
		return x
	}

	// A narrow cell is part of a word, whose other bytes a store puts back.
	shift := b.Imm(ir.OpShl, b.Imm(ir.OpAnd, b.Recast(p.Offset, ir.I32), 3), 3)
	p.Offset = b.Imm(ir.OpAnd, p.Offset, -4)
	word := load(p)
	if v.Op == ir.OpLoad {
		return b.Extend(cell, b.Op(ir.OpShrU, word, shift))
	}
	part := b.Op(ir.OpShl, b.Int(ir.I32, 1<<(8*cell.Size())-1), shift)
	changes := b.Op(ir.OpXor, word, b.Op(ir.OpShl, v.Args[2], shift))
	b.Store(ir.B32, p, b.Op(ir.OpXor, word, b.Op(ir.OpAnd, changes, part)), v.Flags)
	return word
}
