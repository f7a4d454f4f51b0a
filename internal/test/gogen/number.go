package gogen

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// constant writes a value of type t that needs no variable.
func (g *generator) constant(t *typ) string {
	if !t.isScalar() {
		return g.composite(t, g.constant)
	}
	return convert(t, g.untyped(t))
}

// untyped writes a constant that a variable of the scalar type t can be given.
func (g *generator) untyped(t *typ) string {
	switch {
	case len(t.constants) > 0 && g.chance(40):
		return pick(g, t.constants...)
	case t.kind == boolean:
		return pick(g, "true", "false")
	case t.kind == complexNumber:
		return pick(g, "0", "1", "1i", "(2.5 - 0.1i)", "(-3 + 4i)", "1e20i")
	case t.kind == float:
		return pick(g, "0", "1", "-1", "2", "0.5", "0.1", "-2.75", "(1.0 / 3)", "(7 / 2)", "1e10", "1e-40", "16777217", "math.Pi", "math.MaxFloat32")
	case g.chance(50):
		return pick(g, "0", "1", "1", "2", "3", "4", "7", "10", "'a'", "1e2", fmt.Sprint(g.IntN(128)))
	}
	width := t.bits
	if t.signed {
		width--
	}
	positive := pick(g, fmt.Sprintf("(1<<%d - 1)", width), fmt.Sprintf("(1 << %d)", g.IntN(width)), fmt.Sprintf("%#x", g.Uint64()>>(64-width)))
	if t.signed && t.bits != typeParameterBits && g.chance(50) {
		return pick(g, "-1", "-1", "-2", "-7", "-"+positive, fmt.Sprintf("(-1 << %d)", width))
	}
	return positive
}

// sameOperation writes one of the operations that integers and floats share.
func (g *generator) sameOperation(t *typ) string {
	return g.oneOf(
		choice{6, func() string { return g.binary(t, pick(g, "+", "-")) }},
		choice{1, func() string { return "(" + pick(g, "-", "-", "+") + g.expr(t) + ")" }},
		choice{2, func() string {
			args := []string{g.expr(t), g.operand(t)}
			if g.chance(25) {
				args = slices.Insert(args, 0, g.operand(t))
			}
			return pick(g, "min", "max") + "(" + strings.Join(args, ", ") + ")"
		}},
		choice{3, func() string { return convert(t, g.expr(g.someInteger())) }},
		choice{2, func() string { return g.library(t) }},
	)
}

func (g *generator) integerOperation(t *typ) string {
	return g.oneOf(
		choice{14, func() string { return g.sameOperation(t) }},
		choice{8, func() string { return g.binary(t, pick(g, "*", "*", "&", "|", "^", "&^")) }},
		choice{1, func() string { return "(^" + g.expr(t) + ")" }},
		choice{4, func() string { return fmt.Sprintf("(%s %s %s)", g.expr(t), pick(g, "/", "%"), g.divisor(t)) }},
		choice{4, func() string { return fmt.Sprintf("(%s %s %s)", g.expr(t), pick(g, "<<", ">>"), g.count()) }},
		choice{1, func() string { // the constant takes its type from afar
			return fmt.Sprintf("(%s + %d%s(%s&127))", g.expr(t), g.between(1, 127), pick(g, "<<", "<<", ">>"), g.expr(g.someInteger()))
		}},
		choice{1, func() string { return g.truncation(t) }},
		choice{2, func() string {
			p, ok := g.find(func(p place) bool { return p.typ.kind == slice })
			if !ok {
				return ""
			}
			return convert(t, pick(g, "len", "cap")+"("+p.text+")")
		}},
		choice{1, func() string { return convert(t, fmt.Sprintf("%s[%s]", someString(g), g.index(4))) }},
	)
}

// someString writes a constant of at least four bytes.
func someString(g *generator) string {
	return pick(g, `"gopher"`, `"aé世🙂"`, `"\xff\x00z\xe4\xb8"`, `"\"?\\\n"`)
}

