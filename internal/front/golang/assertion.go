package golang

import (
	"go/ast"
	"go/types"
	"slices"
)

// Generic code asks what its type argument is by any(x).(T) or switch any(x).(type). No
// interface outlives those, and each instance knows the answer.

// asserted returns the x of any(x), and refuses any other interface.
func (k *kernel) asserted(e *ast.TypeAssertExpr) (x value, ok bool) {
	conversion, _ := ast.Unparen(e.X).(*ast.CallExpr)
	if conversion == nil || !k.info.Types[conversion.Fun].IsType() || types.IsInterface(k.typeOf(conversion.Args[0])) {
		k.refuse(noInterfaces)
		return value{}, false
	}
	return k.stable(k.expr(conversion.Args[0])), true
}

// hasType reports whether a value is of the type that an assertion or a case names.
func (k *kernel) hasType(x value, named ast.Expr) bool {
	if k.info.Types[named].IsNil() {
		return isNil(x)
	}
	t := k.typeOf(named)
	return k.supports(t) && types.Identical(x.typ, t)
}

// assertion gives the value, or the value and whether it has the type.
func (k *kernel) assertion(e *ast.TypeAssertExpr, t types.Type) value {
	x, ok := k.asserted(e)
	if !ok {
		return k.zero(t)
	}
	wanted, matches := k.typeOf(e.Type), k.hasType(x, e.Type)
	_, withOK := t.(*types.Tuple)
	if !matches && !withOK {
		k.panicWith("panic", "interface conversion: interface {} is "+x.typ.String()+", not "+wanted.String(), intValue(0))
	}
	if !matches {
		x = k.zero(wanted)
	}
	if withOK {
		return value{typ: t, parts: []value{x, boolValue(matches)}}
	}
	return x
}

// typeSwitch translates only the clause that is chosen.
func (k *kernel) typeSwitch(s *ast.TypeSwitchStmt, named *jumps) {
	k.statement(s.Init, nil)
	var question ast.Expr
	switch guard := s.Assign.(type) {
	case *ast.ExprStmt:
		question = guard.X
	case *ast.AssignStmt:
		question = guard.Rhs[0]
	}
	k.hoist(question)
	k.pos = s.Pos()
	x, ok := k.asserted(ast.Unparen(question).(*ast.TypeAssertExpr))
	if !ok {
		return
	}

	var chosen *ast.CaseClause
	for _, stmt := range s.Body.List {
		clause := stmt.(*ast.CaseClause)
		if slices.ContainsFunc(clause.List, func(e ast.Expr) bool { return k.hasType(x, e) }) {
			chosen = clause
			break
		}
		if clause.List == nil {
			chosen = clause
		}
	}
	if chosen == nil {
		return
	}
	// In a clause that does not name one type, the variable is an interface, and is refused if it is used.
	if v, declared := k.info.Implicits[chosen].(*types.Var); declared && len(chosen.List) == 1 && !isNil(x) {
		k.define(v, x)
	}
	end := k.newLabel("break")
	k.enclosing(named, end, nil, func() { k.statements(chosen.Body) })
	k.mark(end)
}
