package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// loadUniform reads v once for all lanes. Its cluster is checked at its first load.
func (e *emitter) loadUniform(c *cluster, v *ir.Value) {
	if len(c.members) == 1 {
		result := e.Let(e.Int(v.Type, 0)) // for a lenient launch that is out of bounds
		e.checked(c, e.firstLane(), func(_ *lane, address *ir.Value) { e.Set(result, e.Read(v.Type, v.Cell(), address, v.Flags)) })
		e.define(v, e.Get(result))
		return
	}
	if c.address == nil {
		c.address = e.checked(c, e.firstLane(), nil)
	}
	e.define(v, e.Read(v.Type, v.Cell(), e.Imm(ir.OpAdd, c.address, c.at(v)), v.Flags))
}

// load reads c as whole vectors where its shape allows, and otherwise gathers it.
func (e *emitter) load(c *cluster) {
	if c.attempt != nil {
		e.loadAttempted(c)
		return
	}
	if e.movesByPitch(c) {
		e.unpack(c, e.loadRows(c))
		return
	}
	each, n := c.pieces()
	results := e.newVars(each.typ.Vector(), n)
	if !e.together(c) {
		e.setPieces(results, e.loadLanes(c))
	} else if p := e.placeOf(c); e.indexShape(c).Kind == shape.Varying {
		e.setPieces(results, e.gather(c, p))
	} else {
		address, f := e.linear(c, p, e.readExtent(c, p), e.Bool(true))
		e.setPieces(results, e.readLinear(c, address, e.strideIn(c, p)))
		if e.divert(f) {
			e.setPieces(results, e.loadAtEdge(c, p))
			e.join(f)
		}
	}
	pieces := make([]*ir.Value, n)
	for i, x := range results {
		pieces[i] = e.Get(x)
	}
	e.unpack(c, pieces)
}

func (e *emitter) setPieces(results []ir.Var, pieces []*ir.Value) {
	for i, x := range results {
		e.Set(x, e.Recast(pieces[i], e.Func.VarType(x)))
	}
}

// loadAtEdge is the slow path of a linear load. If nothing but the end of its region leads
// there, a loop over the lanes is quick enough, and is far less code than a wide gather.
func (e *emitter) loadAtEdge(c *cluster, p *place) []*ir.Value {
	if e.Lanes > e.machine.Width && !e.spec.Lenient && c.size <= maxCluster && e.guard(c, !p.odd).Is(1) {
		return e.loadLanes(c)
	}
	return e.gather(c, p)
}

// readExtent returns the bytes that readLinear reads for each lane.
func (e *emitter) readExtent(c *cluster, p *place) int64 {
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
	return frame.RoundUp(c.size, 4)
}

func isCellSize(n int64) bool { return n == 1 || n == 2 || n == 4 || n == 8 }

// unsignedCells maps a size to its cell.
var unsignedCells = [...]ir.Cell{1: ir.U8, 2: ir.U16, 4: ir.B32, 8: ir.B64}

// readLinear reads the pieces of c for all lanes.
func (e *emitter) readLinear(c *cluster, address *ir.Value, stride int64) []*ir.Value {
	each, n := c.pieces()
	here, out := e.Block, make([]*ir.Value, max(n, 2))
	var x *ir.Value // the first piece, with other bytes above it
	switch {
	case stride == 0: // guarded to be the same in all lanes
		for i := range n {
			out[i] = e.Splat(e.Read(each.typ, each.cell, e.Imm(ir.OpAdd, address, int64(i)*each.cell.Size()), c.flags))
		}
		return out
	case n == 1 && stride == each.cell.Size(): // consecutive elements
		if e.sameInEverySweep(c, address) {
			e.Block = e.before
			address = e.inFrame(address.Args[1].Int())
		}
		out[0] = e.Read(each.typ.Vector(), each.cell, address, c.flags)
		e.Block = here
		return out
	case stride == 8 && c.size <= 8 && each.cell != ir.B64: // pairs of words
		pairs := e.Read(ir.I64.Vector(), ir.B64, address, c.flags)
		x, out[1] = e.Convert(ir.OpTrunc, ir.I32, pairs), e.Convert(ir.OpTrunc, ir.I32, e.Imm(ir.OpShrU, pairs, 32))
	case isCellSize(stride) && c.size <= stride: // a narrow field of consecutive cells
		x = e.Read(ir.I32.Vector(), unsignedCells[stride], address, c.flags)
	case n > 1:
		return e.readRows(ir.Rows{Count: (n + 1) &^ 1, Cell: each.cell, Stride: int32(stride)}, address)
	case stride == 3 && c.size <= 3: // pixels of three bytes
		x = e.readRows(ir.Rows{Count: 1, Cell: ir.B32, Stride: 3}, address)[0]
	default:
		x = e.readStrided(each.typ, address, stride)
	}
	out[0] = e.Extend(each.cell, x)
	return out
}

// readStrided reads a t for each lane, from addresses that are far apart.
func (e *emitter) readStrided(t ir.Type, address *ir.Value, stride int64) *ir.Value {
	e.remark("strided load: neighbouring work-items do not read neighbouring elements")
	e.Gathers = e.Gathers || !e.Block.Cold
	if e.machine.Gathers || stride == 3 {
		all := e.Func.Const(ir.Bool.Vector(), 1)
		return e.Emit(ir.OpGather, t.Vector(), 0, address, e.Func.Ramp(ir.I32.Vector(), stride), all)
	}
	return e.readRows(ir.Rows{Count: 1, Cell: ir.CellOf(t), Stride: int32(stride)}, address)[0]
}

// sameInEverySweep reports whether every vector of the group reads the same
// local memory at address, which the phase does not write. One read then serves all.
func (e *emitter) sameInEverySweep(c *cluster, address *ir.Value) bool {
	fixed := address.HasImm(ir.OpAdd) && address.Args[0].Op == ir.OpFrame
	once := c.flags&ir.Volatile == 0 && e.an.Of(c.leader.Block) == nil
	if !fixed || !once {
		return false
	}
	// The read comes before any guard, so its address must be good by itself.
	r, region := c.region.Aux, &e.Regions[c.region.Aux]
	return region.Space == lang.Local && !e.inPhase.Written(int(r)) && address.Args[1].Aux-uint64(e.Homes[r].Offset) < uint64(e.Homes[r].Size)
}

func (e *emitter) readRows(rows ir.Rows, args ...*ir.Value) []*ir.Value {
	// The processor does not see that the lanes' rows, read a piece at a time,
	// make one stream. Longer rows are each a stream that it does see.
	var flags ir.Flags
	shortRows := 32 <= rows.Stride && rows.Stride <= 512
	switch {
	case e.Grouped || e.Block.Cold:
	case shortRows && e.spec.Bulky:
		flags = ir.Stream
	case e.walksRows && rows.Stride == 0 && !rows.Indexed && rows.Count > 1: // only a race can tell how long these are
		e.Streams = e.Streams || e.spec.Bulky
		if e.machine.Stream {
			flags = ir.Stream
		}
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
