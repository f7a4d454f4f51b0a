package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// expression = assignment { "," assignment }
func (p *parser) expression() *ast.Expr {
	x := p.assignment()
	for p.tok.Kind == pp.Comma {
		at := p.next().Pos
		y := p.rvalue(p.assignment())
		p.portableComma(at, x.Type, y.Type)
		x = p.node(ast.Comma, at, y.Type.Plain(), p.rvalue(x), y)
	}
	return x
}

// assignment = conditional [ assignment-operator assignment ]
func (p *parser) assignment() *ast.Expr {
	x := p.conditional()
	if p.tok.Kind < pp.Assign {
		return x
	}
	op := p.next()
	p.enter()
	y := p.assignment()
	p.leave()
	if op.Kind == pp.Assign {
		return p.assign(ast.Assign, op.Pos, x, y)
	}
	op.Kind -= pp.StarAssign - pp.Star
	return p.update(ast.Assign, op, x, y)
}

// conditional = binary [ "?" [ expression ] ":" conditional ]
func (p *parser) conditional() *ast.Expr {
	c := p.binary(1)
	if p.tok.Kind != pp.Question {
		return c
	}
	at := p.next().Pos
	p.enter()
	defer p.leave()
	if p.accept(pp.Colon) {
		return p.orElse(at, p.rvalue(c), p.rvalue(p.conditional()))
	}
	x := p.rvalue(p.expression())
	p.expect(pp.Colon)
	return p.choice(at, p.rvalue(c), x, p.rvalue(p.conditional()))
}

// integerConstant reads an integer constant expression.
func (p *parser) integerConstant() (v int64, ok bool) {
	at := p.tok.Pos
	e := p.folded(p.rvalue(p.conditional()))
	if e.Op == ast.Const && e.Type.Kind.IsInteger() {
		return int64(e.Val), true
	}
	if !isBad(e) {
		p.log.Errorf(at, "expression is not an integer constant expression")
	}
	return 0, false
}

// binary = unary { binary-operator unary }
func (p *parser) binary(least int) *ast.Expr {
	x := p.unary()
	for p.tok.Kind.Precedence() >= least {
		op := p.next()
		x = p.operate(op, p.rvalue(x), p.rvalue(p.binary(op.Kind.Precedence()+1)))
	}
	return x
}

// unary = prefix-operator unary | "(" type-name ")" unary | size-of | postfix
func (p *parser) unary() *ast.Expr {
	switch t := p.tok; t.Kind {
	case pp.Ident:
		switch k := p.keyword(); k {
		case kwSizeof, kwAlignof, kwVecStep:
			return p.sizeOf(k)
		case kwExtension:
			p.next()
			return p.operand()
		}
	case pp.Plus, pp.Minus, pp.Tilde, pp.Not:
		p.next()
		return p.prefix(t, p.rvalue(p.operand()))
	case pp.Star:
		p.next()
		return p.deref(t.Pos, p.rvalue(p.operand()))
	case pp.Amp:
		p.next()
		return p.addressOf(t.Pos, p.operand())
	case pp.Inc, pp.Dec:
		p.next()
		return p.increment(ast.Assign, t, p.operand())
	case pp.LParen:
		if p.isTypeStart(p.peek()) {
			p.next()
			typ := p.typeName()
			p.expect(pp.RParen)
			return p.afterType(t.Pos, typ)
		}
	}
	return p.postfix(p.primary())
}

// operand is unary, one level deeper.
func (p *parser) operand() *ast.Expr {
	p.enter()
	x := p.unary()
	p.leave()
	return x
}

