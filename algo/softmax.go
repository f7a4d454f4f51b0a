package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// These give the order of a softmax's sum; see softmax.cl. Changing them changes the
// bits of results.
const (
	softmaxSteps = 8  // in a tile
	softmaxTiles = 32 // in a piece
)

// Softmax sets each row of dst to the exponentials of that of src, divided by their
// sum. Rows have cols elements, and dst may be src. A row's greatest element is
// subtracted first, so nothing overflows. -Inf gives 0; a NaN or +Inf fills its row with
// NaN, as does a row of nothing but -Inf. The result has the same bits on every device.
func Softmax[T Float](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], cols int) error {
	c := begin(ctx, e, "Softmax")
	n := length(c, "src", src)
	c.sameLength("dst", length(c, "dst", dst), "src", n)
	rows := c.rowCount("src", n, cols)
	if dst != src {
		c.apart("dst", dst, "src", src)
	}
	if c.err == nil && n > 0 {
		t := typeOf[T]()
		strands := min(ceilPower(cols), maxStrands(t))
		softmax{t, order{rows, cols, strands, strands * softmaxSteps * softmaxTiles}, dst, src}.run(c)
	}
	return c.end()
}

// A softmax is the arguments of Softmax.
type softmax struct {
	t numberType
	order
	dst, src buffer
}

func (s softmax) run(c *call) {
	measures, src := c.scratch(1), s.src
	if s.perRow() > 1 {
		measures = c.scratch(2 * s.t.size * s.pieces())
	}
	if s.dst == src {
		src = measures // unused; a driver cannot take a view twice if it has to align it
	}
	args := []any{s.dst, src, measures, s.pieces(), s.cols, s.perRow()}
	k, items, program := s.kernel(c)
	c.run(k.Kernel, s.grid(k, items), args...)
	if s.perRow() > 1 {
		c.run(program["softmax_join"], k.cover(s.rows), measures, s.rows, s.perRow())
		c.run(program["softmax_finish"], s.grid(k, k.group), args...)
	}
}

// kernel returns the first kernel, the work-items that it gives each piece, and, where
// a row has several pieces, the other kernels of its program.
func (s softmax) kernel(c *call) (k kernel, items int, program map[string]*cleat.Kernel) {
	build := func(r *recipe, batch int, file string) {
		r.flag("DOUBLE", s.t.double()).flag("IN_PLACE", s.dst == s.src).number("BATCH", batch)
		k = c.kernel(r, "piece", "strands", "exp", "softmax", file)
		if s.perRow() > 1 {
			program = c.kernels(r, k.group, "piece", "strands", "exp", "softmax", file)
		}
	}
	w := c.cpuCrew(s.order)
	if c.onGPU() && s.cols >= shortOnGPU {
		// Steps and tiles that a row does not reach would only add zeros.
		held := ceilPower(min(s.cols, s.piece)) / s.strands
		steps := min(held, softmaxSteps)
		run := 16 / s.t.size
		team := s.strands / run
		if s.cols%run != 0 {
			run = 1
		}
		items = held / steps * team
		r := s.recipe(userCode{}, s.t, crew{group: max(items, 128), team: team, run: run})
		r.leastGroup = items
		if build(r.number("STEPS", steps).number("TILES", held/steps), 8, "softmax_held"); c.fits(k) {
			return k, items, program
		}
		w = loneCrew
	}
	build(s.recipe(userCode{}, s.t, w).number("STEPS", softmaxSteps), s.strands/w.team, "softmax_cached")
	return k, w.team, program
}
