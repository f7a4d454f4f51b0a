package pp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// conditional is an open #if.
type conditional struct {
	pos            source.Pos
	taken, sawElse bool
}

// directive obeys the line after a '#'. It returns the token that a pragma
// leaves for the parser, or else EOF.
func (p *Preprocessor) directive() (pragma Token) {
	s := &p.in.scanner
	s.inLine = true
	defer func() { s.inLine = false }()
	start := s.at
	t := s.next()
	if t.Kind == Number {
		s.at = start
		p.lineDirective(t)
		return pragma
	}
	switch name := t.Text(); name {
	case "":
	case "define":
		p.define(s)
	case "undef":
		p.undefine(s)
	case "include":
		p.include(t)
	case "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif":
		if !p.conditional(t) {
			p.skipGroup()
		}
	case "line":
		p.lineDirective(t)
	case "error":
		p.log.Errorf(t.Pos, "%s", strings.TrimSpace(s.skipLine()))
	case "warning":
		p.log.Warnf(t.Pos, "%s", strings.TrimSpace(s.skipLine()))
	case "pragma":
		return p.pragma(t.Pos, s.restOfLine(nil))
	default:
		p.log.Errorf(t.Pos, "invalid preprocessing directive '#%s'", name)
		s.skipLine()
	}
	return pragma
}

func (p *Preprocessor) endDirective(s *scanner, name string) {
	if t := s.next(); t.Kind != endOfLine {
		p.log.Warnf(t.Pos, "extra tokens at end of #%s directive", name)
		s.skipLine()
	}
}

// conditional obeys #if or one of its kin, and reports whether the lines that
// follow it are to be read.
func (p *Preprocessor) conditional(t Token) bool {
	in, name := p.in, t.Sym.Name
	if strs.HasPrefix(name, "if") {
		taken := p.condition(t, name)
		in.conds = append(in.conds, conditional{pos: t.Pos, taken: taken})
		return taken
	}
	if len(in.conds) == 0 {
		p.log.Errorf(t.Pos, "#%s without #if", name)
		in.skipLine()
		return true
	}
	c := &in.conds[len(in.conds)-1]
	if name == "endif" {
		in.conds = in.conds[:len(in.conds)-1]
		p.endDirective(&in.scanner, name)
		return true
	}
	if c.sawElse {
		p.log.Errorf(t.Pos, "#%s after #else", name)
	}
	c.sawElse = name == "else"
	if c.taken || c.sawElse {
		in.skipLine()
		was := c.taken
		c.taken = true
		return !was
	}
	c.taken = p.condition(t, name[len("el"):])
	return c.taken
}

func (p *Preprocessor) condition(t Token, form string) bool {
	if form == "if" {
		return p.evaluate(t)
	}
	name, ok := p.macroName(&p.in.scanner)
	if !ok {
		return false
	}
	p.endDirective(&p.in.scanner, t.Sym.Name)
	return (name.Sym.macro != nil) == (form == "ifdef")
}

// skipGroup passes lines up to the branch that is taken, or the #endif.
func (p *Preprocessor) skipGroup() {
	s := &p.in.scanner
	for depth := 0; ; {
		if s.skipLine(); s.at == len(s.src) {
			return
		}
		s.at++
		s.skipSpace()
		if c := s.peek(0); c != '#' && c != '%' || s.token() != Hash {
			continue
		}
		switch t := s.next(); t.Text() {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 && p.conditional(t) {
				return
			}
			if depth > 0 && t.is("endif") {
				depth--
			}
		}
	}
}

func (p *Preprocessor) lineDirective(at Token) {
	tokens := p.expandAll(nil, p.in.restOfLine(nil))
	tokens = append(tokens, Token{}, Token{})
	line, err := strconv.ParseUint(tokens[0].Text(), 10, 31)
	if err != nil {
		p.log.Errorf(at.Pos, "#line needs a line number")
		return
	}
	var name string
	if t := tokens[1]; t.Kind == String {
		name, _ = Unquote(t.Text())
	} else if t.Kind != EOF {
		p.log.Errorf(t.Pos, "invalid file name for #line")
	}
	p.in.file.Renumber(p.in.at+1, int(line), name)
}

// pragmaOperator obeys _Pragma("...").
func (p *Preprocessor) pragmaOperator(t Token) Token {
	operand := p.expandAll(nil, p.operand(t))
	if len(operand) != 1 || operand[0].Kind != String {
		p.log.Errorf(t.Pos, "_Pragma takes a string literal in parentheses")
		return Token{}
	}
	text := operand[0].Text()
	p.spend(t.Pos, len(text)/8)
	text = strings.ReplaceAll(strings.ReplaceAll(text[1:len(text)-1], `\"`, `"`), `\\`, `\`)
	f := p.log.Set.Add("<_Pragma>", source.NewText(text), 0)
	tokens := (&scanner{p: p, src: f.Logical, base: f.Base, inLine: true}).restOfLine(nil)
	for i := range tokens {
		tokens[i].Pos = t.Pos
	}
	return p.pragma(t.Pos, tokens)
}

// pragma obeys the preprocessor's own pragmas, and returns a token for those of
// the parser. The rest are hints.
func (p *Preprocessor) pragma(at source.Pos, tokens []Token) Token {
	n := len(tokens)
	tokens = append(tokens, make([]Token, 5)...)
	switch first := tokens[0].Text(); {
	case first == "once":
		if text := p.texts[p.in.file.Name]; text != nil {
			text.once = true
		}
	case first == "pack" || first == "unroll":
		return p.forParser(at, slices.Concat(tokens[:1], p.expandAll(nil, tokens[1:n])))
	case (first == "push_macro" || first == "pop_macro") && tokens[2].Kind == String:
		p.saveMacro(p.intern(strings.Trim(tokens[2].Text(), `"`)), first == "push_macro")
	case first == "OPENCL" && tokens[1].is("EXTENSION"):
		p.extension(at, tokens[2], tokens[3], tokens[4])
	case lists.Contains(parserPragmas, first):
		return p.forParser(at, tokens[:n])
	}
	return Token{}
}

// parserPragmas are the first words of the pragmas that may change how
// declarations are laid out or linked, or how arithmetic is done, or whose place
// the parser checks.
var parserPragmas = []string{
	"OPENCL", "STDC", "clang", "GCC", "float_control", "align", "options", "scalar_storage_order", "redefine_extname", "weak",
	"nounroll",
}

func (p *Preprocessor) forParser(at source.Pos, tokens []Token) Token {
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = t.Text()
	}
	return Token{Kind: Pragma, Pos: at, Sym: p.intern(strings.Join(words, " "))}
}

func (p *Preprocessor) extension(at source.Pos, name, colon, behaviour Token) {
	switch {
	case name.Kind != Ident || colon.Kind != Colon || !behaviour.is("enable") && !behaviour.is("disable"):
		p.log.Warnf(at, "expected 'name : enable' or 'name : disable' in pragma")
	case name.Sym.macro == nil && behaviour.is("enable"):
		p.log.Warnf(name.Pos, "unknown OpenCL extension '%s' is ignored", name.Sym.Name)
	case name.is("cl_khr_fp16"), name.is("all"):
		p.HalfEnabled = behaviour.is("enable")
	}
}

func (p *Preprocessor) saveMacro(sym *Symbol, push bool) {
	if p.pushed == nil {
		p.pushed = map[*Symbol][]*Macro{}
	}
	if stack := p.pushed[sym]; push {
		p.pushed[sym] = append(stack, sym.macro)
	} else if n := len(stack) - 1; n >= 0 {
		sym.macro, p.pushed[sym] = stack[n], stack[:n]
	}
}
