package spmd

import (
	"cmp"
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
)

// bind specialises f. The arguments and sizes that are left become fields of the
// frame, and ids arithmetic on the counters of the loops that will run it.
func (k *Kernel) bind(f *ir.Func, c *opt.Config) bool {
	var all [3]ids
	f.Prepend(func(b *ir.Builder) { all = k.ids(b) })
	specialise.Apply(f, k.spec.Grid, k.spec.Args, func(b *ir.Builder, v *ir.Value) *ir.Value {
		isImageSize := v.Op == ir.OpImageInfo && ir.ImageField(v.Aux) <= ir.ImageLayers
		if q, ok := specialise.QuantityOf(f, v); ok && k.spec.Bits[q] != 0 {
			return k.confine(b, v, k.spec.Bits[q])
		}
		switch {
		case v.Op == ir.OpArg:
			return b.Recast(frame.Word(f, v.Type.Int(), frame.WordArgs+int(v.Aux), 0), v.Type)
		case v.Op == ir.OpLocalIndex:
			return b.Recast(b.Item(ir.I32, ir.InGroup, k.groupItems()), ir.I64)
		case v.Op.Is(ir.GridQuery):
			return b.Recast(k.query(b, v.Op, int(v.Aux), all[v.Aux]), ir.I64)
		case v.Op == ir.OpRegionLen && v.Args[0].IsConst() && f.Regions[v.Args[0].Aux].Space == lang.Local:
			return k.localLength(f, int(v.Args[0].Aux))
		case isImageSize && v.Args[0].IsConst(): // this early, so that the passes know its range
			return frame.Word(f, ir.I64, k.Entry(int(v.Args[0].Aux), frame.EntryImage+int(v.Aux)), 30)
		}
		return nil
	})
	c.Run(f, opt.Tidy)
	if bits := [...]int{15, 30}; k.spec.Lost < len(bits) { // a coordinate in a picture, or any index
		c.Run(f, opt.Bet(bits[k.spec.Lost]))
	}
	return false
}

// localLength returns the bytes in a local region.
func (k *Kernel) localLength(f *ir.Func, region int) *ir.Value {
	if room := k.spec.LocalRooms[region]; room != 0 {
		return frame.Word(f, ir.I64, k.Entry(region, frame.EntryLen), bits.Len64(uint64(room)))
	}
	return f.Const(ir.I64, uint64(f.Regions[region].Size))
}

// confine returns the quantity v in a form which shows that it has so many bits.
func (k *Kernel) confine(b *ir.Builder, v *ir.Value, bits int) *ir.Value {
	var low *ir.Value
	switch {
	case v.Type == ir.I32:
		return specialise.Confine(b, frame.Word(b.Func, ir.I32, frame.WordArgs+int(v.Aux), 0), bits)
	case v.Op == ir.OpRegionLen:
		v.Aux = uint64(min(bits, 60))
		return nil
	case bits == specialise.Any && v.Op == ir.OpArg:
		return frame.Word(b.Func, ir.I64, frame.WordArgs+int(v.Aux), 0)
	case bits == specialise.Any:
		return nil
	case bits == specialise.Signed && v.Op == ir.OpArg: // a field of 32 bits must have zeros above them
		low = b.Convert(ir.OpTrunc, ir.I32, frame.Word(b.Func, ir.I64, frame.WordArgs+int(v.Aux), 0))
	case v.Op == ir.OpArg:
		low = frame.Word(b.Func, ir.I32, frame.WordArgs+int(v.Aux), bits)
	default: // memory is not taken on trust
		low = b.Imm(ir.OpAnd, b.Load(ir.I32, ir.B32, ir.Pointer{Region: v.Args[0], Offset: v.Args[1]}, v.Flags), 1<<bits-1)
	}
	return b.Convert(ir.OpSExt, ir.I64, low)
}

// sizeBits returns the most bits in a global size of a grid that is not large.
//
//go:noinline
func (k *Kernel) sizeBits(d int) int {
	return min(cmp.Or(k.spec.Bits[specialise.Quantity{Op: ir.OpGlobalSize, Index: d}], 31), 31)
}

