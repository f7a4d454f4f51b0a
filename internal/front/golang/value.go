package golang

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A value is a Go value, or a variable, in terms of C. It is a tree whose leaves are C
// expressions without side effects:
//
//	plain data                 one leaf
//	a pointer                  base, valid
//	a slice or a string        base, valid, length, capacity
//	a function or an image     tag, valid
//	any other struct or array  its fields or elements; this is "spread"
//
// A base is the address of plain data, or the tag of a spread value. Valid is false for
// nil, and for the outcome of a check that failed.
type value struct {
	typ   types.Type // for a base, that of what it points to
	c     string     // "" unless it is a leaf
	parts []value

	known constant.Value // an integer, a bool, a string or a float that never differs
	// stable says that no later statement changes what c gives, and that it is cheap to repeat.
	stable bool

	// Where a variable, or a part of one, lies:
	variable string  // the C variable that an assignment changes, unless that goes through a pointer
	home     *node   // the memory of plain data
	self     *target // what a pointer to a spread value holds

	points  *node  // an address: what it can point to
	pointee *value // an address: the one thing that it does point to, if that is known
	cell    *cell  // a tag: what it can stand for
	mixed   bool   // a base with parts; see mixed.go
	notNil  bool   // valid: it is false only after a panic

	below   string   // an index: a stable length that it is within
	factors []string // a float: it is their product, which a sum may fuse
	fused   string   // a float: its form as the start of a longer sum, if that is another
	// narrow is a float64 as a float, computed without doubles. It is exact if nothing is lost.
	narrow string
	exact  bool
}

// The parts of pointers, slices, strings and functions.
const (
	basePart = iota
	validPart
	lenPart
	capPart
)

// maxSpread bounds an array whose elements hold pointers, as each gets its own variables.
const maxSpread = 1024

// maxVariable is the most bytes of a local variable, as in OpenCL C on the built-in device.
const maxVariable = 1 << 20

func (v value) base() value     { return v.parts[basePart] }
func (v value) valid() value    { return v.parts[validPart] }
func (v value) length() value   { return v.parts[lenPart] }
func (v value) capacity() value { return v.parts[capPart] }

// int returns a known integer.
func (v value) int() (int64, bool) {
	if v.known == nil || v.known.Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(v.known)
}

func (v value) withType(t types.Type) value {
	v.typ = t
	return v
}

// expression returns plain data that is computed each time that it is used.
func expression(t types.Type, c string) value { return value{typ: t, c: c} }

func intValue(n int64) value { return scalarConstant(constant.MakeInt64(n), intType) }
func boolValue(b bool) value { return scalarConstant(constant.MakeBool(b), boolType) }

// validIf returns the part of a pointer that is not nil, and that a check may guard.
func validIf(guard string) value {
	if guard == "" {
		return boolValue(true)
	}
	return value{typ: boolType, c: "(" + guard + ")", stable: true, notNil: true}
}

// frozen returns a variable that will not be assigned again as a stable value.
func (v value) frozen() value {
	v.stable, v.parts = true, slices.Clone(v.parts)
	for i, p := range v.parts {
		v.parts[i] = p.frozen()
	}
	return v
}

// A builder makes the leaves of a value.
type builder struct {
	data func(t types.Type, role string) value
	base func(elem types.Type) value
	zero bool // it makes a zero value
}

// build returns a value with the shape of t. That of an unsupported type has no leaves.
func (k *kernel) build(t types.Type, b builder) value {
	v := value{typ: t}
	if k.isPlain(t) {
		return b.data(t, "")
	}
	if b.zero && is(t, types.IsString) { // so that it too points to constant memory
		return k.stringConstant("", t)
	}
	if isHandle(t) {
		v.parts = []value{b.base(t), b.data(boolType, "_ok")}
		return v
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		v.parts = []value{b.base(u.Elem()), b.data(boolType, "_ok")}
	case *types.Signature:
		v.parts = []value{b.base(u), b.data(boolType, "_ok")}
	case *types.Slice, *types.Basic:
		if _, basic := u.(*types.Basic); !basic || is(t, types.IsString) {
			v.parts = []value{b.base(elemOf(t)), b.data(boolType, "_ok"), b.data(intType, "_len"), b.data(intType, "_cap")}
		}
	case *types.Tuple:
		for result := range u.Variables() {
			v.parts = append(v.parts, k.build(result.Type(), b))
		}
	case *types.Struct:
		for f := range u.Fields() {
			if !isItem(t) {
				v.parts = append(v.parts, k.build(f.Type(), b))
			}
		}
	case *types.Array:
		if u.Len() > maxSpread {
			k.refuse("an array that holds slices, pointers or functions may have %d elements, not %d; keep indices in it instead", maxSpread, u.Len())
			panic(abandoned{})
		}
		for range u.Len() {
			k.spend()
			v.parts = append(v.parts, k.build(u.Elem(), b))
		}
	}
	return v
}

// newVariable declares a variable, whose contents are unspecified.
func (k *kernel) newVariable(name string, t types.Type) value {
	v := k.build(t, builder{
		data: func(t types.Type, role string) value { return k.newData(name, name+role, t) },
		base: func(elem types.Type) value { return k.newBase(name, elem) },
	})
	k.identify(name, []*value{&v})
	return v
}

func (k *kernel) newData(name, hint string, t types.Type) value {
	if size := sizeOf(t); size > maxVariable || size < 0 {
		k.refuse("a %s is over the %d bytes that a variable may have; keep it in an argument, and take its address there", k.typeName(t), maxVariable)
	}
	c := k.declare(hint, k.ctype(t)).Name
	k.memories[c] = k.newMemory(name, private)
	return value{typ: t, c: c, variable: c, home: k.memories[c]}
}

