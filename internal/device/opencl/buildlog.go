package opencl

import (
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

var severities = map[string]string{"fatal error": "error", "error": "error", "warning": "warning", "note": "note"}

// parseLog finds the diagnostics in a build log. Package regexp would add a
// third of a megabyte to every program.
func parseLog(log string) []lang.Diagnostic {
	var found []lang.Diagnostic
	for line := range strings.Lines(log) {
		if d, ok := parseDiagnostic(strings.TrimSpace(line)); ok {
			found = append(found, d)
		}
	}
	return found
}

// parseDiagnostic reads "PLACE: SEVERITY: MESSAGE", as clang prints it, or
// "SEVERITY: PLACE: MESSAGE", as PoCL does.
func parseDiagnostic(line string) (d lang.Diagnostic, ok bool) {
	if first, rest, _ := strings.Cut(line, ": "); severities[first] != "" {
		d.Severity, line = severities[first], rest
	}
	// A file's name may hold ": " too.
	for end := 0; !ok; end += len(": ") {
		n := strings.Index(line[end:], ": ")
		if n < 0 {
			return d, false
		}
		end += n
		place, _, _ := strings.Cut(line[:end], " <Spelling=")
		d.Pos, ok = parsePlace(place)
		d.Message = line[end+len(": "):]
	}
	if d.Severity == "" {
		d.Severity, d.Message, _ = strings.Cut(d.Message, ": ")
		d.Severity = severities[d.Severity]
	}
	return d, d.Severity != ""
}

// parsePlace reads FILE:LINE:COLUMN.
func parsePlace(place string) (pos lang.Position, ok bool) {
	for _, number := range []*int{&pos.Column, &pos.Line} {
		colon := strings.LastIndexByte(place, ':')
		n, err := strconv.ParseUint(place[colon+1:], 10, 31)
		if colon < 1 || err != nil {
			return pos, false
		}
		*number, place = int(n), place[:colon]
	}
	pos.File = place
	return pos, true
}

// relocate mends the log of a compiler that prints positions without regard to
// #line, under its own name for the text.
func relocate(log, name string, flat *front.Flat) string {
	lines := strings.Split(log, "\n")
	for i, line := range lines {
		rest, named := strs.CutPrefix(line, name+":")
		digits, rest, _ := strings.Cut(rest, ":")
		if number, err := strconv.Atoi(digits); named && err == nil {
			if pos, ok := flat.Origin(number); ok {
				lines[i] = pos.String() + ":" + rest
			}
		}
	}
	return strings.Join(lines, "\n")
}
