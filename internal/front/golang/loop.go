package golang

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A loop is a part of the kernel that can run again.
type loop struct {
	outer *loop
	// bounded says that it ends in good time, even for an item that has panicked and gone on.
	bounded  bool
	barriers int // that came before it
}

func (k *kernel) newLoop(bounded bool) *loop {
	return &loop{outer: k.loop, bounded: bounded, barriers: len(k.barriers)}
}

// contains reports whether m is l or within it. Nil stands for the whole kernel.
func (l *loop) contains(m *loop) bool {
	for m != nil && m != l {
		m = m.outer
	}
	return m == l
}

// leftAlone reports whether an item that has panicked should leave the loop by itself.
// If the loop has a barrier, the group leaves there.
func (k *kernel) leftAlone(l *loop) bool { return !l.bounded && len(k.barriers) == l.barriers }

func (k *kernel) goTo(l *label) {
	if l.loop == nil || !k.leftAlone(l.loop) {
		k.jump(l)
		return
	}
	k.when("!GO_FAULTED", func() { k.jump(l) })
}

// The parts of a loop, which are translated in this order. Each may be nil.
type loopParts struct {
	test       func() value
	body, step func()
	// counter returns the loop's counter, if it has one. It is called after test.
	counter func() *counter
}

// escapeText starts the statement by which an item that has panicked leaves a loop.
const escapeText = "if (GO_FAULTED) goto "

func (k *kernel) repeat(l *loop, named *jumps, parts loopParts) {
	pos := k.pos
	end, next := k.newLabel("break"), k.newLabel("continue")
	s := k.emit(code.Loop, "", "for (;;)")
	k.loop = l
	alone := loopAlone{pos: pos}
	s.Body = k.nested(func() {
		escape := k.effect("")
		if parts.test != nil {
			k.when(bare(k.unary(token.NOT, parts.test())), func() { k.jump(end) })
		}
		outer := k.counters
		if parts.counter != nil {
			if c := parts.counter(); c != nil {
				c.outer, c.loop, c.test = outer, s, k.block[len(k.block)-1].Text
				k.counters, alone.counter = c, c
			}
		}
		k.enclosing(named, end, next, parts.body)
		k.counters = outer
		k.pos = pos
		k.mark(next)
		parts.step()
		if k.leftAlone(l) {
			escape.Text = escapeText + end.name + ";"
		}
	})
	if len(k.barriers) == l.barriers {
		k.loopsAlone[s] = alone
	}
	k.loop, k.pos = l.outer, pos
	k.mark(end)
}

func (k *kernel) forStmt(s *ast.ForStmt, named *jumps) {
	k.statement(s.Init, nil)
	l := k.newLoop(k.halves(s))
	// Each iteration has its own copy of the variables, though their values carry over.
	if init, ok := s.Init.(*ast.AssignStmt); ok {
		for _, e := range init.Lhs {
			if v := k.declared(e); v != nil && k.mutable[v] > 0 {
				confine(k.frame.variables[v], l)
			}
		}
	}
	parts := loopParts{body: func() { k.statements(s.Body.List) }, step: func() { k.statement(s.Post, nil) }}
	if s.Cond != nil {
		parts.test = func() value { return k.value(s.Cond) }
	}
	k.findCounter(s, &parts)
	k.pos = s.Pos()
	k.repeat(l, named, parts)
}

// halves recognises the loop of a tree, for v := ...; v > 0; v /= 2, where nothing else changes v.
func (k *kernel) halves(s *ast.ForStmt) bool {
	test, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	post, _ := s.Post.(*ast.AssignStmt)
	if test == nil || post == nil || !is(k.typeOf(test.X), types.IsInteger) {
		return false
	}
	atLeast := func(e ast.Expr, n int64) bool {
		known := k.info.Types[e].Value
		return known != nil && constant.Compare(known, token.GEQ, constant.MakeInt64(n))
	}
	stays := test.Op == token.GTR && atLeast(test.Y, 0) || test.Op == token.GEQ && atLeast(test.Y, 1)
	shrinks := post.Tok == token.QUO_ASSIGN && atLeast(post.Rhs[0], 2) || post.Tok == token.SHR_ASSIGN && atLeast(post.Rhs[0], 1)
	v := k.variableOf(test.X)
	return stays && shrinks && v != nil && v == k.variableOf(post.Lhs[0]) && k.mutable[v] == 1
}

// variableOf returns the variable that an expression names, or nil.
func (k *kernel) variableOf(e ast.Expr) *types.Var {
	name, _ := e.(*ast.Ident)
	v, _ := k.info.Uses[name].(*types.Var)
	return v
}

// findCounter adds the counter of a loop such as for i := a; i < b; i += c.
func (k *kernel) findCounter(s *ast.ForStmt, parts *loopParts) {
	test, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	init, _ := s.Init.(*ast.AssignStmt)
	if test == nil || init == nil || !is(k.typeOf(test.X), types.IsInteger) || k.info.Types[test].Value != nil {
		return
	}
	v := k.variableOf(test.X)
	isOwn := v != nil && slices.ContainsFunc(init.Lhs, func(e ast.Expr) bool { return k.declared(e) == v })
	by, down, steps := k.stepOf(s.Post, v)
	agrees := down && (test.Op == token.GTR || test.Op == token.GEQ) || !down && (test.Op == token.LSS || test.Op == token.LEQ)
	if !isOwn || !steps || !agrees {
		return
	}

	variable := k.frame.variables[v]
	c := &counter{variable: variable.c, first: k.firsts[v], step: operandOf(intValue(1)), down: down}
	c.strict = test.Op == token.LSS || test.Op == token.GTR
	parts.test = func() value {
		last := k.value(test.Y)
		c.last = operandOf(last)
		return k.compare(test.Op, variable, last)
	}
	parts.counter = func() *counter { return c }
	if by != nil {
		parts.step = func() {
			step := k.value(by)
			c.step = operandOf(step)
			k.updatePlace(placeOf(variable), s.Post.(*ast.AssignStmt).Tok-token.ADD_ASSIGN+token.ADD, s.Post.Pos(), step)
		}
	}
}

