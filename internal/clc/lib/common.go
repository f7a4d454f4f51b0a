package lib

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/mathgen"
)

func (t table) addCommon() {
	t.add("degrees", "T T", floats, unary(mathgen.Gen.Degrees))
	t.add("radians", "T T", floats, unary(mathgen.Gen.Radians))
	t.add("sign", "T T", floats, unary(mathgen.Gen.Sign))
	t.add("min", "T T T", floats, binary(mathgen.Gen.Min))
	t.add("max", "T T T", floats, binary(mathgen.Gen.Max))
	t.add("step", "T T T", floats, binary(mathgen.Gen.Step))
	t.add("clamp", "T T T T", floats, ternary(mathgen.Gen.Clamp))
	t.add("mix", "T T T T", floats, ternary(mathgen.Gen.Mix))
	t.add("smoothstep", "T T T T", floats, ternary(mathgen.Gen.Smoothstep))
}

func (t table) addGeometric() {
	add := func(name, sig string, kinds kindSet, lanes laneSet, f func(g mathgen.Gen, x, y Value) Value) {
		t.addForm(name, form{sig, kinds, lanes, widened(func(s *site) Value {
			vector := func(a int) Value { return s.each(func(i int) *ir.Value { return s.lane(a, i) }) }
			return f(s.math(), vector(0), vector(len(s.args)-1))
		})})
	}
	const upToFour = 1<<1 | 1<<2 | 1<<3 | 1<<4
	add("dot", "S T T", floats, upToFour, func(g mathgen.Gen, x, y Value) Value { return Value{g.Dot(x, y)} })
	add("cross", "T T T", floats, 1<<3|1<<4, mathgen.Gen.Cross)
	add("length", "S T", floats, upToFour, func(g mathgen.Gen, x, _ Value) Value { return Value{g.Length(x)} })
	add("distance", "S T T", floats, upToFour, func(g mathgen.Gen, x, y Value) Value { return Value{g.Distance(x, y)} })
	add("normalize", "T T", floats, upToFour, func(g mathgen.Gen, x, _ Value) Value { return g.Normalize(x) })
	add("fast_length", "S T", single, upToFour, func(g mathgen.Gen, x, _ Value) Value { return Value{g.Relaxed().Length(x)} })
	add("fast_distance", "S T T", single, upToFour, func(g mathgen.Gen, x, y Value) Value { return Value{g.Relaxed().Distance(x, y)} })
	add("fast_normalize", "T T", single, upToFour, func(g mathgen.Gen, x, _ Value) Value { return g.Relaxed().Normalize(x) })
}

func unary(f func(g mathgen.Gen, x *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0]) }))
}

func binary(f func(g mathgen.Gen, x, y *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1]) }))
}

func ternary(f func(g mathgen.Gen, x, y, z *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1], x[2]) }))
}

// direct emits the one operation that a function is.
func direct(op ir.Op) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return s.B.Op(op, x...) }))
}
