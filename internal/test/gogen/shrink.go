package gogen

import (
	"regexp"
	"slices"
	"strings"
)

// The generator puts marks in a case's source.
const (
	markOpen  = "\x01" // to markClose: a piece without which the kernel is still well defined
	markClose = "\x02"
	markCase  = "\x03" // tells the names of one case from those of others in a batch
)

func optional(text string) string {
	if text == "" {
		return ""
	}
	return markOpen + text + markClose
}

var (
	namePattern  = regexp.MustCompile(`[A-Za-z]+_\d+`)
	labelPattern = regexp.MustCompile(`L_\d+:\n`)
	usedLabel    = regexp.MustCompile(`(?:goto|break|continue) (L_\d+)`)
)

// source returns the case's declarations, whose names end in suffix.
func (c *Case) source(suffix string) string {
	text := strings.NewReplacer(markOpen, "", markClose, "", markCase, suffix).Replace(c.marked)
	used := map[string]bool{}
	for _, match := range usedLabel.FindAllStringSubmatch(text, -1) {
		used[match[1]+":\n"] = true
	}
	// Go refuses a label that nothing uses.
	return labelPattern.ReplaceAllStringFunc(text, func(label string) string {
		if used[label] {
			return label
		}
		return ""
	})
}

// A piece is the range of the marked source from a markOpen to its markClose.
type piece struct{ start, end int }

// droppable lists the pieces that declare nothing that the rest uses, longest first.
func (c *Case) droppable() []piece {
	// Names are unique, and the first place of each is its declaration.
	spans := map[string]piece{}
	for _, at := range namePattern.FindAllStringIndex(c.marked, -1) {
		name := c.marked[at[0]:at[1]]
		if span, seen := spans[name]; seen {
			spans[name] = piece{span.start, at[1]}
		} else if name[0] != 'L' {
			spans[name] = piece{at[0], at[1]}
		}
	}
	needed := func(p piece) bool {
		for _, span := range spans {
			if p.start <= span.start && span.start < p.end && span.end > p.end {
				return true
			}
		}
		return false
	}
	var pieces []piece
	var open []int
	for i := range len(c.marked) {
		switch c.marked[i : i+1] {
		case markOpen:
			open = append(open, i)
		case markClose:
			pieces, open = append(pieces, piece{open[len(open)-1], i + 1}), open[:len(open)-1]
		}
	}
	pieces = slices.DeleteFunc(pieces, needed)
	slices.SortStableFunc(pieces, func(p, q piece) int { return (q.end - q.start) - (p.end - p.start) })
	return pieces
}

func (c *Case) without(pieces ...piece) *Case {
	text := []byte(c.marked)
	for _, p := range pieces {
		clear(text[p.start:p.end])
	}
	smaller := *c
	smaller.marked = strings.ReplaceAll(string(text), "\x00", "")
	return &smaller
}

// Shrink drops statements for as long as the case fails. Each call of the Go compiler
// is costly, so fail judges many cases at once.
func (c *Case) Shrink(fail func([]*Case) []bool) *Case {
	for {
		pieces := c.droppable()
		var tries []*Case
		for _, p := range pieces {
			tries = append(tries, c.without(p))
		}
		// Of the pieces that can each go, try the first one, two, four and so on together.
		var spare []piece
		for i, fails := range fail(tries) {
			if fails {
				spare = append(spare, pieces[i])
			}
		}
		if len(spare) == 0 {
			return c
		}
		tries = nil
		for n := 2; n < 2*len(spare); n *= 2 {
			tries = append(tries, c.without(spare[:min(n, len(spare))]...))
		}
		best := c.without(spare[0])
		for i, fails := range fail(tries) {
			if fails {
				best = tries[i]
			}
		}
		c = best
	}
}
