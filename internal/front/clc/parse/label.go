package parse

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// jumpTargets says where the statement being parsed stands.
type jumpTargets struct {
	inLoop, canBreak bool
	cases            *ast.Stmt // the innermost switch
	region           *region   // the innermost statement expression
}

// region is a statement expression, which no jump may enter.
type region struct{ parent *region }

type label struct {
	name    string
	stmt    *ast.Stmt
	defined bool
	region  *region
	jumps   []jump
}

type jump struct {
	pos  source.Pos
	from *region
}

// labels = { identifier ":" | "case" constant [ "..." constant ] ":" | "default" ":" }
func (p *parser) labels(block *ast.Stmt) {
	for p.startsLabel() {
		var s *ast.Stmt
		if p.keyword() != notKeyword {
			s = p.caseLabel()
		} else {
			id := p.next()
			l := p.label(id)
			if l.defined {
				p.redefinition(id, l.stmt.Pos)
			}
			s, l.defined, l.region, l.stmt.Pos = l.stmt, true, p.fn.region, id.Pos
		}
		p.expect(pp.Colon)
		s.HasLabel = true
		add(block, s)
	}
}

func (p *parser) startsLabel() bool {
	k := p.keyword()
	return k == kwCase || k == kwDefault || p.tok.Kind == pp.Ident && k == notKeyword && p.peek().Kind == pp.Colon
}

func (p *parser) label(id pp.Token) *label {
	if p.fn.labels == nil {
		p.fn.labels = map[*pp.Symbol]*label{}
	}
	if p.fn.labels[id.Sym] == nil {
		p.fn.labels[id.Sym] = &label{name: id.Text(), stmt: p.stmt(ast.Label, id.Pos)}
	}
	return p.fn.labels[id.Sym]
}

func (p *parser) checkLabels() {
	if p.fn.labels == nil {
		return
	}
	labels := make([]*label, 0, len(p.fn.labels))
	for _, l := range p.fn.labels {
		labels = append(labels, l)
	}
	slices.SortStableFunc(labels, func(a, b *label) int { return cmp.Compare(a.stmt.Pos, b.stmt.Pos) })
	for _, l := range labels {
		for _, j := range l.jumps {
			for j.from != nil && j.from != l.region {
				j.from = j.from.parent
			}
			if !l.defined {
				p.log.Errorf(j.pos, "use of undeclared label '%s'", l.name)
			} else if j.from != l.region {
				p.log.Errorf(j.pos, "cannot jump into a statement expression")
			}
		}
	}
}

func (p *parser) caseLabel() *ast.Stmt {
	sw := p.fn.cases
	if sw == nil {
		p.syntaxError("'%s' statement not in a switch statement", p.tok.Text())
	}
	s := p.stmt(ast.Default, p.tok.Pos)
	if p.next().Text() == "case" {
		bound := func() *ast.Expr {
			at := p.tok.Pos
			v, ok := p.integerConstant()
			if !ok || isBad(sw.X) {
				return p.bad(at)
			}
			return p.constant(at, sw.X.Type, uint64(v))
		}
		s.Kind, s.X = ast.Case, bound()
		if s.Post = s.X; p.accept(pp.Ellipsis) {
			s.Post = bound()
		}
	}
	lists.Push(&sw.List, s)
	return s
}

// sortCases orders a switch's labels by value, with the default last, and
// reports those that clash.
func (p *parser) sortCases(s *ast.Stmt) {
	var bias uint64
	if s.X.Type.Kind.IsSigned() {
		bias = 1 << 63
	}
	s.List = lists.DeleteFunc(s.List, func(c *ast.Stmt) bool {
		return c.Kind == ast.Case && (isBad(c.X) || isBad(c.Post) || c.Post.Val^bias < c.X.Val^bias)
	})
	slices.SortStableFunc(s.List, func(a, b *ast.Stmt) int {
		if a.Kind == ast.Case && b.Kind == ast.Case {
			return cmp.Compare(a.X.Val^bias, b.X.Val^bias)
		}
		return int(a.Kind) - int(b.Kind)
	})
	for i := 1; i < len(s.List); i++ {
		switch a, b := s.List[i-1], s.List[i]; {
		case a.Kind == ast.Default:
			p.log.Errorf(b.Pos, "multiple default labels in one switch")
			p.log.Notef(a.Pos, "previous default is here")
		case b.Kind == ast.Case && b.X.Val^bias <= a.Post.Val^bias:
			p.log.Errorf(b.X.Pos, "duplicate case value")
			p.log.Notef(a.X.Pos, "previous case is here")
		}
	}
}

// jump = ( "break" | "continue" | "goto" identifier ) ";"
func (p *parser) jumpStatement(k keyword) *ast.Stmt {
	s := p.stmt(ast.Break, p.next().Pos)
	switch k {
	case kwGoto:
		id := p.identifier()
		l := p.label(id)
		l.jumps = append(l.jumps, jump{id.Pos, p.fn.region})
		s.Kind, s.Body = ast.Goto, l.stmt
	case kwContinue:
		if s.Kind = ast.Continue; !p.fn.inLoop {
			p.log.Errorf(s.Pos, "'continue' statement not in a loop")
		}
	default:
		if !p.fn.canBreak {
			p.log.Errorf(s.Pos, "'break' statement not in a loop or a switch")
		}
	}
	p.semicolon("statement")
	return s
}
