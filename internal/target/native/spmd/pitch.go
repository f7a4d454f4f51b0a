package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Where each lane has a row of a table, its offset is base + lane*pitch, though the pitch may
// not be known until the launch. Scalars can then check all the rows, and a long piece of each
// moves through one transposition.
//
// The slow path shares that code. It copies the lanes' pieces, one by one, to or from
// a table in the frame.

// maxPitchDepth bounds the operations, one upon another, that lead from an id to such an offset.
const maxPitchDepth = 10

// rowBytes returns the most bytes that the cluster c may have. A piece of each row is as long
// as a register, or shorter if the lanes take several registers, so that all fit in those.
func (e *emitter) rowBytes(c *cluster) int64 {
	s := e.indexShape(c)
	gathered := e.walksRows && !c.writes() && e.inOneBuffer(c) && !e.spec.Odd[c.region.Aux]
	if !apart(s) || !gathered && !e.hasRows(c) {
		return maxCluster
	}
	return max(maxCluster, int64(4*e.machine.Width*e.machine.Width/e.Lanes))
}

func (e *emitter) inOneBuffer(c *cluster) bool {
	return c.region.IsConst() && e.Homes[c.region.Aux].Offset == 0
}

func (e *emitter) hasRows(c *cluster) bool {
	return e.Lanes > 1 && c.index != nil && e.inOneBuffer(c) && e.hasPitch(c.index, maxPitchDepth)
}

// movesByPitch reports whether c is for loadRows or storeRows. Short pieces at
// a constant stride have quicker ways.
func (e *emitter) movesByPitch(c *cluster) bool {
	short := c.size <= maxCluster && e.indexShape(c).Kind != shape.Varying
	// A single cell beside a row, such as a block's scale, is loaded lane by lane rather than gathered.
	beside := e.walksRows && !c.writes() && !e.Block.Cold && isCellSize(c.size) && c.flags&ir.Volatile == 0 && !e.spec.Lenient
	_, n := c.pieces()
	return !short && (n > 1 || beside) && e.hasRows(c)
}

// hasPitch reports whether the lanes of v are evenly spaced, as long as a guard holds.
func (e *emitter) hasPitch(v *ir.Value, depth int) bool {
	level := func(x *ir.Value) bool { return e.an.Shape(x).Kind != shape.Varying && e.an.Shape(x).Stride == 0 }
	switch op := v.Op; {
	case e.an.Shape(v).Kind != shape.Varying:
		return true
	case depth == 0:
	case op == ir.OpAdd || op == ir.OpSub:
		return e.hasPitch(v.Args[0], depth-1) && e.hasPitch(v.Args[1], depth-1)
	case op == ir.OpMul && level(v.Args[0]):
		return e.hasPitch(v.Args[1], depth-1)
	case (op == ir.OpMul || op == ir.OpShl) && level(v.Args[1]), op.Is(ir.Extension), op == ir.OpTrunc:
		return e.hasPitch(v.Args[0], depth-1)
	}
	return false
}

// pitchOf returns the first lane of a value that has a pitch, and the pitch, both of
// which may wrap. It adds the conditions for those to the guard of f.
func (e *emitter) pitchOf(v *ir.Value, f *form) (base, pitch *ir.Value) {
	if s := e.an.Shape(v); s.Kind != shape.Varying {
		e.need(f, e.form(v).guard)
		return e.base(v), e.Int(v.Type, s.Stride)
	}
	base, pitch = e.pitchOf(v.Args[0], f)
	switch op := v.Op; {
	case op == ir.OpTrunc:
		return e.Convert(op, ir.I32, base), e.Convert(op, ir.I32, pitch)
	case op.Is(ir.Extension): // if the last lane has not wrapped, none has
		base, pitch = e.Convert(op, ir.I64, base), e.Convert(ir.OpSExt, ir.I64, pitch)
		span := e.Imm(ir.OpMul, pitch, int64(e.Lanes-1))
		if op == ir.OpSExt {
			span = e.Imm(ir.OpAdd, span, 1<<31)
		}
		e.need(f, e.Imm(ir.OpEq, e.Imm(ir.OpShrU, e.Op(ir.OpAdd, base, span), 32), 0))
		return base, pitch
	}
	y, itsPitch := e.pitchOf(v.Args[1], f)
	switch v.Op {
	case ir.OpMul: // one of the pitches is zero
		pitch = e.Op(ir.OpAdd, e.Op(ir.OpMul, pitch, y), e.Op(ir.OpMul, itsPitch, base))
	case ir.OpShl:
		pitch = e.Op(ir.OpShl, pitch, y)
	default:
		pitch = e.Op(v.Op, pitch, itsPitch)
	}
	return e.Op(v.Op, base, y), pitch
}

