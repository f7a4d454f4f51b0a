package source

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cleat-go/cleat/internal/lang"
)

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
//
//go:noinline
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

// Log collects the diagnostics of one build, and draws them as clang does.
type Log struct {
	Set              *Set
	NoWarnings       bool
	WarningsAsErrors bool
	Pedantic         bool // see [Log.Pedanticf]
	// Restate, if not nil, is for a source that was generated. It puts a diagnostic
	// in terms of what the user gave, and the log then shows nothing of the text.
	Restate func(d lang.Diagnostic, overLimit bool) lang.Diagnostic

	Diagnostics []lang.Diagnostic // each followed by its notes
	Errors      int
	Unjoined    bool // translation units that are each right do not go together

	text      bytes.Buffer
	warnings  int
	lastError Pos
	dropped   bool // the latest diagnostic was left out, so its notes are too
	overLimit bool // the source may be right, but is too large
}

// String returns all that was reported.
//
//go:noinline
func (l *Log) String() string { return l.text.String() }

// Err returns a [*lang.BuildError] for the source of that name, or nil if there
// was no error.
//
//go:noinline
func (l *Log) Err(name string) error {
	if l.Errors == 0 {
		return nil
	}
	err := &lang.BuildError{Source: name, Diagnostics: l.Diagnostics, Log: l.String()}
	if l.Unjoined {
		return LinkError{err}
	}
	return err
}

// A LinkError is the error of a log that is Unjoined.
type LinkError struct{ *lang.BuildError }

func (e LinkError) Unwrap() error { return e.BuildError }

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
	l.add("error", p, fmt.Sprintf(format, args...))
}

// Fatalf reports an error and ends the build.
func (l *Log) Fatalf(p Pos, format string, args ...any) {
	l.Errors++
	l.add("error", p, fmt.Sprintf(format, args...))
	panic(stop{})
}

// Limitf reports that the source exceeds one of the compiler's limits, and ends
// the build.
//
//go:noinline
func (l *Log) Limitf(p Pos, format string, args ...any) {
	l.overLimit = true
	l.Fatalf(p, format, args...)
}

// Warnf reports a warning.
//
//go:noinline
func (l *Log) Warnf(p Pos, format string, args ...any) { l.warn(l.WarningsAsErrors, p, format, args) }

// Pedanticf warns of what other compilers refuse, though it is sound here. It is
// an error under Pedantic, and not under WarningsAsErrors.
func (l *Log) Pedanticf(p Pos, format string, args ...any) { l.warn(l.Pedantic, p, format, args) }

func (l *Log) warn(asError bool, p Pos, format string, args []any) {
	if l.dropped = l.NoWarnings || l.warnings == maxWarnings; l.dropped {
		return
	}
	if asError {
		l.Errorf(p, format, args...)
		return
	}
	l.warnings++
	l.add("warning", p, fmt.Sprintf(format, args...))
}

// Notef adds a related place to the latest diagnostic.
func (l *Log) Notef(p Pos, format string, args ...any) {
	if !l.dropped && p != 0 && l.Restate == nil {
		l.draw("note", p, fmt.Sprintf(format, args...))
	}
}

// add reports a diagnostic, between the chain of #include lines that led to it and
// the chain of macros that it came from, both outermost first.
func (l *Log) add(severity string, p Pos, message string) {
	s := l.Set
	var includes []Pos
	for at := s.Site(p); at != 0 && len(includes) < maxChain; {
		if at = s.file(at).IncludedAt; at != 0 {
			includes = append(includes, at)
		}
	}
	for i := len(includes) - 1; i >= 0; i-- {
		at := includes[i]
		from := s.Position(at)
		fmt.Fprintf(&l.text, "In file included from %s:%d:\n", from.File, from.Line)
	}

	l.draw(severity, p, message)

	var expanded []Pos
	for at := p; at < 0 && len(expanded) < maxChain && l.Restate == nil; at = s.expansion(at).site {
		expanded = append(expanded, at)
	}
	for i := len(expanded) - 1; i >= 0; i-- {
		at := expanded[i]
		e := s.expansion(at)
		l.draw("note", e.def.Tokens[int32(-at)-e.start], "expanded from macro '"+e.def.Name+"'")
	}
}

// draw records one message, with its source line and a caret.
func (l *Log) draw(severity string, p Pos, message string) {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	d, line := lang.Diagnostic{Pos: l.Set.Position(p), Severity: severity, Message: message}, l.Set.Line(p)
	if l.Restate != nil {
		d, line = l.Restate(d, l.overLimit), ""
	}
	l.Diagnostics = append(l.Diagnostics, d)
	if d.Pos.File != "" {
		fmt.Fprintf(&l.text, "%v: ", d.Pos)
	}
	fmt.Fprintf(&l.text, "%s: %s\n", severity, printable(d.Message))
	if line != "" {
		l.text.WriteString(excerpt(line, d.Pos.Column))
	}
}
