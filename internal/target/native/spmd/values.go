package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// form is how a source value is held in the output. One with a shape has a base
// and a guard, and its vector is built again wherever it is needed.
type form struct {
	base, guard *ir.Value
	vector      *ir.Value
	builtIn     *ir.Block // the only block that may use the vector, if not nil
}

// laneType returns the output type for one lane of a source type.
func laneType(t ir.Type) ir.Type {
	if t == ir.Reg {
		return ir.I32
	}
	return t
}

func (e *emitter) form(v *ir.Value) *form {
	f := &e.forms[v.ID]
	if v.Block == nil && f.base == nil {
		f.base, f.guard = e.out.Import(v), e.Bool(true)
		if v.Type == ir.Reg {
			f.base = e.out.Const(ir.I32, v.Aux)
		}
	}
	return f
}

// deferredValues marks the 64-bit arithmetic of varying offsets. It is built
// only on demand, since most accesses get by with 32 bits of it.
func (a *analysis) deferredValues(f *ir.Func) []bool {
	deferred := make([]bool, f.NumValues())
	var mark func(v *ir.Value, depth int)
	mark = func(v *ir.Value, depth int) {
		switch op := v.Op; {
		case depth == 0 || v.Type != ir.I64 || deferred[v.ID] || a.shape(v).kind != varying:
		case op == ir.OpSExt || op == ir.OpZExt:
			deferred[v.ID] = true
		case op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || v.HasImm(ir.OpShl):
			deferred[v.ID] = true
			mark(v.Args[0], depth-1)
			mark(v.Args[1], depth-1)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op.IsAccess() {
				mark(v.Args[1], 6)
			}
		}
	}
	// A long chain of them would be built again for each link.
	length := make([]uint8, f.NumValues())
	for _, b := range a.Order {
		for _, v := range b.Values {
			if deferred[v.ID] {
				n := 1 + max(length[v.Args[0].ID], length[v.Args[len(v.Args)-1].ID])
				if deferred[v.ID] = n <= 8; deferred[v.ID] {
					length[v.ID] = n
				}
			}
		}
	}
	return deferred
}

func (e *emitter) splat(x *ir.Value) *ir.Value { return e.Emit(ir.OpSplat, x.Type.Vector(), 0, x) }

// vector returns all lanes of a source value.
func (e *emitter) vector(v *ir.Value) *ir.Value {
	f := e.form(v)
	if f.vector != nil && (f.builtIn == nil || f.builtIn == e.Block) {
		return f.vector
	}
	if s := e.an.shape(v); s.kind != exact {
		f.vector = e.apply(v, laneType(v.Type).Vector(), e.vector)
	} else if f.vector = e.splat(f.base); s.stride != 0 {
		f.vector = e.Op(ir.OpAdd, f.vector, e.out.Ramp(f.vector.Type, s.stride))
	}
	f.builtIn = e.Block
	return f.vector
}

// apply emits the pure operation of v on the counterparts of its arguments.
func (e *emitter) apply(v *ir.Value, t ir.Type, counterpart func(*ir.Value) *ir.Value) *ir.Value {
	var args [3]*ir.Value
	for i, x := range v.Args {
		args[i] = counterpart(x)
	}
	if v.Op == ir.OpBitcast && args[0].Type == t {
		return args[0]
	}
	return e.Emit(v.Op, t, v.Aux, args[:len(v.Args)]...)
}

// define records the base or the vector of a source value.
func (e *emitter) define(v, x *ir.Value) {
	if x.Type.IsVector() {
		e.forms[v.ID] = form{vector: x}
	} else {
		e.forms[v.ID] = form{base: x, guard: e.Bool(true)}
	}
}

func (e *emitter) value(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi || op == ir.OpLeave:
		e.define(v, e.Get(e.vars[v]))
	case op == ir.OpItem:
		e.define(v, e.item[v.Aux&3])
	case op == ir.OpRestore:
		e.define(v, e.restoreSlot(v))
	case op == ir.OpKeep:
		e.keepSlot(v, v.Args[0])
	case op == ir.OpAcross:
		e.define(v, e.across(ir.Op(v.Aux), v.Args[0], func(lane, *ir.Value) {}))
	case op == ir.OpFence:
		e.Emit(ir.OpFence, ir.Void, 0)
	case op.IsAccess():
		e.access(v)
	case e.an.shape(v).kind != varying:
		e.forms[v.ID] = e.scalarForm(v)
	case !e.deferred[v.ID]:
		e.define(v, e.vector(v))
	}
}

