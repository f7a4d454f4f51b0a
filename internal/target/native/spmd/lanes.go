package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// lane is one lane, as scalar code sees it.
type lane struct {
	e     *emitter
	index *ir.Value // an I64
	blame *ir.Value // the lanes to blame for a fault, or nil for just this one
	// spilled has the places of the source values that are in the frame. It is nil
	// if this lane stands for all running ones.
	spilled map[*ir.Value]int
}

// firstLane stands for all running lanes, where they all do the same.
//
//go:noinline
func (e *emitter) firstLane() *lane { return &lane{e: e, index: e.Int(ir.I64, 0)} }

// bits returns the lanes to blame for a fault.
func (l *lane) bits() *ir.Value {
	switch e := l.e; {
	case l.spilled == nil:
		return e.bitsOf(e.mask)
	case l.blame == nil:
		return e.Op(ir.OpShl, e.Int(ir.I64, 1), l.index)
	}
	return l.blame
}

// counterpart returns the lane's own of a source value.
func (l *lane) counterpart(v *ir.Value) *ir.Value {
	e := l.e
	switch s := e.an.Shape(v); {
	case l.spilled == nil || s.Uniform():
		return e.base(v)
	case s.Kind == shape.Exact:
		return e.Op(ir.OpAdd, e.base(v), e.Imm(ir.OpMul, e.Recast(l.index, v.Type), s.Stride))
	case l.spilled[v] != 0:
		return e.readBack(laneType(v.Type), e.element(int64(l.spilled[v]), v.Type, l.index))
	}
	return e.apply(v, v.Type, l.counterpart)
}

// prepare spills what counterpart will need for v, which may be nil.
func (l *lane) prepare(v *ir.Value) {
	if v == nil || l.spilled[v] != 0 {
		return
	}
	// A short chain of 64-bit arithmetic is cheaper in each lane than as a vector.
	e, s := l.e, l.e.an.Shape(v)
	short := s.Kind == shape.Guarded && s.Depth < 8 && v.Type == ir.I64 && v.Op != ir.OpSelect
	switch {
	case s.Kind == shape.Exact:
	case e.deferred[v.ID] || short:
		for _, x := range v.Args {
			l.prepare(x)
		}
	default:
		l.spilled[v] = int(e.spill(resultTemps+len(l.spilled), e.vector(v)))
	}
}

// The first temporaries hold results and ready-made vectors; the rest are eachLane's.
const resultTemps = maxCluster / 4

// eachLane runs body for each running lane. The source values in needs, and
// those alone, can be asked of the lane.
func (e *emitter) eachLane(body func(*lane), needs ...*ir.Value) {
	if e.Lanes == 1 {
		body(e.firstLane())
		return
	}
	l := &lane{e: e, spilled: map[*ir.Value]int{}}
	for _, v := range needs {
		l.prepare(v)
	}
	whole := e.Bool(false)
	oftenFull := !e.Block.Cold && (e.mask.bits == nil || e.mask == e.entry)
	if oftenFull && e.unrolled < maxUnrolledVisits {
		whole = e.all(e.mask)
		e.unrolled++
	}
	e.IfElse(whole, func() {
		const together = 8
		e.count(e.Int(ir.I64, 0), e.Int(ir.I64, int64(e.Lanes)), together, func(first *ir.Value) {
			for i := range int64(min(together, e.Lanes)) {
				l.index = e.Imm(ir.OpAdd, first, i)
				body(l)
			}
		})
	}, func() {
		left := e.Let(e.bitsOf(e.mask))
		e.DoWhile(func() *ir.Value {
			l.blame = e.Get(left)
			l.index = e.Unary(ir.OpCtz, l.blame)
			body(l)
			rest := e.Op(ir.OpAnd, l.blame, e.Imm(ir.OpAdd, l.blame, -1))
			e.Set(left, rest)
			return e.Imm(ir.OpNe, rest, 0)
		})
	})
}

// maxUnrolledVisits bounds the loops over lanes that get a version for a full mask.
const maxUnrolledVisits = 6

// eachAddress is checked, for each running lane.
//
//go:noinline
func (e *emitter) eachAddress(c *cluster, do func(l *lane, address *ir.Value)) {
	e.eachLane(func(l *lane) { e.checked(c, l, do) }, c.region, c.index)
}

