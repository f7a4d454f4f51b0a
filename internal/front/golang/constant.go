package golang

import (
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"strconv"
	"strings"
)

// constant returns a constant as a value of type t.
func (k *kernel) constant(c constant.Value, t types.Type) value {
	switch {
	case is(t, types.IsString):
		return k.stringConstant(constant.StringVal(c), t)
	case is(t, types.IsComplex):
		return k.complexOf(t, scalarConstant(constant.Real(c), partType(t)), scalarConstant(constant.Imag(c), partType(t)))
	case isScalar(t):
		return scalarConstant(c, t)
	}
	return k.coerce(value{typ: intType}, t) // refused
}

// scalarConstant returns a bool, an integer or a float.
func scalarConstant(c constant.Value, t types.Type) value {
	v := value{typ: t, known: c, stable: true}
	switch {
	case is(t, types.IsBoolean):
		v.c = "0"
		if constant.BoolVal(c) {
			v.c = "1"
		}
	case is(t, types.IsInteger):
		v.known = constant.ToInt(c)
		v.c = integerText(v.known, t)
	case bitsOf(t) == 32:
		f, _ := constant.Float32Val(constant.ToFloat(c))
		v.c = floatText(float64(f), 32)
	default:
		f, _ := constant.Float64Val(constant.ToFloat(c))
		v.c = floatText(f, 64)
		if float64(float32(f)) == f {
			v.narrow, v.exact = floatText(f, 32), true
		}
	}
	return v
}

func integerText(c constant.Value, t types.Type) string {
	suffix := ""
	if is(t, types.IsUnsigned) && bitsOf(t) >= 32 {
		suffix = "U"
	}
	if bitsOf(t) == 64 {
		suffix += "L"
	}
	switch n, _ := constant.Int64Val(c); {
	case constant.Sign(c) >= 0:
		return c.ExactString() + suffix
	case n == math.MinInt64 || n == math.MinInt32:
		// C has no negative literals, and the magnitude would have a wider type.
		return "(" + itoa(n+1) + suffix + " - 1)"
	default:
		return "(" + itoa(n) + suffix + ")"
	}
}

func floatText(f float64, bits int) string {
	switch {
	case math.IsNaN(f):
		return "(0.0f / 0.0f)" // some drivers' NAN is no constant
	case math.Signbit(f):
		return "(-" + floatText(-f, bits) + ")"
	case math.IsInf(f, 0):
		return "INFINITY"
	}
	text := strconv.FormatFloat(f, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if bits == 32 {
		text += "f"
	}
	return text
}

// wrapped returns an integer as a type holds it.
func wrapped(c constant.Value, t types.Type) value {
	one := constant.MakeInt64(1)
	modulus := constant.Shift(one, token.SHL, uint(bitsOf(t)))
	c = constant.BinaryOp(c, token.AND, constant.BinaryOp(modulus, token.SUB, one))
	if isSigned(t) && constant.Compare(c, token.GEQ, constant.Shift(modulus, token.SHR, 1)) {
		c = constant.BinaryOp(c, token.SUB, modulus)
	}
	return scalarConstant(c, t)
}

// fold computes an operation on known integers, so that what a constant argument decides,
// such as the length for make, is known too.
func fold(op token.Token, x, y value) (value, bool) {
	if x.known == nil || y.known == nil || !is(x.typ, types.IsInteger) {
		return value{}, false
	}
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return boolValue(constant.Compare(x.known, op, y.known)), true
	case token.SHL, token.SHR:
		n, ok := y.int()
		if !ok || n < 0 {
			return value{}, false
		}
		return wrapped(constant.Shift(x.known, op, uint(min(n, 64))), x.typ), true
	case token.QUO, token.REM:
		if constant.Sign(y.known) == 0 {
			return value{}, false
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // package constant's spelling of a division of integers
		}
	}
	return wrapped(constant.BinaryOp(x.known, op, y.known), x.typ), true
}
