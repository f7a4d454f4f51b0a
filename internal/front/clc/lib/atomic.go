package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// Every atomic operation is sequentially consistent, which satisfies any order
// and scope that a call names.
func (t table) addAtomic() {
	const words = ints32 | ints64
	const values = words | single | 1<<types.Double
	classic := func(name, sig string, kinds kindSet, emit emitter) {
		t.add("atomic_"+name, sig, kinds, emit)
		t.add("atom_"+name, sig, kinds, emit)
	}
	c11 := func(name, sig, orders string, kinds kindSet, emit emitter) {
		t.add("atomic_"+name, sig, kinds, emit)
		t.add("atomic_"+name+"_explicit", sig+orders+" | int", kinds, emit)
	}
	for name, emit := range map[string]emitter{
		"add": update(ir.AtomicAdd, ir.AtomicAdd),
		"and": update(ir.AtomicAnd, ir.AtomicAnd),
		"or":  update(ir.AtomicOr, ir.AtomicOr),
		"xor": update(ir.AtomicXor, ir.AtomicXor),
		"min": update(ir.AtomicMinS, ir.AtomicMinU),
		"max": update(ir.AtomicMaxS, ir.AtomicMaxU),
		"sub": atomicSub,
	} {
		classic(name, "S *S S", words, emit)
		c11("fetch_"+name, "S *S S", " int", words, emit)
	}
	exchange := update(ir.AtomicXchg, ir.AtomicXchg)
	classic("inc", "S *S", words, updateWith(ir.AtomicAdd, 1))
	classic("dec", "S *S", words, updateWith(ir.AtomicAdd, -1))
	classic("xchg", "S *S S", words|single, exchange)
	classic("cmpxchg", "S *S S S", words, func(s *site) Value {
		return Value{s.B.Atomic(ir.AtomicCmpXchg, s.pointer(0), s.args[2][0], s.args[1][0])}
	})

	t.add("atomic_init", "void *S S", values, func(s *site) Value {
		s.B.Store(cell(s.kind), s.pointer(0), s.args[1][0], 0)
		return nil
	})
	c11("load", "S &S", " int", values, func(s *site) Value {
		return Value{s.B.Load(irType(s.kind), cell(s.kind), s.pointer(0), ir.Volatile|ir.Atomic)}
	})
	c11("store", "void *S S", " int", values, discard(exchange))
	c11("exchange", "S *S S", " int", values, exchange)
	c11("compare_exchange_strong", "bool *S *S S", " int int", values, compareExchange)
	c11("compare_exchange_weak", "bool *S *S S", " int int", values, compareExchange)
	c11("flag_clear", "void *S", " int", ints32, discard(updateWith(ir.AtomicXchg, 0)))
	c11("flag_test_and_set", "bool *S", " int", ints32, func(s *site) Value {
		return truth(s.B, s.B.Imm(ir.OpNe, updateWith(ir.AtomicXchg, 1)(s)[0], 0))
	})
}

func update(signed, unsigned ir.AtomicOp) emitter {
	return func(s *site) Value {
		op, x := unsigned, s.args[1][0]
		if s.kind.IsSigned() {
			op = signed
		}
		return Value{as(s.B, x.Type, s.B.Atomic(op, s.pointer(0), asInt(s.B, x)))}
	}
}

func updateWith(op ir.AtomicOp, n int64) emitter {
	return func(s *site) Value { return Value{s.B.Atomic(op, s.pointer(0), s.B.Int(irType(s.kind), n))} }
}

func atomicSub(s *site) Value {
	b, x := s.B, s.args[1][0]
	return Value{b.Atomic(ir.AtomicAdd, s.pointer(0), b.Op(ir.OpSub, b.Int(x.Type, 0), x))}
}

func compareExchange(s *site) Value {
	b, desired := s.B, asInt(s.B, s.args[2][0])
	expected := b.Load(desired.Type, cell(s.kind), s.pointer(1), 0)
	old := b.Atomic(ir.AtomicCmpXchg, s.pointer(0), desired, expected)
	same := b.Op(ir.OpEq, old, expected)
	b.If(b.Not(same), func() { b.Store(cell(s.kind), s.pointer(1), old, 0) })
	return truth(b, same)
}

func discard(f emitter) emitter {
	return func(s *site) Value {
		f(s)
		return nil
	}
}
