package pp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// call holds the arguments of one use of a macro.
type call struct {
	tokens   []Token // all that is between the parentheses
	borrowed bool    // tokens is part of an argument of an enclosing call
	args     []argument
	expanded []Token // every argument that has been expanded, end to end
}

type argument struct {
	start, end       int32 // in call.tokens
	expStart, expEnd int32 // in call.expanded
	done             bool
}

func (c *call) raw(i uint16) []Token { return c.tokens[c.args[i].start:c.args[i].end] }

// expand replaces a use of m, whose name has just been read.
func (p *Preprocessor) expand(name Token, m *Macro) {
	if m.tooNew {
		p.log.Pedanticf(name.Pos, "drivers may refuse '%s' before OpenCL C 2.0; ask for that version, or do without it", m.sym.Name)
	}
	var c call
	if m.Function {
		var ok bool
		if c, ok = p.arguments(name, m); !ok {
			return
		}
		c.expanded = p.buffer()
	}
	p.spend(name.Pos, 2+len(m.body))
	out := p.substitute(name, m, &c)
	if m.Function {
		p.release(c.expanded)
	}
	if m.Function && !c.borrowed {
		p.release(c.tokens)
	}
	if len(out) > 0 {
		out[0].flags &^= spaced
	}
	p.descend(name.Pos)
	p.depth--
	m.active = true
	p.push(out, m)
}

// arguments reads from a call's '(' to its ')'.
func (p *Preprocessor) arguments(name Token, m *Macro) (c call, ok bool) {
	p.raw()
	c = call{args: make([]argument, 0, max(len(m.params), 1))}
	if n := len(p.contexts) - 1; n >= 0 && p.contexts[n].macro == nil {
		// Without this, calls nested in arguments would take quadratic room.
		c.tokens, c.borrowed = p.contexts[n].tokens[p.contexts[n].at:][:0], true
	} else {
		c.tokens = p.buffer()
	}
	for depth, start := 0, int32(0); depth >= 0; {
		t := p.raw()
		p.spend(name.Pos, 1)
		switch t.Kind {
		case EOF:
			p.log.Errorf(name.Pos, "unterminated use of macro '%s'", name.Sym.Name)
			return c, false
		case LParen:
			depth++
		case RParen:
			depth--
		}
		inRest := m.variadic && len(c.args) == len(m.params)-1
		if depth < 0 || depth == 0 && t.Kind == Comma && !inRest {
			c.args = append(c.args, argument{start: start, end: int32(len(c.tokens))})
			start = int32(len(c.tokens)) + 1
		}
		if depth >= 0 { // if borrowed, this writes each token over itself
			lists.Push(&c.tokens, t)
		}
	}
	got, want := len(c.args), len(m.params)
	switch {
	case got == want, want == 0 && got == 1 && len(c.tokens) == 0:
	case m.variadic && got == want-1:
		c.args = append(c.args, argument{})
	default:
		p.log.Errorf(name.Pos, "macro '%s' takes %d arguments, but %d were given", name.Sym.Name, want, got)
		p.log.Notef(m.Pos, "macro '%s' is defined here", name.Sym.Name)
		// Going on with empty arguments keeps the text around the use whole.
		c.args = append(c.args, make([]argument, max(want-got, 0))...)
	}
	return c, true
}

