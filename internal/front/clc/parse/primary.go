package parse

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// primary = identifier | call | literal | "(" expression ")" | "(" block ")"
func (p *parser) primary() *ast.Expr {
	t := p.tok
	switch k := p.keyword(); {
	case t.Kind == pp.Ident && k == notKeyword:
		return p.named(p.next())
	case t.Kind == pp.Number && pp.IsFloat(t.Text()):
		return p.floatLiteral(p.next())
	case t.Kind == pp.Number:
		return p.integerLiteral(p.next())
	case t.Kind == pp.LParen:
		return p.group()
	case t.Kind == pp.String:
		return p.stringLiteral(t.Pos, p.stringText())
	case t.Kind == pp.CharLit:
		c, err := pp.ParseChar(p.next().Text())
		if err != nil {
			return p.fail(t.Pos, "%v", err)
		}
		if utf8.RuneCountInString(t.Text()) < len(t.Text()) {
			p.unportable(t.Pos, "a character constant that is not ASCII; write its number")
		}
		return p.constant(t.Pos, intType, uint64(c))
	case k == kwTrue || k == kwFalse:
		return p.constant(p.next().Pos, boolType, constant.Bool(k == kwTrue))
	case k == kwGenericSelection:
		return p.genericSelection()
	}
	p.syntaxError("expected expression")
	return nil
}

func (p *parser) group() *ast.Expr {
	p.enter()
	defer p.leave()
	p.next()
	if p.tok.Kind == pp.LBrace {
		return p.statementExpression()
	}
	if t := p.tok; t.Kind == pp.Ident && p.keyword() == notKeyword && p.peek().Kind == pp.RParen {
		if o := p.lookup(t.Sym).object; o == nil || o.overloads != nil { // as in (f)(x)
			p.next()
			if p.next(); p.tok.Kind == pp.LParen {
				p.portableParentheses(t, o)
			}
			return p.named(t)
		}
	}
	e := p.expression()
	p.expect(pp.RParen)
	return e
}

// named resolves an identifier that has just been read.
func (p *parser) named(id pp.Token) *ast.Expr {
	o := p.lookup(id.Sym).object
	switch {
	case (o == nil || o.overloads != nil) && p.tok.Kind == pp.LParen:
		return p.call(id, o)
	case o == nil:
		if name := id.Text(); p.fn != nil && (name == "__func__" || name == "__FUNCTION__" || name == "__PRETTY_FUNCTION__") {
			return p.stringLiteral(id.Pos, p.fn.Name)
		}
		return p.fail(id.Pos, "use of undeclared identifier '%s'%s", id.Text(), p.suggestion(id.Text()))
	case o.constant != nil:
		p.portableUse(id)
		return p.constant(id.Pos, o.constant.Type, o.constant.Val)
	case o.variable != nil:
		if !o.variable.Defined && o.variable.Static() && p.discard == 0 {
			p.externs = append(p.externs, externUse{o.variable, p.fn})
		}
		return p.ref(id.Pos, o.variable)
	case o.typ != nil:
		return p.fail(id.Pos, "unexpected type name '%s': expected expression", id.Text())
	}
	return p.fail(id.Pos, "taking the address of function '%s' is not allowed", id.Text())
}

func (p *parser) ref(at source.Pos, v *ast.Var) *ast.Expr {
	e := p.node(ast.Ref, at, v.Type, nil, nil)
	e.Var, e.Flags = v, ast.LValue
	return e
}

// constant returns a scalar constant; an integer is wrapped to its type.
func (p *parser) constant(at source.Pos, t *types.Type, v uint64) *ast.Expr {
	e := p.node(ast.Const, at, t, nil, nil)
	if e.Val = v; t.Kind.IsInteger() {
		e.Val = constant.Wrap(t.Kind, v)
	}
	return e
}

func (p *parser) integerLiteral(t pp.Token) *ast.Expr {
	n, err := pp.ParseInteger(t.Text())
	if err != nil {
		return p.fail(t.Pos, "%v", err)
	}
	kind := types.ULong
	switch {
	case !n.Long && !n.Unsigned && n.Value <= math.MaxInt32:
		kind = types.Int
	case !n.Long && (n.Unsigned || !n.Decimal) && n.Value <= math.MaxUint32:
		kind = types.UInt
	case !n.Unsigned && n.Value <= math.MaxInt64:
		kind = types.Long
	}
	return p.constant(t.Pos, types.Scalar(kind), n.Value)
}

func (p *parser) floatLiteral(t pp.Token) *ast.Expr {
	text := t.Text()
	kind, digits := types.Double, text[:len(text)-1]
	switch text[len(text)-1] {
	case 'f', 'F':
		kind = types.Float
	case 'h', 'H':
		kind = types.Half
		p.needHalf(t.Pos, types.Scalar(kind))
	case 'l', 'L':
	default:
		if digits = text; p.cfg.SingleConstants {
			kind = types.Float
		}
	}
	bits := 64
	if kind == types.Float {
		bits = 32
	}
	f, err := strconv.ParseFloat(digits, bits)
	if errors.Is(err, strconv.ErrSyntax) || strs.Contains(digits, "_") {
		return p.fail(t.Pos, "invalid floating constant '%s'", text)
	}
	e := p.constant(t.Pos, types.Scalar(kind), constant.Float(kind, f))
	if math.IsInf(math.Float64frombits(e.Val), 0) {
		p.log.Warnf(t.Pos, "magnitude of floating-point constant too large for type '%v'", kind)
	}
	return e
}

// stringText reads adjacent string literals.
func (p *parser) stringText() string {
	var b bytes.Buffer
	for more := true; more; more = p.tok.Kind == pp.String {
		t := p.expect(pp.String)
		p.count(len(t.Text()) / 16)
		s, err := pp.Unquote(t.Text())
		if err != nil {
			p.log.Errorf(t.Pos, "%v", err)
		}
		b.WriteString(s)
	}
	return b.String()
}

func (p *parser) stringLiteral(at source.Pos, text string) *ast.Expr {
	t := types.ArrayOf(types.Scalar(types.Char).In(lang.Constant), int64(len(text))+1)
	v := p.newVar("string literal", at, t)
	v.IsString, v.Text, v.Defined, v.Initialised = true, text, true, true
	return p.ref(at, v)
}

// generic-selection = "_Generic" "(" assignment { "," ( type-name | "default" ) ":" assignment } ")"
func (p *parser) genericSelection() *ast.Expr {
	at := p.next().Pos
	p.enter()
	p.expect(pp.LParen)
	subject := p.rvalue(p.assignment())
	var chosen *ast.Expr
	for p.accept(pp.Comma) {
		matches := chosen == nil
		if p.keyword() == kwDefault {
			p.next()
		} else {
			matches = types.Same(p.typeName(), subject.Type)
		}
		p.expect(pp.Colon)
		if e := p.assignment(); matches {
			chosen = e
		}
	}
	p.expect(pp.RParen)
	p.leave()
	switch {
	case isBad(subject):
		return subject
	case chosen == nil:
		return p.fail(at, "no association of _Generic matches type '%v'", subject.Type.Plain())
	}
	return chosen
}
