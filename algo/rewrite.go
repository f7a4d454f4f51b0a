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

	file    string     // what diagnostics call the expression
	earlier *rewriting // of the call's expression before this one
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

// relocate makes the compiler's diagnostics point into the originals.
func (w *rewriting) relocate(failed *cleat.BuildError) {
	var log strings.Builder
	moved := false
	for i := range failed.Diagnostics {
		d := &failed.Diagnostics[i]
		if in := w.of(d.Pos.File); in != nil && len(in.edits) > 0 {
			d.Pos, moved = positionOf(in.original, in.origin(d.Pos)), true
			d.Pos.File = in.file
		}
		fmt.Fprintf(&log, "%v: %s: %s\n", d.Pos, d.Severity, d.Message)
	}
	if moved {
		failed.Log = log.String()
	}
}

// of returns the latest rewriting of that file, or nil.
func (w *rewriting) of(file string) *rewriting {
	for w != nil && w.file != file {
		w = w.earlier
	}
	return w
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
