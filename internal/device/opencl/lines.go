package opencl

import (
	"bytes"
	"strings"
)

// A line is a logical line of source: continuations and comments may spread it
// over several physical ones.
type line struct {
	text string // as written, with its newline
	next int    // the number of the physical line after it
	// A directive's name, and the rest without comments and continuations.
	directive, rest string
}

// splitLines cleans a file of its BOM and carriage returns, and splits it.
func splitLines(data []byte) []line {
	data = bytes.TrimRight(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), "\x00")
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	// Two, in case the file ends in a backslash.
	text += "\n\n"
	var lines []line
	var code []byte
	for number := 1; text != ""; {
		var n int
		n, code = scanLine(text, code[:0])
		number += strings.Count(text[:n], "\n")
		l := line{text: text[:n], next: number}
		if rest, ok := bytes.CutPrefix(bytes.TrimSpace(code), []byte("#")); ok {
			l.directive, l.rest = cutWord(string(bytes.TrimSpace(rest)))
		}
		lines, text = append(lines, l), text[n:]
	}
	return lines
}

// scanLine returns the length of the logical line that text starts with, and
// appends to code what is not comment or continuation.
func scanLine(text string, code []byte) (int, []byte) {
	var quote byte
	lineComment := false
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case strings.HasPrefix(rest, "\\\n"):
			i++
		case c == '\n':
			return i + 1, code
		case lineComment:
		case quote != 0 && c == '\\' && !strings.HasPrefix(rest, "\\\\\n"):
			code = append(code, rest[:2]...)
			i++
		case quote != 0:
			if code = append(code, c); c == quote {
				quote = 0
			}
		case strings.HasPrefix(rest, "//"):
			lineComment = true
		case strings.HasPrefix(rest, "/*"):
			end := strings.Index(rest[2:], "*/")
			if end < 0 {
				return len(text), code
			}
			i += end + 3
			code = append(code, ' ')
		default:
			if code = append(code, c); c == '"' || c == '\'' {
				quote = c
			}
		}
	}
	return len(text), code
}

// cutWord splits the identifier off the front of s.
func cutWord(s string) (word, rest string) {
	n := strings.IndexFunc(s, func(c rune) bool {
		return c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
	})
	if n < 0 {
		return s, ""
	}
	return s[:n], strings.TrimSpace(s[n:])
}

// quote spells s as a C string, whatever bytes it has.
func quote(s string) string {
	out := []byte{'"'}
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
