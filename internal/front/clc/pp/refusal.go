package pp

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/source"
)

// refuse writes an #error in place of a line. Compilers point at the word "error",
// so that goes in the column of the offset at.
func (f *flattener) refuse(in *outline, l line, at int, message string) {
	if !isPlain(message) {
		message = source.Quote(message)
	}
	written, _, _ := strings.Cut(in.Logical[l.start:l.end], "\n")
	made := "#" + strings.Repeat(" ", min(at-l.start-1, len(written))) + "error " + message
	f.position(in, l.start)
	f.write(made + "\n")
	f.flat.refusals = append(f.flat.refusals, made, written)
}

// isPlain reports whether a message means itself after #error: nothing in it could
// start a comment, or end or continue the line.
func isPlain(message string) bool {
	for _, special := range [...]string{"/*", "//", "??", `\`, "\n", "\r", "\x00"} {
		if strings.Contains(message, special) {
			return false
		}
	}
	return true
}

// nameOffset returns where a directive's name is in its file.
func (l line) nameOffset(in *outline) int {
	return l.start + strings.LastIndex(in.Logical[l.start:l.operand], l.directive)
}

// AsWritten returns a compiler's log with the user's own lines wherever it quotes
// an #error that stands for one.
func (f *Flat) AsWritten(log string) string {
	for i := 0; i < len(f.refusals); i += 2 {
		log = strings.ReplaceAll(log, f.refusals[i]+"\n", f.refusals[i+1]+"\n")
	}
	return log
}
