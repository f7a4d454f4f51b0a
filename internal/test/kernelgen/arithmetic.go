package kernelgen

import "fmt"

// cast gives an operation the type of its operands, which C may have promoted.
func cast(t typ, x string) string {
	if t.lanes == 1 && t.size < 4 {
		return fmt.Sprintf("((%v)(%s))", t, x)
	}
	return "(" + x + ")"
}

// wrapping does what may overflow in an unsigned type that is not promoted.
func (g *generator) wrapping(t typ, depth int) string {
	op := pick(g, "+", "+", "-", "*", "*", "<<")
	if t.lanes > 1 {
		return g.fill(fmt.Sprintf("as_T(as_%v(@) %s as_%[1]v(@))", t.as('u'), op), t, depth)
	}
	if t.class == 'u' && t.size >= 4 {
		return g.fill("(@ "+op+" @)", t, depth)
	}
	return g.fill(fmt.Sprintf("((T)((%v)@ %s (%[1]v)@))", typ{'u', max(t.size, 4), 1}, op), t, depth)
}

// bounded does arithmetic in t itself, on operands too small to overflow.
func (g *generator) bounded(t typ, depth int) string {
	pattern := fmt.Sprintf("(@ >> %d) %s (@ >> %[1]d)", 4*t.size+1, pick(g, "+", "-", "*"))
	return cast(t, g.fill(pick(g, pattern, pattern, "-(@ >> 1)", "(@ & (T)7) * (T)5 + (T)3"), t, depth))
}

func (g *generator) bitwise(t typ, depth int) string {
	return cast(t, g.fill(pick(g, "@ & @", "@ | @", "@ ^ @", "@ ^ @", "~@", "@ >> @", fmt.Sprint("@ >> ", g.IntN(8*t.size))), t, depth))
}

func (g *generator) division(t typ, depth int) string {
	divisors := []string{"(@ | (T)1)"}
	if t.class == 'i' {
		divisors = []string{"((@ & (T)63) + (T)1)", "((T)(-2) - (@ & (T)63))", "((@ | (T)2) & (T)(-2))", fmt.Sprintf("(T)(%d)", -g.between(2, 100))}
	}
	divisor := pick(g, pick(g, divisors...), fmt.Sprintf("(T)%d", pick(g, g.between(1, 127), 1<<g.IntN(7))))
	return cast(t, g.fill("@ "+pick(g, "/ ", "% ")+divisor, t, depth))
}

var integerBuiltins = []string{
	"min(@, @)", "max(@, @)", "clamp(@, (T)3, (T)100)", "as_T(abs((T)(@ | (T)1)))", "rotate(@, @)", "mul_hi(@, @)",
	"add_sat(@, @)", "sub_sat(@, @)", "hadd(@, @)", "rhadd(@, @)", "clz(@)", "popcount(@)", "bitselect(@, @, @)",
}

func (g *generator) integerBuiltin(t typ, depth int) string {
	pattern := pick(g, integerBuiltins...)
	if t.size == 4 && g.chance(8) {
		pattern = "mul24(@ >> 17, @ >> 17)"
	}
	if g.Builtin && g.chance(10) {
		pattern = pick(g, "as_T(abs_diff(@, @))", "mad_sat(@, @, @)", "mad_hi(@, @, @)")
	}
	return g.fill(pattern, t, depth)
}

func (g *generator) comparison(t typ, depth int) string {
	if t.lanes == 1 {
		return fmt.Sprintf("((%v)%s)", t, g.condition(depth))
	}
	from := g.anyType().by(t.lanes)
	return fmt.Sprintf("convert_%v(%s)", t, g.fill("@ "+pick(g, relations...)+" @", from, depth))
}

func (g *generator) reinterpreted(t typ, depth int) string {
	from := pick(g, scalars...)
	if t.lanes == 3 || t.bytes() < from.size || t.bytes() > 16*from.size {
		return ""
	}
	from.lanes = t.bytes() / from.size
	if from.isFloat() { // the bits of a NaN are not defined
		return fmt.Sprintf("as_%v(%s)", t, g.fill("fmin(@, (T)1e30f) + (T)0", from, depth))
	}
	return fmt.Sprintf("as_%v(%s)", t, g.expr(from, depth))
}

func (g *generator) floatArithmetic(t typ, depth int) string {
	// A float's quotient need not be exact in OpenCL; a double's must.
	if (g.Builtin || t.size == 8) && g.chance(15) {
		return g.fill(pick(g, "(@ / @)", "(@ / @)", "sqrt(fabs(@))"), t, depth)
	}
	return g.fill(pick(g, "(@ + @)", "(@ - @)", "(@ * @)", "(@ * @ + @)", "(- @)"), t, depth)
}

// Adding zero hides which of two zeros fmin and fmax chose.
var (
	exactBuiltins   = []string{"fabs(@)", "floor(@)", "ceil(@)", "trunc(@)", "rint(@)", "fma(@, @, @)", "(fmin(@, @) + (T)0)", "(fmax(@, @) + (T)0)"}
	inexactBuiltins = []string{"exp(@)", "log(@)", "sin(@)", "round(@)", "mad(@, @, @)", "atan(@)", "fdim(@, @)", "mix(@, @, @)"}
)

func (g *generator) floatBuiltin(t typ, depth int) string {
	if g.Builtin && t.lanes <= 2 && g.chance(15) {
		return g.fill(pick(g, inexactBuiltins...), t, depth)
	}
	return g.fill(pick(g, exactBuiltins...), t, depth)
}
