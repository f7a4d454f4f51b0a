package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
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
		f.base, f.guard = e.Func.Import(v), e.Bool(true)
		if v.Type == ir.Reg {
			f.base = e.Func.Const(ir.I32, v.Aux)
		}
	}
	return f
}

// vector returns all lanes of a source value.
func (e *emitter) vector(v *ir.Value) *ir.Value {
	f := e.form(v)
	usable := f.builtIn == nil || f.builtIn == e.Block
	if f.vector != nil && usable {
		return f.vector
	}
	if s := e.an.Shape(v); s.Kind != shape.Exact {
		f.vector = e.apply(v, laneType(v.Type).Vector(), e.vector)
	} else if s.Stride != 0 {
		f.vector = e.Op(ir.OpAdd, e.Splat(f.base), e.Func.Ramp(f.base.Type.Vector(), s.Stride))
	} else {
		f.vector = e.Splat(f.base)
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
	if v.Op == ir.OpBitcast && args[0].Type == t { // a region is an I32 here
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

// value emits a source value.
func (e *emitter) value(v *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi || op == ir.OpLeave:
		e.define(v, e.Get(e.vars[v.ID]))
	case op == ir.OpItem:
		e.define(v, e.item[v.Coordinate()])
	case op == ir.OpRestore:
		e.define(v, e.restoreSlot(v))
	case op == ir.OpKeep:
		e.keepSlot(v, v.Args[0])
	case op == ir.OpParam || op == ir.OpResult: // it has been received
	case op == ir.OpReturn:
		e.hand(v, func(int) bool { return true })
	case op == ir.OpAcross:
		e.define(v, e.reduceLanes(ir.Op(v.Aux), v.Args[0]))
	case ir.IsCollective(v):
		e.collective(v)
	case op == ir.OpFence:
		e.Emit(ir.OpFence, ir.Void, 0)
	case op == ir.OpCheck:
		e.check(v)
	case op.IsAccess():
		e.access(v)
	case e.an.Shape(v).Kind != shape.Varying:
		e.forms[v.ID] = e.scalarForm(v)
	case !e.deferred[v.ID]:
		e.define(v, e.vector(v))
	}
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
		return e.Imm(ir.OpLtS, e.Read(ir.I32.Like(t), ir.B32, address, 0), 0)
	}
	return e.Read(t, ir.CellOf(t), address, 0)
}

// element returns the address of element i of an array of t in the frame.
func (e *emitter) element(offset int64, t ir.Type, i *ir.Value) *ir.Value {
	return e.Op(ir.OpAdd, e.inFrame(offset), e.Imm(ir.OpMul, e.Recast(i, ir.I64), ir.CellOf(t).Size()))
}

// spill writes a vector to temporary i and returns its offset.
func (e *emitter) spill(i int, x *ir.Value) int64 {
	e.Write(ir.CellOf(x.Type), e.inTemp(i), e.storable(x), 0)
	return e.Temp(i)
}

//go:noinline
func (e *emitter) newVars(t ir.Type, n int) []ir.Var {
	vars := make([]ir.Var, n)
	for i := range vars {
		vars[i] = e.Func.NewVar(t)
	}
	return vars
}
