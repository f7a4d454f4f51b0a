package code

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// A Unit is the definitions that kernels may use: types, tables, macros and functions.
type Unit struct {
	texts   map[string]string // by name
	byShape map[string]string // names, by the text around them
}

// NewUnit returns a unit without definitions.
func NewUnit() *Unit { return &Unit{texts: map[string]string{}, byShape: map[string]string{}} }

// Define adds a definition, which is printed if its name is used.
func (u *Unit) Define(name, text string) { u.texts[name] = text }

// Intern returns the name of the definition that has the given text before and after
// its name. If there is none yet, the hint and a number make the name.
func (u *Unit) Intern(before, hint, after string) string {
	shape := before + "\x00" + after
	name, ok := u.byShape[shape]
	if !ok {
		name = hint + strconv.Itoa(len(u.byShape)+1)
		for u.texts[name] != "" { // as when Vec1 is the first, and Vec the eleventh
			name += "_"
		}
		u.byShape[shape] = name
		u.Define(name, before+" "+name+after)
	}
	return name
}

// Print returns the kernels, after the definitions that they use.
func (u *Unit) Print(kernels []*Func) string {
	var p printer
	for _, f := range kernels {
		p.kernel(f)
	}
	var out strings.Builder
	printed := map[string]bool{}
	var need func(text string)
	need = func(text string) {
		for name := range Names(text) {
			if definition, ok := u.texts[name]; ok && !printed[name] {
				printed[name] = true
				need(definition)
				out.WriteString(definition + "\n")
			}
		}
	}
	need(p.String())
	return out.String() + p.String()
}

// FirstUse returns a place that needs a name of C's, itself or through its variables and
// definitions: the first such statement, or else the first such kernel. Definitions
// with a condition are taken to have a way without it.
func (u *Unit) FirstUse(kernels []*Func, wanted string) (at lang.Position, found bool) {
	needs := map[string]bool{wanted: true}
	var uses func(text string) bool
	uses = func(text string) bool {
		for name := range Names(text) {
			if _, known := needs[name]; !known {
				needs[name] = false // a definition has its own name
				needs[name] = !strings.HasPrefix(u.texts[name], "#if") && uses(u.texts[name])
			}
			if needs[name] {
				return true
			}
		}
		return false
	}
	for _, f := range kernels {
		for _, v := range f.Variables {
			needs[v.Name] = uses(v.Type)
		}
		for s := range All(f.Body) {
			if uses(s.Text) {
				return s.Pos, true
			}
		}
		if uses(f.Header) {
			return f.Pos, true
		}
	}
	return at, false
}

// A printer gives each line of Go a line of C, which compilers know by the same number.
type printer struct {
	strings.Builder
	at    lang.Position // of the line being written
	depth int
}

const (
	maxIndent     = 16
	namesPerLine  = 12
	indentPerStep = "  "
)

// start makes sure that the line being written has the number of pos.
func (p *printer) start(pos lang.Position) {
	switch {
	case pos.File != p.at.File:
		fmt.Fprintf(p, "\n#line %d %s\n", pos.Line, Quote(pos.File))
	case pos.Line == p.at.Line:
		p.WriteByte(' ')
		return
	case pos.Line == p.at.Line+1:
		p.WriteByte('\n')
	default:
		fmt.Fprintf(p, "\n#line %d\n", pos.Line)
	}
	p.at = pos
	p.WriteString(strings.Repeat(indentPerStep, min(p.depth, maxIndent)))
}

func (p *printer) kernel(f *Func) {
	p.at, p.depth = lang.Position{}, 0
	p.start(f.Pos)
	p.WriteString(f.Header + " {")
	for i, v := range f.Variables {
		if i%namesPerLine == 0 {
			p.WriteString("\n ")
			p.at.Line++
		}
		fmt.Fprintf(p, " %s %s;", v.Type, v.Name)
	}
	p.block(f.Body)
	p.WriteByte('\n')
}

// block writes statements and the brace that closes them.
func (p *printer) block(list []*Stmt) {
	p.depth++
	p.statements(list)
	p.depth--
	p.WriteString(" }")
}

// directive writes a line of the preprocessor's, after which any #line may have been skipped.
func (p *printer) directive(text string) {
	p.WriteString("\n" + text + "\n")
	p.at = lang.Position{}
}

func (p *printer) statements(list []*Stmt) {
	for _, s := range list {
		if s.Kind == Conditional {
			p.directive(s.Text)
			p.statements(s.Body)
			p.directive("#endif")
			continue
		}
		p.start(s.Pos)
		p.WriteString(s.Text)
		if s.Kind != Block && s.Kind != Loop {
			continue
		}
		p.WriteString(" {")
		p.block(s.Body)
		if len(s.Else) > 0 {
			p.WriteString(" else {")
			p.block(s.Else)
		}
	}
}
