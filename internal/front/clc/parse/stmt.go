package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// block = "{" { declaration | statement } "}"
func (p *parser) block() *ast.Stmt {
	scope := p.openScope()
	b := p.blockItems()
	p.closeScope(scope)
	return b
}

func (p *parser) blockItems() *ast.Stmt {
	contract := p.contract
	b := p.stmt(ast.Block, p.expect(pp.LBrace).Pos)
	for p.tok.Kind != pp.RBrace && p.tok.Kind != pp.EOF {
		p.recovering(func() { p.blockItem(b) })
	}
	p.contract = contract
	if !p.accept(pp.RBrace) {
		p.log.Errorf(p.tok.Pos, "expected '}'")
		p.log.Notef(b.Pos, "to match this '{'")
	}
	return b
}

//go:noinline
func add(block, s *ast.Stmt) {
	lists.Push(&block.List, s)
	block.HasLabel = block.HasLabel || s.HasLabel
}

func (p *parser) blockItem(block *ast.Stmt) {
	labelled := p.startsLabel()
	if p.labels(block); labelled && (p.tok.Kind == pp.RBrace || p.startsType() && p.keyword() != kwAttribute) {
		p.unportable(p.prev.Pos, "a label that no statement follows; write ';' after it")
	}
	if p.keyword() == kwExtension {
		p.next()
	}
	var leading attributes
	p.attributes(&leading)
	switch {
	case p.tok.Kind == pp.RBrace || p.staticAssertion():
	case p.startsDeclaration():
		p.declaration(block, leading)
	default:
		add(block, p.statement())
	}
}

// startsDeclaration also takes two names in a row for a misspelt type.
func (p *parser) startsDeclaration() bool {
	return p.startsType() || p.tok.Kind == pp.Ident && p.keyword() == notKeyword &&
		p.lookup(p.tok.Sym).object == nil && p.peek().Kind == pp.Ident && !p.isAsm()
}

// isAsm reports whether assembly starts here; "asm" is not a reserved word.
func (p *parser) isAsm() bool {
	return p.keyword() == kwAsm || p.tok.Text() == "asm" && p.lookup(p.tok.Sym).object == nil
}

// statement = labels ( block | selection | loop | jump | [ expression ] ";" )
func (p *parser) statement() *ast.Stmt {
	p.enter()
	defer p.leave()
	at := p.tok.Pos
	if p.startsLabel() {
		b := p.stmt(ast.Block, at)
		p.labels(b)
		add(b, p.statement())
		return b
	}
	p.attributes(&attributes{})
	switch k := p.keyword(); {
	case p.tok.Kind == pp.LBrace:
		return p.block()
	case p.accept(pp.Semicolon):
		return p.stmt(ast.Block, at)
	case k == kwIf:
		return p.ifStatement()
	case k == kwWhile || k == kwDo:
		return p.whileStatement(k)
	case k == kwFor:
		return p.forStatement()
	case k == kwSwitch:
		return p.switchStatement()
	case k == kwReturn:
		return p.returnStatement()
	case k == kwBreak || k == kwContinue || k == kwGoto:
		return p.jumpStatement(k)
	case p.isAsm():
		return p.assembly()
	}
	s := p.stmt(ast.Eval, at)
	s.X = p.rvalue(p.expression())
	p.semicolon("expression")
	return s
}

func (p *parser) parenthesized() *ast.Expr {
	p.expect(pp.LParen)
	e := p.expression()
	p.expect(pp.RParen)
	return e
}

// if = "if" "(" expression ")" statement [ "else" statement ]
//
// A chain of else-ifs is read in a loop, since it can be very long.
func (p *parser) ifStatement() *ast.Stmt {
	var buf [4]*ast.Stmt
	chain := buf[:0]
	for {
		s := p.stmt(ast.If, p.next().Pos)
		s.X = p.condition(p.parenthesized())
		s.Body = p.statement()
		lists.Push(&chain, s)
		if p.keyword() != kwElse {
			break
		}
		if p.next(); p.keyword() != kwIf {
			s.Else = p.statement()
			break
		}
	}
	for i := len(chain) - 1; i >= 0; i-- {
		s := chain[i]
		if i+1 < len(chain) {
			s.Else = chain[i+1]
		}
		s.HasLabel = s.Body.HasLabel || s.Else != nil && s.Else.HasLabel
	}
	return chain[0]
}

func (p *parser) loopBody(s *ast.Stmt) {
	outer := p.fn.jumpTargets
	p.fn.inLoop, p.fn.canBreak = true, true
	s.Body = p.statement()
	s.HasLabel, p.fn.jumpTargets = s.Body.HasLabel, outer
}

