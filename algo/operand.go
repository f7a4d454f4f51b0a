package algo

import (
	"cmp"
	"go/constant"
	"math"
	"reflect"
	"slices"
	"strings"
)

var (
	cInt, cUint     = typeOf[int32](), typeOf[uint32]()
	cLong, cUlong   = typeOf[int64](), typeOf[uint64]()
	cFloat, cDouble = typeOf[float32](), typeOf[float64]()
)

// A scope is what an expression can name, and what it is for.
type scope struct {
	vars    []Var
	indexed bool       // it has the index i
	result  numberType // none for a condition
}

// An operand is a part of an expression.
type operand struct {
	start, end int
	// typ is that of a scalar or of a vector's components. It is none if the
	// part is untyped, or of a type that no literal takes.
	typ    numberType
	vector bool
	// literals make the part untyped: it is one, or a choice among several.
	literals []literal
	// yields marks a double that comes from no float64 element and no cast, and so
	// gives way to a float.
	yields bool
	value  *Var // if the part is just a float64 Value
	// whole marks a floating part that in Go would be an integer, as x * 2.0 is.
	whole bool
	// negative marks a part that, if it is a signed integer, may be below zero.
	negative bool
	cast     bool // the part is just a cast
}

func untyped(l literal) operand { return operand{literals: []literal{l}} }

func (x operand) known() bool { return x.typ.size > 0 }

func (x operand) hasFraction() bool {
	return slices.ContainsFunc(x.literals, func(l literal) bool { return l.floating })
}

// typeNamed returns an operand of the type with that name in C.
func typeNamed(name string) operand {
	name = cmp.Or(map[string]string{"unsigned": "uint", "size_t": "ulong"}[name], strings.Replace(name, "unsigned ", "u", 1))
	scalar := strings.TrimRight(name, "0123456789")
	i := slices.IndexFunc(numberTypes[:], func(t numberType) bool { return t.name == scalar })
	if i < 0 {
		return operand{}
	}
	return operand{typ: numberTypes[i], vector: scalar != name, negative: true}
}

// read goes through the whole expression.
func (r *reader) read() {
	r.next()
	x := r.conditional()
	r.expect("")
	if r.result.size == 0 {
		r.settled(x)
	} else {
		for _, l := range x.literals {
			r.spell(l, r.result)
		}
	}
}

func (s *scope) variable(name string) int {
	return slices.IndexFunc(s.vars, func(v Var) bool { return v.name == name })
}

// name returns the operand that a name stands for.
func (r *reader) name(start int, name string) operand {
	if i := r.variable(name); i >= 0 {
		v := &r.vars[i]
		if _, isValue := v.value.(float64); !isValue {
			return operand{typ: v.typ, negative: v.mayBeNegative()}
		}
		r.exactUses[v]++
		return operand{typ: cDouble, yields: true, value: v}
	}
	if f, ok := mathConstants[name]; ok {
		return untyped(literal{start: start, end: start + len(name), value: constant.MakeFloat64(f), floating: true})
	}
	if n, ok := integerLimits[name]; ok {
		return untyped(literal{start: start, end: start + len(name), value: n})
	}
	switch name {
	case "i":
		return operand{typ: cLong}
	case "INFINITY", "NAN", "MAXFLOAT", "HUGE_VALF", "FLT_MAX", "FLT_MIN", "FLT_EPSILON":
		return operand{typ: cFloat}
	case "HUGE_VAL", "DBL_MAX", "DBL_MIN", "DBL_EPSILON":
		return operand{typ: cDouble}
	}
	if _, ok := mathConstants[strings.TrimSuffix(name, "_F")]; ok {
		return operand{typ: cFloat}
	}
	return operand{}
}

func (v *Var) mayBeNegative() bool {
	if value := reflect.ValueOf(v.value); value.CanInt() {
		return value.Int() < 0
	}
	return v.typ.signed
}

// signedBelowZero reports whether x is a signed integer that may be below zero.
func (x operand) signedBelowZero() bool { return x.negative && x.typ.signed && !x.typ.floating }

// widest returns the widest floating or integer type of the elements, or none.
func (s *scope) widest(floating bool) (t numberType) {
	if s.result.floating == floating {
		t = s.result
	}
	for _, v := range s.vars {
		if v.isElement() && v.typ.floating == floating && v.typ.size > t.size {
			t = v.typ
		}
	}
	return t
}

// fractionType returns the type of a fraction that meets nothing floating.
func (s *scope) fractionType() numberType {
	if s.widest(true) == cFloat {
		return cFloat
	}
	return cDouble
}

// give makes t the type of x, if x is untyped.
func (r *reader) give(t numberType, x operand) operand {
	if x.literals == nil {
		return x
	}
	for _, l := range x.literals {
		r.spell(l, t)
	}
	negative := slices.ContainsFunc(x.literals, func(l literal) bool { return constant.Sign(l.value) < 0 })
	return operand{start: x.start, end: x.end, typ: t, yields: t.double(), negative: negative}
}

// settled gives x the type that it has if it meets no other.
func (r *reader) settled(x operand) operand {
	if x.hasFraction() {
		return r.give(r.fractionType(), x)
	}
	return r.give(x.naturalType(), x)
}

// naturalType returns the type that C gives to a choice among x's integer literals.
func (x operand) naturalType() numberType {
	t := cInt
	for _, l := range x.literals {
		t = common(t, l.natural())
	}
	return t
}

// convertTo prepares x for an explicit conversion, which may wrap or cut it.
func (r *reader) convertTo(t numberType, x operand) {
	switch {
	case t.floating:
		r.give(t, x)
	case x.hasFraction() && x.fits(cLong):
		r.give(cLong, x)
	default:
		r.settled(x)
	}
}

// enclose converts the typed scalar x to t.
func (r *reader) enclose(t numberType, x operand) operand {
	if x.typ == t {
		return x
	}
	if x.value != nil && t == cFloat {
		r.exactUses[x.value]--
		if exact := x.value.value.(float64); !fitsFloat32(exact) {
			r.failf(x.start, "%s is %v, which does not fit float32; cast what it meets to double", x.value.name, exact)
		}
	}
	r.needsDouble = r.needsDouble || t.double()
	r.edits = append(r.edits, edit{x.start, x.start, "(" + t.name + ")("}, edit{x.end, x.end, ")"})
	return operand{start: x.start, end: x.end, typ: t}
}

// fitsFloat32 reports whether rounding x neither overflows nor loses all of it.
func fitsFloat32(x float64) bool {
	rounded := float64(float32(x))
	return math.IsInf(rounded, 0) == math.IsInf(x, 0) && (rounded != 0 || x == 0)
}

// promoted returns the type in which C computes with x.
func (x operand) promoted() numberType {
	if x.vector || !x.known() {
		return x.typ
	}
	return common(x.typ, cInt)
}

// common returns the type of the higher rank in C.
func common(a, b numberType) numberType {
	rank := func(t numberType) int { return slices.Index(numberRanks, t) }
	if rank(a) < rank(b) {
		return b
	}
	return a
}

var numberRanks = []numberType{
	typeOf[int8](), typeOf[uint8](), typeOf[int16](), typeOf[uint16](), cInt, cUint, cLong, cUlong, cFloat, cDouble,
}

// holds reports whether the integer type t has every value of another.
func (t numberType) holds(other numberType) bool {
	return t == other || t.size > other.size && (t.signed || !other.signed)
}

// String returns the type's name in Go.
func (t numberType) String() string {
	return reflect.Kind(slices.Index(numberTypes[:], t)).String()
}
