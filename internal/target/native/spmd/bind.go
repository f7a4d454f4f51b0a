package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// The coordinates of OpItem are the position in the grid or, in a grouped
// kernel, of the group. There the fourth counts the work-items of the group.
const inGroup = 3

// idType returns the type that ids are computed in.
func (k *kernel) idType() ir.Type {
	if k.spec.Large {
		return ir.I64
	}
	return ir.I32
}

// gridWord reads a size or an offset of the grid, which is below 2^bits in a small one.
func (k *kernel) gridWord(b *ir.Builder, word, bits int) *ir.Value {
	if k.spec.Large {
		bits = 0
	}
	return b.Func.Field(k.idType(), int64(8*word), bits)
}

func (k *kernel) globalSize(b *ir.Builder, d int) *ir.Value {
	if d >= k.spec.Dims {
		return b.Int(k.idType(), 1)
	}
	return k.gridWord(b, WordGlobal+d, 31)
}

// groupSize returns the size in dimension d of the group with the given id.
func (k *kernel) groupSize(b *ir.Builder, d int, group *ir.Value) *ir.Value {
	full := b.Int(k.idType(), k.spec.Local[d])
	if !k.spec.Ragged {
		return full
	}
	left := b.Op(ir.OpSub, k.globalSize(b, d), b.Op(ir.OpMul, group, full))
	return b.Imm(ir.OpMaxS, b.Op(ir.OpMinS, left, full), 1)
}

// ids are a work-item's ids in one dimension, without the global offset.
type ids struct{ global, group, local, size *ir.Value }

func (k *kernel) ids(b *ir.Builder) (all [3]ids) {
	t, local := k.idType(), k.spec.Local
	item := func(d int, t ir.Type, limit int64) *ir.Value {
		if limit == 1 || d >= k.spec.Dims && d != inGroup {
			return b.Int(t, 0)
		}
		return b.Emit(ir.OpItem, t, uint64(limit)<<2|uint64(d))
	}
	limit := int64(SmallSize)
	if k.spec.Large {
		limit = 1 << 61
	}
	var rest *ir.Value
	if k.Grouped {
		rest = item(inGroup, ir.I32, local[0]*local[1]*local[2])
	}
	for d := range all {
		id, size := &all[d], max(local[d], 1)
		if !k.Grouped {
			id.global = item(d, t, limit)
			id.group, id.local = b.Imm(ir.OpDivU, id.global, size), b.Imm(ir.OpRemU, id.global, size)
			id.size = k.groupSize(b, d, id.group)
			continue
		}
		id.group = item(d, t, limit/size+1)
		id.size = k.groupSize(b, d, id.group)
		n := opt.Recast(b, id.size, ir.I32)
		id.local, rest = opt.Recast(b, b.Op(ir.OpRemU, rest, n), t), b.Op(ir.OpDivU, rest, n)
		id.global = b.Op(ir.OpAdd, b.Imm(ir.OpMul, id.group, size), id.local)
	}
	return all
}

// bind replaces arguments, ids and sizes.
func (k *kernel) bind(f *ir.Func, _ *opt.Config) bool {
	for i := range f.Regions {
		if r := &f.Regions[i]; r.Origin == ir.Argument && r.Space == ir.Local {
			r.Size = k.spec.Regions[i].Size
		}
	}
	var all [3]ids
	f.Prepend(func(b *ir.Builder) { all = k.ids(b) })
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.OpArg:
			if bits, fixed := k.spec.Words[int(v.Aux)]; fixed {
				return f.Const(v.Type, bits)
			}
			return opt.Recast(b, f.Field(v.Type.Int(), int64(8*(WordArgs+v.Aux)), 0), v.Type)
		case v.Op == ir.OpWorkDim:
			return b.Int(ir.I32, int64(k.spec.Dims))
		case v.Op >= ir.OpGlobalID && v.Op <= ir.OpGlobalOffset:
			return opt.Recast(b, k.query(b, v.Op, int(v.Aux), all[v.Aux]), ir.I64)
		case v.Op == ir.OpImageInfo && v.Args[0].IsConst() && ir.ImageField(v.Aux) <= ir.ImageLayers:
			return f.Field(ir.I64, int64(8*k.Entry(int(v.Args[0].Aux), EntryImage+int(v.Aux))), 30)
		}
		return nil
	})
	return true
}

func (k *kernel) query(b *ir.Builder, op ir.Op, d int, id ids) *ir.Value {
	start := b.Int(k.idType(), 0)
	if k.spec.Offset && d < k.spec.Dims {
		start = k.gridWord(b, WordGlobalStart+d, 29)
	}
	switch op {
	case ir.OpGlobalID:
		return b.Op(ir.OpAdd, id.global.Resolve(), start)
	case ir.OpLocalID:
		return id.local.Resolve()
	case ir.OpGroupID:
		return id.group.Resolve()
	case ir.OpGlobalSize:
		return k.globalSize(b, d)
	case ir.OpLocalSize:
		return id.size.Resolve()
	case ir.OpEnqueuedSize:
		return b.Int(ir.I64, k.spec.Local[d])
	case ir.OpNumGroups:
		return k.gridWord(b, WordGroups+d, 31)
	}
	return start
}

// readTables replaces what is asked of a region by reads of the frame's table.
// It runs late, when most pointers that went through memory have been folded.
func (k *kernel) readTables(f *ir.Func, _ *opt.Config) (changed bool) {
	count := int64(len(f.Regions))
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op < ir.OpAddress || v.Op > ir.OpImageInfo {
			return nil
		}
		changed = true
		x := v.Args[0]
		switch v.Op {
		case ir.OpAddress:
			return b.Op(ir.OpAdd, k.entry(b, x, EntryAddress), v.Args[1])
		case ir.OpRegionOf:
			n := b.Convert(ir.OpTrunc, ir.I32, b.Imm(ir.OpShrU, b.Imm(ir.OpAdd, x, 1<<(ir.AddressShift-1)), ir.AddressShift))
			return b.Convert(ir.OpBitcast, ir.Reg, b.Select(b.Imm(ir.OpLtS, n, count), n, b.Int(ir.I32, 0)))
		case ir.OpOffsetOf:
			return b.Imm(ir.OpShrS, b.Imm(ir.OpShl, x, 64-ir.AddressShift), 64-ir.AddressShift)
		case ir.OpRegionLen:
			return k.entry(b, x, EntryLen)
		case ir.OpRegionSpace:
			return b.Convert(ir.OpTrunc, ir.I32, k.entry(b, x, EntrySpace))
		}
		return k.entry(b, x, EntryImage+int(v.Aux))
	})
	return changed
}

// entry reads a word of a region's entry.
func (k *kernel) entry(b *ir.Builder, region *ir.Value, word int) *ir.Value {
	f := b.Func
	if region.IsConst() {
		return f.Field(ir.I64, int64(8*k.Entry(int(region.Aux), word)), 0)
	}
	if k.table == 0 {
		k.table = f.AddRegion(ir.Region{Name: "table", Space: ir.Local, Origin: ir.Scratch, Size: int64(8 * EntryWords * len(f.Regions))})
		k.memory.Add()
	}
	p := b.Index(b.Base(k.table), opt.Recast(b, region, ir.I64), 8*EntryWords)
	return b.Load(ir.I64, ir.B64, b.Advance(p, int64(8*word)), ir.InBounds)
}