// while = "while" "(" expression ")" statement
// do    = "do" statement "while" "(" expression ")" ";"
func (p *parser) whileStatement(k keyword) *ast.Stmt {
	s := p.stmt(ast.While, p.next().Pos)
	if k == kwWhile {
		s.X = p.loopCondition(p.parenthesized)
		p.loopBody(s)
		return s
	}
	s.Kind = ast.Do
	if p.loopBody(s); p.keyword() != kwWhile {
		p.syntaxError("expected 'while' in do/while loop")
	}
	p.next()
	s.X = p.condition(p.parenthesized())
	p.semicolon("do/while statement")
	return s
}

// loopCondition counts the condition and its calls twice, as it is lowered.
func (p *parser) loopCondition(rule func() *ast.Expr) *ast.Expr {
	nodes, calls := p.nodes, len(p.fn.calls)
	e := p.condition(rule())
	p.count(p.nodes - nodes + len(p.fn.calls) - calls)
	p.fn.calls = append(p.fn.calls, p.fn.calls[calls:]...)
	return e
}

// for = "for" "(" ( declaration | [ expression ] ";" ) [ expression ] ";" [ expression ] ")" statement
func (p *parser) forStatement() *ast.Stmt {
	at := p.next().Pos
	outer, loop := p.stmt(ast.Block, at), p.stmt(ast.While, at)
	scope, parens := p.openScope(), p.parens
	if p.unwinds(func() { p.forClauses(outer, loop) }) {
		// The semicolons here are no place to start again.
		for p.parens > parens && p.tok.Kind != pp.LBrace && p.tok.Kind != pp.RBrace && p.tok.Kind != pp.EOF {
			p.next()
		}
	}
	p.loopBody(loop)
	p.closeScope(scope)
	add(outer, loop)
	return outer
}

func (p *parser) forClauses(outer, loop *ast.Stmt) {
	p.expect(pp.LParen)
	if p.startsDeclaration() {
		if k := p.keyword(); k >= kwTypedef && k <= kwStatic {
			p.unportable(p.tok.Pos, "'%s' here; move the declaration before the loop", p.tok.Text())
		}
		p.declaration(outer, attributes{})
	} else if !p.accept(pp.Semicolon) {
		first := p.stmt(ast.Eval, p.tok.Pos)
		first.X = p.rvalue(p.expression())
		add(outer, first)
		p.expect(pp.Semicolon)
	}
	if p.tok.Kind != pp.Semicolon {
		loop.X = p.loopCondition(p.expression)
	}
	if p.expect(pp.Semicolon); p.tok.Kind != pp.RParen {
		loop.Post = p.rvalue(p.expression())
	}
	p.expect(pp.RParen)
}

// switch = "switch" "(" expression ")" statement
func (p *parser) switchStatement() *ast.Stmt {
	s := p.stmt(ast.Switch, p.next().Pos)
	if s.X = p.promote(p.rvalue(p.parenthesized())); !isBad(s.X) && !s.X.Type.Kind.IsInteger() {
		s.X = p.fail(s.X.Pos, "a switch needs an expression of integer type ('%v' is invalid)", s.X.Type)
	}
	outer := p.fn.jumpTargets
	p.fn.cases, p.fn.canBreak = s, true
	s.Body = p.statement()
	s.HasLabel, p.fn.jumpTargets = p.fn.labels != nil && s.Body.HasLabel, outer
	p.sortCases(s)
	return s
}

// return = "return" [ expression ] ";"
func (p *parser) returnStatement() *ast.Stmt {
	s := p.stmt(ast.Return, p.next().Pos)
	result := p.fn.Type.Elem
	switch {
	case p.tok.Kind == pp.Semicolon:
		if result.Kind > types.Void {
			p.log.Errorf(s.Pos, "non-void function '%s' should return a value", p.fn.Name)
		}
	case result.Kind == types.Void:
		if s.X = p.expression(); s.X.Type.Kind > types.Void {
			p.log.Errorf(s.Pos, "void function '%s' should not return a value", p.fn.Name)
		}
	default:
		s.X = p.assignable(p.expression(), result, returning)
	}
	p.semicolon("return statement")
	return s
}

// statement-expression = "(" block ")", after the parenthesis
func (p *parser) statementExpression() *ast.Expr {
	if p.fn == nil {
		p.syntaxError("a statement expression is not allowed outside a function")
	}
	outer := p.fn.jumpTargets
	p.fn.cases, p.fn.region = nil, &region{outer.region}
	body := p.block()
	p.fn.jumpTargets = outer
	p.expect(pp.RParen)
	var last *ast.Expr
	t := voidType
	if n := len(body.List) - 1; n >= 0 && body.List[n].Kind == ast.Eval {
		last, body.List = body.List[n].X, body.List[:n]
		t = last.Type.Plain()
	}
	e := p.node(ast.Statements, body.Pos, t, last, nil)
	if e.More = (&ast.More{Body: body}); p.fn.labels != nil {
		e.Flags |= ast.HasLabel
	}
	return e
}
