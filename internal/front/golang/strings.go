package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A string is a constant, or a view of bytes that do not change while it is in use.

// viewsAreSafe notes the conversions among operands that are used up before any statement
// of the user's can run.
func (k *kernel) viewsAreSafe(operands ...ast.Expr) {
	for _, e := range operands {
		k.safeViews[ast.Unparen(e)] = true
	}
}

// onlyReads reports whether a call is of the standard library, and can neither keep a
// string nor change bytes: it is given nothing else, and gives only numbers and bools.
func (k *kernel) onlyReads(e *ast.CallExpr, sig *types.Signature) bool {
	name, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr); ok {
		name = sel.Sel
	}
	fn, _ := k.info.Uses[name].(*types.Func)
	if fn == nil || fn.Signature().Recv() != nil || !slices.Contains([]string{"strings", "unicode/utf8"}, fn.Pkg().Path()) {
		return false
	}
	reads := true
	for p := range sig.Params().Variables() {
		reads = reads && (isScalar(p.Type()) || is(p.Type(), types.IsString))
	}
	for r := range sig.Results().Variables() {
		reads = reads && isScalar(r.Type())
	}
	return reads
}

// toString converts bytes without the copy that Go makes. That is right if the string is
// used up at once, or if the kernel writes no bytes that could be these.
func (k *kernel) toString(e *ast.CallExpr, bytes value, t types.Type) value {
	if _, isSlice := bytes.typ.Underlying().(*types.Slice); !isSlice || bitsOf(elemOf(bytes.typ)) != 8 {
		return k.refused(t, noNewStrings)
	}
	bytes = k.stable(bytes)
	if at := k.here(); !k.safeViews[e] {
		k.afterFlow(func() {
			if k.mayChange(bytes.base()) {
				k.refuseAt(at, "this string would need a copy of bytes that the kernel may write, and a device has no heap; use the bytes themselves, as with utf8.DecodeRune")
			}
		})
	}
	return sliceOf(t, bytes.base(), boolValue(true), bytes.length(), bytes.length())
}

// mayChange reports whether the bytes at a base may be written. One slice can be passed
// for two parameters.
func (k *kernel) mayChange(base value) bool {
	for _, a := range addresses(base) {
		for _, object := range a.points.objects {
			if object.space != readOnly && object.space != global || object.isWritten() {
				return true
			}
			if object.space == global && slices.ContainsFunc(k.byteArguments, (*node).isWritten) {
				return true
			}
		}
	}
	return false
}

// stringConstant puts a string in constant memory.
func (k *kernel) stringConstant(s string, t types.Type) value {
	var bytes strings.Builder
	for _, b := range []byte(s) {
		fmt.Fprintf(&bytes, "%d,", b)
	}
	name := k.unit.Intern("constant uchar", "go_string", "[] = {"+bytes.String()+"0};")
	base := value{typ: byteType, c: name, stable: true, points: k.newMemory("a string", readOnly)}
	n := intValue(int64(len(s)))
	out := sliceOf(t, base, boolValue(true), n, n)
	out.known, out.stable = constant.MakeString(s), true
	return out
}

// fromString converts a known string to bytes or runes.
func (k *kernel) fromString(s value, t types.Type) value {
	if s.known == nil {
		return k.refused(t, "a kernel can convert only a constant string, since a device has no heap; index the string, or range over it")
	}
	var elements []value
	text, elem := constant.StringVal(s.known), elemOf(t)
	if bitsOf(elem) == 8 {
		for _, b := range []byte(text) {
			elements = append(elements, scalarConstant(constant.MakeInt64(int64(b)), elem))
		}
	} else {
		for _, r := range text {
			elements = append(elements, scalarConstant(constant.MakeInt64(int64(r)), elem))
		}
	}
	if len(elements) == 0 {
		return k.whole(t, k.newVariable("empty", types.NewArray(elem, 0)))
	}
	return k.pack(t, elements)
}

// byteAt returns a byte of a stable string or slice, at an index within it.
func (k *kernel) byteAt(s, i value) value { return k.load(k.element(s.base(), i)) }

// search returns the first index below n for which found holds, or else n.
func (k *kernel) search(n value, found func(i value) value) value {
	first, done := k.copyOf("first", n), k.newLabel("found")
	k.count(n, func(i value) {
		k.when(bare(found(i)), func() {
			k.assign(first, i)
			k.jump(done)
		})
	})
	k.mark(done)
	return first.frozen()
}

// order compares two strings, or slices of bytes. Only the sign of the result counts.
func (k *kernel) order(x, y value) value {
	x, y = k.stable(x), k.stable(y)
	n := k.stable(k.extreme(token.LSS, x.length(), y.length()))
	i := k.search(n, func(i value) value { return k.binary(token.NEQ, k.byteAt(x, i), k.byteAt(y, i)) })
	out := k.copyOf("order", k.binary(token.SUB, x.length(), y.length()))
	k.when(i.c+" < "+n.c, func() {
		k.assign(out, k.binary(token.SUB, k.convert(k.byteAt(x, i), intType), k.convert(k.byteAt(y, i), intType)))
	})
	return out.frozen()
}

// decode returns the rune at an index within a stable string, with its size from bit 24 on.
func (k *kernel) decode(s, i value) value {
	bytes := []string{k.stable(k.byteAt(s, i)).c}
	for ahead := range int64(3) {
		at := k.stable(k.binary(token.ADD, i, intValue(ahead+1)))
		bytes = append(bytes, k.load(k.element(s.base(), at).guarded(at.c+" < "+s.length().c)).c)
	}
	return k.stable(expression(runeType, "go_decode("+strings.Join(bytes, ", ")+")"))
}

// Packages bytes and strings rest on these, which are in assembly.
func init() {
	indexByte := func(k *kernel, _ *types.Tuple, args []value) []value {
		i := k.search(args[0].length(), func(i value) value { return k.equal(k.byteAt(args[0], i), args[1]) })
		return []value{expression(intType, fmt.Sprintf("(%s < %s ? %[1]s : -1)", i.c, args[0].length().c))}
	}
	count := func(k *kernel, _ *types.Tuple, args []value) []value {
		n := k.copyOf("count", intValue(0))
		k.count(args[0].length(), func(i value) {
			k.assign(n, expression(intType, n.c+" + "+k.equal(k.byteAt(args[0], i), args[1]).c))
		})
		return []value{n.frozen()}
	}
	compare := func(k *kernel, _ *types.Tuple, args []value) []value {
		return []value{expression(intType, fmt.Sprintf("((long)(%s > 0) - (%[1]s < 0))", k.order(args[0], args[1]).c))}
	}
	for name, f := range map[string]intrinsic{"IndexByte": indexByte, "Count": count, "Compare": compare} {
		intrinsics["internal/bytealg."+name], intrinsics["internal/bytealg."+name+"String"] = f, f
	}
}
