package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
)

// place is a region as the output code sees it. Lane i finds offset n at
// base + n*scale + i*step.
type place struct {
	base, length *ir.Value
	scale, step  int64
	borrowed     bool // the memory of the idle lanes is in use
	inFrame      bool // it is padded, and no other thread has it
	odd          bool // see Spec.Odd
}

// place describes the region whose number is the given output value. For a write,
// one that is read-only has no bytes.
func (e *emitter) place(region *ir.Value, write bool) *place {
	p, length := &place{scale: 1}, frame.EntryLen
	if write {
		length = frame.EntryWritable
	}
	if !region.IsConst() {
		p.base, p.length = e.tableWord(region, frame.EntryBase), e.tableWord(region, length)
		// A pointer that is made up from an integer can reach any argument.
		p.odd = slices.Contains(e.spec.Odd, true)
		return p
	}
	r := int(region.Aux)
	h := &e.Homes[r]
	if h.Offset == 0 {
		p.base, p.length, p.odd = e.word(e.Entry(r, frame.EntryBase)), e.word(e.Entry(r, length)), e.spec.Odd[r]
		return p
	}
	p.base, p.length, p.step, p.inFrame = e.home(r), e.Int(ir.I64, h.Size), h.Stride, true
	if h.Roomy {
		p.length = e.localLength(e.Func, r)
	}
	p.borrowed = e.Regions[r].Origin == ir.Borrowed
	p.base = e.Op(ir.OpAdd, p.base, e.Imm(ir.OpMul, e.firstCopy(), h.Stride))
	if h.Grain != 0 {
		p.scale, p.step = int64(e.Lanes), h.Grain
	}
	return p
}

// placeOf describes the region of c, which is the same in all lanes.
//
//go:noinline
func (e *emitter) placeOf(c *cluster) *place { return e.place(e.base(c.region), c.writes()) }

// firstCopy returns which copy of private memory lane 0 has.
func (e *emitter) firstCopy() *ir.Value {
	if len(e.Phases) == 1 {
		return e.Int(ir.I64, 0)
	}
	return e.Imm(ir.OpMul, e.Convert(ir.OpZExt, ir.I64, e.item[ir.InGroup]), int64(e.Lanes/e.Items))
}

func (e *emitter) tableWord(region *ir.Value, word int) *ir.Value {
	entry := e.Imm(ir.OpMul, e.Convert(ir.OpZExt, ir.I64, region), 8*frame.EntryWords)
	return e.Read(ir.I64, ir.B64, e.Op(ir.OpAdd, e.inFrame(int64(8*e.Entry(0, word))), entry), 0)
}

// limit returns the first offset from which size bytes do not fit in p.
func (e *emitter) limit(p *place, size int64) *ir.Value {
	return e.Imm(ir.OpMaxS, e.Imm(ir.OpSub, p.length, size-1), 0)
}

// fits tests that size bytes from a scalar offset are in p. For an element with a
// 32-bit index it compares the index, which an addressing mode can then scale.
// It does so for any index if it may fail where a huge one has wrapped into bounds.
func (e *emitter) fits(p *place, offset *ir.Value, size int64, mayErr bool) *ir.Value {
	if index, field := offset.SplitConst(); index != nil && index.HasImm(ir.OpShl) {
		x, shift := index.Args[0], index.Args[1].Int()
		inElement := shift < 16 && uint64(field)>>shift == 0
		if (mayErr || x.Op.Is(ir.Extension)) && inElement {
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

//go:noinline
func (e *emitter) base(v *ir.Value) *ir.Value { return e.form(v).base }

// access emits a load, store or atomic update. There are three ways, each the
// slow path of the one before: whole vectors, a gather, and lane by lane.
func (e *emitter) access(v *ir.Value) {
	c := e.clusters[v.ID]
	answers := v == c.leader && e.checks.block != nil
	if answers {
		e.answerFor(c)
	}
	switch {
	case v.Op == ir.OpAtomic:
		e.atomic(c)
	case v.Op == ir.OpLoad && e.an.Uniform(v):
		e.loadUniform(c, v)
	case v != c.leader: // it moves with the leader
	case e.packOf(v) != nil:
		e.accessRuns(e.packOf(v))
	case v.Op == ir.OpLoad:
		e.load(c)
	default:
		e.store(c)
	}
	if answers {
		e.checks.answered()
	}
}

// together reports whether one place describes the region of c in all lanes.
func (e *emitter) together(c *cluster) bool {
	return c.flags&ir.Atomic == 0 && (c.region.IsConst() || e.an.Uniform(c.region) && !e.an.MayBePrivate(c.region))
}

// strideIn returns the bytes between the lanes' addresses for a linear cluster.
//
//go:noinline
func (e *emitter) strideIn(c *cluster, p *place) int64 {
	return e.indexShape(c).Stride*p.scale + p.step
}

// lastLane returns the last that whole vectors of c reach. A pack has only the items.
func (e *emitter) lastLane(c *cluster) int64 {
	if e.packOf(c.leader) != nil {
		return int64(e.Items - 1)
	}
	return int64(e.Lanes - 1)
}

// linear tests with scalars that the condition also holds, that c has its
// shape, and that extent bytes are in bounds for every lane, idle or not. It returns
// the address of lane 0, on the fast path of a fork.
func (e *emitter) linear(c *cluster, p *place, extent int64, also *ir.Value) (*ir.Value, fork) {
	span := e.indexShape(c).Stride * e.lastLane(c)
	reach := max(span, -span)
	offset := e.offset(c, ir.I64, e.base)
	f := e.fork()
	e.require(also, f.slow)
	if p.inFrame { // what is read beyond the cluster falls in the padding
		extent = c.size
	}
	idleLanesFit := p.inFrame && reach*p.scale < frame.Padding-64
	if c.flags&ir.InBounds != 0 && idleLanesFit {
		e.requireEach(e.guard(c, false), f.slow, 2)
	} else {
		e.requireEach(e.guard(c, !p.odd), f.slow, 2)
		e.require(e.fits(p, e.Imm(ir.OpAdd, offset, min(span, 0)), reach+extent, true), f.slow)
	}
	return e.Op(ir.OpAdd, p.base, e.Imm(ir.OpMul, offset, p.scale)), f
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
	near := -small <= c.start && c.start <= small
	if x == nil || !near {
		return nil, 0
	}
	if n, ok := x.Factor(); ok {
		x, factor = x.Args[0], n
	}
	modest := 0 < factor && factor <= small
	if !x.Op.Is(ir.Extension) || !modest {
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
	x, _ := c.scaledIndex()
	rises := x != nil && e.an.Shape(x).Stride > 0
	if checked && rises {
		return e.form(x.Args[0]).guard
	}
	return e.form(c.index).guard
}
