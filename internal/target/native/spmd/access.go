package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// place is a region as the output code sees it. Lane i finds offset n at
// base + n*scale + i*step.
type place struct {
	base, length *ir.Value
	scale, step  int64
	inFrame      bool // it is padded, and no other thread has it
	odd          bool // see RegionSpec.Odd
}

// place describes the region of c, whose number is the output value region.
func (e *emitter) place(c *cluster, region *ir.Value) place {
	p, length := place{scale: 1}, EntryLen
	if c.writes() {
		length = EntryWritable
	}
	if !region.IsConst() {
		p.base, p.length = e.tableWord(region, EntryBase), e.tableWord(region, length)
		// A pointer that is made up from an integer can reach any argument.
		p.odd = slices.ContainsFunc(e.spec.Regions, func(r RegionSpec) bool { return r.Odd })
		return p
	}
	r := int(region.Aux)
	h := e.homes[r]
	if h.offset == 0 {
		p.base, p.length, p.odd = e.word(e.Entry(r, EntryBase)), e.word(e.Entry(r, length)), e.spec.Regions[r].Odd
		return p
	}
	p.base, p.length, p.step, p.inFrame = e.frame(h.offset), e.Int(ir.I64, e.regions[r].Size), h.stride, true
	p.base = e.Op(ir.OpAdd, p.base, e.Imm(ir.OpMul, e.firstCopy(), h.stride))
	if h.grain != 0 {
		p.scale, p.step = int64(e.lanes), h.grain
	}
	return p
}

// firstCopy returns which copy of private memory lane 0 has.
func (e *emitter) firstCopy() *ir.Value {
	if len(e.phases) == 1 {
		return e.Int(ir.I64, 0)
	}
	return e.Convert(ir.OpZExt, ir.I64, e.item[inGroup])
}

func (e *emitter) tableWord(region *ir.Value, word int) *ir.Value {
	entry := e.Imm(ir.OpMul, e.Convert(ir.OpZExt, ir.I64, region), 8*EntryWords)
	return e.read(ir.I64, ir.B64, e.Op(ir.OpAdd, e.frame(int64(8*e.Entry(0, word))), entry), 0)
}

// limit returns the first offset from which size bytes do not fit in p.
func (e *emitter) limit(p place, size int64) *ir.Value {
	return e.Imm(ir.OpMaxS, e.Imm(ir.OpSub, p.length, size-1), 0)
}

// fits tests that size bytes from a scalar offset are in p. For an element with a
// 32-bit index it compares the index, which an addressing mode can then scale.
func (e *emitter) fits(p place, offset *ir.Value, size int64) *ir.Value {
	if index, field := opt.SplitConst(offset); index != nil && index.HasImm(ir.OpShl) {
		x, shift := index.Args[0], index.Args[1].Int()
		if (x.Op == ir.OpSExt || x.Op == ir.OpZExt) && shift < 16 && uint64(field)>>shift == 0 {
			return e.Op(ir.OpLtU, x, e.Imm(ir.OpShrU, e.limit(p, field+size-1<<shift+1), shift))
		}
	}
	return e.Op(ir.OpLtU, offset, e.limit(p, size))
}

// offset returns the offset of c, from the counterpart of its index.
func (e *emitter) offset(c *cluster, t ir.Type, counterpart func(*ir.Value) *ir.Value) *ir.Value {
	if c.index == nil {
		return e.Int(t, c.start)
	}
	return e.Imm(ir.OpAdd, counterpart(c.index), c.start)
}

func (e *emitter) base(v *ir.Value) *ir.Value { return e.form(v).base }

// access emits a load, store or atomic update. There are three ways, each the
// slow path of the one before: whole vectors, a gather, and lane by lane.
func (e *emitter) access(v *ir.Value) {
	c := e.clusters[v]
	switch {
	case v.Op == ir.OpAtomic:
		e.atomic(c)
	case v.Op == ir.OpLoad && e.an.shape(v).uniform():
		e.loadUniform(c, v)
	case v != c.leader:
	case v.Op == ir.OpLoad:
		e.load(c)
	default:
		e.store(c)
	}
}