func (g *generator) divisor(t *typ) string {
	if g.risk(25) {
		return g.expr(t)
	}
	return g.oneOf(
		choice{3, func() string { return "(" + g.expr(t) + " | 1)" }},
		choice{2, func() string { return "lib.NotZero(" + g.expr(t) + ")" }},
		choice{3, func() string {
			if x := g.untyped(t); strings.Trim(x, "-0x") != "" {
				return x
			}
			return ""
		}},
	)
}

// count writes how far to shift.
func (g *generator) count() string {
	t := g.someInteger()
	switch {
	case g.chance(30):
		return fmt.Sprint(pick(g, g.IntN(9), g.IntN(70), 7, 8, 31, 32, 63, 64))
	case !t.signed && g.chance(40), t.signed && g.risk(25):
		return g.expr(t)
	case g.chance(15):
		return "max(" + g.expr(t) + ", 0)"
	}
	return fmt.Sprintf("(%s & %d)", g.expr(t), pick(g, 7, 15, 31, 63, 127))
}

// truncation converts a float that is in the range of the integer type t.
func (g *generator) truncation(t *typ) string {
	from := pick(g, float32T, float64T)
	if g.chance(30) {
		return convert(t, "lib.Bits("+g.expr(from)+")")
	}
	if t.bits == typeParameterBits {
		return convert(t, fmt.Sprintf("lib.Within(%s, -1, 128)", g.expr(from)))
	}
	if t.signed {
		return convert(t, fmt.Sprintf("lib.Within(%s, -1<<%d, 1<<%[2]d)", g.expr(from), t.bits-1))
	}
	return convert(t, fmt.Sprintf("lib.Within(%s, -1, 1<<%d)", g.expr(from), t.bits))
}

func (g *generator) floatOperation(t *typ) string {
	return g.oneOf(
		choice{14, func() string { return g.sameOperation(t) }},
		choice{6, func() string { return convert(t, g.binary(t, pick(g, "*", "*", "/"))) }},
		choice{2, func() string { return convert(t, g.expr(pick(g, float32T, float64T))) }},
		choice{5, func() string { return convert(t, convert(float32T, g.widened())) }},
		choice{2, func() string { return "kern." + pick(g, "Sqrt", "Abs", "Floor", "Ceil") + "(" + g.expr(t) + ")" }},
		choice{2, func() string {
			p, ok := g.find(func(p place) bool { return p.typ.kind == complexNumber })
			if !ok {
				return ""
			}
			return convert(t, pick(g, "real", "imag")+"("+g.expr(p.typ)+")")
		}},
	)
}

// widened writes a float64 that is computed from narrower numbers. A translator may
// compute it without doubles, but only where that gives the same float32.
func (g *generator) widened() string {
	leaf := func() string {
		return convert(float64T, g.leaf(pick(g, float32T, float32T, float32T, float32T, int16T, int32T)))
	}
	x := leaf()
	for range g.between(1, 3) {
		x = fmt.Sprintf(pick(g,
			"(%s + %s)", "(%s - %s)", "float64(%s * %s)", "float64(%s / %s)", "min(%s, %s)", "math.Max(%s, %s)", "math.Mod(%s, %s)",
			"math.Sqrt(%[1]s)", "math.Abs(%[1]s)", "math.Floor(%[1]s)", "math.Round(%[1]s)", "(-%[1]s)",
		), x, pick(g, leaf(), leaf(), g.untyped(float64T)))
	}
	return x
}

func (g *generator) complexOperation(t *typ) string {
	return g.oneOf(
		choice{4, func() string { return g.binary(t, pick(g, "+", "-")) }},
		choice{1, func() string { return "(-" + g.expr(t) + ")" }},
		choice{2, func() string { return convert(t, fmt.Sprintf("complex(%s, %s)", g.expr(t.elem), g.operand(t.elem))) }},
		choice{1, func() string { return convert(t, g.expr(pick(g, complex64T, complex128T))) }},
		choice{1, func() string { return convert(t, "cmplx.Conj("+g.expr(complex128T)+")") }},
		choice{4, func() string {
			x, y, op := g.expr(t), g.expr(t), pick(g, "*", "*", "/")
			if runtime.GOARCH != "amd64" {
				op = "-" // elsewhere Go fuses within the product, and no conversion can stop it
			}
			return convert(t, x+" "+op+" "+y)
		}},
	)
}
