package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A SeamError reports a job whose result in tiles would differ from that of one
// launch. Border and Align are values for the [Tiling] with which it passed the
// check. Both are 0 if none were found: the job then depends on its tile's
// position or size, or reads further than there was room to try.
type SeamError struct {
	Border, Align int
}

func (e *SeamError) Error() string {
	const problem = "stream: cutting changes the job's result: "
	switch {
	case e.Align > 1:
		return fmt.Sprintf(problem+"it needs a Border of %d and an Align of %d", e.Border, e.Align)
	case e.Align == 1:
		return fmt.Sprintf(problem+"it needs a Border of %d", e.Border)
	}
	return problem + "if it uses its position or the image's size, give it Tile.X, Tile.Y and the whole size; " +
		"if it reads other pixels, give it a wider Border or a larger Budget"
}

// A seamCheck runs a stream whose job has yet to show that it can be cut.
//
// A job can be cut if it computes the same for a pixel in any tile that holds
// the pixel's border. So each probe runs it on a window and on patches of the
// window, and compares. Both are on one device, so they round alike.
//
// The real pixels at a seam may be flat and hide a fault that would show a
// little further off. So a survey comes first, on the data's own pixels
// rearranged. Then every seam is probed as it is, for what only some data does.
type seamCheck struct {
	*stream
	effort  int // about how many pixels a long probe has, and all the seams' together
	palette palette
	keeps   atomic.Bool // the job writes to memory that outlasts a tile
}

// A mismatch is a probe that failed.
type mismatch struct{ probe probe }

func (mismatch) Error() string { return "a patch differs from its window" }

// errUnseen is the outcome for a job that brings results to the host before it
// writes any output, so that a trial ends with nothing to compare.
var errUnseen = errors.New("the job reads results back before it writes its output, and does not call Tile.Trial")

func newSeamCheck(s *stream) *seamCheck {
	c := &seamCheck{stream: s, effort: 1 << 20, palette: newPalette(s.planes)}
	if l := s.layout; l.fits() {
		c.effort = min(l.size.X*l.size.Y/32, 1<<18) // it is cut for speed alone
	}
	return c
}

func (c *seamCheck) run(ctx context.Context) error {
	l := c.layout
	err := c.alone(ctx, func(ctx context.Context, s *slot) error { return c.survey(ctx, s, l.rule, c.surveyProbes()) })

	// Seams are probed while other tiles run, unless those would by then have
	// overwritten their input, or be adding to memory that a trial restores.
	before := c.probeSeams
	if err == nil && (c.has(dirInOut) || c.keeps.Load()) {
		seams := &pass{stream: c.stream, tasks: l.tiles(), slots: l.slots, do: c.probeSeams, trials: true}
		if c.keeps.Load() {
			seams.slots = 1
		}
		before, err = nil, seams.run(ctx)
	}
	switch {
	case err == nil:
		err = c.runTiles(ctx, before)
	case l.uncut():
		return c.runTiles(ctx, nil)
	case errors.Is(err, errUnseen):
		c.pool.config.Log.Warn("tiles are not checked", "reason", err)
		return c.runTiles(ctx, nil)
	}
	if m, ok := errors.AsType[mismatch](err); ok {
		return c.alone(ctx, func(ctx context.Context, s *slot) error { return c.advise(ctx, s, m.probe) })
	}
	return err
}

// alone runs a task that has a device's whole budget.
func (c *seamCheck) alone(ctx context.Context, task func(context.Context, *slot) error) error {
	one := &pass{stream: c.stream, tasks: 1, slots: 1, trials: true}
	one.do = func(ctx context.Context, s *slot, _ int) error { return task(ctx, s) }
	return one.run(ctx)
}

// survey tries probes under a rule.
func (c *seamCheck) survey(ctx context.Context, s *slot, r rule, probes []probe) error {
	for _, p := range probes {
		if !p.suits(s) {
			continue
		}
		err := c.try(ctx, s, p, p.place(c.layout, r, c.layout.room), true)
		if err != nil && (!p.narrow || has[mismatch](err)) {
			return err
		}
	}
	return ctx.Err()
}

// probeSeams probes the seams above a tile and to its left.
func (c *seamCheck) probeSeams(ctx context.Context, s *slot, tile int) error {
	for _, p := range c.seamProbes(tile) {
		err := c.try(ctx, s, p, p.place(c.layout, c.layout.rule, c.layout.largest()), c.keeps.Load())
		if err != nil && !errors.Is(err, errUnseen) {
			return err
		}
	}
	return nil
}

// try runs the job on a probe's window and patches, and compares the pixels
// that have their border in both. For undo, see trial.
func (c *seamCheck) try(ctx context.Context, s *slot, p probe, at placed, undo bool) error {
	if len(at.patches) == 0 {
		return nil
	}
	sources := c.sources()
	if p.fill != realPixels {
		sources = c.palette.paint(p, at)
	}
	call := func(r image.Rectangle) (*trial, error) {
		t := &trial{slot: s, bounds: r, undo: undo, mayPanic: p.narrow}
		err := t.run(ctx, sources)
		if t.keeps {
			c.keeps.Store(true)
		}
		return t, err
	}
	whole, err := call(at.window)
	if err != nil {
		return err
	}
	if whole.stopped && !whole.wroteOutput && p.long {
		return errUnseen
	}
	for _, r := range at.patches {
		patch, err := call(r)
		if err != nil {
			return err
		}
		planes := whole.differences(patch, at.trusted(r))
		if len(planes) == 0 {
			continue
		}
		// An output that changes from run to run, as with a seed from the
		// clock, has no one uncut result to keep to.
		again, err := call(at.window)
		if err != nil {
			return err
		}
		unsteady := whole.differences(again, at.trusted(r))
		if slices.ContainsFunc(planes, func(i int) bool { return !slices.Contains(unsteady, i) }) {
			return mismatch{p}
		}
	}
	return nil
}

// alignments are the periods of the patterns and work-groups that jobs have.
var alignments = []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 64, 128, 256, 512, 1024}

// The advice looks this much further for a border.
const farthestBorder = 256

// advise returns a SeamError with the least rule that passes the survey, and
// the seams too if it was one of those that failed.
func (c *seamCheck) advise(ctx context.Context, s *slot, failed probe) error {
	l, probes := c.layout, append([]probe{failed}, c.surveyProbes()...)
	if failed.fill == realPixels {
		for tile := range l.tiles() {
			probes = append(probes, c.seamProbes(tile)...)
		}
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
		return cmp.Or[error](ctx.Err(), &SeamError{Border: least.border, Align: align})
	}
	return cmp.Or[error](ctx.Err(), &SeamError{})
}

// canJudge reports whether the fault that the first of the probes found would
// still show under a rule, which needs more room.
func (c *seamCheck) canJudge(s *slot, probes []probe, r rule) bool {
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

// suits reports whether a slot's device can run the probe. A job may count on
// the width that all its tiles have, and run out of bounds with another. Only
// the built-in device makes that harmless.
func (p probe) suits(s *slot) bool { return !p.narrow || s.crew.info.Kind == driver.Builtin }
