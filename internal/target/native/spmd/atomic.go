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
	update := func(l lane, operands ...*ir.Value) *ir.Value {
		old := e.Let(e.Int(t, 0))
		e.checked(c, l, func(address *ir.Value) { e.Set(old, e.update(c, address, operands)) })
		return e.Get(old)
	}
	operands := func(l lane) (all []*ir.Value) {
		for _, x := range v.Args[2:] {
			all = append(all, l.value(x))
		}
		return all
	}
	if e.Lanes == 1 {
		e.define(v, update(e.firstLane(), operands(e.firstLane())...))
		return
	}
	// The lanes' results are collected in the first temporary.
	keep := func(l lane, x *ir.Value) {
		if e.uses[v.ID] > 0 {
			e.Write(v.Cell(), e.element(e.Temp(0), t, l.index), x, 0)
		}
	}
	combines := op != ir.OpInvalid && e.sameAddress(c) && !e.spec.Lenient
	if !combines {
		e.remark("atomic: work-items update one at a time")
		e.whereChanging(c, func() {
			e.eachLane(func(l lane) { keep(l, update(l, operands(l)...)) }, append([]*ir.Value{c.region, c.index}, v.Args[2:]...)...)
		})
		e.define(v, e.readBack(t.Vector(), e.inFrame(e.Temp(0))))
		return
	}
	counts := op == ir.OpAdd && e.uses[v.ID] == 0 && e.an.Uniform(v.Args[2])
	if counts {
		running := e.Recast(e.Unary(ir.OpPopcount, e.bitsOf(e.mask)), t)
		update(e.firstLane(), e.Op(ir.OpMul, e.base(v.Args[2]), running))
		return
	}
	old := update(e.firstLane(), e.across(op, v.Args[2], keep))
	e.define(v, e.Op(op, e.Splat(old), e.readBack(t.Vector(), e.inFrame(e.Temp(0)))))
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
	seen := e.gather(c, e.place(e.base(c.region), true))[0]
	changes := e.Op(ir.OpNe, e.updated(v.AtomicOp(), seen, e.vector(v.Args[2]), e.vector(v.Last())), seen)
	e.spill(0, seen)
	lanes := e.Op(ir.OpAnd, e.lanesOf(running), changes)
	e.mask = &mask{vector: lanes, bits: e.Emit(ir.OpMaskBits, ir.I64, 0, lanes)}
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

// across combines the running lanes of the source value x. It tells before what
// each lane's predecessors come to.
func (e *emitter) across(op ir.Op, x *ir.Value, before func(lane, *ir.Value)) *ir.Value {
	total := e.Let(e.Int(x.Type, opt.Identity(op, x.Type)))
	e.eachLane(func(l lane) {
		before(l, e.Get(total))
		e.Set(total, e.Op(op, e.Get(total), l.value(x)))
	}, x)
	return e.Get(total)
}

// update changes the integer at a checked address and returns its old value.
// One thread runs a group, so memory in the frame needs no lock; nor does its
// own copy of a tally.
func (e *emitter) update(c *cluster, address *ir.Value, operands []*ir.Value) *ir.Value {
	kind, x := c.leader.AtomicOp(), operands[0]
	t, cell := x.Type, ir.CellOf(x.Type)
	locked := func(kind ir.AtomicOp, operands ...*ir.Value) *ir.Value {
		return e.Emit(ir.OpUpdate, t, ir.AtomicAux(kind, t), append([]*ir.Value{address}, operands...)...)
	}
	alone := c.region.IsConst() && (e.Homes[c.region.Aux].Offset != 0 || e.spec.Own[c.region.Aux])
	if kind == ir.AtomicAdd && !alone {
		return locked(kind, x)
	}
	seen := e.Read(t, cell, address, ir.Volatile)
	next := func(old *ir.Value) *ir.Value { return e.updated(kind, old, x, operands[len(operands)-1]) }
	if alone {
		e.Write(cell, address, next(seen), 0)
		return seen
	}
	// An update that would change nothing is just the read.
	old := e.Let(seen)
	e.If(e.Op(ir.OpNe, next(seen), seen), func() {
		if kind == ir.AtomicXchg {
			e.Set(old, locked(kind, x))
			return
		}
		e.DoWhile(func() *ir.Value {
			expected := e.Get(old)
			found := locked(ir.AtomicCmpXchg, next(expected), expected)
			e.Set(old, found)
			return e.Op(ir.OpNe, found, expected)
		})
	})
	return e.Get(old)
}
