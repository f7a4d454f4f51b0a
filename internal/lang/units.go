package lang

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A program of several translation units is still one text, so that it is cached,
// shared and bundled as any other. Each unit follows a line with its length and name:
//
//	#error this text is several translation units, which ...
//	#unit 18 "a.cl"
//	int f() { ... }
//	#unit 31 "b.cl"
//	...
//
// The first line stops a compiler that would take it all for one unit.
const unitsHeading = "#error this text is several translation units, which only cleat can link, and no earlier version of it\n"

// ErrNoLinker is for such a text in a process that has never called cleat.Link. The
// linker is large, and that call is what brings it into an executable.
var ErrNoLinker = errs.Errorf("%w: the source has several translation units; compile it as cleat.Link(source)", errors.ErrUnsupported)

// MaxUnits bounds the translation units of a program.
const MaxUnits = 256

// A Unit is a translation unit that has its includes written into it.
type Unit struct{ Name, Text string }

// JoinUnits returns the text of a program. That of one unit is the unit's own.
func JoinUnits(units []Unit) string {
	if len(units) == 1 {
		return units[0].Text
	}
	var text bytes.Buffer
	text.WriteString(unitsHeading)
	for _, u := range units {
		fmt.Fprintf(&text, "#unit %d %q\n%s", len(u.Text), u.Name, u.Text)
	}
	return text.String()
}

// SplitUnits undoes [JoinUnits]. Any other text is one unit, of the name given.
func SplitUnits(name, text string) (units []Unit) {
	rest, joined := strs.CutPrefix(text, unitsHeading)
	for joined && rest != "" {
		line, body, _ := strings.Cut(rest, "\n")
		digits, quoted, _ := strings.Cut(strs.TrimPrefix(line, "#unit "), " ")
		length, err1 := strconv.ParseUint(digits, 10, 31)
		unitName, err2 := strconv.Unquote(quoted)
		joined = err1 == nil && err2 == nil && int(length) <= len(body) && len(units) < MaxUnits
		if joined {
			units, rest = append(units, Unit{unitName, body[:length]}), body[length:]
		}
	}
	if !joined || len(units) == 0 {
		return []Unit{{name, text}}
	}
	return units
}
