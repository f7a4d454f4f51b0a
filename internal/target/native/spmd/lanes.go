package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// lane is one lane, as scalar code sees it.
type lane struct {
	index *ir.Value                 // an I64
	bits  func() *ir.Value          // the lanes to blame for a fault
	value func(*ir.Value) *ir.Value // its counterpart of a source value
}

// firstLane stands for all running lanes, where they all do the same.
func (e *emitter) firstLane() lane {
	return lane{e.Int(ir.I64, 0), func() *ir.Value { return e.bitsOf(e.mask) }, e.base}
}

// The first temporaries hold results and ready-made vectors; the rest are eachLane's.
const resultTemps = maxCluster / 4

// eachLane runs body for each running lane. The source values in needs, and
// those alone, can be asked of the lane.
func (e *emitter) eachLane(body func(lane), needs ...*ir.Value) {
	if e.Lanes == 1 {
		body(e.firstLane())
		return
	}
	spilled := map[*ir.Value]int64{}
	var prepare func(v *ir.Value)
	prepare = func(v *ir.Value) {
		if v == nil || spilled[v] != 0 {
			return
		}
		// A short chain of 64-bit arithmetic is cheaper in each lane than as a vector.
		s := e.an.Shape(v)
		short := s.Kind == shape.Guarded && s.Depth < 8 && v.Type == ir.I64 && v.Op != ir.OpSelect
		switch {
		case s.Kind == shape.Exact:
		case e.deferred[v.ID] || short:
			for _, x := range v.Args {
				prepare(x)
			}
		default:
			spilled[v] = e.spill(resultTemps+len(spilled), e.vector(v))
		}
	}
	for _, v := range needs {
		prepare(v)
	}
	visit := func(index *ir.Value, bits func() *ir.Value) {
		l := lane{index: index, bits: bits}
		l.value = func(v *ir.Value) *ir.Value {
			switch s := e.an.Shape(v); {
			case s.Uniform():
				return e.base(v)
			case s.Kind == shape.Exact:
				return e.Op(ir.OpAdd, e.base(v), e.Imm(ir.OpMul, e.Recast(index, v.Type), s.Stride))
			case spilled[v] != 0:
				return e.readBack(laneType(v.Type), e.element(spilled[v], v.Type, index))
			}
			return e.apply(v, v.Type, l.value)
		}
		body(l)
	}
	whole := e.Bool(false)
	oftenFull := !e.Block.Cold && (e.mask.bits == nil || e.mask == e.entry)
	if oftenFull && e.unrolled < maxUnrolledVisits {
		whole = e.all(e.mask)
		e.unrolled++
	}
	e.IfElse(whole, func() { e.visitAll(visit) }, func() { e.visitRunning(visit) })
}

// maxUnrolledVisits bounds the loops over lanes that get a version for a full mask.
const maxUnrolledVisits = 6

func (e *emitter) visitAll(visit func(index *ir.Value, bits func() *ir.Value)) {
	const together = 8
	e.count(e.Int(ir.I64, 0), e.Int(ir.I64, int64(e.Lanes)), together, func(first *ir.Value) {
		for i := range int64(min(together, e.Lanes)) {
			index := e.Imm(ir.OpAdd, first, i)
			visit(index, func() *ir.Value { return e.Op(ir.OpShl, e.Int(ir.I64, 1), index) })
		}
	})
}

func (e *emitter) visitRunning(visit func(index *ir.Value, bits func() *ir.Value)) {
	left := e.Let(e.bitsOf(e.mask))
	e.DoWhile(func() *ir.Value {
		bits := e.Get(left)
		visit(e.Unary(ir.OpCtz, bits), func() *ir.Value { return bits })
		rest := e.Op(ir.OpAnd, bits, e.Imm(ir.OpAdd, bits, -1))
		e.Set(left, rest)
		return e.Imm(ir.OpNe, rest, 0)
	})
}

// checked runs do with the address of c in one lane, unless it is out of bounds.
func (e *emitter) checked(c *cluster, l lane, do func(address *ir.Value)) {
	region, offset := l.value(c.region), e.offset(c, ir.I64, l.value)
	p := e.place(region, c.writes())
	quick := e.unsignedOffset(p, offset)
	address := e.Op(ir.OpAdd, p.base, e.Op(ir.OpAdd, e.Imm(ir.OpMul, quick, p.scale), e.Imm(ir.OpMul, l.index, p.step)))
	if !region.IsConst() && e.an.MayBePrivate(c.region) {
		address = e.Op(ir.OpAdd, address, e.Op(ir.OpMul, e.tableWord(region, frame.EntryStride), e.Op(ir.OpAdd, e.firstCopy(), l.index)))
	}
	failed, end := e.coldBlock(), e.NewBlock()
	if c.flags&ir.InBounds == 0 {
		e.require(e.fits(p, quick, c.size, false), failed)
	}
	if c.flags&ir.Atomic != 0 && !e.aligned(c) {
		e.require(e.Imm(ir.OpEq, e.Imm(ir.OpAnd, offset, c.size-1), 0), failed)
	}
	do(address)
	if len(failed.Preds) == 0 {
		return
	}
	e.Jump(end)
	e.Block = failed
	if e.spec.Lenient { // only what is in bounds, and so read-only or misaligned, is still a fault
		e.require(e.Op(ir.OpLtU, offset, e.limit(e.place(region, false), c.size)), end)
	}
	e.setWord(frame.WordOffset, offset)
	e.trap(e.accessSite(c, false), l.bits(), region)
	e.Block = end
}

