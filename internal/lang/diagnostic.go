package lang

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Position is a place in a source. Line and Column count from 1, and are 0
// when unknown. Column counts bytes.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, without the parts that are unknown.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	Pos      Position
	Severity string // "error", "warning" or "note"
	Message  string
}

// A BuildError reports a source that does not compile. It prints as one line,
// and with %+v as that line and the whole log.
type BuildError struct {
	Source      string // the source's name
	Diagnostics []Diagnostic
	Log         string // all that the compiler printed
}

// Error returns the first error and the number of further ones.
func (e *BuildError) Error() string {
	var errs []Diagnostic
	for _, d := range e.Diagnostics {
		if d.Severity == "error" {
			errs = append(errs, d)
		}
	}
	if len(errs) == 0 {
		// A linker's or an assembler's message has no position.
		lines := strings.Split(strings.TrimSpace(e.Log), "\n")
		i := slices.IndexFunc(lines, func(line string) bool { return strs.Contains(strings.ToLower(line), "error") })
		return strs.TrimSuffix(e.Source+": build failed: "+strings.TrimSpace(lines[max(i, 0)]), ": ")
	}
	line := errs[0].Message
	if errs[0].Pos.File != "" {
		line = errs[0].Pos.String() + ": " + line
	}
	if len(errs) > 1 {
		line += fmt.Sprintf(" (and %d more)", len(errs)-1)
	}
	return line
}

// Format implements [fmt.Formatter].
func (e *BuildError) Format(s fmt.State, verb rune) {
	if verb == 'v' && s.Flag('+') {
		_, _ = io.WriteString(s, e.Error()+"\n"+strings.TrimRight(e.Log, "\n"))
		return
	}
	_, _ = fmt.Fprintf(s, fmt.FormatString(s, verb), e.Error())
}
