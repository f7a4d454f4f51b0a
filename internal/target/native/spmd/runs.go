package spmd

import (
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/pack"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// The cells that a pack loads or stores for one item are a run. A load only checks the
// runs and finds where they are, and its slices are read when they are wanted. Where the
// quick way fails, the runs are copied one by one through a buffer, which is laid out as
// memory is, so that the code after it is the same.

// run says where the runs of a pack are: stride bytes or a pitch apart from address on,
// or at the offsets from address that are listed in the buffer.
type run struct {
	cluster *cluster
	address *ir.Value
	stride  int64
	pitches []*ir.Value // none to three times the pitch, if there is one
	fours   []*ir.Value // the addresses of every fourth run, as far as they have been needed
	listed  bool
	buffer  int64 // the place of the first item's run, or of the list, in the frame

	lastRun  *ir.Value // the listed one that was wanted last
	lastItem int64
}

// maxBuffer bounds the bytes that the buffer of a pack spans.
const maxBuffer = 4096

// bufferStride returns the bytes between the runs of a span in its buffer, and whether they
// are as far apart in memory.
func bufferStride(span *pack.Span, an *shape.Analysis) (int64, bool) {
	s := an.Shape(span.Members[0].Args[1])
	near := s.Stride == span.Bytes || max(s.Stride, -s.Stride)*int64(an.Lanes()) <= maxBuffer
	if s.Stride != 0 && near {
		return s.Stride, true
	}
	return span.Bytes, false
}

// placeBuffers gives the spans of each block buffers of their own, from an offset of the
// frame on. It returns those by the ID of their first packs, and the end of them all.
func placeBuffers(plan *pack.Plan, an *shape.Analysis, start int64) (buffers []int64, end int64) {
	var block *ir.Block
	at, end := start, start
	buffers = make([]int64, len(plan.Packs))
	for i, p := range plan.Packs {
		if p.Span == nil || p.Span.First != p || p.Uniform {
			continue
		}
		if p.Lead.Block != block {
			block, at = p.Lead.Block, start
		}
		stride, _ := bufferStride(p.Span, an)
		buffers[i] = at + max(-stride, 0)*int64(plan.Items-1)
		at += frame.RoundUp(max(max(stride, -stride)*int64(plan.Items), 4*int64(plan.Lanes)), 64)
		end = max(end, at)
	}
	return buffers, end
}

// runOf returns where the runs of p are, or those of its span.
//
//go:noinline
func (e *emitter) runOf(p *pack.Pack) *run {
	if p.Span != nil {
		p = p.Span.First
	}
	return &e.packs.held[p.ID].run
}

// withoutPacks makes a cluster of each span in a group of accesses, and returns the rest.
func (e *emitter) withoutPacks(group []*ir.Value) (rest []*ir.Value) {
	if e.packs.Plan == nil {
		return group
	}
	for _, v := range group { // in the order of their block
		p := e.packOf(v)
		if p == nil {
			lists.Push(&rest, v)
			continue
		}
		r := e.runOf(p)
		if r.cluster == nil {
			r.cluster = &cluster{members: p.Span.Members, leader: v, region: v.Args[0], size: p.Span.Bytes, flags: v.Flags}
			r.cluster.index, r.cluster.start = p.Span.Members[0].Args[1].SplitConst()
		}
		if v.Op == ir.OpStore {
			r.cluster.leader = v
		}
		e.clusters[v.ID], r.cluster.flags = r.cluster, r.cluster.flags&v.Flags
	}
	return rest
}

// locateShelf points the run of p, which keeps or restores slots, to those of the items at hand.
func (e *emitter) locateShelf(p *pack.Pack) {
	shelf := slices.IndexFunc(e.packing.shelves, func(s pack.Shelf) bool { return slices.Contains(s, int(p.Lead.Aux)) })
	r, first := e.runOf(p), e.Recast(e.item[ir.InGroup], ir.I64)
	r.stride, r.address = p.Bytes(), e.Op(ir.OpAdd, e.inFrame(e.packing.shelfAt[shelf]), e.Imm(ir.OpMul, first, p.Bytes()))
}

// overtakesRead reports whether v may change what a load has yet to read.
func (e *emitter) overtakesRead(v *ir.Value) bool {
	if v.Op.Pure() || v.Op == ir.OpCheck || v.Op == ir.OpLeave || v.Op == ir.OpRestore || v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 {
		return false
	}
	for _, p := range e.packs.Packs[e.packs.next:] {
		if p.Kind != pack.Computed || p.Lead.Block != v.Block || p.Time >= e.checks.at {
			break
		}
		plainStore := v.Op == ir.OpStore && v.Flags&ir.Volatile == 0
		if !plainStore || p.Lead.Op == ir.OpLoad && e.memory.MayAlias(v.Args[0], p.Lead.Args[0]) {
			return true
		}
	}
	return false
}

// accessRuns checks the runs of p, and makes a store.
func (e *emitter) accessRuns(p *pack.Pack) {
	r := e.runOf(p)
	c := r.cluster
	if e.Items == 1 {
		r.address = e.checked(c, e.firstLane(), nil)
		e.writeSlices(p, 0)
		return
	}
	where, buffer := e.placeOf(c), e.inFrame(r.buffer)
	stride, linear := bufferStride(p.Span, e.an)
	r.address, r.stride = buffer, stride
	spaced := linear || e.hasPitch(c.index, maxPitchDepth)
	switch {
	case spaced && c.writes():
		e.locateRuns(r, linear, e.allItems(), nil)
		e.writeSlices(p, e.streamFlag(c))
		e.If(e.Op(ir.OpEq, r.address, buffer), func() {
			e.Block.Cold = true
			shared := r.pitches == nil && r.stride == c.size && 2*len(p.Members) <= e.Lanes && e.Items == e.Lanes && e.Lanes <= 32
			if !shared || !e.machine.Permutes || e.allItems().Is(1) {
				e.copyRuns(r)
				return
			}
			address, f := e.linear(c, where, c.size, e.Bool(true))
			e.copyMasked(p, address)
			if e.divert(f) {
				e.copyRuns(r)
				e.join(f)
			}
		})
	case spaced:
		e.locateRuns(r, linear, e.Bool(true), func() { e.copyRuns(r) })
	case c.writes():
		e.remark("scatter: work-items write one at a time")
		e.writeSlices(p, 0)
		e.copyRuns(r)
	case where.odd:
		e.copyRuns(r)
	default: // idle lanes read the start of the region, which has room since a running lane passed
		offsets, lanes := e.checkedOffsets(c, where)
		e.Write(ir.B32, buffer, e.Select(lanes, offsets, e.Int(offsets.Type, 0)), 0)
		r.address, r.listed = where.base, true
	}
}

// locateRuns points r to memory if the condition holds and scalars show that all its runs
// are in bounds. Otherwise it runs slow, if there is one, and points r to its buffer. Unless
// the runs are linear, with the buffer's stride, they get a pitch.
func (e *emitter) locateRuns(r *run, linear bool, also *ir.Value, slow func()) {
	c := r.cluster
	if !linear {
		t := e.findRows(c, also, r.buffer, slow)
		r.address, r.pitches = t.address, []*ir.Value{e.Int(ir.I64, 0), t.pitch, e.Imm(ir.OpShl, t.pitch, 1), e.Imm(ir.OpMul, t.pitch, 3)}
		r.fours = []*ir.Value{t.address}
		return
	}
	address := e.Func.NewVar(ir.I64)
	inMemory, f := e.linear(c, e.placeOf(c), c.size, also)
	e.Set(address, inMemory)
	if e.divert(f) {
		if slow != nil {
			slow()
		}
		e.Set(address, e.inFrame(r.buffer))
		e.join(f)
	}
	r.address = e.Get(address)
}

// runAt returns the address of an item's run.
func (e *emitter) runAt(r *run, item int64) *ir.Value {
	switch {
	case r.listed:
		if r.lastRun == nil || r.lastItem != item {
			r.lastRun, r.lastItem = e.Op(ir.OpAdd, r.address, e.Recast(e.Read(ir.I32, ir.B32, e.inFrame(r.buffer+4*item), 0), ir.I64)), item
		}
		return r.lastRun
	case r.pitches == nil:
		return e.Imm(ir.OpAdd, r.address, item*r.stride)
	}
	for int64(len(r.fours)) <= item/4 {
		lists.Push(&r.fours, e.Op(ir.OpAdd, r.fours[len(r.fours)-1], e.Imm(ir.OpShl, r.pitches[1], 2)))
	}
	return e.Op(ir.OpAdd, r.fours[item/4], r.pitches[item%4])
}

// allItems tests that every item of the vector is running.
func (e *emitter) allItems() *ir.Value {
	if e.Items == e.Lanes {
		return e.all(e.mask)
	}
	return e.Imm(ir.OpEq, e.bitsOf(e.mask), 1<<e.Items-1)
}

// copyRuns checks the run of each running item, and copies it to or from the buffer.
func (e *emitter) copyRuns(r *run) {
	c := r.cluster
	piece := min(int64(1)<<(bits.Len64(uint64(c.size))-1), 4*int64(e.Lanes))
	e.eachAddress(c, func(l *lane, from *ir.Value) {
		to := e.Op(ir.OpAdd, e.inFrame(r.buffer), e.Imm(ir.OpMul, l.index, r.stride))
		if c.writes() {
			from, to = to, from
		}
		for at := int64(0); at < c.size; at += piece {
			at := min(at, c.size-piece) // the last two may overlap
			x := e.Emit(ir.OpReadRuns, ir.I32.Vector(), uint64(piece), e.Imm(ir.OpAdd, from, at))
			e.Emit(ir.OpWriteRuns, ir.Void, uint64(piece), e.Imm(ir.OpAdd, to, at), x)
		}
	})
}

// copyMasked copies the running items' runs, several to a slice, from the buffer of p to
// consecutive memory.
func (e *emitter) copyMasked(p *pack.Pack, to *ir.Value) {
	t, n := p.Type().Vector(), int64(len(p.Members))
	item := e.Imm(ir.OpDivU, e.Func.Ramp(ir.I32.Vector(), 1), n) // of each lane, in its slice
	left, done := e.Let(e.Recast(e.bitsOf(e.mask), ir.I32)), e.Let(e.Int(ir.I64, 0))
	e.DoWhile(func() *ir.Value {
		bits, at := e.Get(left), e.Get(done)
		running := e.Imm(ir.OpNe, e.Imm(ir.OpAnd, e.Op(ir.OpShrU, e.Splat(bits), item), 1), 0)
		x := e.Read(t, ir.CellOf(t), e.Op(ir.OpAdd, e.inFrame(e.runOf(p).buffer), at), 0)
		e.Emit(ir.OpWrite, ir.Void, uint64(ir.CellOf(t)), e.Op(ir.OpAdd, to, at), x, running)
		e.Set(done, e.Imm(ir.OpAdd, at, int64(e.Lanes)*ir.CellOf(t).Size()))
		e.Set(left, e.Imm(ir.OpShrU, bits, int64(e.Lanes)/n))
		return e.Imm(ir.OpNe, e.Get(left), 0)
	})
}

// addresses returns where slice j of p is: pieces of a size, or one piece if it is whole.
func (e *emitter) addresses(p *pack.Pack, j int) (list []*ir.Value, piece int64, whole bool) {
	r, size := e.runOf(p), int64(e.packs.Lanes)*p.Cell().Size()
	start, items := int64(j)*size, int64(e.Items)
	if p.Uniform {
		items = 1
	}
	consecutive := !r.listed && r.pitches == nil && r.stride == p.Bytes()
	if (consecutive || items == 1) && size <= items*p.Bytes() {
		return []*ir.Value{e.Imm(ir.OpAdd, r.address, p.At+start)}, size, true
	}
	piece = min(size, p.Bytes())
	for at := start; at < min(start+size, items*p.Bytes()); at += piece {
		lists.Push(&list, e.Imm(ir.OpAdd, e.runAt(r, at/p.Bytes()), p.At+at%p.Bytes()))
	}
	return list, piece, false
}

func (e *emitter) readSlice(p *pack.Pack, j int) *ir.Value {
	switch r := e.runOf(p); {
	case p.Kept:
		r.address = r.cluster.address
	case r.address == nil:
		e.locateShelf(p)
	}
	list, piece, _ := e.addresses(p, j)
	t := p.Type().Vector()
	switch {
	case p.Cell() != ir.U16:
		return e.Emit(ir.OpReadRuns, t, uint64(piece), list...)
	case piece == 2*int64(e.packs.Lanes): // it is all in one place
		return e.Read(t, ir.U16, list[0], 0)
	}
	return e.Emit(ir.OpWiden, t, uint64(ir.U16), e.Emit(ir.OpReadRuns, t.Shortened(1), uint64(piece), list...))
}

// writeSlices writes each slice of p as soon as it is computed.
func (e *emitter) writeSlices(p *pack.Pack, flags ir.Flags) {
	var running *ir.Value
	if p.Lead.Op == ir.OpKeep && e.mask != e.entry && e.Items > 1 { // the idle items keep what they had
		running = e.storable(e.lanesOf(e.mask))
	}
	n := e.packs.Slices(p)
	e.advance(p.Lead.Block, e.checks.at, func(step, steps int) {
		for j := step * n / steps; j < (step+1)*n/steps; j++ {
			x := e.slice(p.Args[0], j)
			if running != nil {
				x = e.Select(e.runningIn(p, j, running), x, e.readSlice(p, j))
			}
			if list, piece, whole := e.addresses(p, j); whole {
				e.Write(ir.CellOf(x.Type), list[0], x, flags)
			} else {
				lists.Push(&list, x)
				e.Emit(ir.OpWriteRuns, ir.Void, uint64(piece), list...)
			}
		}
	})
}
