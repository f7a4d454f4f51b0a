package golang

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/cleat-go/cleat/internal/front/golang/code"
)

// A GPU's registers have 32 bits, and its compiler unrolls only loops that it can count. What a
// proof has an interval for fits an int and does not wrap, so the copy of the loop says so.
//
//	t = (long)((ulong)row * n + k);   =>   t = ((int)row * (int)n) + (int)k;

// narrow returns a term as an expression of type int, which is right wherever the term's own
// text is. Its operands have intervals, but for the first of an AND.
func (p *prover) narrow(t term) string {
	y := p.interval(t.y).narrow
	switch t.op {
	case token.ASSIGN:
		return y
	case token.AND:
		return fmt.Sprintf("((int)%s & %s)", t.x.c, y)
	case token.LSS:
		return fmt.Sprintf("min(%s, %s)", p.interval(t.x).narrow, y)
	case token.GTR:
		return fmt.Sprintf("max(%s, %s)", p.interval(t.x).narrow, y)
	}
	return fmt.Sprintf("(%s %s %s)", p.interval(t.x).narrow, t.op, y)
}

// A narrowed variable is one that the copy of a loop computes in an int.
type narrowed struct {
	variable string
	c        string // "" for a counter
}

// countInInt makes the copy of a loop count in an int, from which its variable is set.
func (p *prover) countInInt(loop *code.Stmt, c *counter) {
	test := slices.IndexFunc(loop.Body, func(s *code.Stmt) bool { return s.Text == c.test })
	step := slices.IndexFunc(loop.Body, func(s *code.Stmt) bool { return s.Assigned() == c.variable })
	if test < 0 || step < 0 {
		return
	}
	n := p.newVariable("n", runeType).c
	compare, move := "<", "+"
	if c.down {
		compare, move = ">", "-"
	}
	if !c.strict {
		compare += "="
	}
	loop.Text = fmt.Sprintf("for (%s = (int)%s;;)", n, c.variable)
	loop.Body[test].Text = fmt.Sprintf("if (!(%s %s (int)%s))", n, compare, c.last.c)
	*loop.Body[step] = code.Stmt{Kind: code.Define, Pos: loop.Body[step].Pos, Name: n, Text: fmt.Sprintf("%s = %[1]s %s (int)%s;", n, move, c.step.c)}
	loop.Body = slices.Insert(loop.Body, 0, &code.Stmt{Kind: code.Define, Pos: loop.Pos, Name: c.variable, Text: c.variable + " = " + n + ";"})
}

// gainsByInt reports whether a loop is worth a copy for the sake of its counter alone.
func gainsByInt(loop *code.Stmt, c *counter) bool {
	const maxBody = 100
	if c == nil || c.last.known || bitsOf(c.last.typ) < 64 {
		return false
	}
	body := slices.Collect(code.All(loop.Body))
	return len(body) <= maxBody && !slices.ContainsFunc(body, func(s *code.Stmt) bool { return s.Kind == code.Loop })
}