// A table is where the pieces of a cluster are to be read or written.
type table struct{ address, pitch, staged *ir.Value }

// findRows returns the rows of c themselves, if the condition also holds and all of them are
// in bounds, idle or not. Otherwise it runs slow, if there is one, and returns the table at stage
// in the frame.
func (e *emitter) findRows(c *cluster, also *ir.Value, stage int64, slow func()) table {
	const pitchBits = 40 // so that the span cannot overflow
	p, f := e.placeOf(c), form{guard: also}
	offset, pitch := e.pitchOf(c.index, &f)
	offset = e.Imm(ir.OpAdd, offset, c.start)
	// Only the offset changes along a row, so the rest is computed before its loop.
	span := e.Imm(ir.OpMul, pitch, e.lastLane(c))
	limit := e.Imm(ir.OpMaxS, e.Op(ir.OpSub, e.limit(p, c.size), e.Unary(ir.OpAbs, span)), 0)
	modest := e.Imm(ir.OpEq, e.Imm(ir.OpShrU, e.Unary(ir.OpAbs, pitch), pitchBits), 0)
	limit = e.Select(modest, limit, e.Int(ir.I64, 0))

	ways := e.fork()
	e.requireEach(f.guard, ways.slow, 3)
	e.require(e.Op(ir.OpLtU, e.Op(ir.OpAdd, offset, e.Imm(ir.OpMinS, span, 0)), limit), ways.slow)
	address, step, staged := e.Let(e.Op(ir.OpAdd, p.base, offset)), e.Let(pitch), e.Let(e.Bool(false))
	e.Jump(ways.end)
	e.Block = ways.slow
	if slow != nil {
		slow()
	}
	e.Set(address, e.inFrame(stage))
	e.Set(step, e.Int(ir.I64, c.size))
	e.Set(staged, e.Bool(true))
	e.join(ways)
	return table{e.Get(address), e.Get(step), e.Get(staged)}
}

// stage returns the address of a lane's piece in the frame, which is in the temporaries for results.
func (e *emitter) stage(c *cluster, lane *ir.Value) *ir.Value {
	e.Temp(resultTemps - 1)
	return e.Op(ir.OpAdd, e.inTemp(0), e.Imm(ir.OpMul, lane, c.size))
}

// copyLanes moves the piece of each running lane between its row and the frame.
func (e *emitter) copyLanes(c *cluster) {
	e.eachAddress(c, func(l *lane, from *ir.Value) {
		to := e.stage(c, l.index)
		if c.writes() {
			from, to = to, from
		}
		cell, t := unsignedCells[min(c.size, 8)], ir.I32
		if cell == ir.B64 {
			t = ir.I64
		}
		for at := int64(0); at < c.size; at += 8 {
			last := min(at, c.size-cell.Size()) // the words of an odd number overlap
			e.Write(cell, e.Imm(ir.OpAdd, to, last), e.Read(t, cell, e.Imm(ir.OpAdd, from, last), 0), 0)
		}
	})
}

// loadRows returns the pieces of c.
func (e *emitter) loadRows(c *cluster) []*ir.Value {
	t := e.findRows(c, e.Bool(true), e.Temp(0), func() { e.copyLanes(c) })
	each, n := c.pieces()
	rows := ir.Rows{Count: n, Cell: each.cell}
	if s := e.indexShape(c); s.Kind != shape.Varying {
		rows.Stride = int32(s.Stride)
	}
	columns := e.readRows(rows, t.address, t.pitch)
	columns[0] = e.Extend(rows.Cell, columns[0])
	return columns
}

func (e *emitter) storeRows(c *cluster) {
	words := e.pack(c, e.vector)
	t := e.findRows(c, e.all(e.mask), e.Temp(0), nil)
	rows := ir.Rows{Count: len(words), Cell: ir.CellOf(words[0].Type)}
	e.Emit(ir.OpWriteRows, ir.Void, rows.Aux(), lists.Concat([]*ir.Value{t.address}, words, []*ir.Value{t.pitch})...)
	e.If(t.staged, func() {
		e.Block.Cold = true
		e.copyLanes(c)
	})
}
