package pp

import (
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// An outline is a file cut into lines, of which only the directives are read.
type outline struct {
	*source.File
	lines []line
	guard string // the macro that makes a second inclusion empty, if any
	once  bool   // the guard is made up, for #pragma once

	open   int     // inclusions in progress
	seenIn *branch // where it was last included

	// What the last #line so far has made of the positions.
	shift int    // to add to a line's number
	alias string // the file's name, unless empty
}

// A line is a logical one: comments may spread it over several.
type line struct {
	start, end int    // offsets in the file
	directive  string // its name; empty for a line of code
	operand    int    // the offset of what follows the name
}

// nesting gives each directive's effect on the depth of conditions.
var nesting = map[string]int{"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}

// isAlternative reports whether l starts a later branch of a condition.
//
//go:noinline
func (l line) isAlternative() bool {
	return lists.Contains([]string{"else", "elif", "elifdef", "elifndef"}, l.directive)
}

// newOutline reads a file. The number tells its made-up guard from the others'.
func (p *Preprocessor) newOutline(name string, text *source.Text, number int) *outline {
	o := &outline{File: p.log.Set.Add(name, text, 0)}
	var filled []line // those that are more than comments
	for s := p.scan(o, 0); s.at < len(s.src); s.at++ {
		l := line{start: s.at}
		s.skipSpace()
		blank := s.at == len(s.src) || s.peek(0) == '\n'
		if c := s.peek(0); (c == '#' || c == '%') && s.token() == Hash {
			l.directive = s.next().Text()
			s.skipSpace()
			l.operand = s.at
		}
		s.skipLine()
		l.end = min(s.at+1, len(s.src))
		o.lines = append(o.lines, l)
		if !blank {
			filled = append(filled, l)
		}
		o.once = o.once || p.isPragmaOnce(o, l)
	}
	o.guard = p.includeGuard(o, filled)
	if o.once {
		o.guard = "__cleat_once_" + strconv.Itoa(number)
	}
	return o
}

// scan starts to read a directive's line at an offset in a file.
func (p *Preprocessor) scan(o *outline, at int) *scanner {
	p.in = &input{scanner: scanner{p: p, src: o.Logical, at: at, base: o.Base, inLine: true}, file: o.File}
	return &p.in.scanner
}

// words returns the tokens after a directive's name.
func (p *Preprocessor) words(o *outline, l line) []Token {
	s := &scanner{p: p, src: o.Logical, at: l.operand, base: o.Base, inLine: true}
	var words []Token
	for t := s.next(); t.Kind != endOfLine; t = s.next() {
		lists.Push(&words, t)
	}
	return words
}

func (p *Preprocessor) isPragmaOnce(o *outline, l line) bool {
	return l.directive == "pragma" && join(p.words(o, l), false) == "once"
}

// includeGuard returns X if the lines are #ifndef X, #define X, ..., #endif.
func (p *Preprocessor) includeGuard(o *outline, lines []line) string {
	if len(lines) < 3 || lines[0].directive == "" || lines[1].directive != "define" {
		return ""
	}
	defined := append(p.words(o, lines[1]), Token{})[0].Text()
	condition := lines[0].directive
	for _, t := range p.words(o, lines[0]) {
		if t.Kind != LParen && t.Kind != RParen {
			condition += " " + t.Text()
		}
	}
	if condition != "ifndef "+defined && condition != "if ! defined "+defined {
		return ""
	}
	// That condition must have one branch, and end on the last line.
	depth := 0
	for i, l := range lines {
		depth += nesting[l.directive]
		if (depth == 0) != (i == len(lines)-1) || depth == 1 && l.isAlternative() {
			return ""
		}
	}
	return defined
}