// together reports whether one place describes the region of c in all lanes.
func (e *emitter) together(c *cluster) bool {
	return c.flags&ir.Atomic == 0 && (c.region.IsConst() || e.an.shape(c.region).uniform() && !e.mayBePrivate(c.region))
}

func (e *emitter) loadUniform(c *cluster, v *ir.Value) {
	if len(c.members) == 1 {
		result := e.out.NewVar(v.Type)
		e.Set(result, e.Int(v.Type, 0))
		e.checked(c, e.firstLane(), func(address *ir.Value) { e.Set(result, e.read(v.Type, v.Cell(), address, v.Flags)) })
		e.define(v, e.Get(result))
		return
	}
	if c.address == nil {
		e.checked(c, e.firstLane(), func(address *ir.Value) { c.address = address })
	}
	e.define(v, e.read(v.Type, v.Cell(), e.Imm(ir.OpAdd, c.address, c.at(v)), v.Flags))
}

func (e *emitter) load(c *cluster) {
	results := make([]ir.Var, len(c.pieces()))
	for i, p := range c.pieces() {
		results[i] = e.out.NewVar(p.typ.Vector())
	}
	set := func(pieces []*ir.Value) {
		for i, x := range results {
			e.Set(x, opt.Recast(e.Builder, pieces[i], e.out.VarType(x)))
		}
	}
	if !e.together(c) {
		set(e.loadLanes(c))
	} else if p := e.place(c, e.base(c.region)); e.indexShape(c).kind == varying {
		set(e.gather(c, p))
	} else {
		e.linear(c, p, e.readExtent(c, p), e.Bool(true),
			func(address *ir.Value, stride int64) { set(e.readLinear(c, address, stride)) },
			func() { set(e.gather(c, p)) })
	}
	pieces := make([]*ir.Value, len(results))
	for i, x := range results {
		pieces[i] = e.Get(x)
	}
	e.unpack(c, pieces)
}

// strideIn returns the bytes between the lanes' addresses for a linear cluster.
func (e *emitter) strideIn(c *cluster, p place) int64 { return e.indexShape(c).stride*p.scale + p.step }

// linear tests with scalars that the condition also holds, that c has its
// shape, and that extent bytes are in bounds for every lane, idle or not. If so
// it runs fast with the address of lane 0, and otherwise slow.
func (e *emitter) linear(c *cluster, p place, extent int64, also *ir.Value, fast func(address *ir.Value, stride int64), slow func()) {
	span := e.an.span(e.indexShape(c))
	reach := max(span, -span)
	offset := e.offset(c, ir.I64, e.base)
	failed, end := e.coldBlock(), e.NewBlock()
	e.require(also, failed)
	if p.inFrame {
		extent = c.size
	}
	if c.flags&ir.InBounds != 0 && p.inFrame && reach*p.scale < padding-64 {
		e.requireEach(e.guard(c, false), failed, 2)
	} else {
		e.requireEach(e.guard(c, !p.odd), failed, 2)
		e.require(e.fits(p, e.Imm(ir.OpAdd, offset, min(span, 0)), reach+extent), failed)
	}
	fast(e.Op(ir.OpAdd, p.base, e.Imm(ir.OpMul, offset, p.scale)), e.strideIn(c, p))
	e.Jump(end)
	if e.Block = failed; len(failed.Preds) > 0 {
		slow()
		e.Jump(end)
	}
	e.Block = end
}

// requireEach branches on the terms of a conjunction, which is cheaper than
// combining them.
func (e *emitter) requireEach(c *ir.Value, fail *ir.Block, depth int) {
	if c.Op != ir.OpAnd || depth == 0 {
		e.require(c, fail)
		return
	}
	e.requireEach(c.Args[0], fail, depth-1)
	e.requireEach(c.Args[1], fail, depth-1)
}

// scaledIndex matches an offset that is an extended I32 times a positive
// factor, plus a small constant. It returns the extension and the factor.
func (c *cluster) scaledIndex() (*ir.Value, int64) {
	const small = 1 << 20
	x, factor := c.index, int64(1)
	if x == nil || c.start < -small || c.start > small {
		return nil, 0
	}
	if n, ok := x.Factor(); ok {
		x, factor = x.Args[0], n
	}
	if x.Op != ir.OpSExt && x.Op != ir.OpZExt || factor <= 0 || factor > small {
		return nil, 0
	}
	return x, factor
}

