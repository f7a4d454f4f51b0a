package pp

import (
	"cmp"
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// value is an operand of #if: an intmax_t or a uintmax_t.
type value struct {
	bits     uint64
	unsigned bool
}

func truth(b bool) value { return value{bits: constant.Bool(b)} }

// evaluator computes the expression of an #if as it parses it.
type evaluator struct {
	p      *Preprocessor
	tok    Token
	end    source.Pos
	failed bool
}

// evaluate reads and computes the rest of an #if or #elif line.
func (p *Preprocessor) evaluate(directive Token) bool {
	line := p.in.restOfLine(p.buffer())
	p.push(line, nil)
	e := evaluator{p: p, tok: p.Next(), end: directive.Pos}
	v := e.conditional(true)
	if e.tok.Kind != EOF {
		e.fail("unexpected '" + e.tok.Text() + "' in preprocessor expression")
	}
	for len(p.contexts) > 0 {
		p.pop()
	}
	p.release(line)
	return v.bits != 0 && !e.failed
}

//go:noinline
func (e *evaluator) next() { e.tok = e.p.Next() }

func (e *evaluator) fail(message string) {
	if !e.failed {
		e.p.log.Errorf(cmp.Or(e.tok.Pos, e.end), "%s", message)
	}
	e.failed = true
}

func (e *evaluator) expect(k Kind) {
	if e.tok.Kind != k {
		e.fail("expected '" + k.String() + "' in preprocessor expression")
	}
	e.next()
}

// conditional = binary ["?" conditional ":" conditional]
//
// An operand that is not live is parsed but cannot fail to evaluate.
func (e *evaluator) conditional(live bool) value {
	c := e.binary(1, live)
	if e.tok.Kind != Question {
		return c
	}
	e.p.descend(e.tok.Pos)
	e.next()
	x := e.conditional(live && c.bits != 0)
	e.expect(Colon)
	y := e.conditional(live && c.bits == 0)
	e.p.depth--
	if c.bits == 0 {
		x.bits = y.bits
	}
	return value{x.bits, x.unsigned || y.unsigned}
}

func (e *evaluator) binary(least int, live bool) value {
	x := e.unary(live)
	for op := e.tok.Kind; op.Precedence() >= least; op = e.tok.Kind {
		e.next()
		decided := op == AndAnd && x.bits == 0 || op == OrOr && x.bits != 0
		y := e.binary(op.Precedence()+1, live && !decided)
		if (op == Slash || op == Percent) && y.bits == 0 {
			y.bits = 1
			if live {
				e.fail("division by zero in preprocessor expression")
			}
		}
		x = apply(op, x, y)
	}
	return x
}

// apply computes as the compiler does in long or ulong. The divisor is not zero.
func apply(token Kind, x, y value) value {
	op, unsigned := token.Operator(), x.unsigned || y.unsigned
	switch {
	// OpenCL C would take a shift's count modulo 64.
	case op == ast.Shl:
		return value{x.bits << y.bits, x.unsigned}
	case op == ast.Shr && x.unsigned:
		return value{x.bits >> y.bits, true}
	case op == ast.Shr:
		return value{uint64(int64(x.bits) >> y.bits), false}
	}
	kind := types.Long
	if unsigned {
		kind = types.ULong
	}
	bits, _ := constant.Binary(op, kind, x.bits, y.bits)
	return value{bits, unsigned && op < ast.Less} // a truth value is signed
}

func (e *evaluator) unary(live bool) value {
	op := e.tok.Kind
	if op != Plus && op != Minus && op != Tilde && op != Not && op != LParen {
		v := e.primary()
		e.next()
		return v
	}
	e.p.descend(e.tok.Pos)
	defer func() { e.p.depth-- }()
	e.next()
	if op == LParen {
		v := e.conditional(live)
		for e.tok.Kind == Comma {
			e.next()
			v = e.conditional(live)
		}
		e.expect(RParen)
		return v
	}
	v := e.unary(live)
	switch op {
	case Minus:
		v.bits = -v.bits
	case Tilde:
		v.bits = ^v.bits
	case Not:
		v = truth(v.bits == 0)
	}
	return v
}

// primary returns the value of the operand that ends at e.tok.
func (e *evaluator) primary() value {
	switch t := e.tok; {
	case t.is("defined"):
		return e.defined()
	case t.Kind == Ident:
		return truth(t.is("true"))
	case t.Kind == Number && IsFloat(t.Text()):
		e.fail("floating-point literal in preprocessor expression")
	case t.Kind == Number:
		n, err := ParseInteger(t.Text())
		if err != nil {
			e.fail(err.Error())
		}
		return value{n.Value, n.Unsigned || n.Value > math.MaxInt64}
	case t.Kind == CharLit:
		c, err := ParseChar(t.Text())
		if err != nil {
			e.fail(err.Error())
		}
		return value{bits: uint64(c)}
	default:
		e.fail("expected a value in preprocessor expression")
	}
	return value{}
}

func (e *evaluator) defined() value {
	e.tok = e.p.raw()
	parenthesised := e.tok.Kind == LParen
	if parenthesised {
		e.tok = e.p.raw()
	}
	if e.tok.Kind != Ident {
		e.fail("macro name must be an identifier")
		return value{}
	}
	v := truth(e.tok.Sym.macro != nil)
	if parenthesised {
		if e.tok = e.p.raw(); e.tok.Kind != RParen {
			e.fail("missing ')' after 'defined'")
		}
	}
	return v
}
