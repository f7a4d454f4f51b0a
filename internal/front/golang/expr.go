package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// A statement's expressions are translated in two steps, in the order of Go's compiler.
// First come the calls, && and ||, from left to right. What is left changes nothing, so
// its values can stay unevaluated text until they are used.

// hoist is the first step.
func (k *kernel) hoist(list ...ast.Expr) {
	visit := func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if tv := k.info.Types[e]; !ok || tv.Value != nil || tv.IsType() {
			return false
		}
		switch e := e.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if k.info.Types[e.Fun].IsType() {
				return true
			}
		case *ast.BinaryExpr:
			if e.Op != token.LAND && e.Op != token.LOR {
				return true
			}
		default:
			return true
		}
		k.frame.hoisted[e] = k.stable(k.expr(e))
		return false
	}
	for _, e := range list {
		if e != nil {
			ast.Inspect(e, visit)
		}
	}
}

// value takes both steps. What it returns must be used before anything is assigned.
func (k *kernel) value(e ast.Expr) value {
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); !ok || b.Op != token.LAND && b.Op != token.LOR {
		k.hoist(e)
	}
	return k.expr(e)
}

// values is value for a list, or for one call with several results.
func (k *kernel) values(list []ast.Expr) []value {
	k.hoist(list...)
	return k.evaluated(list)
}

func (k *kernel) evaluated(list []ast.Expr) (values []value) {
	for _, e := range list {
		v := k.expr(e)
		if _, several := v.typ.(*types.Tuple); several {
			return append(values, v.parts...)
		}
		values = append(values, v)
	}
	return values
}

// expr is the second step.
func (k *kernel) expr(e ast.Expr) value {
	e = ast.Unparen(e)
	if v, ok := k.frame.hoisted[e]; ok {
		return v
	}
	tv, t := k.info.Types[e], k.typeOf(e)
	k.pos = e.Pos()
	switch name, isName := e.(*ast.Ident); {
	case tv.Value != nil:
		return k.constant(tv.Value, t)
	case tv.IsNil():
		return value{typ: types.Typ[types.UntypedNil]}
	case unsupported(t) != "" && isName && k.isLocal(name):
		return k.zero(t) // its declaration was refused
	case !k.supports(t):
		return k.zero(t)
	}
	return k.compute(e, t)
}

func (k *kernel) isLocal(name *ast.Ident) bool {
	obj := k.info.ObjectOf(name)
	return obj != nil && obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() && k.refusals > 0
}

func (k *kernel) compute(e ast.Expr, t types.Type) value {
	switch e := e.(type) {
	case *ast.Ident:
		if fn, ok := k.info.Uses[e].(*types.Func); ok {
			return k.function(e, fn, t)
		}
	case *ast.SelectorExpr:
		switch sel := k.info.Selections[e]; {
		case sel == nil:
			return k.compute(e.Sel, t)
		case sel.Kind() == types.MethodExpr:
			return k.methodExpression(sel.Obj(), t)
		case sel.Kind() == types.MethodVal:
			receiver := k.place(e.X)
			k.pos = e.Sel.Pos()
			return k.method(receiver, sel.Obj(), t)
		}
	case *ast.IndexListExpr:
		return k.compute(ast.Unparen(e.X), t)
	case *ast.IndexExpr:
		if _, generic := k.typeOf(e.X).(*types.Signature); generic {
			return k.compute(ast.Unparen(e.X), t)
		}
	case *ast.FuncLit:
		return k.closure(e)
	case *ast.CompositeLit:
		return k.literal(e, t)
	case *ast.SliceExpr:
		return k.slice(e, t)
	case *ast.UnaryExpr:
		return k.unaryExpr(e, t)
	case *ast.BinaryExpr:
		return k.binaryExpr(e, t)
	case *ast.CallExpr:
		return k.callExpr(e, t)
	case *ast.TypeAssertExpr:
		return k.assertion(e, t)
	}
	return k.load(k.place(e)).withType(t)
}

func (k *kernel) callExpr(e *ast.CallExpr, t types.Type) value {
	switch fun := k.info.Types[e.Fun]; {
	case fun.IsType() && k.info.Types[e.Args[0]].Value != nil && is(t, types.IsNumeric):
		return k.constant(k.info.Types[e.Args[0]].Value, t) // t is a type parameter's
	case fun.IsType():
		x := k.expr(e.Args[0])
		k.pos = e.Lparen
		if is(t, types.IsString) && !is(x.typ, types.IsString) {
			return k.toString(e, x, t)
		}
		return k.convert(x, t)
	case fun.IsBuiltin():
		return k.builtin(e, t)
	}
	return k.call(e)
}

func (k *kernel) unaryExpr(e *ast.UnaryExpr, t types.Type) value {
	switch literal, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit); {
	case e.Op == token.ARROW:
		return k.refused(t, noChannels)
	case e.Op == token.AND && isLiteral:
		return k.address(placeOf(k.literalVariable("a literal", literal, elemOf(t))), t)
	case e.Op == token.AND:
		return k.address(k.place(e.X), t)
	}
	return k.unary(e.Op, k.expr(e.X))
}

func (k *kernel) binaryExpr(e *ast.BinaryExpr, t types.Type) value {
	if e.Op == token.LAND || e.Op == token.LOR {
		return k.logical(e).withType(t)
	}
	k.viewsAreSafe(e.X, e.Y) // it compares them
	x := k.expr(e.X)
	y := k.expr(e.Y)
	k.pos = e.OpPos
	if !k.supports(x.typ) || !k.supports(y.typ) {
		return k.zero(t)
	}
	return k.binary(e.Op, x, y).withType(t)
}

// comparesSums reports whether a condition only compares sums and products of variables,
// which cost a GPU less than a branch around them.
func (k *kernel) comparesSums(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.Ident:
			if !is(k.typeOf(n), types.IsInteger|types.IsFloat) {
				return false
			}
		case *ast.BinaryExpr:
			if n.Op == token.QUO || n.Op == token.REM {
				return false
			}
		case *ast.BasicLit, *ast.ParenExpr:
		default:
			return false
		}
	}
	return true
}

func (k *kernel) logical(e *ast.BinaryExpr) value {
	x := k.short(k.value(e.X))
	if x.known != nil {
		if constant.BoolVal(x.known) == (e.Op == token.LOR) {
			return x
		}
		return k.value(e.Y)
	}
	var y value
	steps := k.nested(func() { y = k.value(e.Y) })
	if len(steps) == 0 {
		op := e.Op.String()
		if e.Op == token.LAND && k.comparesSums(e.X) && k.comparesSums(e.Y) {
			op = "go_and"
		}
		return expression(boolType, "("+x.c+" "+op+" "+y.c+")")
	}
	k.pos = e.OpPos
	out := k.copyOf("t", x)
	undecided := out.c
	if e.Op == token.LOR {
		undecided = "!" + out.c
	}
	k.when(undecided, func() {
		k.block = steps
		k.assign(out, y)
	})
	return out.frozen()
}
