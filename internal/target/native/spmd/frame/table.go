package frame

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
)

// Word returns the word of the frame with the given index; for bits, see [ir.Func.Field].
//
//go:noinline
func Word(f *ir.Func, t ir.Type, index, bits int) *ir.Value { return f.Field(t, int64(8*index), bits) }

// ReadTable is the pass that replaces what is asked of a region by reads of the
// table. It runs late, when most pointers that went through memory have been folded.
//
//	address region offset   =>   add table[region][EntryAddress] offset
func (l *Layout) ReadTable(f *ir.Func, _ *opt.Config) (changed bool) {
	const spare = 64 - ir.AddressShift // the bits above an offset
	count := int64(l.named)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.Is(ir.RegionQuery) {
			return nil
		}
		changed = true
		x := v.Args[0]
		switch v.Op {
		case ir.OpAddress:
			return b.Op(ir.OpAdd, l.read(b, x, EntryAddress), v.Args[1])
		case ir.OpRegionOf: // it rounds, since a negative offset has borrowed from the number
			n := b.Convert(ir.OpTrunc, ir.I32, b.Imm(ir.OpShrU, b.Imm(ir.OpAdd, x, 1<<(ir.AddressShift-1)), ir.AddressShift))
			return b.Convert(ir.OpBitcast, ir.Reg, b.Select(b.Imm(ir.OpLtS, n, count), n, b.Int(ir.I32, 0)))
		case ir.OpOffsetOf:
			return b.Imm(ir.OpShrS, b.Imm(ir.OpShl, x, spare), spare)
		case ir.OpRegionLen:
			return l.read(b, x, EntryLen)
		case ir.OpRegionSpace:
			return b.Convert(ir.OpTrunc, ir.I32, l.read(b, x, EntrySpace))
		}
		return l.read(b, x, EntryImage+int(v.Aux))
	})
	return changed
}

// read reads a word of a region's entry. If the lanes may have different regions,
// the table becomes a region itself, so that reading it is a load like any other.
func (l *Layout) read(b *ir.Builder, region *ir.Value, word int) *ir.Value {
	f := b.Func
	if region.IsConst() {
		return Word(f, ir.I64, l.Entry(int(region.Aux), word), 0)
	}
	if l.tableRegion == 0 {
		l.tableRegion = f.AddRegion(ir.Region{Name: "table", Space: lang.Local, Origin: ir.Scratch, Size: int64(8 * EntryWords * len(f.Regions))})
	}
	p := b.Index(b.Base(l.tableRegion), b.Recast(region, ir.I64), 8*EntryWords)
	return b.Load(ir.I64, ir.B64, b.Advance(p, int64(8*word)), ir.InBounds)
}
