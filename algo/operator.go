package algo

import (
	"go/constant"
	"go/token"
	"slices"
)

// prefix applies the prefix operator that stands at start.
func (r *reader) prefix(start int, op string, x operand) operand {
	if len(x.literals) == 1 {
		l := x.literals[0]
		code, folds := map[string]token.Token{"+": token.ADD, "-": token.SUB, "~": token.XOR}[op]
		// An exact number has no negative zero.
		if folds && (!l.floating || op != "~" && constant.Sign(l.value) != 0) {
			l.start, l.end, l.value = start, x.end, constant.UnaryOp(code, l.value, 0)
			return untyped(l)
		}
	}
	switch x = r.settled(x); op {
	case "!":
		return truthOf(x)
	case "&", "*":
		return operand{}
	}
	x.typ, x.value, x.negative = x.promoted(), nil, op != "+" || x.signedBelowZero()
	return x
}

// truthOf returns the result of comparing x.
func truthOf(x operand) operand {
	if x.vector {
		return operand{vector: true}
	}
	return operand{typ: cInt}
}

func isComparison(op string) bool {
	return precedence[op] == precedence["=="] || precedence[op] == precedence["<"]
}

// isMask reports whether an operator works on bits, which have no sign.
func isMask(op string) bool { return op == "&" || op == "|" || op == "^" }

// operate applies a binary operator.
func (r *reader) operate(at int, op string, x, y operand) operand {
	if len(x.literals) == 1 && len(y.literals) == 1 {
		if l, ok := r.fold(at, op, x.literals[0], y.literals[0]); ok {
			l.start, l.end = x.start, y.end
			return untyped(l)
		}
	}
	switch op {
	case "&&", "||":
		x, y = r.settled(x), r.settled(y)
		return truthOf(operand{vector: x.vector || y.vector})
	case "<<", ">>":
		r.settled(y)
		x = r.shifted(x)
		return operand{typ: x.promoted(), vector: x.vector, negative: x.signedBelowZero()}
	}
	z := r.balance(op, x, y)
	switch {
	case isComparison(op):
		return truthOf(z)
	case z.whole && op == "/":
		r.failf(at, "this divides integers in Go but fractions in C; write whole numbers without a point, or cast to float or double")
	}
	return z
}

// shifted types the left operand of a shift: 1 << n is as wide as the elements.
func (r *reader) shifted(x operand) operand {
	t := common(r.widest(false), cInt)
	if !x.fits(t) {
		return r.settled(x)
	}
	return r.give(t, x)
}

// choice is c ? x : y. Between literals, it is untyped too.
func (r *reader) choice(x, y operand) operand {
	if x.literals != nil && y.literals != nil {
		return operand{literals: slices.Concat(x.literals, y.literals)}
	}
	return r.balance("?", x, y)
}

// balance types the two operands of an operator, and returns what it computes in.
func (r *reader) balance(op string, x, y operand) operand {
	if x.literals != nil {
		x, y = y, x
	}
	x = r.settled(x)
	y = r.beside(op, x, y)
	if x.typ == cFloat && y.yields {
		y = r.enclose(cFloat, y)
	} else if y.typ == cFloat && x.yields {
		x = r.enclose(cFloat, x)
	}

	// The usual arithmetic conversions.
	switch {
	case x.vector:
		return operand{typ: x.typ, vector: true}
	case y.vector:
		return operand{typ: y.typ, vector: true}
	case !x.known() || !y.known():
		return operand{}
	}
	z := operand{typ: common(x.promoted(), y.promoted())}
	z.yields = z.typ.double() && x.givesWay() && y.givesWay()
	z.whole = z.typ.floating && (x.whole || !x.typ.floating) && (y.whole || !y.typ.floating)
	z.negative = op == "-" || x.signedBelowZero() || y.signedBelowZero()
	if !z.typ.signed && !isMask(op) {
		r.checkSign(op, x, y)
		r.checkSign(op, y, x)
	}
	return z
}

// checkSign refuses x if it would lose its sign to the unsigned type of the other operand.
func (r *reader) checkSign(op string, x, other operand) {
	asksToWrap := other.cast && (op == "+" || op == "-" || op == "*") // as (uint)a + b does
	if r.err == nil && x.signedBelowZero() && !asksToWrap {
		r.failf(x.start, "C would turn %s into %v, though it may be negative; write (long)(%s) to keep the sign, or (%s)(%[1]s) to wrap",
			r.original[x.start:x.end], other.typ, r.original[other.start:other.end], other.typ.name)
	}
}

// givesWay reports whether nothing in x insists on float64.
func (x operand) givesWay() bool { return x.yields || !x.typ.double() }

// beside gives y, if it is untyped, its type as an operand beside x.
func (r *reader) beside(op string, x, y operand) operand {
	allWhole := !slices.ContainsFunc(y.literals, func(l literal) bool { return !l.isWhole() })
	switch {
	case y.literals == nil:
		return y
	case !x.known():
		return r.settled(y)
	case x.typ.floating || x.vector:
		y = r.give(x.typ, y)
		y.whole = x.whole && allWhole
		return y
	case y.hasFraction() && !(allWhole && isComparison(op) && y.fits(x.promoted())):
		return r.besideInteger(op, x, y, allWhole)
	}

	t := x.promoted()
	if isMask(op) {
		for i, l := range y.literals {
			y.literals[i] = l.wrapped(t)
		}
	}
	// A literal that is too wide widens the operation, as in C, if x keeps its value.
	for _, l := range y.literals {
		if wider := common(t, l.natural()); !l.fits(t) && wider.holds(x.typ) {
			t = wider
		}
	}
	return r.give(t, y)
}

// fits reports whether an integer type has the values of all x's literals.
func (x operand) fits(t numberType) bool {
	return !slices.ContainsFunc(x.literals, func(l literal) bool { return !l.fits(t) })
}

// besideInteger types the fraction y beside the integer x. The operation is
// floating, as in C. Go would refuse it, or make an integer of a whole number;
// among integer elements that is a doubt, where it could give another result.
func (r *reader) besideInteger(op string, x, y operand, whole bool) operand {
	doubtful := whole && r.widest(true).size == 0 && !isComparison(op)
	if doubtful && x.typ.size == 8 && r.widest(false).size == 8 {
		r.failf(y.start, "this is an integer in Go but in C a double, which drops bits of %v; write it without a point or an exponent, or cast to double", x.typ)
	}
	t := r.fractionType()
	if x.typ.size >= 4 && (isComparison(op) || whole && (op == "+" || op == "-")) {
		t = cDouble // a float would round x, where Go is exact
	}
	y = r.give(t, y)
	y.whole = doubtful
	return y
}