// guard returns the condition for the shape of c's offset. If the bounds of a
// small region are checked too, that covers the wrapping of a rising index.
func (e *emitter) guard(c *cluster, checked bool) *ir.Value {
	if c.index == nil {
		return e.Bool(true)
	}
	if x, _ := c.scaledIndex(); x != nil && checked && e.an.shape(x).stride > 0 {
		return e.form(x.Args[0]).guard
	}
	return e.form(c.index).guard
}

// readExtent returns the bytes that readLinear reads for each lane.
func (e *emitter) readExtent(c *cluster, p place) int64 {
	switch stride := e.strideIn(c, p); {
	case stride == 0 && c.size != 3:
		return c.size
	case isCellSize(stride) && c.size <= stride:
		return stride
	case stride == 3 && c.size <= 3:
		return 8
	case c.size > 8:
		return maxCluster
	}
	return roundUp(c.size, 4)
}

func isCellSize(n int64) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// unsignedCells maps a size to its cell.
var unsignedCells = [...]ir.Cell{1: ir.U8, 2: ir.U16, 4: ir.B32, 8: ir.B64}

// readLinear reads the pieces of c for all lanes.
func (e *emitter) readLinear(c *cluster, address *ir.Value, stride int64) []*ir.Value {
	pieces := c.pieces()
	first := pieces[0]
	switch {
	case stride == 0:
		out := make([]*ir.Value, len(pieces))
		for i, p := range pieces {
			out[i] = e.splat(e.read(p.typ, p.cell, e.Imm(ir.OpAdd, address, int64(i)*p.cell.Size()), c.flags))
		}
		return out
	case len(pieces) == 1 && stride == first.cell.Size():
		if here := e.Block; e.sameInEverySweep(c, address) {
			defer func() { e.Block = here }()
			e.Block = e.before
			address = e.frame(address.Args[1].Int())
		}
		return []*ir.Value{e.read(first.typ.Vector(), first.cell, address, c.flags)}
	case stride == 8 && c.size <= 8 && first.cell != ir.B64:
		pairs := e.read(ir.I64.Vector(), ir.B64, address, c.flags)
		low, high := e.Convert(ir.OpTrunc, ir.I32, pairs), e.Convert(ir.OpTrunc, ir.I32, e.Imm(ir.OpShrU, pairs, 32))
		return []*ir.Value{e.Extend(first.cell, low), high}
	case isCellSize(stride) && c.size <= stride:
		return []*ir.Value{e.Extend(first.cell, e.read(ir.I32.Vector(), unsignedCells[stride], address, c.flags))}
	case len(pieces) > 1:
		return e.readRows(ir.Rows{Count: (len(pieces) + 1) &^ 1, Cell: first.cell, Stride: int32(stride)}, address)
	case stride == 3 && c.size <= 3:
		return []*ir.Value{e.Extend(first.cell, e.readRows(ir.Rows{Count: 1, Cell: ir.B32, Stride: 3}, address)[0])}
	}
	e.remark("strided load: neighbouring work-items do not read neighbouring elements")
	e.Gathers = e.Gathers || !e.Block.Cold
	var x *ir.Value
	if e.machine.Gathers || stride == 3 {
		all := e.out.Const(ir.Bool.Vector(), 1)
		x = e.Emit(ir.OpGather, first.typ.Vector(), 0, address, e.out.Ramp(ir.I32.Vector(), stride), all)
	} else {
		x = e.readRows(ir.Rows{Count: 1, Cell: ir.CellOf(first.typ), Stride: int32(stride)}, address)[0]
	}
	return []*ir.Value{e.Extend(first.cell, x)}
}

// sameInEverySweep reports whether every vector of the group reads the same
// local memory at address, which the phase does not write. One read then serves all.
func (e *emitter) sameInEverySweep(c *cluster, address *ir.Value) bool {
	if !address.HasImm(ir.OpAdd) || address.Args[0].Op != ir.OpFrame || c.flags&ir.Volatile != 0 || e.an.Of(c.leader.Block) != nil {
		return false
	}
	// The read comes before any guard, so its address must be good by itself.
	r, region := c.region.Aux, &e.regions[c.region.Aux]
	return region.Space == ir.Local && !e.written[r] && address.Args[1].Aux-uint64(e.homes[r].offset) < uint64(region.Size)
}