// substitute returns m's body with its parameters, # and ## applied.
func (p *Preprocessor) substitute(name Token, m *Macro, c *call) []Token {
	base, step := name.Pos, source.Pos(0)
	if m.Pos != 0 && len(m.body) > 0 {
		base, step = p.log.Set.Expand(&m.Definition, name.Pos), 1
	}
	out := p.buffer()
	pasting, leftEmpty := false, false
	optionEnd := -1
	for i := 0; i < len(m.body); i++ {
		t := m.body[i]
		t.Pos = base - step*source.Pos(i)
		mark := len(out)
		switch {
		case i == optionEnd:
			continue
		case t.Kind == HashHash:
			pasting = true
			continue
		case t.Kind == Hash && m.Function:
			i++
			lists.Push(&out, p.stringify(t, c.raw(m.body[i].param)))
		case t.Kind == param:
			if pasting && m.variadic && int(t.param) == len(m.params)-1 && m.body[i-2].Kind == Comma && !leftEmpty {
				// In GNU C, ", ## __VA_ARGS__" drops the comma before nothing.
				if pasting = false; len(c.raw(t.param)) == 0 {
					out = out[:mark-1]
					leftEmpty = true
					continue
				}
			}
			verbatim := pasting || i+1 < len(m.body) && m.body[i+1].Kind == HashHash
			out = p.appendArgument(out, c, t, verbatim)
		case m.variadic && t.is("__VA_OPT__") && closing(m.body, i+1) > 0:
			optionEnd = closing(m.body, i+1)
			if len(p.expandedArgument(c, uint16(len(m.params)-1))) > 0 {
				i++
				continue
			}
			i = optionEnd
		default:
			lists.Push(&out, t)
		}
		empty := len(out) == mark
		if pasting && !leftEmpty && !empty && mark > 0 {
			out = p.paste(out, mark)
		}
		leftEmpty = empty && (!pasting || leftEmpty)
		pasting = false
	}
	return out
}

// closing returns the index of the ')' that matches tokens[open], or -1.
func closing(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens) && tokens[open].Kind == LParen; i++ {
		switch tokens[i].Kind {
		case LParen:
			depth++
		case RParen:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

func (p *Preprocessor) appendArgument(out []Token, c *call, use Token, verbatim bool) []Token {
	tokens := c.raw(use.param)
	if !verbatim {
		tokens = p.expandedArgument(c, use.param)
	}
	if len(tokens) == 0 {
		return out
	}
	p.spend(use.Pos, len(tokens))
	first := len(out)
	out = append(out, tokens...)
	out[first].flags = out[first].flags&^spaced | use.flags&spaced
	return out
}

func (p *Preprocessor) expandedArgument(c *call, i uint16) []Token {
	raw := c.raw(i)
	if p.onLookup == nil && !lists.Any(raw, func(t Token) bool { return t.Kind == Ident && t.Sym.macro != nil }) {
		return raw
	}
	a := &c.args[i]
	if !a.done {
		a.expStart = int32(len(c.expanded))
		c.expanded = p.expandAll(c.expanded, raw)
		a.expEnd, a.done = int32(len(c.expanded)), true
	}
	return c.expanded[a.expStart:a.expEnd]
}

// paste joins out[i-1] and out[i] into one token.
func (p *Preprocessor) paste(out []Token, i int) []Token {
	left := &out[i-1]
	text := left.Text() + out[i].Text()
	p.spend(left.Pos, 4+len(text)/8)
	s := scanner{p: p, src: text}
	kind := s.token()
	if s.at != len(text) {
		p.log.Errorf(left.Pos, "pasting formed '%s', an invalid preprocessing token", text)
		return out
	}
	left.Kind, left.Sym, left.flags = kind, nil, left.flags&^painted
	if kind < LParen {
		left.Sym = p.intern(text)
	}
	return slices.Delete(out, i, i+1)
}

func (p *Preprocessor) stringify(at Token, tokens []Token) Token {
	for _, t := range tokens {
		p.spend(at.Pos, 1+len(t.Text())/4)
	}
	at.Kind, at.Sym = String, p.intern(`"`+join(tokens, true)+`"`)
	return at
}

// join spells tokens, with a space wherever they had white space between them.
func join(tokens []Token, escapeLiterals bool) string {
	var b bytes.Buffer
	for i, t := range tokens {
		if i > 0 && t.flags&spaced != 0 {
			b.WriteByte(' ')
		}
		if escapeLiterals && (t.Kind == String || t.Kind == CharLit) {
			b.WriteString(escape(t.Text()))
		} else {
			b.WriteString(t.Text())
		}
	}
	return b.String()
}

func escape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`)
}
