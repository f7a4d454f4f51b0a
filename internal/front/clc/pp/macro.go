package pp

import (
	"slices"
	"strconv"
	"time"

	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/source"
)

// Macro is a macro's definition.
type Macro struct {
	source.Definition
	Pos      source.Pos // zero if predefined
	Function bool

	sym      *Symbol
	params   []*Symbol
	variadic bool
	tooNew   bool
	body     []Token
	active   bool
	// dynamic makes the token that a macro such as __LINE__ stands for, or EOF
	// if it stands for none.
	dynamic func(*Preprocessor, Token) Token
}

// Body returns the replacement text.
func (m *Macro) Body() string { return join(m.body, false) }

// macroName reads the name that a directive is about.
func (p *Preprocessor) macroName(s *scanner) (Token, bool) {
	t := s.next()
	switch {
	case t.Kind == endOfLine:
		p.log.Errorf(t.Pos, "macro name missing")
	case t.Kind != Ident:
		p.log.Errorf(t.Pos, "macro name must be an identifier")
	case t.is("defined"):
		p.log.Errorf(t.Pos, "'defined' cannot be used as a macro name")
	default:
		return t, true
	}
	s.skipLine()
	return t, false
}

func (p *Preprocessor) define(s *scanner) {
	name, ok := p.macroName(s)
	if !ok {
		return
	}
	m := &Macro{Pos: name.Pos, sym: name.Sym}
	if !p.definition(s, m) {
		s.skipLine()
		return
	}
	if old := name.Sym.macro; old != nil && old.Pos != 0 && !sameDefinition(old, m) {
		p.log.Warnf(name.Pos, "'%s' macro redefined", m.Name)
		p.log.Notef(old.Pos, "previous definition is here")
	}
	name.Sym.macro = m
	p.defined = append(p.defined, m)
}

func (p *Preprocessor) undefine(s *scanner) {
	if name, ok := p.macroName(s); ok {
		name.Sym.macro = nil
		p.endDirective(s, "undef")
	}
}

func sameDefinition(a, b *Macro) bool {
	return a.Function == b.Function && slices.Equal(a.params, b.params) && a.Body() == b.Body()
}

// definition reads what follows a macro's name.
func (p *Preprocessor) definition(s *scanner, m *Macro) bool {
	m.Name = m.sym.Name
	defer func() {
		for _, sym := range m.params {
			sym.param = 0
		}
	}()
	if m.Function = s.peek(0) == '('; m.Function && !p.parameters(s, m) {
		return false
	}
	line := s.restOfLine(p.buffer())
	m.body = slices.Clone(line)
	p.release(line)
	m.Tokens = make([]source.Pos, len(m.body))
	for i := range m.body {
		t := &m.body[i]
		m.Tokens[i] = t.Pos
		if m.Function && t.Kind == Ident && t.Sym.param != 0 {
			t.Kind, t.param = param, uint16(t.Sym.param-1)
		}
	}
	for i, t := range m.body {
		last := i == len(m.body)-1
		switch {
		case t.Kind == HashHash && (i == 0 || last):
			p.log.Errorf(t.Pos, "'##' cannot appear at either end of a macro")
			return false
		case t.Kind == Hash && m.Function && (last || m.body[i+1].Kind != param):
			p.log.Errorf(t.Pos, "'#' is not followed by a macro parameter")
			return false
		}
	}
	return true
}

func (p *Preprocessor) parameters(s *scanner, m *Macro) bool {
	s.next()
	for {
		t := s.next()
		switch {
		case t.Kind == RParen && len(m.params) == 0:
			return true
		case t.Kind == Ellipsis:
			t.Sym, m.variadic = p.intern("__VA_ARGS__"), true
		case t.Kind != Ident:
			p.log.Errorf(t.Pos, "expected a name in the macro's parameter list")
			return false
		case t.Sym.param != 0:
			p.log.Errorf(t.Pos, "duplicate macro parameter name '%s'", t.Sym.Name)
			return false
		}
		if len(m.params) == MaxMacroParams {
			p.log.Limitf(t.Pos, "macro exceeds the limit of %d parameters", MaxMacroParams)
		}
		m.params = append(m.params, t.Sym)
		t.Sym.param = int32(len(m.params))
		if t = s.next(); t.Kind == Ellipsis && !m.variadic {
			t, m.variadic = s.next(), true
		}
		if t.Kind == RParen {
			return true
		}
		if t.Kind != Comma || m.variadic {
			p.log.Errorf(t.Pos, "missing ')' in macro parameter list")
			return false
		}
	}
}

// predefine gives a name its predefined meaning, when it is first seen.
func (p *Preprocessor) predefine(sym *Symbol) {
	if f := dynamicMacro(sym.Name); f != nil {
		sym.macro = &Macro{sym: sym, dynamic: f}
		return
	}
	if p.cfg.Predefined == nil {
		return
	}
	if text, ok := p.cfg.Predefined(sym.Name); ok {
		sym.macro = &Macro{sym: sym, tooNew: p.cfg.TooNew != nil && p.cfg.TooNew(sym.Name)}
		p.definition(&scanner{p: p, src: text, inLine: true}, sym.macro)
	}
}

func dynamicMacro(name string) func(*Preprocessor, Token) Token {
	switch name {
	case "__LINE__":
		return func(p *Preprocessor, t Token) Token { return p.number(t, p.log.Set.Position(t.Pos).Line) }
	case "__FILE__":
		return func(p *Preprocessor, t Token) Token { return p.quote(t, p.log.Set.Position(t.Pos).File) }
	case "__COUNTER__":
		return func(p *Preprocessor, t Token) Token { p.counter++; return p.number(t, p.counter-1) }
	case "__INCLUDE_LEVEL__":
		return func(p *Preprocessor, t Token) Token { return p.number(t, p.in.depth) }
	case "__DATE__":
		return func(p *Preprocessor, t Token) Token { return p.quote(t, time.Now().Format("Jan _2 2006")) }
	case "__TIME__":
		return func(p *Preprocessor, t Token) Token { return p.quote(t, time.Now().Format(time.TimeOnly)) }
	case "_Pragma":
		return (*Preprocessor).pragmaOperator
	case "__has_include", "__has_builtin", "__has_attribute", "__has_feature", "__has_extension":
		return (*Preprocessor).query
	}
	return nil
}

func (p *Preprocessor) number(at Token, n int) Token {
	at.Kind, at.Sym = Number, p.intern(strconv.Itoa(n))
	return at
}

func (p *Preprocessor) quote(at Token, s string) Token {
	p.spend(at.Pos, len(s)/8)
	at.Kind, at.Sym = String, p.intern(`"`+escape(s)+`"`)
	return at
}

// operand reads the parenthesised tokens after an operator such as _Pragma.
func (p *Preprocessor) operand(name Token) []Token {
	if !p.parenFollows() {
		p.log.Errorf(name.Pos, "missing '(' after '%s'", name.Sym.Name)
		return nil
	}
	c, _ := p.arguments(name, &Macro{params: []*Symbol{nil}, variadic: true})
	return c.tokens
}

// query answers __has_include and its kin.
func (p *Preprocessor) query(t Token) Token {
	yes, operand := false, p.operand(t)
	if t.is("__has_include") {
		if name, angled, ok := p.headerName(t.Pos, operand); ok {
			_, text := p.find(t.Pos, name, angled)
			yes = text != nil
		}
	} else if p.cfg.Has != nil {
		yes = p.cfg.Has(t.Sym.Name, join(operand, false))
	}
	return p.number(t, int(constant.Bool(yes)))
}
