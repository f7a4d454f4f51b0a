package algo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat"
)

// A rewriting is the caller's expression and the edits that make it the compiler's.
type rewriting struct {
	original  string
	edits     []edit
	rewritten string // set by apply
}

// An edit replaces a part of the original, which may be empty.
type edit struct {
	start, end int
	text       string
}

// apply returns the text with the edits made.
func (w *rewriting) apply() string {
	// Of edits at one place, the later belongs to the outer part.
	slices.Reverse(w.edits)
	slices.SortStableFunc(w.edits, func(a, b edit) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for _, e := range w.edits {
		b.WriteString(w.original[done:e.start])
		b.WriteString(e.text)
		done = e.end
	}
	w.rewritten = b.String() + w.original[done:]
	return w.rewritten
}

// relocate makes the compiler's diagnostics point into the original.
func (w *rewriting) relocate(failed *cleat.BuildError) {
	if len(w.edits) == 0 || len(failed.Diagnostics) == 0 {
		return
	}
	var log strings.Builder
	for i := range failed.Diagnostics {
		d := &failed.Diagnostics[i]
		if d.Pos.File == expressionFile {
			d.Pos = positionOf(w.original, w.origin(d.Pos))
		}
		fmt.Fprintf(&log, "%v: %s: %s\n", d.Pos, d.Severity, d.Message)
	}
	failed.Log = log.String()
}

// origin returns the offset in the original of a place in the rewritten text.
func (w *rewriting) origin(pos cleat.Position) int {
	offset := max(pos.Column, 1) - 1
	lines := strings.SplitAfter(w.rewritten, "\n")
	for _, line := range lines[:min(max(pos.Line, 1)-1, len(lines))] {
		offset += len(line)
	}
	for _, e := range w.edits {
		switch {
		case offset < e.start:
			return offset
		case offset < e.start+len(e.text):
			return e.start
		}
		offset -= len(e.text) - (e.end - e.start)
	}
	return min(offset, len(w.original))
}
