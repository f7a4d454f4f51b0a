package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// atomic emits an atomic update. Lanes that update one place are combined
// first, so that they take the cache line once.
func (e *emitter) atomic(c *cluster) {
	v := c.leader
	t, op := v.Type, v.AtomicOp().Op()
	if e.Lanes == 1 {
		e.define(v, e.updateLane(c, e.firstLane()))
		return
	}
	// The lanes' results are collected in the first temporary.
	combines := op != ir.OpInvalid && e.sameAddress(c) && !e.spec.Lenient
	if !combines {
		e.remark("atomic: work-items update one at a time")
		e.whereChanging(c, func() {
			e.eachLane(func(l *lane) { e.keepResult(l, v, e.updateLane(c, l)) }, c.region, c.index, v.Args[2], v.Last())
		})
		e.define(v, e.readBack(t.Vector(), e.inTemp(0)))
		return
	}
	counts := op == ir.OpAdd && e.uses[v.ID] == 0 && e.an.Uniform(v.Args[2])
	if counts {
		running := e.Recast(e.Unary(ir.OpPopcount, e.bitsOf(e.mask)), t)
		e.updateBy(c, e.firstLane(), e.Op(ir.OpMul, e.base(v.Args[2]), running), nil)
		return
	}
	first, total := e.firstLane(), e.Let(e.Int(t, opt.Identity(op, t)))
	e.eachLane(func(l *lane) {
		e.keepResult(l, v, e.Get(total)) // what the lanes before it come to
		e.Set(total, e.Op(op, e.Get(total), l.counterpart(v.Args[2])))
	}, v.Args[2])
	old := e.updateBy(c, first, e.Get(total), nil)
	e.define(v, e.Op(op, e.Splat(old), e.readBack(t.Vector(), e.inTemp(0))))
}

// keepResult puts x in the lane's place of the first temporary, if the update v has a use.
func (e *emitter) keepResult(l *lane, v, x *ir.Value) {
	if e.uses[v.ID] > 0 {
		e.Write(v.Cell(), e.element(e.Temp(0), v.Type, l.index), x, 0)
	}
}

// updateLane makes one lane's own update, and returns the old value.
func (e *emitter) updateLane(c *cluster, l *lane) *ir.Value {
	x := l.counterpart(c.leader.Args[2])
	if c.leader.AtomicOp() != ir.AtomicCmpXchg {
		return e.updateBy(c, l, x, nil)
	}
	return e.updateBy(c, l, x, l.counterpart(c.leader.Last()))
}

// updateBy is updateLane with any operands; see updated.
func (e *emitter) updateBy(c *cluster, l *lane, x, expected *ir.Value) *ir.Value {
	old := e.Let(e.Int(c.leader.Type, 0))
	e.checked(c, l, func(_ *lane, address *ir.Value) { e.Set(old, e.update(c, address, x, expected)) })
	return e.Get(old)
}

// whereChanging runs update for the lanes in which c may change memory. Most extremes, marks
// and claims change nothing, which one gather shows. It leaves what it saw in the first temporary.
func (e *emitter) whereChanging(c *cluster, update func()) {
	v, running := c.leader, e.mask
	oftenIdle := v.AtomicOp() != ir.AtomicAdd && v.AtomicOp() != ir.AtomicXor
	plain := c.region.IsConst() && c.index != nil && e.aligned(c) && !e.spec.Lenient
	if !oftenIdle || !plain || e.spec.Odd[c.region.Aux] || e.sameAddress(c) {
		update()
		return
	}
	seen := e.gather(c, e.placeOf(c))[0]
	changes := e.Op(ir.OpNe, e.updated(v.AtomicOp(), seen, e.vector(v.Args[2]), e.vector(v.Last())), seen)
	e.spill(0, seen)
	lanes := e.Op(ir.OpAnd, e.lanesOf(running), changes)
	e.mask = &mask{vector: lanes, bits: e.laneBits(lanes)}
	e.If(e.any(e.mask), update)
	e.mask = running
}

// updated returns what an update by x makes of old. Only a compare-and-swap has an expected value.
func (e *emitter) updated(kind ir.AtomicOp, old, x, expected *ir.Value) *ir.Value {
	switch kind {
	case ir.AtomicXchg:
		return x
	case ir.AtomicCmpXchg:
		return e.Select(e.Op(ir.OpEq, old, expected), x, old)
	}
	return e.Op(kind.Op(), old, x)
}

// update changes the integer at a checked address and returns its old value.
// One thread runs a group, so memory in the frame needs no lock; nor does its
// own copy of a tally.
func (e *emitter) update(c *cluster, address, x, expected *ir.Value) *ir.Value {
	kind, t, cell := c.leader.AtomicOp(), x.Type, ir.CellOf(x.Type)
	alone := c.region.IsConst() && (e.Homes[c.region.Aux].Offset != 0 || e.spec.Own[c.region.Aux])
	if kind == ir.AtomicAdd && !alone {
		return e.Emit(ir.OpUpdate, t, ir.AtomicAux(kind, t), address, x)
	}
	seen := e.Read(t, cell, address, ir.Volatile)
	if alone {
		e.Write(cell, address, e.updated(kind, seen, x, expected), 0)
		return seen
	}
	// An update that would change nothing is just the read.
	old := e.Let(seen)
	e.If(e.Op(ir.OpNe, e.updated(kind, seen, x, expected), seen), func() {
		if kind == ir.AtomicXchg {
			e.Set(old, e.Emit(ir.OpUpdate, t, ir.AtomicAux(kind, t), address, x))
			return
		}
		e.DoWhile(func() *ir.Value {
			last := e.Get(old)
			found := e.Emit(ir.OpUpdate, t, ir.AtomicAux(ir.AtomicCmpXchg, t), address, e.updated(kind, last, x, expected), last)
			e.Set(old, found)
			return e.Op(ir.OpNe, found, last)
		})
	})
	return e.Get(old)
}
