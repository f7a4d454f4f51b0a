package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// name is what a symbol means at the current point.
type name struct {
	sym     *pp.Symbol // nil until it is first looked up
	keyword keyword
	object  *object // as an ordinary identifier
	tag     *object // after struct, union or enum
}

// object is a declared thing. One of its last four fields is set.
type object struct {
	pos       source.Pos
	level     int32 // -1 if predeclared, so that programs may reuse the name
	typ       *types.Type
	variable  *ast.Var
	constant  *ast.Expr
	overloads []*function
}

// shadowed remembers a meaning to restore when a scope ends.
type shadowed struct {
	id          int32
	object, tag *object
}

// lookup returns a symbol's entry, which is valid until the next lookup.
func (p *parser) lookup(sym *pp.Symbol) *name {
	for int(sym.ID) >= len(p.names) {
		p.names = append(p.names, name{})
	}
	n := &p.names[sym.ID]
	if n.sym == nil {
		n.sym = sym
		if n.keyword = keywordOf(sym.Name); n.keyword == notKeyword {
			n.object = predeclared(sym.Name)
		}
	}
	return n
}

// keyword returns the current token's meaning as a keyword.
//
//go:noinline
func (p *parser) keyword() keyword { return p.keywordOf(p.tok) }

//go:noinline
func (p *parser) keywordOf(t pp.Token) keyword {
	if t.Kind != pp.Ident {
		return notKeyword
	}
	return p.lookup(t.Sym).keyword
}

// typeNamed returns the type that t names, or nil.
func (p *parser) typeNamed(t pp.Token) *types.Type {
	if t.Kind == pp.Ident {
		if o := p.lookup(t.Sym).object; o != nil {
			return o.typ
		}
	}
	return nil
}

func (p *parser) openScope() (mark int) {
	p.level++
	return len(p.undo)
}

//go:noinline
func (p *parser) closeScope(mark int) {
	for i := len(p.undo) - 1; i >= mark; i-- {
		s := p.undo[i]
		p.names[s.id].object, p.names[s.id].tag = s.object, s.tag
	}
	p.undo = p.undo[:mark]
	p.level--
}

// rebind returns a symbol's entry, to be changed until the scope ends.
func (p *parser) rebind(sym *pp.Symbol) *name {
	n := p.lookup(sym)
	if p.level > 0 {
		p.undo = append(p.undo, shadowed{sym.ID, n.object, n.tag})
	}
	p.count(2)
	return n
}

// inScope returns what the current scope itself has declared as id, or nil.
func (p *parser) inScope(id pp.Token) *object {
	if o := p.lookup(id.Sym).object; o != nil && o.level == p.level {
		return o
	}
	return nil
}

// declare binds an ordinary identifier in the current scope.
func (p *parser) declare(id pp.Token, o *object) {
	if old := p.inScope(id); old != nil && old.pos != 0 {
		p.redefinition(id, old.pos)
	}
	p.portableName(id, o)
	o.pos, o.level = id.Pos, p.level
	p.rebind(id.Sym).object = o
}

func (p *parser) redefinition(id pp.Token, previous source.Pos) {
	p.log.Errorf(id.Pos, "redefinition of '%s'", id.Text())
	p.log.Notef(previous, "previous definition is here")
}

// suggestion names a declared thing that is one slip away from a misspelt name,
// as the end of a message.
func (p *parser) suggestion(misspelt string) string {
	p.count(len(p.names) / 16)
	for _, n := range p.names {
		if len(misspelt) > 3 && n.object != nil && oneSlipApart(misspelt, n.sym.Name) {
			return "; did you mean '" + n.sym.Name + "'?"
		}
	}
	return ""
}

// oneSlipApart reports whether a letter added, dropped or changed, or two
// swapped, makes one name the other.
func oneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
