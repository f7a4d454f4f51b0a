package lib

import "github.com/cleat-go/cleat/internal/ir"

func (t table) addCommon() {
	t.add("degrees", "T T", floats, unary(gen.Degrees))
	t.add("radians", "T T", floats, unary(gen.Radians))
	t.add("sign", "T T", floats, unary(gen.Sign))
	t.add("min", "T T T", floats, binary(gen.Min))
	t.add("max", "T T T", floats, binary(gen.Max))
	t.add("step", "T T T", floats, binary(gen.Step))
	t.add("clamp", "T T T T", floats, ternary(gen.Clamp))
	t.add("mix", "T T T T", floats, ternary(gen.Mix))
	t.add("smoothstep", "T T T T", floats, ternary(gen.Smoothstep))
}

func (t table) addGeometric() {
	add := func(name, sig string, kinds kindSet, lanes laneSet, f func(g gen, x, y Value) Value) {
		t.addForm(name, form{sig, kinds, lanes, widened(func(s *site) Value {
			return f(s.math(), s.vector(0, s.n), s.vector(len(s.args)-1, s.n))
		})})
	}
	const upToFour = 1<<1 | 1<<2 | 1<<3 | 1<<4
	add("dot", "S T T", floats, upToFour, func(g gen, x, y Value) Value { return Value{g.Dot(x, y)} })
	add("cross", "T T T", floats, 1<<3|1<<4, gen.Cross)
	add("length", "S T", floats, upToFour, func(g gen, x, _ Value) Value { return Value{g.Length(x)} })
	add("distance", "S T T", floats, upToFour, func(g gen, x, y Value) Value { return Value{g.Length(g.Difference(x, y))} })
	add("normalize", "T T", floats, upToFour, func(g gen, x, _ Value) Value { return g.Normalize(x) })
	add("fast_length", "S T", single, upToFour, func(g gen, x, _ Value) Value { return Value{g.FastLength(x)} })
	add("fast_distance", "S T T", single, upToFour, func(g gen, x, y Value) Value { return Value{g.FastLength(g.Difference(x, y))} })
	add("fast_normalize", "T T", single, upToFour, func(g gen, x, _ Value) Value { return g.FastNormalize(x) })
}

func unary(f func(g gen, x *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0]) }))
}

func binary(f func(g gen, x, y *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1]) }))
}

func ternary(f func(g gen, x, y, z *ir.Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1], x[2]) }))
}

// direct emits the one operation that a function is.
func direct(op ir.Op) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value { return s.B.Op(op, x...) }))
}
