package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/cleat-go/cleat/internal/front/golang/load"
)

// builtin translates a call of one of the language's own functions.
func (k *kernel) builtin(e *ast.CallExpr, t types.Type) value {
	name := types.ExprString(ast.Unparen(e.Fun))
	if sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		name = sel.Sel.Name // of package unsafe
	}
	// These do not evaluate all their arguments, or not as values.
	switch name {
	case "panic":
		k.panicCall(e)
		return value{typ: t}
	case "new":
		return k.newCall(e, t)
	case "make":
		return k.makeCall(e, t)
	case "Sizeof":
		return scalarConstant(constant.MakeInt64(sizeOf(k.typeOf(e.Args[0]))), t)
	case "Alignof":
		return scalarConstant(constant.MakeInt64(load.Sizes.Alignof(k.typeOf(e.Args[0]))), t)
	case "append":
		return k.refused(t, noAppend)
	case "recover":
		return k.refused(t, noRecover)
	}

	args := k.values(e.Args)
	k.pos = e.Lparen
	for _, a := range args {
		if unsupported(a.typ) != "" {
			return k.zero(t)
		}
	}
	return k.applyBuiltin(name, args, t)
}

func (k *kernel) applyBuiltin(name string, args []value, t types.Type) value {
	switch name {
	case "len":
		return lengthOf(args[0], lenPart)
	case "cap":
		return lengthOf(args[0], capPart)
	case "real":
		return realOf(args[0])
	case "imag":
		return imagOf(args[0])
	case "complex":
		return k.complexOf(t, args[0], args[1])
	case "copy":
		return k.copySlice(args[0], args[1])
	case "min", "max":
		op := token.LSS
		if name == "max" {
			op = token.GTR
		}
		best := args[0]
		for _, a := range args[1:] {
			best = k.extreme(op, best, a)
		}
		return best
	case "clear":
		s := k.stable(args[0])
		zero := k.zero(elemOf(s.typ))
		k.count(s.length(), func(i value) { k.store(k.element(s.base(), i), zero) })
	case "print", "println":
		k.print(args, name == "println")
	default:
		return k.refused(t, noUnsafe)
	}
	return value{typ: t}
}

func lengthOf(v value, part int) value {
	t := v.typ
	if isPointer(t) {
		t = elemOf(t)
	}
	if n, ok := arrayLen(t); ok {
		return intValue(n)
	}
	return v.parts[part]
}

// extreme returns min(x, y) for LSS and max(x, y) for GTR.
func (k *kernel) extreme(op token.Token, x, y value) value {
	t, name := x.typ, "min"
	if op == token.GTR {
		name = "max"
	}
	first, known := fold(op, x, y)
	switch {
	case known && isTrue(first), x.c != "" && x.c == y.c:
		return x
	case known:
		return y
	case is(t, types.IsInteger) && bitsOf(t) >= 32:
		c := fmt.Sprintf("%s((%s)%s, (%[2]s)%[4]s)", name, k.ctype(t), k.short(x).c, k.short(y).c)
		return k.computedAs(expression(t, c), op, x, y)
	case is(t, types.IsInteger):
		return k.cut(t, fmt.Sprintf("%s((int)%s, (int)%s)", name, k.short(x).c, k.short(y).c))
	case is(t, types.IsFloat):
		return k.mathCall(mathFunc{"go_" + name + "_", keeps}, t, []value{k.stable(x), k.stable(y)})
	}
	y = k.stable(y)
	best := k.copyOf("t", x)
	k.when(k.compare(op, y, best).c, func() { k.assign(best, y) })
	return best.frozen()
}

func (k *kernel) newCall(e *ast.CallExpr, t types.Type) value {
	if k.info.Types[e.Args[0]].IsType() {
		k.supports(elemOf(t))
		v := k.newVariable("a new variable", elemOf(t))
		k.clear(v)
		return k.address(placeOf(v), t)
	}
	return k.address(placeOf(k.copyOf("a new variable", k.coerce(k.value(e.Args[0]), elemOf(t)))), t)
}

// makeCall makes a slice of an array, so its capacity must be known.
func (k *kernel) makeCall(e *ast.CallExpr, t types.Type) value {
	sizes := k.values(e.Args[1:])
	k.pos = e.Pos()
	for i, size := range sizes {
		sizes[i] = k.stable(k.convert(size, intType))
	}
	length, capacity := sizes[0], sizes[len(sizes)-1]
	n, known := capacity.int()
	if !known || n < 0 {
		return k.refused(t, "make needs a capacity that is known at build time, since a device has no heap; "+
			"write make(%s, n, CONSTANT), slice an array, or take a kern.Local or a buffer as scratch space", k.typeName(t))
	}
	array := k.newVariable("a new slice", types.NewArray(elemOf(t), n))
	k.clear(array)
	if guard := k.check(k.compareLengths(length, capacity), "make", length, capacity); guard != "" {
		length = k.stable(expression(intType, guard+" ? "+length.c+" : 0"))
	}
	return sliceOf(t, k.firstOf(array), boolValue(true), length, capacity)
}

// maxPanicText bounds what a fault keeps of a panic's argument.
const maxPanicText = 400

// panicCall reports an integer, or a string that is known. Any other argument, such as a
// call of fmt.Sprintf, is not evaluated, and its source stands for it.
func (k *kernel) panicCall(e *ast.CallExpr) {
	arg := ast.Unparen(e.Args[0])
	key, text, number := "panic", types.ExprString(arg), intValue(0)
	_, isName := arg.(*ast.Ident)
	switch t := k.typeOf(arg); {
	case !k.program.Own(e.Pos()) && runtimeErrors[text] != "":
		key, text = runtimeErrors[text], ""
	case is(t, types.IsInteger):
		key, text, number = keyFor("int", t), "", k.stable(k.convert(k.value(arg), intType))
	case is(t, types.IsString) && (isName || k.info.Types[arg].Value != nil):
		if known := k.value(arg).known; known != nil {
			text = constant.StringVal(known)
		}
	}
	k.pos = e.Lparen
	k.panicWith(key, text, number)
}

func (k *kernel) panicWith(key, text string, number value) {
	k.effect("(void)GO_CHECK(0, 0, %s, %s, 0);", k.site(key, text[:min(len(text), maxPanicText)]), number.c)
}

// runtimeErrors are the variables by which package math/bits raises the run time's panics.
var runtimeErrors = map[string]string{"divideError": "divide", "overflowError": "overflow"}
