package lib

import "github.com/cleat-go/cleat/internal/ir"

// update combines the object with the second argument.
type update struct{ signed, unsigned ir.AtomicOp }

func (u update) emit(s *site) Value {
	op, x := u.unsigned, s.args[1][0]
	if s.kind.IsSigned() {
		op = u.signed
	}
	return Value{s.B.Recast(s.atomic(op, asInt(s.B, x)), x.Type)}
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
	seen := b.Let(s.atomicRead(x.Type.Int(), ir.Sync{Order: ir.Relaxed, Scope: s.atomicSync().Scope}))
	b.DoWhile(func() *ir.Value {
		expected := b.Get(seen)
		desired := u.floating(s.math(), b.Recast(expected, x.Type), x)
		found := s.atomic(ir.AtomicCmpXchg, asInt(b, desired), expected)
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
	return Value{s.atomic(u.op, s.B.Int(Types[s.kind], u.n))}
}

func cmpxchg(s *site) Value {
	return Value{s.atomic(ir.AtomicCmpXchg, s.args[2][0], s.args[1][0])}
}

func atomicInit(s *site) Value {
	s.B.StoreIn(natural(s.kind), Cells[s.kind], s.pointer(0), s.args[1][0], 0)
	return nil
}

func atomicLoad(s *site) Value {
	return Value{s.atomicRead(Types[s.kind], s.atomicSync())}
}

func testAndSet(s *site) Value {
	return truth(s.B, s.B.Imm(ir.OpNe, updateWith{ir.AtomicXchg, 1}.emit(s)[0], 0))
}

func atomicSub(s *site) Value {
	b, x := s.B, s.args[1][0]
	return Value{s.atomic(ir.AtomicAdd, b.Op(ir.OpSub, b.Int(x.Type, 0), x))}
}

// compareExchange is C11's, which stores what it finds instead of the expected value.
func compareExchange(s *site) Value {
	b, desired := s.B, asInt(s.B, s.args[2][0])
	expected := b.LoadIn(natural(s.kind), desired.Type, Cells[s.kind], s.pointer(1), 0)
	old := s.atomic(ir.AtomicCmpXchg, desired, expected)
	same := b.Op(ir.OpEq, old, expected)
	// No other item can tell if a private variable is given the value that it has.
	r := b.Func.RegionOf(expected)
	isOwn := r != nil && r.PerItem()
	b.If(b.Op(ir.OpOr, b.Not(same), b.Bool(isOwn)), func() { b.StoreIn(natural(s.kind), Cells[s.kind], s.pointer(1), old, 0) })
	return truth(b, same)
}