// checked returns the address of c in one lane. Unless that is out of bounds, it runs do, if there is one.
func (e *emitter) checked(c *cluster, l *lane, do func(l *lane, address *ir.Value)) *ir.Value {
	region, offset := l.counterpart(c.region), e.offset(c, ir.I64, l.counterpart)
	p := e.place(region, c.writes())
	quick := e.unsignedOffset(p, offset)
	address := e.Op(ir.OpAdd, p.base, e.Op(ir.OpAdd, e.Imm(ir.OpMul, quick, p.scale), e.Imm(ir.OpMul, l.index, p.step)))
	if !region.IsConst() && e.an.MayBePrivate(c.region) {
		address = e.Op(ir.OpAdd, address, e.Op(ir.OpMul, e.tableWord(region, frame.EntryStride), e.Op(ir.OpAdd, e.firstCopy(), l.index)))
	}
	f := e.fork()
	if c.flags&ir.InBounds == 0 {
		e.require(e.fits(p, quick, c.size, false), f.slow)
	}
	if c.flags&ir.Atomic != 0 && !e.aligned(c) {
		e.require(e.Imm(ir.OpEq, e.Imm(ir.OpAnd, offset, c.size-1), 0), f.slow)
	}
	if do != nil {
		do(l, address)
	}
	if len(f.slow.Preds) == 0 {
		return address
	}
	e.divert(f)
	if e.spec.Lenient { // only what is in bounds, and so read-only or misaligned, is still a fault
		e.require(e.Op(ir.OpLtU, offset, e.limit(e.place(region, false), c.size)), f.end)
	}
	e.setWord(frame.WordOffset, offset)
	e.trap(e.accessSite(c, false), l.bits(), region)
	e.Block = f.end
	return address
}

// unsignedOffset reads the 32-bit index of an element as unsigned, which takes no instruction.
// A negative one is out of the bounds of a small region either way.
func (e *emitter) unsignedOffset(p *place, offset *ir.Value) *ir.Value {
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
	each, n := c.pieces()
	for i := range n {
		e.spill(i, e.Int(each.typ.Vector(), 0))
	}
	e.eachAddress(c, func(l *lane, address *ir.Value) {
		for i := range n {
			at := e.Imm(ir.OpAdd, address, int64(i)*each.cell.Size())
			var x *ir.Value
			if c.size == 3 {
				x = e.Op(ir.OpOr, e.Read(ir.I32, ir.U16, at, 0), e.Imm(ir.OpShl, e.Read(ir.I32, ir.U8, e.Imm(ir.OpAdd, at, 2), 0), 16))
			} else {
				x = e.Read(each.typ, each.cell, at, c.flags)
			}
			e.Write(ir.CellOf(each.typ), e.element(e.Temp(i), each.typ, l.index), x, 0)
		}
	})
	out := make([]*ir.Value, n)
	for i := range out {
		out[i] = e.readBack(each.typ.Vector(), e.inTemp(i))
	}
	return out
}

// storeLanes stores c one lane at a time, or once if all lanes do the same.
func (e *emitter) storeLanes(c *cluster) {
	each, n := c.pieces()
	if e.raisesFlag(c) {
		x := e.base(c.leader.Args[2])
		e.checked(c, e.firstLane(), func(_ *lane, address *ir.Value) {
			differs := e.Op(ir.OpNe, e.Read(x.Type, each.cell, address, 0), e.Extend(each.cell, x))
			e.If(differs, func() { e.Write(each.cell, address, x, 0) })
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
		e.checked(c, e.firstLane(), func(_ *lane, address *ir.Value) {
			for i, x := range values {
				e.writePiece(c, address, i, x)
			}
		})
		return
	}
	// A slow path takes a byte as a byte, so that the fast one need not have it in 32 bits.
	cell := each.cell
	if cell < ir.B32 && !e.Block.Cold {
		cell = ir.B32
	}
	for i, x := range e.pack(c, e.vector) {
		e.Write(cell, e.inTemp(i), e.Recast(x, x.Type.Int()), 0)
	}
	e.eachAddress(c, func(l *lane, address *ir.Value) {
		for i := range n {
			from := e.Op(ir.OpAdd, e.inTemp(i), e.Imm(ir.OpMul, l.index, cell.Size()))
			e.writePiece(c, address, i, e.Read(each.typ.Int(), cell, from, 0))
		}
	})
}

// writePiece writes x as piece i of one lane's c, which is at address.
func (e *emitter) writePiece(c *cluster, address *ir.Value, i int, x *ir.Value) {
	cell := c.cell()
	at := e.Imm(ir.OpAdd, address, int64(i)*cell.Size())
	if c.size == 3 { // a whole word would reach the next pixel
		e.Write(ir.U16, at, x, 0)
		cell, at, x = ir.U8, e.Imm(ir.OpAdd, at, 2), e.Imm(ir.OpShrU, x, 16)
	}
	e.Write(cell, at, x, c.flags&ir.Volatile)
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
