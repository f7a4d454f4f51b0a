package golang

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// compare applies a comparison to numbers, bools or strings.
func (k *kernel) compare(op token.Token, x, y value) value {
	if is(x.typ, types.IsString) {
		if x.known != nil && y.known != nil {
			return boolValue(constant.Compare(x.known, op, y.known))
		}
		return k.compare(op, k.order(x, y), intValue(0))
	}
	x, y = k.short(x), k.short(y)
	if x.exact && y.exact {
		x.c, y.c = x.narrow, y.narrow
	}
	return expression(boolType, "("+x.c+" "+op.String()+" "+y.c+")")
}

func isNil(v value) bool { return v.typ == types.Typ[types.UntypedNil] }

func (k *kernel) equal(x, y value) value {
	switch t := x.typ; {
	case isNil(x):
		return k.equal(y, x)
	case !k.supports(t):
		return boolValue(false)
	case isNil(y):
		return k.unary(token.NOT, x.valid())
	case isScalar(t) || is(t, types.IsString):
		return k.compare(token.EQL, x, y)
	case is(t, types.IsComplex):
		return k.all(k.equal(realOf(x), realOf(y)), k.equal(imagOf(x), imagOf(y)))
	case isPointer(t):
		return k.samePointer(k.stable(x), k.stable(y))
	case isHandle(t) || isItem(t):
		return k.refused(boolType, "a kernel cannot compare values of type %s", k.typeName(t))
	}
	return k.equalParts(x, y)
}

// equalParts compares structs or arrays.
func (k *kernel) equalParts(x, y value) value {
	same := boolValue(true)
	switch u := x.typ.Underlying().(type) {
	case *types.Struct:
		for i, f := range slices.Collect(u.Fields()) {
			if f.Name() != "_" {
				same = k.all(same, k.equal(k.field(x, i), k.field(y, i)))
			}
		}
	case *types.Array:
		for i := range x.parts {
			same = k.all(same, k.equal(x.parts[i], y.parts[i]))
		}
		if x.c != "" {
			same = k.copyOf("same", same)
			k.count(intValue(u.Len()), func(i value) { k.assign(same, k.all(same, k.equal(x.item(i), y.item(i)))) })
		}
	}
	return same
}

// all returns a && b, where both are harmless to compute.
func (k *kernel) all(a, b value) value {
	if isTrue(a) {
		return b
	}
	return expression(boolType, "("+k.short(a).c+" & "+k.short(b).c+")")
}

func (k *kernel) samePointer(x, y value) value {
	p, q := x.base(), y.base()
	same := expression(boolType, "("+p.c+" == "+q.c+")")
	if p.cell == nil {
		same = k.relate(p, q, func(p, q string) string { return p + " == " + q })
	}
	return expression(boolType, fmt.Sprintf("(%s ? %s && %s : !%[2]s)", x.valid().c, y.valid().c, same.c))
}
