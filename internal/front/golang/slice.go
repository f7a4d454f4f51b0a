package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
)

func sliceOf(t types.Type, base, valid, length, capacity value) value {
	return value{typ: t, parts: []value{base, valid, length, capacity}}
}

// whole returns a slice of type t over all of an array that is in memory.
func (k *kernel) whole(t types.Type, array value) value {
	n, _ := arrayLen(array.typ)
	return sliceOf(t, k.firstOf(array), boolValue(true), intValue(n), intValue(n))
}

// compareLengths returns whether 0 <= a <= b, where b is not negative.
func (k *kernel) compareLengths(a, b value) value {
	if n, ok := a.int(); a.c == b.c || a.below == b.c || ok && n == 0 {
		return boolValue(true)
	}
	wide := types.Typ[types.Uint64]
	return k.binary(token.LEQ, k.convert(a, wide), k.convert(b, wide))
}

// sliceable returns the operand of a slice expression as a slice of type t, or a string.
func (k *kernel) sliceable(e ast.Expr, t types.Type) (s value, isArray bool) {
	p := k.place(e)
	if isPointer(p.typ) {
		p = k.dereference(k.load(p))
	}
	if _, isArray = arrayLen(p.typ); !isArray {
		return k.load(p), false
	}
	return k.choose(p, t, func(array value) value { return k.whole(t, array) }), true
}

func (k *kernel) slice(e *ast.SliceExpr, t types.Type) value {
	s, isArray := k.sliceable(e.X, t)
	s = k.stable(s)
	bound := func(e ast.Expr, absent value) value {
		if e == nil {
			return absent
		}
		return k.stable(k.convert(k.expr(e), intType))
	}
	low, high, limit := bound(e.Low, intValue(0)), bound(e.High, s.length()), bound(e.Max, s.capacity())
	k.pos = e.Lbrack

	// Go tests the bounds from the right, and calls a capacity a length where they are one.
	isString := is(t, types.IsString)
	outer := "cap"
	if isArray || isString {
		outer = "len"
	}
	var guard string
	test := func(bound ast.Expr, a, b value, key string) {
		if bound != nil {
			guard = both(guard, k.check(k.compareLengths(a, b), keyFor(key, k.typeOf(bound)), a, b))
		}
	}
	if e.Slice3 {
		test(e.Max, limit, s.capacity(), outer+"3")
		test(e.High, high, limit, "high3")
		test(e.Low, low, high, "low3")
	} else {
		test(e.High, high, s.capacity(), outer)
		test(e.Low, low, high, "low")
	}

	// After a panic the slice is empty.
	upTo := func(end value) value {
		n := end
		if start, known := low.int(); !known || start != 0 {
			n = k.binary(token.SUB, end, low)
		}
		if guard != "" {
			n = expression(intType, guard+" ? "+n.c+" : 0")
		}
		return k.stable(n)
	}
	length := upTo(high)
	capacity := length
	if !isString && limit.c != high.c {
		capacity = upTo(limit)
	}
	return sliceOf(t, k.advance(s.base(), low), s.valid(), length, capacity)
}

// copySlice is the built-in copy.
func (k *kernel) copySlice(to, from value) value {
	to, from = k.stable(to), k.stable(from)
	n := k.stable(k.extreme(token.LSS, to.length(), from.length()))
	dst, src := to.base(), from.base()
	move := func(i value) { k.store(k.element(dst, i), k.load(k.element(src, i))) }

	// The copy runs backwards if the target starts within the source.
	overlaps := expression(boolType, dst.c+" > "+src.c)
	if dst.cell == nil {
		overlaps = k.relate(dst, src, func(p, q string) string {
			return fmt.Sprintf("(size_t)%s - (size_t)%s < (size_t)%s * %d", p, q, n.c, sizeOf(dst.typ))
		})
	}
	backwards := func(i value) { move(k.stable(expression(intType, n.c+" - 1 - "+i.c))) }
	k.branch(overlaps.c, func() { k.count(n, backwards) }, func() { k.count(n, move) })
	return n
}
