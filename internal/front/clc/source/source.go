// Package source holds the text of a program, maps compact positions back to
// files, lines and macro expansions, and collects diagnostics.
package source

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Pos is a place in a [Set]: positive in a file, negative in the expansion of
// a macro, and zero if unknown.
type Pos int32

// Text is the content of a file, made ready for scanning.
type Text struct {
	// Logical has one kind of line ending, and no byte order mark, trigraphs
	// or line continuations.
	Logical string

	physical string
	splices  []int // offsets in Logical where a continuation was removed
	once     sync.Once
	lines    []int // offsets in Logical where each physical line starts
	starts   []int // the same lines' offsets in physical
}

// No meaning is part of a spelling, so trigraphs can be replaced in any order.
var trigraphs = []struct{ spelling, meaning string }{
	{"??=", "#"}, {"??/", `\`}, {"??'", "^"}, {"??(", "["}, {"??)", "]"},
	{"??!", "|"}, {"??<", "{"}, {"??>", "}"}, {"??-", "~"},
}

// NewText applies the first two phases of C's translation to raw.
func NewText(raw string) *Text {
	raw = strs.TrimPrefix(raw, "\ufeff")
	if strings.IndexByte(raw, '\r') >= 0 {
		raw = strings.ReplaceAll(strings.ReplaceAll(raw, "\r\n", "\n"), "\r", "\n")
	}
	if strs.Contains(raw, "??") {
		for _, t := range trigraphs {
			raw = strings.ReplaceAll(raw, t.spelling, t.meaning)
		}
	}
	t := &Text{Logical: raw, physical: raw}
	var out strings.Builder
	done := 0
	for i := 0; ; {
		n := strings.IndexByte(raw[i:], '\\')
		if n < 0 {
			break
		}
		slash := i + n
		for i = slash + 1; i < len(raw) && (raw[i] == ' ' || raw[i] == '\t'); {
			i++
		}
		if i < len(raw) && raw[i] == '\n' {
			out.Grow(len(raw) - done)
			out.WriteString(raw[done:slash])
			lists.Push(&t.splices, out.Len())
			done = i + 1
		}
	}
	if done > 0 {
		out.WriteString(raw[done:])
		t.Logical = out.String()
	}
	return t
}

// Quote spells s as a C string, whatever bytes it has. Octal escapes leave no trigraphs.
//
//go:noinline
func Quote(s string) string {
	out := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func lineStarts(s string) []int {
	starts := make([]int, 1, strings.Count(s, "\n")+1)
	for line := range strings.Lines(s) {
		if strs.HasSuffix(line, "\n") {
			lists.Push(&starts, starts[len(starts)-1]+len(line))
		}
	}
	return starts
}

// line returns the index of the physical line that holds an offset.
func (t *Text) line(offset int) int {
	t.once.Do(func() {
		t.starts = lineStarts(t.physical)
		t.lines = t.starts
		if len(t.splices) > 0 {
			t.lines = append(lineStarts(t.Logical), t.splices...)
			lists.SortInts(t.lines)
		}
	})
	n, _ := slices.BinarySearch(t.lines, offset+1)
	return n - 1
}

// LineNumber returns the number of the physical line that holds an offset in Logical.
func (t *Text) LineNumber(offset int) int { return t.line(offset) + 1 }

// Written returns the lines of Logical between two offsets with their continuations
// put back. Each offset starts a line, or ends the text.
func (t *Text) Written(from, to int) string {
	first, last := t.line(from), t.line(to)
	if to >= len(t.Logical) {
		return t.physical[t.starts[first]:]
	}
	return t.physical[t.starts[first]:t.starts[last]]
}

// File is one inclusion of a text.
type File struct {
	*Text
	Name       string
	Base       Pos // the position of its first byte
	IncludedAt Pos
	marks      []lineMark
}

// lineMark records a #line directive.
type lineMark struct {
	offset int
	shift  int
	name   string
}

// Renumber makes the line that starts at offset have the given number, and
// the given file name unless that is empty.
func (f *File) Renumber(offset, line int, name string) {
	if name == "" {
		name = f.position(offset).File
	}
	f.marks = append(f.marks, lineMark{offset, line - 1 - f.line(offset), name})
}

func (f *File) position(offset int) lang.Position {
	n := f.line(offset)
	p := lang.Position{File: f.Name, Line: n + 1, Column: offset - f.lines[n] + 1}
	if i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].offset > offset }); i > 0 {
		p.File, p.Line = f.marks[i-1].name, p.Line+f.marks[i-1].shift
	}
	return p
}

// Definition is what diagnostics need to know of a macro.
type Definition struct {
	Name   string
	Tokens []Pos // where each token of the body is written
}

// expansion is one use of a macro. It owns the positions -start downwards,
// one for each token of the body.
type expansion struct {
	start int32
	site  Pos
	def   *Definition
}

// Set gives positions to files and expansions. Once they have all been added
// it is safe for concurrent use.
type Set struct {
	files      []*File
	expansions []expansion
	fileEnd    Pos
	macroEnd   int32
}

// Add registers one inclusion of a text.
//
//go:noinline
func (s *Set) Add(name string, text *Text, includedAt Pos) *File {
	f := &File{Text: text, Name: name, Base: s.fileEnd + 1, IncludedAt: includedAt}
	s.fileEnd = f.Base + Pos(len(text.Logical))
	s.files = append(s.files, f)
	return f
}

// Expand registers a use of a macro. Token i of its body is at the result - i.
func (s *Set) Expand(def *Definition, site Pos) Pos {
	start := s.macroEnd + 1
	s.macroEnd += int32(len(def.Tokens))
	s.expansions = append(s.expansions, expansion{start, site, def})
	return Pos(-start)
}

func (s *Set) expansion(p Pos) *expansion {
	i := sort.Search(len(s.expansions), func(i int) bool { return s.expansions[i].start > int32(-p) })
	return &s.expansions[i-1]
}

// Site returns the place in a file whose expansion produced p.
func (s *Set) Site(p Pos) Pos {
	for p < 0 {
		p = s.expansion(p).site
	}
	return p
}

func (s *Set) file(p Pos) *File {
	i := sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > p })
	return s.files[i-1]
}

// Position returns the file, line and column of p, or of the outermost macro
// use that produced it.
func (s *Set) Position(p Pos) lang.Position {
	if p = s.Site(p); p == 0 {
		return lang.Position{}
	}
	f := s.file(p)
	return f.position(int(p - f.Base))
}

// Line returns the text of the line that [Set.Position] gives for p.
func (s *Set) Line(p Pos) string {
	if p = s.Site(p); p == 0 {
		return ""
	}
	f := s.file(p)
	n := f.line(int(p - f.Base))
	line, _, _ := strings.Cut(f.physical[f.starts[n]:], "\n")
	return line
}
