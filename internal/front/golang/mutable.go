package golang

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Most variables keep the value that they start with. Those need no variable in C, and
// all that is known of their value stays known.

// define declares a variable of the current frame.
func (k *kernel) define(v *types.Var, initial value) {
	if v.Name() == "" || v.Name() == "_" {
		return
	}
	initial = k.coerce(initial, k.frame.instance.concrete(v.Type()))
	if k.mutable[v] > 0 {
		if is(initial.typ, types.IsInteger) {
			initial = k.stable(initial)
			k.firsts[v] = operandOf(initial)
		}
		k.frame.variables[v] = k.copyOf(v.Name(), initial)
	} else {
		k.frame.variables[v] = k.stableAs(v.Name(), initial)
	}
}

// survey finds the variables that a function assigns, or takes the address of.
func (t *translator) survey(fn ast.Node) {
	if t.surveyed[fn.Pos()] {
		return
	}
	t.surveyed[fn.Pos()] = true
	for n := range ast.Preorder(fn) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, e := range n.Lhs {
				t.changes(e)
			}
		case *ast.RangeStmt:
			t.changes(n.Key)
			t.changes(n.Value)
		case *ast.IncDecStmt:
			t.changes(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				t.changes(n.X)
			}
		case *ast.SliceExpr:
			t.changesPart(n.X)
		case *ast.SelectorExpr:
			sel := t.info.Selections[n]
			if sel != nil && sel.Kind() == types.MethodVal && isPointer(sel.Obj().(*types.Func).Signature().Recv().Type()) {
				t.changesPart(n.X)
			}
		}
	}
}

// changes marks the variable that an expression is a part of. A declaration is no change.
func (t *translator) changes(e ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := t.info.Uses[e].(*types.Var); ok {
			t.mutable[v]++
		}
	case *ast.SelectorExpr:
		t.changesPart(e.X)
	case *ast.IndexExpr:
		t.changesPart(e.X)
	}
}

// changesPart is for a field or an element of e, which lies elsewhere if e refers to it.
func (t *translator) changesPart(e ast.Expr) {
	typ := t.info.TypeOf(e)
	if typ == nil { // a package
		return
	}
	switch typ.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Interface: // the last is a type parameter, which may be either
		t.changes(e)
	case *types.Pointer:
	default:
		// A named number or slice may have methods that take its address.
		if named, ok := types.Unalias(typ).(*types.Named); ok && hasPointerMethod(named) {
			t.changes(e)
		}
	}
}

func hasPointerMethod(t *types.Named) bool {
	for m := range t.Methods() {
		if isPointer(m.Signature().Recv().Type()) {
			return true
		}
	}
	return false
}