func (e *emitter) readRows(rows ir.Rows, args ...*ir.Value) []*ir.Value {
	// The processor does not see that the lanes' rows, read a piece at a time,
	// make one stream. Longer rows are each a stream that it does see.
	var flags ir.Flags
	if e.spec.Bulky && !e.Grouped && rows.Stride >= 64 && rows.Stride <= 512 {
		flags = ir.Stream
	}
	tuple, t := e.EmitFlags(ir.OpReadRows, ir.Tuple, rows.Aux(), flags, args...), ir.I32
	if rows.Cell == ir.B64 {
		t = ir.I64
	}
	columns := make([]*ir.Value, rows.Count)
	for i := range columns {
		columns[i] = e.Emit(ir.OpExtract, t.Vector(), uint64(i), tuple)
	}
	return columns
}

func (e *emitter) store(c *cluster) {
	if e.lanes == 1 || !e.together(c) {
		e.storeLanes(c)
		return
	}
	p, pieces := e.place(c, e.base(c.region)), c.pieces()
	if e.indexShape(c).kind == varying {
		if n := e.elements(c, p); n > 0 {
			e.deal(c, p, n)
		} else {
			e.storeLanes(c)
		}
		return
	}
	stride, cell := e.strideIn(c, p), pieces[0].cell
	whole := e.all(e.mask)
	switch {
	case len(pieces) > 1 && max(stride, -stride) >= c.size, c.size == 3 && stride == 3:
		e.linear(c, p, c.size, whole, func(address *ir.Value, stride int64) { e.writeRows(c, address, stride) }, func() { e.storeLanes(c) })
	case len(pieces) > 1 || stride != c.size:
		e.storeLanes(c)
	case p.inFrame || cell >= ir.B32:
		e.linear(c, p, c.size, e.Bool(true), func(address *ir.Value, _ int64) { e.writeMasked(c, p, address) }, func() { e.storeLanes(c) })
	default:
		e.linear(c, p, c.size, whole, func(address *ir.Value, _ int64) { e.write(cell, address, e.pack(c, e.vector)[0], 0) }, func() { e.storeLanes(c) })
	}
}

// writeMasked writes consecutive elements in the running lanes.
func (e *emitter) writeMasked(c *cluster, p place, address *ir.Value) {
	x, cell := e.pack(c, e.vector)[0], c.pieces()[0].cell
	whole := e.all(e.mask)
	if p.step != 0 && e.mask == e.entry { // the idle lanes' private memory is no one's
		whole = e.Bool(true)
	}
	blend := func() { e.write(cell, address, e.Select(e.lanesOf(e.mask), x, e.read(x.Type, cell, address, 0)), 0) }
	if p.inFrame && e.mask.bits == nil {
		blend()
		return
	}
	e.IfElse(whole, func() { e.write(cell, address, x, e.streamFlag(c)) }, func() {
		e.Block.Cold = e.Block.Cold || e.mask.bits != nil && !whole.IsConst()
		if p.inFrame {
			blend()
		} else {
			e.Emit(ir.OpWrite, ir.Void, uint64(cell), address, x, e.lanesOf(e.mask))
		}
	})
}

// streamFlag says whether c writes a large output that the kernel never reads.
func (e *emitter) streamFlag(c *cluster) ir.Flags {
	// Part of a cache line would take a slow way to memory.
	lines := c.size*int64(e.lanes) >= 64 && e.indexShape(c).stride == c.size
	if lines && e.spec.Bulky && c.region.IsConst() && e.homes[c.region.Aux].offset == 0 && !e.memory.Read[c.region.Aux] {
		if e.Streams = true; e.machine.Stream {
			return ir.Stream
		}
	}
	return 0
}

func (e *emitter) writeRows(c *cluster, address *ir.Value, stride int64) {
	words := e.pack(c, e.vector)
	rows := ir.Rows{Count: len(words), Cell: ir.CellOf(words[0].Type), Stride: int32(stride)}
	e.EmitFlags(ir.OpWriteRows, ir.Void, rows.Aux(), e.streamFlag(c), append([]*ir.Value{address}, words...)...)
}