// unsignedOffset reads the 32-bit index of an element as unsigned, which takes no instruction.
// A negative one is out of the bounds of a small region either way.
func (e *emitter) unsignedOffset(p place, offset *ir.Value) *ir.Value {
	index, field := offset.SplitConst()
	if index == nil || p.odd {
		return offset
	}
	size, scaled := index.Factor()
	if scaled {
		index = index.Args[0]
	} else {
		size = 1
	}
	inElement := 0 <= field && field < size && size <= 1<<20
	if index.Op != ir.OpSExt || !inElement {
		return offset
	}
	return e.Imm(ir.OpAdd, e.Imm(ir.OpMul, e.Convert(ir.OpZExt, ir.I64, index.Args[0]), size), field)
}

// loadLanes loads the pieces of c one lane at a time.
func (e *emitter) loadLanes(c *cluster) []*ir.Value {
	e.remark("load, one work-item at a time: its pointer may be into several objects")
	pieces := c.pieces()
	for i, p := range pieces {
		e.spill(i, e.Int(p.typ.Vector(), 0))
	}
	e.eachLane(func(l lane) {
		e.checked(c, l, func(address *ir.Value) {
			for i, p := range pieces {
				at := e.Imm(ir.OpAdd, address, int64(i)*p.cell.Size())
				var x *ir.Value
				if c.size == 3 {
					x = e.Op(ir.OpOr, e.Read(ir.I32, ir.U16, at, 0), e.Imm(ir.OpShl, e.Read(ir.I32, ir.U8, e.Imm(ir.OpAdd, at, 2), 0), 16))
				} else {
					x = e.Read(p.typ, p.cell, at, c.flags)
				}
				e.Write(ir.CellOf(p.typ), e.element(e.Temp(i), p.typ, l.index), x, 0)
			}
		})
	}, c.region, c.index)
	out := make([]*ir.Value, len(pieces))
	for i, p := range pieces {
		out[i] = e.readBack(p.typ.Vector(), e.inFrame(e.Temp(i)))
	}
	return out
}

// storeLanes stores c one lane at a time, or once if all lanes do the same.
func (e *emitter) storeLanes(c *cluster) {
	pieces := c.pieces()
	put := func(l lane, piece func(i int) *ir.Value) {
		e.checked(c, l, func(address *ir.Value) {
			for i, p := range pieces {
				x, at := piece(i), e.Imm(ir.OpAdd, address, int64(i)*p.cell.Size())
				if c.size == 3 { // a whole word would reach the next pixel
					e.Write(ir.U16, at, x, 0)
					p.cell, at, x = ir.U8, e.Imm(ir.OpAdd, at, 2), e.Imm(ir.OpShrU, x, 16)
				}
				e.Write(p.cell, at, x, c.flags&ir.Volatile)
			}
		})
	}
	if e.raisesFlag(c) {
		x, cell := e.base(c.leader.Args[2]), c.leader.Cell()
		e.checked(c, e.firstLane(), func(address *ir.Value) {
			e.If(e.Op(ir.OpNe, e.Read(x.Type, cell, address, 0), e.Extend(cell, x)), func() { e.Write(cell, address, x, 0) })
		})
		return
	}
	same := e.sameAddress(c)
	if !same {
		e.remark("scatter: work-items write one at a time")
	}
	for _, v := range c.members {
		same = same && e.an.Uniform(v.Args[2])
	}
	if same {
		values := e.pack(c, e.base)
		put(e.firstLane(), func(i int) *ir.Value { return values[i] })
		return
	}
	// A slow path takes a byte as a byte, so that the fast one need not have it in 32 bits.
	cell := pieces[0].cell
	if cell < ir.B32 && !e.Block.Cold {
		cell = ir.B32
	}
	for i, x := range e.pack(c, e.vector) {
		e.Write(cell, e.inFrame(e.Temp(i)), e.Recast(x, x.Type.Int()), 0)
	}
	e.eachLane(func(l lane) {
		put(l, func(i int) *ir.Value {
			return e.Read(pieces[i].typ.Int(), cell, e.Op(ir.OpAdd, e.inFrame(e.Temp(i)), e.Imm(ir.OpMul, l.index, cell.Size())), 0)
		})
	}, c.region, c.index)
}

// raisesFlag reports whether c stores a constant integer at one place for the whole launch.
// If the place has it already, leaving it alone lets all cores keep its cache line.
func (e *emitter) raisesFlag(c *cluster) bool {
	x := c.leader.Args[2]
	onePlace := c.index == nil && c.region.IsConst() && e.Regions[c.region.Aux].Space == lang.Global
	return onePlace && len(c.members) == 1 && x.IsConst() && x.Type.IsInt() && c.flags&ir.Volatile == 0
}

// aligned reports whether the offset of c is sure to be a multiple of its size, a power of two.
func (e *emitter) aligned(c *cluster) bool {
	return int64(1)<<min(e.an.Facts.Zeros(c.members[0].Args[1]), 3) >= c.size
}

// sameAddress reports whether all lanes of c reach the same bytes.
func (e *emitter) sameAddress(c *cluster) bool {
	oneRegion := e.an.Uniform(c.region) && !e.an.MayBePrivate(c.region)
	return e.Lanes == 1 || oneRegion && e.indexShape(c).Uniform()
}
