package tiles

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync/atomic"
)

// A check runs a stream whose job has yet to show that it can be cut.
//
// A job can be cut if it computes the same for a pixel in any tile that holds
// the pixel's border. So each probe runs it on a window and on patches of the
// window, and compares. Both are on one device, so they round alike.
//
// The real pixels at a seam may be flat and hide a fault that would show a
// little further off. So there is a survey, on the data's own pixels rearranged.
// And every seam is probed as it is, for what only some data does.
type check struct {
	*stream
	effort  int // about how many pixels a long probe has, and all the seams' together
	palette palette

	alone        bool        // a device has one trial at a time, and no tile
	leavesTraces atomic.Bool // trials write to memory that outlasts them, so they must be alone
}

// A mismatch is a probe that failed.
type mismatch struct{ probe probe }

func (mismatch) Error() string { return "a patch differs from its window" }

func newCheck(s *stream) *check {
	c := &check{stream: s, effort: 1 << 20, palette: newPalette(s.planes)}
	if l := s.layout; l.fits() {
		c.effort = min(l.size.X*l.size.Y/32, 1<<18) // it is cut for speed alone
	}
	return c
}

// run runs the stream with its check.
func (c *check) run(ctx context.Context) error {
	// The first probe shows whether the rest of the survey can run among the tiles.
	l, survey, seams := c.layout, c.surveyProbes(), c.seamProbes()
	var later []probe
	err := c.inTurn(ctx, func(ctx context.Context, s *slot) error {
		later = nil
		if err := c.survey(ctx, s, l.rule, survey[:1]); err != nil {
			return err
		}
		if c.canOverlap(s, survey) {
			later = survey[1:]
			return nil
		}
		return c.survey(ctx, s, l.rule, survey[1:])
	})
	if err == nil && c.seamsFirst() {
		err, seams = c.trySeams(ctx, seams), nil
	}

	// If trials were stopped, a tile may yet show that they missed something.
	doubtful := err != nil || c.stopped.Load()
	if doubtful && l.uncut() {
		return c.runTiles(ctx, nil)
	}
	if err == nil {
		err = c.runAmongTiles(ctx, later, seams)
	}
	if m, ok := errors.AsType[mismatch](err); ok {
		return c.inTurn(ctx, func(ctx context.Context, s *slot) error { return c.advise(ctx, s, m.probe) })
	}
	return err
}

// seamsFirst reports whether all trials must precede the tiles, which would
// overwrite their input, or add to memory that they restore.
func (c *check) seamsFirst() bool {
	return slices.ContainsFunc(c.planes, (*Plane).inPlace) || c.leavesTraces.Load()
}

// canOverlap reports whether the survey can run among the tiles, and gains by it.
// Data that fits is run uncut if the survey fails, so no tile may precede that.
func (c *check) canOverlap(s *slot, survey []probe) bool {
	if s.crew.Info.SharedMemory || c.layout.fits() || c.seamsFirst() {
		return false
	}
	return !slices.ContainsFunc(survey, func(p probe) bool {
		at := p.place(c.layout, c.layout.rule, c.layout.room)
		return p.suits(s) && (at.patches == nil || area(at.window) > c.layout.largest())
	})
}

// runAmongTiles computes the result, and runs probes meanwhile.
//
// A seam then takes one trial and not three, since its patches are the tiles: if
// the result holds what the job writes for the window, the seam is right. If not,
// the cause may be another device's rounding, and the whole probe decides.
func (c *check) runAmongTiles(ctx context.Context, survey, seams []probe) error {
	l := c.layout
	var extra []task
	largest := 0 // of their windows, in pixels
	for _, p := range survey {
		if !p.narrow { // its device may not be the one that began the survey
			largest = max(largest, area(p.place(l, l.rule, l.room).window))
			extra = append(extra, func(ctx context.Context, s *slot) error { return c.survey(ctx, s, l.rule, []probe{p}) })
		}
	}
	wanted := make([][]raster, len(seams)) // by plane
	for i, p := range seams {
		at := p.place(l, l.rule, l.largest())
		largest = max(largest, area(at.window))
		extra = append(extra, func(ctx context.Context, s *slot) (err error) {
			wanted[i], err = c.uncutAt(ctx, s, at)
			return err
		})
	}
	c.alone = false
	if err := c.runBeside(ctx, extra, largest); err != nil {
		return err
	}

	// The result is complete, on both sides of every seam.
	var differing []probe
	for i, p := range seams {
		if !c.resultHolds(wanted[i]) {
			differing = append(differing, p)
		}
	}
	return c.trySeams(ctx, differing)
}

// uncutAt returns the outputs in the part of a window that has its border.
func (c *check) uncutAt(ctx context.Context, s *slot, at placed) ([]raster, error) {
	if len(at.patches) == 0 {
		return nil, nil
	}
	t, err := c.runTrial(ctx, s, at.window, realSource, false)
	if err != nil {
		return nil, err
	}
	for i, all := range t.outputs {
		t.outputs[i] = newRaster(at.trusted(at.window).Intersect(all.bounds), all.pixelSize)
		t.outputs[i].copyFrom(all, t.outputs[i].bounds)
	}
	return t.outputs, nil
}

// resultHolds reports whether the planes have these pixels.
func (c *check) resultHolds(outputs []raster) bool {
	for i, m := range outputs {
		if !samePixels(m, c.planes[i].raster, m.bounds, c.planes[i].Elem, 0) {
			return false
		}
	}
	return true
}

// inTurn runs a task that has a device's whole budget.
func (c *check) inTurn(ctx context.Context, do task) error {
	c.alone = true
	return c.taskPass(1, []task{do}).run(ctx)
}

// survey tries probes under a rule.
func (c *check) survey(ctx context.Context, s *slot, r rule, probes []probe) error {
	for _, p := range probes {
		if !p.suits(s) {
			continue
		}
		err := c.try(ctx, s, p, p.place(c.layout, r, c.layout.room))
		_, differs := errors.AsType[mismatch](err)
		excused := p.narrow && !differs && !errors.Is(err, errUnchecked) // the job may need whole rows
		if err != nil && !excused {
			return err
		}
	}
	return ctx.Err()
}

// trySeams tries the probes of seams, several at once if the job allows.
func (c *check) trySeams(ctx context.Context, seams []probe) error {
	l := c.layout
	all := &pass{stream: c.stream, tasks: len(seams), slots: l.slots}
	c.alone = c.leavesTraces.Load()
	if c.alone {
		all.slots = 1
	}
	all.do = func(ctx context.Context, s *slot, i int) error {
		return c.try(ctx, s, seams[i], seams[i].place(l, l.rule, l.largest()))
	}
	return all.run(ctx)
}

// try runs the job on a probe's window and patches, and compares the pixels
// that have their border in both.
func (c *check) try(ctx context.Context, s *slot, p probe, at placed) error {
	if len(at.patches) == 0 {
		return nil
	}
	source := c.palette.paint(p, at)
	run := func(r image.Rectangle) (*trial, error) { return c.runTrial(ctx, s, r, source, p.narrow) }
	whole, err := run(at.window)
	if err != nil {
		return err
	}
	for _, r := range at.patches {
		patch, err := run(r)
		if err != nil {
			return err
		}
		planes := whole.differences(patch, at.trusted(r))
		if len(planes) == 0 {
			continue
		}
		// An output that changes from run to run, as with a seed from the
		// clock, has no one uncut result to keep to.
		again, err := run(at.window)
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
