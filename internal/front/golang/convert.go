package golang

import (
	"fmt"
	"go/token"
	"go/types"
)

// coerce returns v as a value of a type that it is assignable to.
func (k *kernel) coerce(v value, t types.Type) value {
	switch {
	case unsupported(v.typ) != "" && k.refusals > 0:
		return k.zero(t)
	case !k.supports(t), isNil(v):
		return k.zero(t)
	}
	return v.withType(t)
}

// convert is T(x).
func (k *kernel) convert(x value, t types.Type) value {
	from := x.typ
	switch {
	case unsupported(from) != "" || isNil(x):
		return k.coerce(x, t)
	case is(t, types.IsInteger):
		return k.toInteger(k.short(x), t)
	case is(t, types.IsFloat):
		return k.toFloat(k.short(x), t)
	case is(t, types.IsComplex):
		x = k.stable(x)
		return k.complexOf(t, k.convert(realOf(x), partType(t)), k.convert(imagOf(x), partType(t)))
	case is(from, types.IsString) && !is(t, types.IsString):
		return k.fromString(x, t)
	}
	if _, isSlice := from.Underlying().(*types.Slice); isSlice {
		if _, toArray := arrayLen(t); toArray {
			return k.stable(k.load(k.dereference(k.arrayPointer(x, types.NewPointer(t), true))))
		}
		if isPointer(t) {
			return k.arrayPointer(x, t, false)
		}
	}
	if isItem(from) != isItem(t) || (isHandle(from) || isHandle(t)) && KernName(from) != KernName(t) {
		return k.refused(t, "a kernel cannot convert a %s to a %s; keep the type that package kern gives it", k.typeName(from), k.typeName(t))
	}
	return x.withType(t)
}

func (k *kernel) toInteger(x value, t types.Type) value {
	switch {
	case is(x.typ, types.IsInteger) && x.known != nil:
		return wrapped(x.known, t)
	case is(x.typ, types.IsInteger) && k.ctype(x.typ) == k.ctype(t):
		return x.withType(t)
	case is(x.typ, types.IsInteger):
		return k.computedAs(expression(t, "(("+k.ctype(t)+")"+x.c+")"), token.ASSIGN, x, x)
	}
	// Go leaves a float that is out of range to the processor. Here it saturates, as on
	// arm64. Narrow types go through an int32, as they do on all of Go's processors.
	if x.exact {
		x.c = x.narrow
	}
	if bitsOf(t) < 32 {
		return expression(t, fmt.Sprintf("((%s)go_to_int(%s))", k.ctype(t), x.c))
	}
	return expression(t, fmt.Sprintf("go_to_%s(%s)", k.ctype(t), x.c))
}

// toFloat also rounds a product, which can then no longer be fused.
func (k *kernel) toFloat(x value, t types.Type) value {
	fromFloat := is(x.typ, types.IsFloat)
	switch {
	case fromFloat && bitsOf(x.typ) == bitsOf(t):
		x.factors, x.fused = nil, ""
		return x.withType(t)
	case bitsOf(t) == 32 && x.narrow != "":
		return expression(t, x.narrow)
	case x.known != nil && !fromFloat:
		return scalarConstant(x.known, t)
	}
	out := expression(t, "(("+k.ctype(t)+")"+x.c+")")
	switch {
	case bitsOf(t) == 32 || k.atBuildTime:
	case fromFloat:
		out.narrow, out.exact = x.c, true
	case bitsOf(x.typ) <= 16:
		out.narrow, out.exact = "((float)"+x.c+")", true
	}
	return out
}

// arrayPointer converts a slice to a pointer to an array. For an array's value, even a
// nil slice gives one.
func (k *kernel) arrayPointer(s value, t types.Type, forValue bool) value {
	s = k.stable(s)
	array := elemOf(t)
	n, _ := arrayLen(array)
	guard := k.check(k.compareLengths(intValue(n), s.length()), "array", s.length(), intValue(n))
	if n == 0 {
		out := k.address(placeOf(k.newVariable("empty", array)), t)
		if !forValue {
			out.parts[validPart] = s.valid()
		}
		return out
	}
	if !k.isPlain(array) {
		return k.refused(t, "a kernel cannot convert a slice to an array whose elements hold pointers; copy the elements")
	}
	k.recasts = k.recasts || !forValue
	base := k.newBase("array", array)
	k.assignBase(base, s.base(), true)
	return value{typ: t, parts: []value{base.frozen(), validIf(guard)}, stable: true}
}
