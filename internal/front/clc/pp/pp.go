// Package pp scans and preprocesses OpenCL C, one token at a time.
//
// Expansions in progress form a stack. A macro is disabled while its expansion
// is on the stack, and a token that names a disabled macro is painted so that
// it never expands, which ends recursion as C requires.
package pp

import (
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The limits.
const (
	MaxIncludeDepth = 200
	MaxIncludes     = 20_000   // #include lines followed, in all
	MaxSourceBytes  = 32 << 20 // counting a file each time that it is included
	MaxMacroDepth   = 1000     // expansions or #if operands within each other
	MaxMacroParams  = 4096

	// Expansion may handle ExpansionTokens tokens, and ExpansionPerByte more
	// for each byte of source.
	ExpansionTokens  = 2 << 20
	ExpansionPerByte = 16
)

// longToken is the length from which reading a token costs more than one.
const longToken = 256

// Config says what lies outside the main file.
type Config struct {
	// ReadFile reads an included file by its slash-separated, cleaned path. An
	// error that matches fs.ErrNotExist continues the search. It may be nil.
	ReadFile    func(path string) ([]byte, error)
	IncludeDirs []string
	// Predefined returns the text that follows a predefined macro's name in its
	// definition. It is asked once for each name that the source mentions.
	Predefined func(name string) (definition string, ok bool)
	// TooNew reports whether a predefined macro came with a later version. It may be nil.
	TooNew func(name string) bool
	// Has answers __has_builtin(name), __has_attribute(name) and their kin.
	Has func(query, name string) bool
}

// Preprocessor yields the tokens of a program.
type Preprocessor struct {
	HalfEnabled bool // by the pragma for cl_khr_fp16

	// Included lists the files read for #include lines, in order of first use.
	Included []Included

	cfg      Config
	log      *source.Log
	symbols  map[string]*Symbol
	slab     []Symbol
	defined  []*Macro
	in       *input
	texts    map[string]*includedText
	contexts []context
	free     [][]Token // buffers to use again

	maxBytes                        int // of one file
	depth, includes, bytes, counter int
	budget, allowance               int
	pushed                          map[*Symbol][]*Macro

	onLookup func(*Symbol) // if not nil, told of each name that would expand if it were a macro
}

// input is a file being read.
type input struct {
	scanner
	file   *source.File
	conds  []conditional
	parent *input
	depth  int
}

// context is a run of tokens being read in place of the file.
type context struct {
	tokens []Token
	at     int
	macro  *Macro // nil for a run that ends in EOF, not in what lies beneath
}

// New returns a preprocessor that reports to log. Its methods must be called
// within [source.Log.Run].
//
//go:noinline
func New(log *source.Log, cfg Config) *Preprocessor {
	return &Preprocessor{
		cfg: cfg, log: log, symbols: make(map[string]*Symbol, 128),
		maxBytes: MaxSourceBytes, budget: ExpansionTokens, allowance: ExpansionTokens,
	}
}

// Start opens the main file.
func (p *Preprocessor) Start(name, text string) {
	p.enter(name, p.newText(name, text, 0), 0)
}

// Define acts as the option -D name=value.
func (p *Preprocessor) Define(name, value string) {
	s := p.commandLine(name + " " + value)
	p.define(s)
	if s.at != len(s.src) {
		p.log.Errorf(s.base, "a macro given as an option must be one line")
	}
}

// Obey acts as the option -D or -U.
func (p *Preprocessor) Obey(d lang.Define) {
	if d.Undefine {
		p.undefine(p.commandLine(d.Name))
	} else {
		p.Define(d.Name, d.Value)
	}
}

func (p *Preprocessor) commandLine(text string) *scanner {
	f := p.log.Set.Add("<command line>", p.newText("<command line>", text, 0), 0)
	return &scanner{p: p, src: f.Logical, base: f.Base, inLine: true}
}

// Macros returns the macros that the program and the options have defined and
// that are still in force, in order of definition.
func (p *Preprocessor) Macros() []*Macro {
	return lists.DeleteFunc(lists.Clone(p.defined), func(m *Macro) bool { return m.sym.macro != m })
}

// Replay makes Next yield the expansion of an object-like macro, then EOF. It
// is for use after the program's last token.
func (p *Preprocessor) Replay(m *Macro) {
	p.abandonExpansions()
	p.push([]Token{{Kind: Ident, Pos: m.Pos, Sym: m.sym}}, nil)
}

// abandonExpansions forgets what a fatal error, or the parser, left unfinished.
func (p *Preprocessor) abandonExpansions() {
	for _, c := range p.contexts {
		if c.macro != nil {
			c.macro.active = false
		}
	}
	p.depth, p.contexts = 0, p.contexts[:0]
}

// Symbol returns the symbol for a word in the text of a Pragma.
func (p *Preprocessor) Symbol(name string) *Symbol { return p.intern(name) }

func (p *Preprocessor) intern(name string) *Symbol {
	if s := p.symbols[name]; s != nil {
		return s
	}
	if len(p.slab) == 0 {
		p.slab = make([]Symbol, min(32+len(p.symbols), 1024))
	}
	s := &p.slab[0]
	p.slab = p.slab[1:]
	s.Name, s.ID = name, int32(len(p.symbols))
	p.symbols[name] = s
	if len(name) >= len("NAN") && isLetter(name[0]) {
		p.predefine(s)
	}
	return s
}

// spend charges n tokens to the limit on expansion.
//
//go:noinline
func (p *Preprocessor) spend(at source.Pos, n int) {
	if p.budget -= n; p.budget < 0 {
		p.log.Limitf(at, "macro expansion exceeds the limit of %d tokens", p.allowance)
	}
}

// descend counts one level of nesting; the caller lowers p.depth after.
func (p *Preprocessor) descend(at source.Pos) {
	if p.depth++; p.depth+len(p.contexts) > 2*MaxMacroDepth || p.depth > MaxMacroDepth {
		p.log.Limitf(at, "preprocessor nesting exceeds the limit of %d levels", MaxMacroDepth)
	}
}

// Next returns the next token, with macros expanded.
func (p *Preprocessor) Next() Token {
	var space uint8
	for {
		t := p.raw()
		t.flags |= space
		if t.Sym != nil && len(t.Sym.Name) > longToken {
			p.spend(t.Pos, len(t.Sym.Name)/8)
		}
		if p.onLookup != nil && t.Kind == Ident {
			p.onLookup(t.Sym)
		}
		if t.Kind != Ident || t.Sym.macro == nil || t.flags&painted != 0 {
			return t
		}
		m := t.Sym.macro
		switch {
		case m.dynamic != nil:
			if made := m.dynamic(p, t); made.Kind != EOF {
				return made
			}
		case m.Function && !p.parenFollows():
			return t
		default:
			p.expand(t, m)
		}
		space = t.flags & spaced
	}
}

// raw returns the next token unexpanded, obeying directives on the way.
func (p *Preprocessor) raw() Token {
	for n := len(p.contexts); n > 0; n-- {
		c := &p.contexts[n-1]
		if c.at < len(c.tokens) {
			t := c.tokens[c.at]
			c.at++
			if t.Kind == Ident && t.Sym.macro != nil && t.Sym.macro.active {
				t.flags |= painted
			}
			return t
		}
		if c.macro == nil {
			return Token{}
		}
		p.pop()
	}
	for {
		t := p.in.next()
		switch {
		case t.Kind == Hash && t.flags&lineStart != 0:
			if pragma := p.directive(); pragma.Kind != EOF {
				return pragma
			}
		case t.Kind != EOF || !p.leave():
			return t
		}
	}
}

// push makes the tokens come next. They are the expansion of m, unless that is nil.
//
//go:noinline
func (p *Preprocessor) push(tokens []Token, m *Macro) {
	p.contexts = append(p.contexts, context{tokens: tokens, macro: m})
}

func (p *Preprocessor) pop() {
	c := p.contexts[len(p.contexts)-1]
	p.contexts = p.contexts[:len(p.contexts)-1]
	if c.macro != nil {
		c.macro.active = false
		p.release(c.tokens)
	}
}

// parenFollows reports whether the next token is '(', without taking it.
func (p *Preprocessor) parenFollows() bool {
	for i := len(p.contexts) - 1; i >= 0; i-- {
		c := p.contexts[i]
		if c.at < len(c.tokens) {
			return c.tokens[c.at].Kind == LParen
		}
		if c.macro == nil {
			return false
		}
	}
	s := p.in.scanner
	s.skipSpace()
	return s.peek(0) == '('
}

// expandAll appends to out the full expansion of a run of tokens.
func (p *Preprocessor) expandAll(out, tokens []Token) []Token {
	if len(tokens) == 0 {
		return out
	}
	p.descend(tokens[0].Pos)
	p.push(tokens, nil)
	for t := p.Next(); t.Kind != EOF; t = p.Next() {
		lists.Push(&out, t)
		p.spend(t.Pos, 1)
	}
	p.pop()
	p.depth--
	return out
}

func (p *Preprocessor) buffer() []Token {
	if n := len(p.free) - 1; n >= 0 {
		b := p.free[n]
		p.free = p.free[:n]
		return b
	}
	return make([]Token, 0, 16)
}

//go:noinline
func (p *Preprocessor) release(b []Token) { p.free = append(p.free, b[:0]) }
