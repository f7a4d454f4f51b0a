package golang

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
)

func (k *kernel) unary(op token.Token, x value) value {
	switch t := x.typ; {
	case op == token.ADD:
		return x
	case op == token.NOT && x.known != nil:
		return boolValue(!isTrue(x)).withType(t)
	case op == token.NOT:
		return expression(t, "(!"+k.short(x).c+")")
	case op == token.XOR:
		return k.binary(token.XOR, x, wrapped(constant.MakeInt64(-1), t))
	case is(t, types.IsInteger):
		return k.binary(token.SUB, k.zero(t), x)
	case is(t, types.IsComplex):
		return k.complexOf(t, k.unary(op, realOf(x)), k.unary(op, imagOf(x)))
	}
	x = k.short(x)
	out := expression(x.typ, "(-"+x.c+")")
	if x.narrow != "" {
		out.narrow, out.exact = "(-"+x.narrow+")", x.exact
	}
	return out
}

// binary applies an operator other than && and ||.
func (k *kernel) binary(op token.Token, x, y value) value {
	if folded, ok := fold(op, x, y); ok {
		return folded
	}
	switch op {
	case token.EQL:
		return k.equal(x, y)
	case token.NEQ:
		return k.unary(token.NOT, k.equal(x, y))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return k.compare(op, x, y)
	case token.SHL, token.SHR:
		return k.computedAs(k.shift(op, x, y), op, x, y)
	}
	switch {
	case is(x.typ, types.IsInteger):
		return k.computedAs(k.integer(op, k.short(x), k.short(y)), op, x, y)
	case is(x.typ, types.IsFloat):
		return k.float(op, k.short(x), k.short(y))
	case is(x.typ, types.IsComplex):
		return k.complex(op, k.stable(x), k.stable(y))
	}
	return k.refused(x.typ, noNewStrings)
}

// cut returns an integer expression as a value of t. C computes in at least 32 bits.
func (k *kernel) cut(t types.Type, c string) value {
	if is(t, types.IsUnsigned) && bitsOf(t) >= 32 {
		return expression(t, "("+c+")")
	}
	return expression(t, "(("+k.ctype(t)+")("+c+"))")
}

// unsigned returns an integer in the type whose arithmetic wraps.
func unsigned(x value) string {
	if is(x.typ, types.IsUnsigned) && bitsOf(x.typ) >= 32 {
		return x.c
	}
	return "(" + unsignedName(x.typ) + ")" + x.c
}

func (k *kernel) integer(op token.Token, x, y value) value {
	switch t := x.typ; op {
	case token.ADD, token.SUB, token.MUL:
		return k.cut(t, unsigned(x)+" "+op.String()+" "+y.c)
	case token.AND_NOT:
		return k.exactly(t, x.c+" & ~"+y.c)
	case token.QUO, token.REM:
		return k.divide(op, x, y)
	default:
		return k.exactly(t, x.c+" "+op.String()+" "+y.c)
	}
}

// exactly is cut for an expression that has the value and, from 32 bits on, the type.
func (k *kernel) exactly(t types.Type, c string) value {
	if bitsOf(t) >= 32 {
		return expression(t, "("+c+")")
	}
	return k.cut(t, c)
}

func (k *kernel) divide(op token.Token, x, y value) value {
	if n, ok := y.int(); y.known != nil && (!ok || n != 0 && n != -1) {
		return k.exactly(x.typ, x.c+" "+op.String()+" "+y.c)
	}
	x, y = k.atom(x), k.atom(y)
	k.check(k.binary(token.NEQ, y, k.zero(y.typ)), "divide", intValue(0), intValue(0))
	// A processor may trap on 0, and on -1 with the least integer.
	name := "go_quo_"
	if op == token.REM {
		name = "go_rem_"
	}
	if isSigned(x.typ) {
		return k.cut(x.typ, fmt.Sprintf("%s%s(%s, %s)", name, unsignedName(x.typ)[1:], x.c, y.c))
	}
	return k.exactly(x.typ, fmt.Sprintf("%s %s go_divisor(%s)", x.c, op, y.c))
}