func (k *kernel) newBase(name string, elem types.Type) value {
	if !k.isPlain(elem) {
		c := k.declare(name, "long").Name
		return value{typ: elem, c: c, variable: c, cell: &cell{name: name, loop: k.loop}}
	}
	if k.mixes {
		return k.newMixedBase(name, elem)
	}
	return k.newAddress(name, elem)
}

func (k *kernel) newAddress(name string, elem types.Type) value {
	declared, points := k.declare(name, ""), k.newHolder(name)
	k.afterFlow(func() { declared.Type = k.pointerType(points, elem) })
	return value{typ: elem, c: declared.Name, variable: declared.Name, points: points}
}

func (k *kernel) declare(hint, ctype string) *code.Variable {
	v := &code.Variable{Name: k.newName(hint), Type: ctype}
	k.out.Variables = append(k.out.Variables, v)
	return v
}

// zero returns the zero value of a type.
func (k *kernel) zero(t types.Type) value {
	return k.build(t, builder{data: k.zeroData, base: k.nilBase, zero: true})
}

func (k *kernel) zeroData(t types.Type, _ string) value {
	switch {
	case is(t, types.IsBoolean):
		return boolValue(false).withType(t)
	case isScalar(t):
		return scalarConstant(constant.MakeInt64(0), t)
	}
	v := k.newVariable("zero", t)
	k.clear(v)
	return v.frozen()
}

func (k *kernel) nilBase(elem types.Type) value {
	if k.isPlain(elem) {
		return value{typ: elem, c: "0", stable: true, points: k.newHolder("nil")}
	}
	return value{typ: elem, c: "0", stable: true, known: constant.MakeInt64(0), cell: &cell{}}
}

// clear gives a variable its zero value.
func (k *kernel) clear(v value) {
	n, isArray := arrayLen(v.typ)
	switch {
	case v.c == "" && isSpread(v.typ):
		for _, p := range v.parts {
			k.clear(p)
		}
	case v.c == "" || isScalar(v.typ):
		k.assign(v, k.zero(v.typ))
	case isArray:
		k.count(intValue(n), func(i value) { k.clear(v.item(i)) })
	case is(v.typ, types.IsComplex):
		k.clear(v.member("re", partType(v.typ)))
		k.clear(v.member("im", partType(v.typ)))
	default:
		for i := range v.typ.Underlying().(*types.Struct).NumFields() {
			k.clear(k.field(v, i))
		}
	}
}

// isSpread reports whether the parts of a value that is not plain are Go values themselves.
func isSpread(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Tuple:
		return !isHandle(t)
	}
	return false
}

// member returns a part of plain data, which lies where the whole does.
func (v value) member(suffix string, t types.Type) value {
	return value{typ: t, c: v.c + "." + suffix, stable: v.stable, variable: v.variable, home: v.home}
}

// item returns an element of a plain array, at a stable index.
func (v value) item(i value) value { return v.member("e["+i.c+"]", elemOf(v.typ)) }

func (k *kernel) field(v value, i int) value {
	s := v.typ.Underlying().(*types.Struct)
	switch t := s.Field(i).Type(); {
	case v.c == "":
		return v.parts[i]
	case sizeOf(t) == 0:
		return k.newVariable("empty", t)
	default:
		return v.member(memberName(s, i), t)
	}
}

// assign copies a value to a variable of the same shape, leaf by leaf.
func (k *kernel) assign(to, from value) {
	switch {
	case to.mixed || to.points != nil:
		k.assignBase(to, from, false)
	case to.c == "":
		for i, p := range to.parts {
			k.assign(p, from.parts[i])
		}
	case to.variable == "":
		k.write(to.home)
		s := k.effect("%s = %s;", to.c, from.c)
		k.afterFlow(func() {
			if to.home.isNil() { // it never runs, and C would refuse it for constant memory
				s.Text = ""
			}
		})
	default:
		if to.cell != nil {
			k.widen(to.cell, from)
		}
		k.emit(code.Define, to.variable, to.c+" = "+from.c+";")
	}
}

// stable returns the value that v has now, in a form that later statements cannot change.
func (k *kernel) stable(v value) value { return k.stableAs("t", v) }

func (k *kernel) stableAs(name string, v value) value {
	var kept value
	switch {
	case v.stable:
		return v
	case v.c == "" && !v.mixed:
		v.stable, v.self, v.parts = true, nil, slices.Clone(v.parts)
		for i, p := range v.parts {
			v.parts[i] = k.stableAs(name, p)
		}
		return v
	case v.points != nil || v.cell != nil || v.mixed:
		kept = k.newBase(name, v.typ)
	default:
		kept = k.newData(name, name, v.typ)
	}
	k.assign(kept, v)
	if is(v.typ, types.IsInteger) && kept.home != nil {
		k.computedAs(kept, token.ASSIGN, v, v)
	}
	if v.narrow != "" {
		kept.narrow, kept.exact = k.stableAs(name, expression(float32Type, v.narrow)).c, v.exact
	}
	return kept.frozen()
}

// maxExpression bounds the text of an expression, and with it how deeply brackets nest.
const maxExpression = 160

// short returns v in a form that can be part of a larger expression.
func (k *kernel) short(v value) value {
	if len(v.c) > maxExpression {
		return k.stable(v)
	}
	return v
}

// atom returns v in a form that one expression may repeat.
func (k *kernel) atom(v value) value {
	if v.c == v.variable {
		return v
	}
	return k.stable(v)
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