// afterType reads the rest of a cast, a compound literal or a vector literal.
func (p *parser) afterType(at source.Pos, t *types.Type) *ast.Expr {
	switch {
	case p.tok.Kind == pp.LBrace:
		return p.postfix(p.compoundLiteral(at, t))
	case t.Kind == types.Vector && p.tok.Kind == pp.LParen && p.peek().Kind != pp.LBrace && !p.isTypeStart(p.peek()):
		parts := p.arguments()
		if len(parts) > 1 && t.Space > lang.Private && p.fn != nil {
			p.unportable(at, "an address space on a vector literal in a function; remove '%v'", t.Space)
		}
		if len(parts) == 1 {
			return p.postfix(p.cast(at, p.widen(parts[0], t), t))
		}
		return p.postfix(p.vector(at, t.Plain(), parts))
	}
	return p.cast(at, p.rvalue(p.operand()), t)
}

// compound-literal = "(" type-name ")" "{" ... "}"
func (p *parser) compoundLiteral(at source.Pos, t *types.Type) *ast.Expr {
	if p.fn != nil && t.Space > lang.Private {
		p.unportable(at, "an address space on a compound literal in a function; remove '%v'", t.Space)
	}
	switch {
	case t.Kind == types.Func || t.Kind == types.Image || t.Kind == types.Void:
		p.syntaxError("a compound literal cannot have type '%v'", t)
	case p.fn == nil && t.Space != lang.Global:
		t = t.In(lang.Constant)
	case p.fn != nil && t.Space != lang.Constant:
		t = t.In(lang.NoSpace)
	}
	v := p.newVar("compound literal", at, t)
	p.initialize(v)
	p.define(v)
	e := p.node(ast.Literal, at, v.Type, nil, nil)
	for _, init := range v.Inits {
		p.adopt(e, init.X)
	}
	e.Var = v
	e.Flags |= ast.LValue
	return e
}

// size-of = ( "sizeof" | "_Alignof" | "vec_step" ) ( "(" type-name ")" | unary )
func (p *parser) sizeOf(k keyword) *ast.Expr {
	op := p.next()
	var t *types.Type
	p.discard++
	if p.tok.Kind == pp.LParen && p.isTypeStart(p.peek()) {
		t = p.typeOrExpression()
		if p.tok.Kind == pp.LBrace || t.Kind == types.Vector && p.tok.Kind == pp.LParen {
			t = p.afterType(op.Pos, t).Type
		}
	} else {
		t = p.operand().Type
	}
	p.discard--
	switch {
	case t.Kind == types.Invalid:
		return p.bad(op.Pos)
	case !t.Complete(), k == kwVecStep && !t.Lane().IsArithmetic():
		return p.fail(op.Pos, "invalid application of '%s' to type '%v'", op.Text(), t)
	case k == kwVecStep:
		return p.constant(op.Pos, intType, uint64(t.Size())/uint64(t.Lane().Size()))
	case k == kwAlignof:
		return p.constant(op.Pos, sizeType, uint64(t.Align()))
	}
	return p.constant(op.Pos, sizeType, uint64(t.Size()))
}

// postfix = primary { "[" expression "]" | ( "." | "->" ) identifier | "++" | "--" }
func (p *parser) postfix(x *ast.Expr) *ast.Expr {
	for {
		switch t := p.tok; t.Kind {
		case pp.LBracket:
			p.next()
			p.enter()
			i := p.rvalue(p.expression())
			p.leave()
			p.expect(pp.RBracket)
			x = p.index(t.Pos, x, i)
		case pp.Dot, pp.Arrow:
			p.next()
			x = p.member(t, x, p.identifier())
		case pp.Inc, pp.Dec:
			p.next()
			x = p.increment(ast.PostAssign, t, x)
		case pp.LParen:
			if p.arguments(); !isBad(x) {
				x = p.fail(t.Pos, "called object of type '%v' is not a function", x.Type)
			}
		default:
			return x
		}
	}
}

// arguments = "(" [ assignment { "," assignment } ] ")"
func (p *parser) arguments() []*ast.Expr {
	p.enter()
	p.expect(pp.LParen)
	args := make([]*ast.Expr, 0, 4)
	for more := p.tok.Kind != pp.RParen; more; more = p.accept(pp.Comma) {
		lists.Push(&args, p.rvalue(p.assignment()))
	}
	p.expect(pp.RParen)
	p.leave()
	return args
}
