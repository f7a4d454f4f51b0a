package tiles

import (
	"cmp"
	"context"
	"slices"
	"sort"
)

// A Need is the border and the alignment with which a job that failed the check
// passes it. Both are 0 if none were found.
type Need struct{ Border, Align int }

func (*Need) Error() string { return "cutting changes the job's result" }

// alignments are the periods of the patterns and work-groups that jobs have.
var alignments = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 64, 128, 256, 512, 1024}

// The advice looks this much further for a border.
const farthestBorder = 256

// advise returns a Need with the least rule that passes the survey, and
// the seams too if it was one of those that failed.
func (c *check) advise(ctx context.Context, s *slot, failed probe) error {
	l, probes := c.layout, append([]probe{failed}, c.surveyProbes()...)
	if failed.fill == realPixels {
		probes = append(probes, c.seamProbes()...)
	}
	for _, multiple := range alignments {
		// Search the borders, in steps of the alignment, at which a probe still
		// has room to fail. If the widest does, the job needs something else.
		align := multiple * l.align
		border := func(steps int) rule { return newRule(l.border+steps*align, align) }
		passes := func(steps int) bool { return c.survey(ctx, s, border(steps), probes) == nil }
		n := sort.Search(farthestBorder/align+1, func(steps int) bool { return !c.canJudge(s, probes, border(steps)) })
		if n == 0 || !passes(n-1) {
			continue
		}
		least := border(sort.Search(n-1, passes))
		return cmp.Or[error](ctx.Err(), &Need{Border: least.border, Align: align})
	}
	return cmp.Or[error](ctx.Err(), &Need{})
}

// canJudge reports whether the fault that the first of the probes found would
// still show under a rule, which needs more room.
func (c *check) canJudge(s *slot, probes []probe, r rule) bool {
	failed := probes[0]
	length := func(p probe, r rule) int { return p.turn(p.place(c.layout, r, c.layout.room).window).Dy() }
	holdsCut := func(p probe) bool {
		return p.sideways == failed.sideways && p.suits(s) && length(p, r) >= 2*(r.border+r.align)
	}
	switch {
	case failed.long: // the short ones passed, so it took all that length
		return holdsCut(failed) && length(failed, r) > length(failed, c.layout.rule)-r.align
	case failed.fill == realPixels:
		return holdsCut(failed)
	}
	return slices.ContainsFunc(probes, holdsCut)
}
