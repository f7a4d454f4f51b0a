package algo

import (
	"math/bits"

	"github.com/cleat-go/cleat"
)

// An order is how the elements of rows are grouped when they are combined; see
// strands.cl. It depends on the type and the length of a row, and never on the
// device, so neither does a result.
type order struct {
	rows, cols     int
	strands, piece int
}

// maxStrands returns the strands that fill a GPU's cache line. Types narrower than a
// word count as one.
func maxStrands(t numberType) int { return 128 / t.word().size }

// floorPower returns the greatest power of two that is at most n, or else 1.
func floorPower(n int) int { return ceilPower(n/2 + 1) }

// ceilPower returns the least power of two that is at least n.
func ceilPower(n int) int { return 1 << bits.Len(uint(max(n, 1)-1)) }

// perRow returns the pieces in a row. An empty row has one.
func (o order) perRow() int { return max(ceilDiv(o.cols, o.piece), 1) }

func (o order) pieces() int { return o.rows * o.perRow() }

// A crew is how a device's work-items share the strands.
type crew struct {
	group, team int
	run         int  // the neighbouring elements that an item moves at once
	shuffles    bool // the team is a sub-group
}

// loneCrew asks nothing of a device.
var loneCrew = crew{group: 1, team: 1, run: 1}

const (
	// A work-item takes a row alone if it is shorter than these. Its length is then compiled in.
	shortOnGPU, shortOnCPU = 8, 16
	// A row shorter than this has at most 16 lanes, since folding more takes longer than they save.
	wideTeamRow = 512
)

// onGPU reports whether the engine has the shape for a GPU.
func (c *call) onGPU() bool { return c.shape.sortTiled }

// hasLanes reports whether the engine has the shape for the built-in device, whose
// work-items are the lanes of vectors.
func (c *call) hasLanes() bool { return c.shape.anyOrder.group > 1 && !c.onGPU() }

// cpuCrew returns the crew for a CPU. A driver vectorises an item's own strands.
func (c *call) cpuCrew(o order) crew {
	switch {
	case o.strands == 1 || o.cols < shortOnCPU:
		return crew{group: c.shape.each.group, team: 1, run: 1}
	case !c.hasLanes():
		return loneCrew
	}
	lanes := o.strands
	if o.cols < wideTeamRow {
		lanes = min(lanes, 16)
	}
	return crew{group: lanes, team: lanes, run: 1, shuffles: true}
}

// recipe starts a recipe for strands.cl.
func (o order) recipe(code userCode, t numberType, w crew) *recipe {
	r := newRecipe(code, t, layout{w.group, w.run * t.size})
	r.leastGroup = w.team
	return o.cut(r).number("STRANDS", o.strands).number("TEAM", w.team).flag("SHUFFLES", w.shuffles)
}

// cut defines the macros of piece.cl.
func (o order) cut(r *recipe) *recipe {
	if o.cols < shortOnCPU {
		r.number("COLS", o.cols)
	}
	return r.number("PIECE", o.piece).flag("SPLIT", o.perRow() > 1)
}

// grid gives each piece that many work-items.
func (o order) grid(k kernel, items int) cleat.Range { return k.cover(o.pieces() * items) }

// rowLength returns the length of each of that many rows, which together are the n
// elements of the argument with that name.
func (c *call) rowLength(name string, n, rows int) int {
	cols := n / max(rows, 1)
	if rows*cols != n {
		c.failf("%s has %d elements, which are not %d rows of equal length", name, n, rows)
	}
	return cols
}

// rowCount returns how many rows of cols the n elements of an argument are.
func (c *call) rowCount(name string, n, cols int) int {
	rows := n / max(cols, 1)
	if cols < 0 || rows*cols != n {
		c.failf("%s has %d elements, which are not rows of %d", name, n, cols)
	}
	return rows
}