// scalarForm computes the base and the guard of v by its rule.
func (e *emitter) scalarForm(v *ir.Value) form {
	s, t := e.an.shape(v), laneType(v.Type)
	base := func(x *ir.Value) *ir.Value { return e.form(x).base }
	f := form{base: e.apply(v, t, base), guard: e.Bool(true)}
	need := func(c *ir.Value) { f.guard = e.Op(ir.OpAnd, f.guard, c) }
	for _, x := range v.Args {
		need(e.form(x).guard)
	}
	switch s.rule {
	case plain:
		if v.HasImm(ir.OpAnd) && t.IsInt() && v.Args[1].Aux>>e.an.shape(v.Args[0]).zeros == 0 {
			f.base = e.Int(t, 0) // as for a local id, when a vector is a row of the group
		}
		return f
	case picksTrue:
		need(base(v.Args[0]))
		f.base = base(v.Args[1])
		return f
	case picksFalse:
		need(e.Not(base(v.Args[0])))
		f.base = base(v.Args[2])
		return f
	}
	x, u := v.Args[0], v.Args[len(v.Args)-1]
	if e.an.shape(x).stride == 0 {
		x, u = u, x
	}
	span := e.an.span(e.an.shape(x))
	first, last := base(x), e.Imm(ir.OpAdd, base(x), span)
	low, high, order := first, last, orderOf(v.Op)
	if span < 0 {
		low, high = last, first
	}
	atEnd := func() *ir.Value {
		return e.apply(v, t, func(y *ir.Value) *ir.Value { return map[bool]*ir.Value{true: last, false: base(y)}[y == x] })
	}
	laneBits, _ := e.an.laneBits(e.an.shape(x))
	switch s.rule {
	case signed:
		f.base = e.Convert(ir.OpSExt, t, first)
		return f
	case lowZeros:
		need(e.Imm(ir.OpEq, e.Imm(ir.OpAnd, base(u), laneBits), 0))
		return f
	case lowOnes:
		need(e.Imm(ir.OpEq, e.Imm(ir.OpAnd, base(u), laneBits), laneBits))
		return f
	case constant:
		if t == ir.Bool {
			need(e.Not(e.Op(ir.OpXor, f.base, atEnd())))
		} else {
			need(e.Op(ir.OpEq, f.base, atEnd()))
		}
	case steady:
		need(e.Imm(ir.OpEq, e.Op(ir.OpSub, atEnd(), f.base), span))
	case unclamped:
		if f.base = first; v.Op == ir.OpMinS || v.Op == ir.OpMinU {
			need(e.Op(order, high, base(u)))
		} else {
			need(e.Op(order, base(u), low))
		}
	}
	if order == ir.OpLeU || !e.an.safeFromWrap(x, false) {
		need(e.Op(order, low, high))
	}
	return f
}

// orderOf returns the comparison that reads numbers as op does.
func orderOf(op ir.Op) ir.Op {
	switch op {
	case ir.OpZExt, ir.OpLtU, ir.OpLeU, ir.OpMinU, ir.OpMaxU, ir.OpDivU, ir.OpRemU, ir.OpShrU, ir.OpAnd:
		return ir.OpLeU
	}
	return ir.OpLeS
}

// storable returns x in a type that memory can hold.
func (e *emitter) storable(x *ir.Value) *ir.Value {
	if x.Type.Elem() != ir.Bool {
		return x
	}
	t := ir.I32.Like(x.Type)
	return e.Select(x, e.Int(t, -1), e.Int(t, 0))
}

// readBack reads a t that was written as storable returned it.
func (e *emitter) readBack(t ir.Type, address *ir.Value) *ir.Value {
	if t.Elem() == ir.Bool {
		return e.Imm(ir.OpLtS, e.read(ir.I32.Like(t), ir.B32, address, 0), 0)
	}
	return e.read(t, ir.CellOf(t), address, 0)
}

// element returns the address of element i of an array of t in the frame.
func (e *emitter) element(offset int64, t ir.Type, i *ir.Value) *ir.Value {
	return e.Op(ir.OpAdd, e.frame(offset), e.Imm(ir.OpMul, opt.Recast(e.Builder, i, ir.I64), ir.CellOf(t).Size()))
}

func (e *emitter) restoreSlot(v *ir.Value) *ir.Value {
	s := e.slots[v.Aux]
	if s.shared {
		return e.restore[v.Aux]
	}
	return e.readBack(e.heldType(v), e.element(s.offset, s.typ, e.item[inGroup]))
}

// keepSlot needs no mask: lanes that are elsewhere make the barrier a fault.
func (e *emitter) keepSlot(v, x *ir.Value) {
	s := e.slots[v.Aux]
	switch {
	case s.shared && e.an.shape(x).uniform():
		e.Set(e.shared[v.Aux], e.form(x).base)
	case s.shared:
		lanes := e.vector(x)
		first := e.readBack(laneType(x.Type), e.frame(e.spill(0, lanes)))
		e.Set(e.shared[v.Aux], first)
		if v.Aux == nextSlot {
			others := &mask{vector: e.Op(ir.OpAnd, e.lanesOf(e.mask), e.Op(ir.OpNe, lanes, e.splat(first)))}
			e.divergesUnless(e.Not(e.any(others)), func() (_, _ *ir.Value) {
				bits := e.bitsOf(others)
				other := e.readBack(ir.I32, e.element(e.Temp(0), ir.I32, e.Op(ir.OpCtz, bits)))
				return bits, e.Op(ir.OpMaxS, first, other)
			})
		}
	case e.lanes == 1:
		e.write(ir.CellOf(s.typ), e.element(s.offset, s.typ, e.item[inGroup]), e.storable(e.form(x).base), 0)
	default:
		e.write(ir.CellOf(s.typ), e.element(s.offset, s.typ, e.item[inGroup]), e.storable(e.vector(x)), 0)
	}
}

// spill writes a vector to temporary i and returns its offset.
func (e *emitter) spill(i int, x *ir.Value) int64 {
	e.write(ir.CellOf(x.Type), e.frame(e.Temp(i)), e.storable(x), 0)
	return e.Temp(i)
}
