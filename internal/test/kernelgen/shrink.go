package kernelgen

import (
	"fmt"
	"strings"
)

// The generator marks each piece of source that can be replaced without making
// the kernel ill-defined: markOpen, the replacement, markText, the piece, markClose.
const (
	markOpen  = "\x01"
	markText  = "\x02"
	markClose = "\x03"
)

func replaceable(with, text string) string { return markOpen + with + markText + text + markClose }
func optional(text string) string          { return replaceable("", text) }

// Source returns the kernel's text.
func (c *Case) Source() string {
	var plain strings.Builder
	for piece := range strings.SplitSeq(markText+c.marked, markOpen) {
		_, text, _ := strings.Cut(piece, markText)
		plain.WriteString(strings.ReplaceAll(text, markClose, ""))
	}
	var b strings.Builder
	depth := 0
	for line := range strings.Lines(plain.String()) {
		if line[0] == '}' {
			depth--
		}
		b.WriteString(strings.Repeat("  ", depth) + line)
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	return b.String()
}

// String returns the source with a description of the launch.
func (c *Case) String() string {
	text := fmt.Sprintf("// global %v, local %v, offset %v, CL2.0 %v, lenient %v\n//", c.Global, c.Local, c.Offset, c.Modern, c.Lenient)
	for _, a := range c.Args {
		if len(a.Data) > 8 || a.LocalBytes > 0 {
			text += fmt.Sprintf(" %s: %d bytes;", a.Name, len(a.Data)+a.LocalBytes)
		} else {
			text += fmt.Sprintf(" %s: bytes %x;", a.Name, a.Data)
		}
	}
	return text + "\n" + c.Source()
}

// Shrink returns a smaller case that still fails. It drops statements and
// simplifies expressions, so fails must be false for a case that does not compile.
func (c *Case) Shrink(fails func(*Case) bool) *Case {
	best := *c
	for progress := true; progress; {
		progress = false
		// Outer pieces come first, and within a block the last, so that a use
		// goes before its declaration.
		for end := len(best.marked); ; {
			end = strings.LastIndex(best.marked[:end], markClose)
			if end < 0 {
				break
			}
			start := opening(best.marked, end)
			with, _, _ := strings.Cut(best.marked[start+1:], markText)
			try := best
			try.marked = best.marked[:start] + with + best.marked[end+1:]
			if fails(&try) {
				best, end, progress = try, start, true
			}
		}
	}
	return &best
}

// opening returns the place of the markOpen that matches the markClose at end.
func opening(s string, end int) int {
	for depth := 0; ; end-- {
		switch s[end : end+1] {
		case markClose:
			depth++
		case markOpen:
			depth--
			if depth == 0 {
				return end
			}
		}
	}
}