// stepOf recognises v++, v--, v += by and v -= by.
func (k *kernel) stepOf(post ast.Stmt, v *types.Var) (by ast.Expr, down, ok bool) {
	isV := func(e ast.Expr) bool { return v != nil && k.variableOf(e) == v }
	switch s := post.(type) {
	case *ast.IncDecStmt:
		return nil, s.Tok == token.DEC, isV(s.X)
	case *ast.AssignStmt:
		return s.Rhs[0], s.Tok == token.SUB_ASSIGN, isV(s.Lhs[0]) && (s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN)
	}
	return nil, false, false
}

// confine keeps a variable's address within an iteration.
func confine(v value, l *loop) {
	if v.home != nil {
		v.home.loop = l
	}
	if v.self != nil {
		v.self.loop = l
	}
	for _, p := range v.parts {
		confine(p, l)
	}
}

// maxBounded is the longest count that an item which has panicked still sees through.
const maxBounded = 1 << 16

func (k *kernel) rangeStmt(s *ast.RangeStmt, named *jumps) {
	t := k.typeOf(s.X)
	if n, isArray := arrayLen(baseType(t.Underlying())); isArray && isBlank(s.Value) && !k.hasCall(s.X) {
		k.rangeUpTo(s, named, intValue(n), true, nil) // Go needs only its type
		return
	}
	k.hoist(s.X)
	switch t.Underlying().(type) {
	case *types.Signature:
		k.rangeFunc(s, named)
	case *types.Map, *types.Chan:
		k.expr(s.X)
		k.refuse("%s", unsupported(t))
		k.repeat(k.newLoop(false), named, loopParts{body: func() { k.statements(s.Body.List) }, step: func() {}})
	default:
		switch {
		case is(t, types.IsString):
			k.rangeString(s, named)
		case is(t, types.IsInteger):
			n := k.stable(k.expr(s.X))
			count, known := n.int()
			k.rangeUpTo(s, named, n, known && count <= maxBounded, nil)
		default:
			n, element := k.sequence(s)
			k.rangeUpTo(s, named, n, true, element)
		}
	}
}

// hasCall reports whether an expression makes a call whose result is not constant.
func (k *kernel) hasCall(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !k.info.Types[call.Fun].IsType() && k.info.Types[call].Value == nil {
			found = true
		}
		_, isFunc := n.(*ast.FuncLit)
		return !isFunc
	})
	return found
}

// sequence evaluates the slice, array or pointer to an array that a loop is over.
func (k *kernel) sequence(s *ast.RangeStmt) (n value, element func(i value) place) {
	t := k.typeOf(s.X)
	_, isSlice := t.Underlying().(*types.Slice)
	x := k.stable(k.expr(s.X))
	return lengthOf(x, lenPart), func(i value) place {
		switch {
		case isSlice:
			return k.element(x.base(), i)
		case isPointer(t):
			return k.inArray(k.dereference(x), i)
		}
		return k.inArray(placeOf(x), i)
	}
}

func (k *kernel) rangeUpTo(s *ast.RangeStmt, named *jumps, n value, bounded bool, element func(i value) place) {
	k.pos = s.Pos()
	variable := k.copyOf("i", k.zero(n.typ))
	i := variable.frozen() // it changes only between iterations
	i.below = n.c
	k.repeat(k.newLoop(bounded), named, loopParts{
		test: func() value { return k.compare(token.LSS, i, n) },
		body: func() {
			values := []value{i, {}}
			if !isBlank(s.Value) {
				values[1] = k.stable(k.load(element(i)))
			}
			k.iteration(s, values)
		},
		step: func() { k.assign(variable, expression(n.typ, i.c+" + 1")) },
		counter: func() *counter {
			return &counter{variable: i.c, first: operandOf(intValue(0)), last: operandOf(n), step: operandOf(intValue(1)), strict: true}
		},
	})
}

// iteration sets a range's variables, and translates its body.
func (k *kernel) iteration(s *ast.RangeStmt, values []value) {
	k.hoist(s.Key, s.Value)
	k.bind(s.Pos(), []ast.Expr{s.Key, s.Value}, values)
	k.statements(s.Body.List)
}

func (k *kernel) rangeString(s *ast.RangeStmt, named *jumps) {
	text := k.stable(k.expr(s.X))
	k.pos = s.Pos()
	variable := k.copyOf("i", intValue(0))
	i := variable.frozen()
	i.below = text.length().c
	var decoded value // the rune, and its size above bit 24
	k.repeat(k.newLoop(true), named, loopParts{
		test: func() value { return k.compare(token.LSS, i, text.length()) },
		body: func() {
			decoded = k.decode(text, i)
			k.iteration(s, []value{i, k.stable(expression(runeType, decoded.c+" & 0xffffff"))})
		},
		step: func() { k.assign(variable, expression(intType, fmt.Sprintf("%s + (%s >> 24)", i.c, decoded.c))) },
	})
}