func (k *Kernel) query(b *ir.Builder, op ir.Op, d int, id ids) *ir.Value {
	start := b.Int(k.idType(), 0)
	if k.spec.Offset {
		start = k.gridWord(b, frame.WordGlobalStart+d, 29)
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
		return k.fullSize(b, d)
	case ir.OpNumGroups:
		return k.gridWord(b, frame.WordGroups+d, k.sizeBits(d))
	}
	return start
}

// ids are a work-item's ids in one dimension, without the global offset.
type ids struct{ global, group, local, size *ir.Value }

// ids derives the ids from the coordinates of [ir.OpItem]. Those are the position
// in the grid or, in a grouped kernel, of the group and the item's number in it.
func (k *Kernel) ids(b *ir.Builder) (all [3]ids) {
	t := k.idType()
	position := func(d int, limit int64) *ir.Value {
		if d >= k.spec.Dims {
			limit = 1
		}
		return b.Item(t, d, limit)
	}
	var rest *ir.Value // of the item's number, as each dimension takes its digit
	if k.Grouped {
		rest = b.Item(ir.I32, ir.InGroup, k.groupItems())
	}
	for d := range all {
		id, full := &all[d], k.fullSize(b, d)
		limit := min(int64(1)<<k.sizeBits(d), SmallSize)
		if k.spec.Large {
			limit = 1 << 61
		}
		if !k.Grouped {
			id.global = position(d, limit)
			id.group, id.local = b.Op(ir.OpDivU, id.global, full), b.Op(ir.OpRemU, id.global, full)
			id.size = k.groupSize(b, d, id.group)
			continue
		}
		id.group = position(d, limit/max(k.spec.Local[d], 1)+1)
		id.size = k.groupSize(b, d, id.group)
		n := b.Recast(id.size, ir.I32)
		if k.spec.Room != 0 && d == k.spec.Dims-1 { // all that is left is its digit, though no range shows that
			id.local, rest = b.Recast(rest, t), b.Int(ir.I32, 0)
		} else {
			id.local, rest = b.Recast(b.Op(ir.OpRemU, rest, n), t), b.Op(ir.OpDivU, rest, n)
		}
		id.global = b.Op(ir.OpAdd, b.Op(ir.OpMul, id.group, full), id.local)
	}
	return all
}

// idType returns the type that ids are computed in.
func (k *Kernel) idType() ir.Type {
	if k.spec.Large {
		return ir.I64
	}
	return ir.I32
}

// gridWord reads a size or an offset of the grid, which is below 2^bits in a small one.
func (k *Kernel) gridWord(b *ir.Builder, word, bits int) *ir.Value {
	if k.spec.Large {
		bits = 0
	}
	return frame.Word(b.Func, k.idType(), word, bits)
}

func (k *Kernel) globalSize(b *ir.Builder, d int) *ir.Value {
	if d >= k.spec.Dims {
		return b.Int(k.idType(), 1)
	}
	return k.gridWord(b, frame.WordGlobal+d, k.sizeBits(d))
}

// fullSize returns the size in dimension d of a group that the grid does not cut short.
func (k *Kernel) fullSize(b *ir.Builder, d int) *ir.Value {
	if k.spec.Room == 0 || d >= k.spec.Dims {
		return b.Int(k.idType(), max(k.spec.Local[d], 1))
	}
	return frame.Word(b.Func, k.idType(), frame.WordLocal+d, bits.Len64(uint64(k.spec.Room)))
}

// groupSize returns the size in dimension d of the group with the given id.
func (k *Kernel) groupSize(b *ir.Builder, d int, group *ir.Value) *ir.Value {
	full := k.fullSize(b, d)
	if !k.spec.Ragged || d >= k.spec.Dims {
		return full
	}
	left := b.Op(ir.OpSub, k.globalSize(b, d), b.Op(ir.OpMul, group, full))
	return b.Imm(ir.OpMaxS, b.Op(ir.OpMinS, left, full), 1)
}
