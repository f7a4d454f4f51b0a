package golang

import (
	"go/ast"
	"go/token"
	"go/types"
)

func (k *kernel) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
			if spec.Values == nil {
				k.defineZero(name)
			}
		}
		if spec.Values != nil {
			k.assignAll(names, spec.Values)
		}
	}
}

func (k *kernel) defineZero(name *ast.Ident) {
	k.pos = name.Pos()
	v, t := k.info.Defs[name].(*types.Var), k.typeOf(name)
	if !k.supports(t) || k.mutable[v] == 0 {
		k.define(v, k.zero(t))
		return
	}
	k.frame.variables[v] = k.newVariable(v.Name(), t)
	k.clear(k.frame.variables[v])
}

func (k *kernel) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		k.assignAll(s.Lhs, s.Rhs)
		return
	}
	k.hoist(s.Lhs[0], s.Rhs[0])
	op := s.Tok - token.ADD_ASSIGN + token.ADD // package token lists them in the same order
	p := k.place(s.Lhs[0])
	k.updatePlace(p, op, s.TokPos, k.expr(s.Rhs[0]))
}

func (k *kernel) updatePlace(p place, op token.Token, pos token.Pos, operand value) {
	k.pos = pos
	k.store(p, k.binary(op, k.load(p), operand))
}

// assignAll is =, := and var.
func (k *kernel) assignAll(left, right []ast.Expr) {
	pos := k.pos
	k.hoist(left...)
	k.hoist(right...)
	if len(left) == 1 && k.adopt(left[0], right[0]) {
		return
	}
	values := k.evaluated(right)
	if len(values) < len(left) { // a map, a channel or an assertion, with its "ok"
		values = append(values, boolValue(false))
	}
	if len(left) > 1 {
		values = k.stable(value{parts: values}).parts
	}
	k.bind(pos, left, values)
}

// adopt makes a literal's own memory the variable that it starts, which saves a copy.
func (k *kernel) adopt(left, right ast.Expr) bool {
	literal, isLiteral := ast.Unparen(right).(*ast.CompositeLit)
	v := k.declared(left)
	if !isLiteral || v == nil || k.mutable[v] == 0 {
		return false
	}
	t := k.typeOf(left)
	if !isSpread(t) || !types.Identical(t, k.typeOf(literal)) {
		return false
	}
	k.frame.variables[v] = k.literalVariable(v.Name(), literal, t)
	return true
}

// declared returns the variable that an expression declares, if it does.
func (k *kernel) declared(e ast.Expr) *types.Var {
	name, _ := e.(*ast.Ident)
	v, _ := k.info.Defs[name].(*types.Var)
	return v
}

func isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

// bind gives values to variables, new or old, and to other places. All those are found
// before any is changed.
func (k *kernel) bind(pos token.Pos, left []ast.Expr, values []value) {
	places := make([]place, len(left))
	for i, e := range left {
		if !isBlank(e) && k.declared(e) == nil {
			places[i] = k.place(e)
		}
	}
	k.pos = pos
	for i, e := range left {
		switch {
		case isBlank(e):
		case k.declared(e) != nil:
			k.define(k.declared(e), values[i])
		default:
			k.store(places[i], values[i])
		}
	}
}
