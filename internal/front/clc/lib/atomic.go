package lib

import "github.com/cleat-go/cleat/internal/ir"

// Every atomic operation is sequentially consistent, which satisfies any order
// and scope that a call names.

// update combines the object with the second argument.
type update struct{ signed, unsigned ir.AtomicOp }

func (u update) emit(s *site) Value {
	op, x := u.unsigned, s.args[1][0]
	if s.kind.IsSigned() {
		op = u.signed
	}
	return Value{s.B.Recast(s.B.Atomic(op, s.pointer(0), asInt(s.B, x)), x.Type)}
}

// byObject is an update that floating objects have too.
type byObject struct {
	integer  emitter
	floating binary // of the old value and the argument
}

// emit retries a compare-and-swap with the value that it last saw. That is how an
// engine knows a loop which waits for no other item.
func (u byObject) emit(s *site) Value {
	if !s.kind.IsFloat() {
		return u.integer.emit(s)
	}
	b, x := s.B, s.args[1][0]
	seen := b.Let(b.Load(x.Type.Int(), Cells[s.kind], s.pointer(0), ir.Volatile|ir.Atomic))
	b.DoWhile(func() *ir.Value {
		expected := b.Get(seen)
		desired := u.floating(s.math(), b.Recast(expected, x.Type), x)
		found := b.Atomic(ir.AtomicCmpXchg, s.pointer(0), asInt(b, desired), expected)
		b.Set(seen, found)
		return b.Op(ir.OpNe, found, expected)
	})
	return Value{b.Recast(b.Get(seen), x.Type)}
}

func floatSum(g gen, x, y *ir.Value) *ir.Value        { return g.B.Op(ir.OpFAdd, x, y) }
func floatDifference(g gen, x, y *ir.Value) *ir.Value { return g.B.Op(ir.OpFSub, x, y) }

// updateWith combines the object with a constant.
type updateWith struct {
	op ir.AtomicOp
	n  int64
}

func (u updateWith) emit(s *site) Value {
	return Value{s.B.Atomic(u.op, s.pointer(0), s.B.Int(Types[s.kind], u.n))}
}

func cmpxchg(s *site) Value {
	return Value{s.B.Atomic(ir.AtomicCmpXchg, s.pointer(0), s.args[2][0], s.args[1][0])}
}

func atomicInit(s *site) Value {
	s.B.Store(Cells[s.kind], s.pointer(0), s.args[1][0], 0)
	return nil
}

func atomicLoad(s *site) Value {
	return Value{s.B.Load(Types[s.kind], Cells[s.kind], s.pointer(0), ir.Volatile|ir.Atomic)}
}

func testAndSet(s *site) Value {
	return truth(s.B, s.B.Imm(ir.OpNe, updateWith{ir.AtomicXchg, 1}.emit(s)[0], 0))
}

func atomicSub(s *site) Value {
	b, x := s.B, s.args[1][0]
	return Value{b.Atomic(ir.AtomicAdd, s.pointer(0), b.Op(ir.OpSub, b.Int(x.Type, 0), x))}
}

// compareExchange is C11's, which stores what it finds instead of the expected value.
func compareExchange(s *site) Value {
	b, desired := s.B, asInt(s.B, s.args[2][0])
	expected := b.Load(desired.Type, Cells[s.kind], s.pointer(1), 0)
	old := b.Atomic(ir.AtomicCmpXchg, s.pointer(0), desired, expected)
	same := b.Op(ir.OpEq, old, expected)
	b.If(b.Not(same), func() { b.Store(Cells[s.kind], s.pointer(1), old, 0) })
	return truth(b, same)
}
