package pp

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// refuse writes an #error in place of a line. Compilers point at the word "error",
// so that goes in the column of the directive's name, or of an #include's operand.
func (f *flattener) refuse(in *outline, l *line, message string) {
	if !isPlain(message) {
		message = source.Quote(message)
	}
	written, _, _ := strings.Cut(in.Logical[l.start:l.end], "\n")
	column := l.operand - l.start
	if l.directive != "include" {
		column = max(strings.Index(written, l.directive), 1)
	}
	made := "#" + strings.Repeat(" ", column-1) + "error " + message + "\n"
	f.position(in, l.start)
	f.write(made)
	lists.PushAll(&f.flat.refusals, made, written+"\n")
}

// isPlain reports whether a message means itself after #error: nothing in it could
// start a comment, or end or continue the line.
func isPlain(message string) bool {
	for _, special := range [...]string{"/*", "//", "??", `\`, "\n", "\r", "\x00"} {
		if strs.Contains(message, special) {
			return false
		}
	}
	return true
}

// AsWritten returns a compiler's log with the user's own lines wherever it quotes
// an #error that stands for one.
func (f *Flat) AsWritten(log string) string {
	for i := 0; i < len(f.refusals); i += 2 {
		log = strings.ReplaceAll(log, f.refusals[i], f.refusals[i+1])
	}
	return log
}
