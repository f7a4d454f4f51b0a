package bindgen

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// normal returns a source without what the compiler ignores and editors change.
func normal(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")) }

// printable makes text fit for one line of a Go comment.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || r == '\t' || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// comment turns a kernel's comment into Go's.
func comment(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		// Go would take "// +build" for a constraint on the file.
		lines[i] = strings.TrimSpace("// " + strings.ReplaceAll(printable(line), "+build", "+ build"))
	}
	return strings.Join(lines, "\n")
}

// notRaw matches what cannot stand in a raw string: a back quote, and what Go
// source must not hold; U+FFFD also matches a byte that is not UTF-8. "go
// generate" would obey its directive even inside a string.
var notRaw = regexp.MustCompile("[`\x00\r\ufeff\ufffd]+|//go:")

// literal returns a Go expression for text that keeps its lines as they are.
func literal(text string) string {
	return "`" + notRaw.ReplaceAllStringFunc(text, func(s string) string {
		return "` + " + strconv.QuoteToASCII(s) + " + `"
	}) + "`"
}
