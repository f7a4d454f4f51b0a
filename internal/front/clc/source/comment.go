package source

import (
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Comment returns the text of the comment that stands on the lines directly
// above p, without its markers.
func (s *Set) Comment(p Pos) string {
	if p <= 0 {
		return ""
	}
	f := s.file(p)
	above, ok := strs.CutSuffix(strings.TrimRight(f.Logical[:p-f.Base], " \t"), "\n")
	if !ok {
		return ""
	}
	if body, ok := strs.CutSuffix(strings.TrimRight(above, " \t"), "*/"); ok {
		return blockComment(body)
	}
	var lines []string
	for above != "" {
		start := strings.LastIndexByte(above, '\n') + 1
		text, ok := strs.CutPrefix(strings.TrimSpace(above[start:]), "//")
		if !ok {
			break
		}
		lists.Push(&lines, strs.TrimPrefix(strings.TrimLeft(text, "/!"), " "))
		above = above[:max(start-1, 0)]
	}
	slices.Reverse(lines)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// blockComment returns the comment that is open at the end of text, unless it
// trails some code.
func blockComment(text string) string {
	const longest = 1 << 14
	text = text[max(len(text)-longest, 0):]
	open := strings.LastIndex(text, "/*")
	if open < 0 {
		return ""
	}
	if before := strings.TrimRight(text[:open], " \t"); before != "" && !strs.HasSuffix(before, "\n") {
		return ""
	}
	lines := strings.Split(strings.TrimLeft(text[open+2:], "*!"), "\n")
	for i, line := range lines {
		lines[i] = strs.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "*"), " ")
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
