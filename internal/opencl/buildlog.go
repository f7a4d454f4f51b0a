package opencl

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/driver"
)

// logFormats match a diagnostic as clang prints it, and as PoCL does.
var logFormats = sync.OnceValue(func() []*regexp.Regexp {
	const (
		place    = `(?P<file>.+?):(?P<line>\d+):(?P<column>\d+)`
		severity = `(?:fatal )?(?P<severity>error|warning|note)`
	)
	return []*regexp.Regexp{
		regexp.MustCompile(`^` + severity + `: ` + place + `(?: <Spelling=.*?>)?: (?P<message>.*)`),
		regexp.MustCompile(`^` + place + `: ` + severity + `: (?P<message>.*)`),
	}
})

// parseLog finds the diagnostics in a build log.
func parseLog(log string) []driver.Diagnostic {
	var found []driver.Diagnostic
	for line := range strings.Lines(log) {
		for _, format := range logFormats() {
			match := format.FindStringSubmatch(strings.TrimSpace(line))
			if match == nil {
				continue
			}
			field := func(name string) string { return match[format.SubexpIndex(name)] }
			d := driver.Diagnostic{Severity: field("severity"), Message: field("message")}
			d.Pos.File = field("file")
			d.Pos.Line, _ = strconv.Atoi(field("line"))
			d.Pos.Column, _ = strconv.Atoi(field("column"))
			found = append(found, d)
			break
		}
	}
	return found
}

// relocate mends the log of a compiler that prints positions without regard to
// #line, under its own name for the text.
func relocate(log, name string, flat *flatSource) string {
	lines := strings.Split(log, "\n")
	for i, line := range lines {
		rest, named := strings.CutPrefix(line, name+":")
		digits, rest, _ := strings.Cut(rest, ":")
		if number, err := strconv.Atoi(digits); named && err == nil {
			if pos, ok := flat.origin(number); ok {
				lines[i] = pos.String() + ":" + rest
			}
		}
	}
	return strings.Join(lines, "\n")
}
