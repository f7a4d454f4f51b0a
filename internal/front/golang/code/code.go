// Package code holds the OpenCL C that a kernel in Go becomes, until it is printed.
//
// Expressions are text. The translator writes down all that it knows of each value,
// such as a slice's capacity, and this package leaves out what nothing reads. It finds
// that by name, so every variable, label and definition has a name of its own.
package code

import (
	"fmt"
	"iter"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// Kind says what a statement is, and so when it can be left out.
type Kind uint8

// The kinds of statement.
const (
	Effect      Kind = iota // it always stays
	Define                  // an assignment, which stays if its Name is used
	Label                   // likewise
	Block                   // an if, or a loop that surely ends, which stays if anything in it does
	Loop                    // a loop that may never end
	Conditional             // a Block whose header is a directive, such as #ifdef
)

// A Stmt is a statement. A Block or a Loop has its header as Text.
type Stmt struct {
	Kind       Kind
	Pos        lang.Position
	Name       string
	Text       string
	Body, Else []*Stmt

	parent *Stmt
	live   bool
}

// A Variable is declared at the top of its kernel, where no goto can pass it.
type Variable struct {
	Name string
	Type string
}

// A Func is a kernel.
type Func struct {
	Pos       lang.Position
	Header    string
	Variables []*Variable
	Body      []*Stmt
}

// All yields the statements of a list and all those within them, in order.
func All(list []*Stmt) iter.Seq[*Stmt] {
	return func(yield func(*Stmt) bool) { walk(list, yield) }
}

func walk(list []*Stmt, yield func(*Stmt) bool) bool {
	for _, s := range list {
		if !yield(s) || !walk(s.Body, yield) || !walk(s.Else, yield) {
			return false
		}
	}
	return true
}

// Names yields the identifiers of a text, and its numbers, but not those in strings.
func Names(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && inName(text[i]) {
				i++
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			if i < len(text) && text[i] == '"' { // Quote writes no quote within a string
				i += 1 + strings.IndexByte(text[i+1:], '"')
			}
		}
	}
}

func inName(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Quote returns a string literal with exactly the bytes of s, whatever trigraphs or
// encoding a compiler knows.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(s) {
		switch {
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?':
			fmt.Fprintf(&b, `\%03o`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Prune drops the statements and variables that have no effect.
func (f *Func) Prune() {
	defining := map[string][]*Stmt{}
	var work []*Stmt
	for s := range All(f.Body) {
		s.live = false
		for _, inner := range s.Body {
			inner.parent = s
		}
		for _, inner := range s.Else {
			inner.parent = s
		}
		switch s.Kind {
		case Define, Label:
			defining[s.Name] = append(defining[s.Name], s)
		case Effect, Loop:
			work = append(work, s)
		}
	}

	// A statement that stays needs the block around it, and all that gives its names a value.
	used := map[string]bool{}
	for len(work) > 0 {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		if s == nil || s.live {
			continue
		}
		s.live = true
		work = append(work, s.parent)
		for name := range Names(s.Text) {
			if !used[name] {
				used[name] = true
				work = append(work, defining[name]...)
			}
		}
	}

	f.Body = living(f.Body)
	var kept []*Variable
	for _, v := range f.Variables {
		if used[v.Name] {
			kept = append(kept, v)
		}
	}
	f.Variables = kept
}

func living(list []*Stmt) (kept []*Stmt) {
	for _, s := range list {
		if s.live && s.Text != "" {
			s.Body, s.Else = living(s.Body), living(s.Else)
			kept = append(kept, s)
		}
	}
	return kept
}