// shift does not take the count modulo the width, as C does.
func (k *kernel) shift(op token.Token, x, count value) value {
	t, width := x.typ, bitsOf(x.typ)
	x = k.short(x)
	by := func(n string) value {
		if op == token.SHL {
			return k.cut(t, unsigned(x)+" << "+n)
		}
		return k.exactly(t, x.c+" >> "+n)
	}
	fillsWithSign := op == token.SHR && isSigned(t)

	if count.known != nil && constant.Sign(count.known) >= 0 {
		switch n, small := constant.Int64Val(constant.ToInt(count.known)); {
		case small && n < width:
			return by(itoa(n))
		case fillsWithSign:
			return by(itoa(width - 1))
		}
		return k.zero(t)
	}
	count = k.atom(count)
	if isSigned(count.typ) {
		k.check(k.binary(token.GEQ, count, k.zero(count.typ)), "shift", intValue(0), intValue(0))
	}
	fits := unsigned(count) + " < " + itoa(width)
	if fillsWithSign {
		return by(fmt.Sprintf("(%s ? (uint)%s : %d)", fits, count.c, width-1))
	}
	return k.exactly(t, fits+" ? "+by("(uint)"+count.c).c+" : 0")
}

// float fuses a product with the sum that it is an operand of, as Go may, and does so
// in the text, so that every device fuses the same ones.
func (k *kernel) float(op token.Token, x, y value) value {
	isSum := op == token.ADD || op == token.SUB
	if isSum && x.fused != "" {
		x.c = x.fused
	}
	out := expression(x.typ, floatOp(op, bitsOf(x.typ), x.c, y.c))
	if x.exact && y.exact {
		// A double has the digits to round these four twice with no harm.
		out.narrow = floatOp(op, 32, x.narrow, y.narrow)
	}
	sign := ""
	if op == token.SUB {
		sign = "-"
	}
	switch {
	case op == token.MUL && !k.atBuildTime:
		out.factors = []string{x.c, y.c}
	case !isSum:
	case x.factors != nil:
		out.fused = fmt.Sprintf("fma(%s, %s, %s%s)", x.factors[0], x.factors[1], sign, y.c)
		// Equal products must cancel, as in a cross product or a discriminant.
		if op == token.ADD || y.factors == nil {
			out.c = out.fused
		}
	case y.factors != nil:
		out.c = fmt.Sprintf("fma(%s%s, %s, %s)", sign, y.factors[0], y.factors[1], x.c)
	}
	return out
}

func floatOp(op token.Token, bits int64, x, y string) string {
	if op == token.QUO && bits == 32 {
		return "go_div32(" + x + ", " + y + ")"
	}
	return "(" + x + " " + op.String() + " " + y + ")"
}

func realOf(z value) value { return z.member("re", partType(z.typ)) }
func imagOf(z value) value { return z.member("im", partType(z.typ)) }

func (k *kernel) complexOf(t types.Type, re, im value) value {
	z := k.newVariable("z", t)
	k.assign(realOf(z), re)
	k.assign(imagOf(z), im)
	return z.frozen()
}

// complex computes as Go's compiler does on amd64, where a complex64's products and
// quotients are those of a complex128, rounded.
func (k *kernel) complex(op token.Token, x, y value) value {
	t, part := x.typ, partType(x.typ)
	a, b, c, d := realOf(x), imagOf(x), realOf(y), imagOf(y)
	switch op {
	case token.MUL:
		dot := func(p, q, r, s string) value {
			return expression(part, fmt.Sprintf("go_dot_%s(%s, %s, %s, %s)", k.ctype(part), p, q, r, s))
		}
		return k.complexOf(t, dot(a.c, c.c, "-"+b.c, d.c), dot(a.c, d.c, b.c, c.c))
	case token.QUO:
		return k.stable(expression(t, fmt.Sprintf("go_quo_%s(%s, %s)", k.ctype(part), x.c, y.c)))
	}
	return k.complexOf(t, k.float(op, a, c), k.float(op, b, d))
}
