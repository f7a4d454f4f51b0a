package algo

import (
	"slices"
	"strings"
)

// integerFunctions take integers; the last five take floats too. Others take only floats.
var integerFunctions = []string{
	"abs", "abs_diff", "add_sat", "sub_sat", "mad_sat", "hadd", "rhadd", "mul_hi", "mad_hi", "mul24", "mad24",
	"rotate", "clz", "ctz", "popcount", "min", "max", "clamp", "select", "bitselect",
}

// call types the arguments of a built-in function, and returns its result.
func (r *reader) call(name string, args []operand) operand {
	generic, result := signature(name, args)
	for _, x := range args[len(generic):] {
		r.settled(x)
	}
	if len(generic) == 0 {
		return result
	}
	z := r.unify(name, generic)
	z.negative = name == "sub_sat" || slices.ContainsFunc(generic, operand.signedBelowZero)
	switch {
	case strings.HasPrefix(name, "is") || name == "signbit" || name == "ilogb":
		return truthOf(z)
	case (name == "abs" || name == "abs_diff") && z.known() && !z.typ.floating:
		z.typ = unsignedOfSize(z.typ.size)
	case name == "dot" || strings.HasSuffix(name, "length") || strings.HasSuffix(name, "distance"):
		z.vector = false
	}
	return z
}

// signature returns the first arguments of a function, which have one type. If
// there are none, it returns the result.
func signature(name string, args []operand) (generic []operand, result operand) {
	switch family, rest, _ := strings.Cut(name, "_"); {
	case family == "as" || family == "convert":
		target, _, _ := strings.Cut(rest, "_")
		return nil, typeNamed(target)
	case family == "get", family == "", slices.Contains([]string{"nan", "upsample", "any", "all", "shuffle", "shuffle2"}, name):
		return nil, operand{}
	case name == "select":
		return args[:min(len(args), 2)], operand{}
	case name == "ldexp" || name == "pown" || name == "rootn":
		return args[:min(len(args), 1)], operand{}
	}
	return args, operand{}
}

// unify brings arguments to one type, so that no compiler finds the call ambiguous.
// One that would change its value is left for the compiler to refuse.
func (r *reader) unify(name string, args []operand) operand {
	z := operand{typ: r.argumentType(name, args)}
	z.yields = z.typ.double()
	known := true
	for _, x := range args {
		known = known && (x.known() || x.literals != nil)
		z.yields, z.vector = z.yields && x.givesWay(), z.vector || x.vector
		converts := z.typ.floating || z.typ.holds(x.typ)
		switch {
		case x.literals != nil:
			r.give(z.typ, x)
		case x.known() && !x.vector && converts && !byWidth(name):
			r.enclose(z.typ, x)
		}
	}
	if !known {
		return operand{}
	}
	return z
}

// argumentType returns the type in which a function is called.
func (r *reader) argumentType(name string, args []operand) numberType {
	var widest operand
	hasFloat, yields := false, true
	for _, x := range args {
		widest.typ, widest.vector = common(widest.typ, x.typ), widest.vector || x.vector
		widest.literals = append(widest.literals, x.literals...)
		hasFloat, yields = hasFloat || x.typ == cFloat, yields && x.givesWay()
	}
	family, _, _ := strings.Cut(name, "_")
	floating := !slices.Contains(integerFunctions, name) || widest.hasFraction()
	switch t := widest.typ; {
	case family == "native" || family == "half" || family == "fast", hasFloat && yields:
		return cFloat
	case t.floating:
		return t
	case floating && t.size >= 4:
		return cDouble // a float would round the integer
	case floating:
		return r.fractionType()
	case !widest.known():
		return widest.naturalType()
	case name == "select" || name == "mul24" || name == "mad24":
		return widest.promoted() // these need an int, select to go with its condition
	default:
		return t
	}
}

// byWidth reports whether a function's result depends on the width of its integers.
func byWidth(name string) bool {
	return strings.HasSuffix(name, "_sat") || strings.HasSuffix(name, "_hi") || name == "rotate" || name == "bitselect"
}
