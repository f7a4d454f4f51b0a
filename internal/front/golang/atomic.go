package golang

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// An update is an atomic operation.
type update struct {
	// native is the function of OpenCL, after atomic_, that does it to an integer.
	native string
	// apply gives the new value, for private memory and for floats.
	apply func(k *kernel, old value, operands []value) value
	// result gives what Go returns, if not the old value.
	result func(k *kernel, old value, operands []value) value
}

func applying(op token.Token) func(*kernel, value, []value) value {
	return func(k *kernel, old value, operands []value) value { return k.binary(op, old, operands[0]) }
}

func keeping(op token.Token) func(*kernel, value, []value) value {
	return func(k *kernel, old value, operands []value) value { return k.extreme(op, old, operands[0]) }
}

func replacing(_ *kernel, _ value, operands []value) value { return operands[0] }

func swapping(k *kernel, old value, operands []value) value {
	return expression(old.typ, fmt.Sprintf("%s ? %s : %s", k.equal(old, operands[0]).c, operands[1].c, old.c))
}

func init() {
	add := update{"add", applying(token.ADD), applying(token.ADD)}
	for _, typ := range []string{"Int32", "Uint32", "Int64", "Uint64", "Uintptr"} {
		for name, u := range map[string]update{
			"Add": add, "And": {"and", applying(token.AND), nil}, "Or": {"or", applying(token.OR), nil},
			"Swap": {"xchg", replacing, nil}, "Store": {"xchg", replacing, nil},
			"CompareAndSwap": {"cmpxchg", swapping, applying(token.EQL)},
		} {
			intrinsics["sync/atomic."+name+typ] = u.intrinsic
		}
		intrinsics["sync/atomic.Load"+typ] = func(k *kernel, results *types.Tuple, args []value) []value {
			return add.intrinsic(k, results, []value{args[0], k.zero(elemOf(args[0].typ))})
		}
	}
	intrinsics[kernPath+".AtomicAdd"] = add.intrinsic
	intrinsics[kernPath+".AtomicMin"] = update{"min", keeping(token.LSS), nil}.intrinsic
	intrinsics[kernPath+".AtomicMax"] = update{"max", keeping(token.GTR), nil}.intrinsic
}

func (u update) intrinsic(k *kernel, results *types.Tuple, args []value) []value {
	p, operands := k.dereference(args[0]), args[1:]
	old := k.copyOf("old", k.zero(p.typ))
	for _, s := range p.spots {
		k.when(s.when, func() { u.at(k, s.value, old, operands) })
	}
	if results.Len() == 0 {
		return nil
	}
	seen := k.stable(expression(p.typ, "go_observed("+old.c+")"))
	if u.result != nil {
		return []value{u.result(k, seen, operands)}
	}
	return []value{seen}
}

// at updates one spot, and leaves its earlier value in old.
func (u update) at(k *kernel, spot, old value, operands []value) {
	// Go's atomics order all other accesses. Only a kernel that uses the result of one can
	// tell, so the fences are defined under the name that marks such a use.
	fence := func() { k.emit(code.Define, "go_observed", "go_fence();") }
	shared := k.nested(func() {
		fence()
		if is(spot.typ, types.IsFloat) {
			u.retry(k, spot, old, operands)
		} else {
			call := fmt.Sprintf("go_atomic_%s%d(&%s", u.native, bitsOf(spot.typ), spot.c)
			for _, x := range operands {
				call += ", " + x.c
			}
			k.effect("%s = %s);", old.c, call)
		}
		fence()
	})
	alone := k.nested(func() {
		k.assign(old, spot)
		k.assign(spot, u.apply(k, old, operands))
	})
	s := k.emit(code.Block, "", "if (1)")
	k.afterFlow(func() {
		s.Body = shared
		if spot.home.isNil() || spot.home.space == private { // OpenCL has no atomics there, and needs none
			s.Body = alone
		}
	})
}

// retry updates a float by comparing and swapping its bits. The first try guesses zero.
func (u update) retry(k *kernel, spot, old value, operands []value) {
	word := types.Typ[types.Uint32]
	if bitsOf(spot.typ) == 64 {
		word = types.Typ[types.Uint64]
	}
	seen, expected, done := k.copyOf("seen", k.zero(word)), k.newVariable("expected", word), k.newLabel("done")
	s := k.emit(code.Loop, "", "for (;;)")
	s.Body = k.nested(func() {
		k.assign(expected, seen)
		k.assign(old, expression(old.typ, fmt.Sprintf("as_%s(%s)", k.ctype(old.typ), expected.c)))
		next := u.apply(k, old, operands)
		swap := k.effect("")
		k.afterFlow(func() {
			swap.Text = fmt.Sprintf("%s = go_atomic_cmpxchg%d((%s %s *)&%s, %s, as_%[4]s(%[7]s));",
				seen.c, bitsOf(word), spaceOf(spot.home).keyword, k.ctype(word), spot.c, expected.c, next.c)
		})
		k.when(seen.c+" == "+expected.c, func() { k.jump(done) })
	})
	k.mark(done)
}
