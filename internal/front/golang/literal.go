package golang

import (
	"go/ast"
	"go/constant"
	"go/types"
	"iter"
	"slices"
)

// minTable is the size from which a literal of constants is kept as a table, rather than
// being built by each work-item.
const minTable = 64

func (k *kernel) literal(e *ast.CompositeLit, t types.Type) value {
	switch t.Underlying().(type) {
	case *types.Pointer: // an element of another literal, without its &T
		return k.address(placeOf(k.literalVariable("a literal", e, elemOf(t))), t)
	case *types.Slice:
		return k.whole(t, k.literalVariable("a literal", e, k.arrayFor(e, t)))
	}
	if k.isPlain(t) && sizeOf(t) >= minTable && len(e.Elts) > 0 {
		if text, ok := k.initializer(e, t); ok {
			return k.constantData("a literal", t, text)
		}
	}
	return k.literalVariable("a literal", e, t).frozen()
}

// arrayFor returns the type of the array behind a slice literal.
func (k *kernel) arrayFor(e *ast.CompositeLit, slice types.Type) types.Type {
	var n int64
	for i := range k.elements(e, slice) {
		n = max(n, i+1)
	}
	return types.NewArray(elemOf(slice), n)
}

// elements yields a literal's expressions, each with its index or its field's.
func (t *translator) elements(e *ast.CompositeLit, typ types.Type) iter.Seq2[int64, ast.Expr] {
	return func(yield func(int64, ast.Expr) bool) {
		var i int64
		for _, x := range e.Elts {
			if pair, keyed := x.(*ast.KeyValueExpr); keyed {
				i, x = t.keyOf(pair.Key, typ), pair.Value
			}
			if !yield(i, x) {
				return
			}
			i++
		}
	}
}

func (t *translator) keyOf(key ast.Expr, typ types.Type) int64 {
	if s, ok := typ.Underlying().(*types.Struct); ok {
		named := func(f *types.Var) bool { return f.Name() == key.(*ast.Ident).Name }
		return int64(slices.IndexFunc(slices.Collect(s.Fields()), named))
	}
	i, _ := constant.Int64Val(constant.ToInt(t.info.Types[key].Value))
	return i
}

// literalVariable returns a new variable that holds a literal.
func (k *kernel) literalVariable(name string, e *ast.CompositeLit, t types.Type) value {
	k.pos = e.Pos()
	n, isArray := arrayLen(t)
	s, isStruct := t.Underlying().(*types.Struct)
	switch {
	case !isArray && !isStruct:
		return k.copyOf(name, k.expr(e))
	case isHandle(t) || isItem(t):
		return k.copyOf(name, k.handleLiteral(e, t))
	case isStruct:
		n = int64(s.NumFields())
	}
	v := k.newVariable(name, t)
	if int64(len(e.Elts)) < n {
		k.clear(v)
	}
	for i, x := range k.elements(e, t) {
		element := k.expr(x)
		if isStruct {
			k.store(placeOf(k.field(v, int(i))), element)
		} else {
			k.store(k.inArray(placeOf(v), intValue(i)), element)
		}
	}
	return v
}
