package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Severity says how bad a diagnostic is.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// Diagnostic is one message about a place in the source.
type Diagnostic struct {
	Severity Severity
	Position
	Message      string
	Limit        bool         // the source may be right, but is too large
	Source       string       // the text of the line
	IncludedFrom []Position   // the chain of #include lines, outermost first
	Notes        []Diagnostic // the chain of macros, then related places
}

// String draws d as clang does: the include chain, the message, the source
// line with a caret, and the notes. It ends with a newline.
func (d Diagnostic) String() string {
	var b strings.Builder
	for _, p := range d.IncludedFrom {
		fmt.Fprintf(&b, "In file included from %s:%d:\n", p.File, p.Line)
	}
	if d.File != "" {
		fmt.Fprintf(&b, "%v: ", d.Position)
	}
	fmt.Fprintf(&b, "%v: %s\n", d.Severity, printable(d.Message))
	if d.Source != "" {
		b.WriteString(excerpt(d.Source, d.Column))
	}
	for _, n := range d.Notes {
		b.WriteString(n.String())
	}
	return b.String()
}

// excerpt draws the part of a line around a column, with a caret beneath.
func excerpt(line string, column int) string {
	const reach = 120
	at := min(max(column-1, 0), len(line))
	before, after := line[:at], line[at:]
	if len(before) > reach {
		before = "..." + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	if len(after) > reach {
		after = strings.ToValidUTF8(after[:reach], "") + "..."
	}
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return printable(before+after) + "\n" + indent + "^\n"
}

// printable keeps control characters in a source from reaching a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

const (
	maxErrors   = 20
	maxWarnings = 100
	maxChain    = 8 // includes or macros shown for one diagnostic
	maxMessage  = 1000
)

// Log collects the diagnostics of one build.
type Log struct {
	Set              *Set
	NoWarnings       bool
	WarningsAsErrors bool
	Diagnostics      []Diagnostic
	Errors           int

	warnings  int
	lastError Pos
	dropped   bool // the latest diagnostic was left out, so its notes are too
}

// stop is the panic that unwinds a build to [Log.Run].
type stop struct{}

// Run calls build, which ends early after a fatal error or too many errors.
func (l *Log) Run(build func()) {
	defer func() {
		if r := recover(); r != nil && r != (stop{}) {
			panic(r)
		}
	}()
	build()
}

// Errorf reports an error, unless the one before was at the same place.
func (l *Log) Errorf(p Pos, format string, args ...any) {
	if l.dropped = p == l.lastError && p != 0; l.dropped {
		return
	}
	if l.Errors == maxErrors {
		l.Fatalf(0, "too many errors (the limit is %d)", maxErrors)
	}
	l.lastError = p
	l.Errors++
	l.add(Error, p, fmt.Sprintf(format, args...))
}

// Fatalf reports an error and ends the build.
func (l *Log) Fatalf(p Pos, format string, args ...any) {
	l.Errors++
	l.add(Error, p, fmt.Sprintf(format, args...))
	panic(stop{})
}

// Limitf reports that the source exceeds one of the compiler's limits, and ends
// the build.
func (l *Log) Limitf(p Pos, format string, args ...any) {
	l.Errors++
	l.add(Error, p, fmt.Sprintf(format, args...))
	l.Diagnostics[len(l.Diagnostics)-1].Limit = true
	panic(stop{})
}

// Warnf reports a warning.
func (l *Log) Warnf(p Pos, format string, args ...any) {
	if l.dropped = l.NoWarnings || l.warnings == maxWarnings; l.dropped {
		return
	}
	if l.WarningsAsErrors {
		l.Errorf(p, format, args...)
		return
	}
	l.warnings++
	l.add(Warning, p, fmt.Sprintf(format, args...))
}

// Notef adds a related place to the latest diagnostic.
func (l *Log) Notef(p Pos, format string, args ...any) {
	if !l.dropped && p != 0 {
		d := &l.Diagnostics[len(l.Diagnostics)-1]
		d.Notes = append(d.Notes, l.Set.at(Note, p, fmt.Sprintf(format, args...)))
	}
}

func (l *Log) add(severity Severity, p Pos, message string) {
	s := l.Set
	d := s.at(severity, p, message)
	for p < 0 {
		e := s.expansion(p)
		if len(d.Notes) < maxChain {
			written := e.def.Tokens[int32(-p)-e.start]
			d.Notes = append(d.Notes, s.at(Note, written, "expanded from macro '"+e.def.Name+"'"))
		}
		p = e.site
	}
	slices.Reverse(d.Notes)
	for p != 0 && len(d.IncludedFrom) < maxChain {
		if p = s.file(p).IncludedAt; p != 0 {
			d.IncludedFrom = append(d.IncludedFrom, s.Position(p))
		}
	}
	slices.Reverse(d.IncludedFrom)
	l.Diagnostics = append(l.Diagnostics, d)
}

func (s *Set) at(severity Severity, p Pos, message string) Diagnostic {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	d := Diagnostic{Severity: severity, Position: s.Position(p), Message: message}
	if p = s.Site(p); p != 0 {
		d.Source = s.lineText(p)
	}
	return d
}
