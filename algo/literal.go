package algo

import (
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"strconv"
	"strings"
)

// A literal is a number without a suffix, or arithmetic on such numbers. As in
// Go, it is exact until it is given a type.
type literal struct {
	start, end int
	value      constant.Value
	floating   bool // it is written as a fraction, though it may be whole
	decimal    bool // C never makes it a uint
}

// maxBits bounds the integers in literals.
const maxBits = 512

// mathConstants are C's doubles that are literals here, as those of Go's math are.
var mathConstants = map[string]float64{
	"M_E": math.E, "M_LOG2E": math.Log2E, "M_LOG10E": math.Log10E, "M_LN2": math.Ln2, "M_LN10": math.Ln10,
	"M_PI": math.Pi, "M_PI_2": math.Pi / 2, "M_PI_4": math.Pi / 4, "M_1_PI": 1 / math.Pi, "M_2_PI": 2 / math.Pi,
	"M_2_SQRTPI": 2 / math.SqrtPi, "M_SQRT2": math.Sqrt2, "M_SQRT1_2": 1 / math.Sqrt2,
}

// integerLimits are literals too.
var integerLimits = map[string]constant.Value{
	"CHAR_MIN": constant.MakeInt64(math.MinInt8), "CHAR_MAX": constant.MakeInt64(math.MaxInt8), "UCHAR_MAX": constant.MakeInt64(math.MaxUint8),
	"SHRT_MIN": constant.MakeInt64(math.MinInt16), "SHRT_MAX": constant.MakeInt64(math.MaxInt16), "USHRT_MAX": constant.MakeInt64(math.MaxUint16),
	"INT_MIN": constant.MakeInt64(math.MinInt32), "INT_MAX": constant.MakeInt64(math.MaxInt32), "UINT_MAX": constant.MakeInt64(math.MaxUint32),
	"LONG_MIN": constant.MakeInt64(math.MinInt64), "LONG_MAX": constant.MakeInt64(math.MaxInt64), "ULONG_MAX": constant.MakeUint64(math.MaxUint64),
}

// number reads a numeric token.
func (r *reader) number(start int, text string) operand {
	lower := strings.ToLower(text)
	marks, suffixes, kind := ".e", "ul", token.INT
	if strings.HasPrefix(lower, "0x") {
		marks = ".p"
	}
	if strings.ContainsAny(lower, marks) {
		suffixes, kind = "fhl", token.FLOAT
	}
	digits := strings.TrimRight(lower, suffixes)
	l := literal{start, start + len(text), constant.MakeUnknown(), kind == token.FLOAT, text[0] != '0'}
	if len(digits) <= 2*maxBits { // reading more would be slow
		l.value = constant.MakeFromLiteral(digits, kind, 0)
	}
	if l.value.Kind() == constant.Unknown {
		r.failf(start, "invalid number '%s'", text)
		return operand{}
	}

	// A suffix gives the type, as in C.
	switch suffix := lower[len(digits):]; {
	case suffix == "":
		return untyped(l)
	case suffix == "f":
		return operand{typ: cFloat}
	case l.floating:
		return operand{}
	case suffix == "u" && l.fits(cUint):
		return operand{typ: cUint}
	case strings.Contains(suffix, "u") || !l.fits(cLong):
		return operand{typ: cUlong}
	}
	return operand{typ: cLong}
}

// whole returns l as an integer, which is unknown if l has a fraction.
func (l literal) whole() constant.Value { return constant.ToInt(l.value) }

func (l literal) isWhole() bool { return l.whole().Kind() == constant.Int }

// fits reports whether an integer type has l's value.
func (l literal) fits(t numberType) bool {
	if !l.isWhole() {
		return false
	}
	if t.signed {
		n, ok := constant.Int64Val(l.whole())
		rest := n >> (8*t.size - 1)
		return ok && (rest == 0 || rest == -1)
	}
	n, ok := constant.Uint64Val(l.whole())
	return ok && n>>(8*t.size) == 0
}

// natural returns the type that C gives to an integer.
func (l literal) natural() numberType {
	switch {
	case l.fits(cInt):
		return cInt
	case l.fits(cUint) && !l.decimal:
		return cUint
	case l.fits(cLong):
		return cLong
	}
	return cUlong
}

// wrapped returns the integer l modulo the range of t, if it has no more bits than t.
func (l literal) wrapped(t numberType) literal {
	if l.floating || l.fits(t) || constant.BitLen(l.value) > 8*t.size {
		return l
	}
	turn := constant.Shift(constant.MakeInt64(int64(constant.Sign(l.value))), token.SHL, uint(8*t.size))
	l.value = constant.BinaryOp(l.value, token.SUB, turn)
	return l
}

// spell writes l as a constant of type t.
func (r *reader) spell(l literal, t numberType) {
	var text string
	if t.floating {
		f, _ := constant.Float64Val(l.value)
		suffix := ""
		if t == cFloat {
			single, _ := constant.Float32Val(l.value)
			f, suffix = float64(single), "f"
		}
		if !math.IsInf(f, 0) {
			text = "(" + strconv.FormatFloat(f, 'x', -1, 64) + suffix + ")"
		}
	} else if l.fits(t) {
		// C has no negative literals, so the bits are converted.
		bits, _ := constant.Uint64Val(constant.BinaryOp(l.whole(), token.AND, constant.MakeUint64(math.MaxUint64)))
		text = fmt.Sprintf("((%s)%dUL)", t.name, bits)
	}
	if text == "" {
		r.failf(l.start, "the constant %v does not fit %v; cast it, or what it meets, to the type that you mean", l.value, t)
	}
	r.needsDouble = r.needsDouble || t.double()
	r.edits = append(r.edits, edit{l.start, l.end, text})
}

var arithmetic = map[string]token.Token{
	"+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO, "%": token.REM,
	"&": token.AND, "|": token.OR, "^": token.XOR, "<<": token.SHL, ">>": token.SHR,
}

// fold applies an operator as Go does to constants. It returns false if that is
// left to the device.
func (r *reader) fold(at int, op string, x, y literal) (l literal, ok bool) {
	l = literal{floating: x.floating || y.floating, decimal: x.decimal && y.decimal}
	code, known := arithmetic[op]
	byZero := (op == "/" || op == "%") && constant.Sign(y.value) == 0
	switch {
	case !known, l.floating && (code > token.QUO || byZero):
		return l, false
	case byZero:
		r.failf(at, "division by zero")
		return l, false
	case code == token.SHL || code == token.SHR:
		count, ok := constant.Uint64Val(y.value)
		if !ok || count > maxBits {
			r.failf(at, "cannot shift by %v", y.value)
			return l, false
		}
		l.value = constant.Shift(x.value, code, uint(count))
	case code == token.QUO && !l.floating:
		l.value = constant.BinaryOp(x.value, token.QUO_ASSIGN, y.value) // divides as integers
	default:
		l.value = constant.BinaryOp(x.value, code, y.value)
	}
	if l.value.Kind() == constant.Unknown || !l.floating && constant.BitLen(l.value) > maxBits {
		r.failf(at, "the constant is too large")
		return l, false
	}
	return l, true
}
