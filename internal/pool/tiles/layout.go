package tiles

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
)

// A Tiling has the fields of the public one, which describes them.
type Tiling struct {
	Width, Height, Border, Align, MaxSide int
	Budget                                int64
	Scratch                               int
	Progress                              func(done, total int)
}

// Tiles are cut small enough that filling and draining the pipeline takes a
// small part of the time, and that devices can share the work evenly; but not
// so small that launches or borders count.
const (
	fewestTiles   = 24
	mostTiles     = 48
	wantedBytes   = 16 << 20
	leastPixels   = 1 << 16
	rowsPerBorder = 32
)

// overlapBytes is the least data whose transfers take longer than the check
// that cutting it needs.
const overlapBytes = 128 << 20

const defaultBudget = 1 << 30

func (t *Tiling) check() error {
	switch {
	case min(t.Width, t.Height, t.Border, t.Align, t.MaxSide, t.Scratch) < 0 || t.Budget < 0:
		return errors.New("the tiling has a negative number")
	case t.Width > math.MaxInt/8/max(t.Height, 1):
		return fmt.Errorf("%dx%d pixels are too many", t.Width, t.Height)
	}
	return nil
}

// A layout cuts an image into a grid of tiles.
type layout struct {
	size, step image.Point // of the image, and of a tile without its border
	rule
	slots int // tiles that fit the budget together
	room  int // the most pixels in a tile that has the budget to itself
	side  int // the most on one side of it
}

// A rule says where a job can be cut: at multiples of align, with a border,
// which is such a multiple too.
type rule struct{ border, align int }

func newRule(border, align int) rule { return rule{roundUp(border, align), align} }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }

// fits reports whether the image could be one tile.
func (l *layout) fits() bool {
	return l.size.X*l.size.Y <= l.room && max(l.size.X, l.size.Y) <= l.side
}

// uncut makes the image one tile, if it fits.
func (l *layout) uncut() bool {
	if l.fits() {
		l.step, l.slots = l.size, 1
	}
	return l.fits()
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (l *layout) tiles() int { return ceilDiv(l.size.X, l.step.X) * ceilDiv(l.size.Y, l.step.Y) }

// tile returns the pixels that tile i computes, and those that it reads.
func (l *layout) tile(i int) (inner, outer image.Rectangle) {
	across, all := ceilDiv(l.size.X, l.step.X), image.Rectangle{Max: l.size}
	at := image.Pt(i%across*l.step.X, i/across*l.step.Y)
	inner = image.Rectangle{at, at.Add(l.step)}.Intersect(all)
	return inner, inner.Inset(-l.border).Intersect(all)
}

// largest returns the most pixels in a tile, with its border.
func (l *layout) largest() int {
	return min(l.step.X+2*l.border, l.size.X) * min(l.step.Y+2*l.border, l.size.Y)
}

// newLayout cuts tiles of at most limit pixels, of which up to slots share the
// budget.
func newLayout(t *Tiling, pixelSize, budget int64, limit, slots int) (*layout, error) {
	size := image.Pt(t.Width, max(t.Height, 1))
	longest := max(size.X, size.Y)
	align := min(max(t.Align, 1), longest)
	rule := newRule(min(t.Border, longest), align)
	room := int(min(int64(limit), budget/max(pixelSize, 1)))
	all := size.X * size.Y
	wanted := max(min(int(wantedBytes/max(pixelSize, 1)), all/fewestTiles), all/mostTiles, leastPixels)
	for ; slots > 0; slots-- {
		l := &layout{size: size, rule: rule, slots: slots, room: room, side: cmp.Or(t.MaxSide, longest)}
		pixels := int(min(int64(limit), budget/int64(slots)/max(pixelSize, 1)))
		if l.cut(pixels, wanted) && l.worthItsSlots() {
			return l, nil
		}
	}
	least := image.Pt(min(align+2*rule.border, size.X), min(align+2*rule.border, size.Y))
	if t.MaxSide > 0 && max(least.X, least.Y) > t.MaxSide {
		return nil, fmt.Errorf("the smallest tile has %dx%d pixels with its border, which is over MaxSide", least.X, least.Y)
	}
	return nil, fmt.Errorf("the smallest tile has %dx%d pixels of %d bytes with its border, which is over the budget of %d bytes or a device's limit",
		least.X, least.Y, pixelSize, budget)
}

// worthItsSlots reports whether fewer and larger tiles would do no better, by
// spending less on borders.
func (l *layout) worthItsSlots() bool {
	inner := l.step.X * l.step.Y
	if l.slots > 4 {
		return l.largest()-inner <= inner/4
	}
	return l.slots == 1 || l.largest()-inner <= inner
}

// cut chooses the step, and reports whether any fits. Whole rows are best,
// since they lie together in memory.
func (l *layout) cut(pixels, wanted int) bool {
	align, side := l.align, l.side
	// fit returns the longest step along an axis that takes at most room.
	fit := func(room, size int) int {
		if room = min(room, side); room >= size {
			return size
		}
		return max(room-2*l.border, 0) / align * align
	}
	w, h := l.size.X, l.size.Y
	l.step = image.Pt(fit(pixels, w), fit(pixels/w, h))
	if l.step.X < w || l.step.Y < min(max(4*l.border, 1), h) {
		l.step.Y = cmp.Or(fit(int(math.Sqrt(float64(pixels))), h), min(align, h))
		tall := min(l.step.Y+2*l.border, h)
		if l.step.X = fit(pixels/tall, w); l.step.X == 0 || tall > side {
			return false
		}
	}
	shorten := func(step *int, across int) {
		*step = min(*step, roundUp(max(ceilDiv(wanted, across), min(l.border, *step)*rowsPerBorder, 2*align), align))
	}
	shorten(&l.step.Y, l.step.X)
	if bands := l.step.X == w && l.step.Y < h; !bands {
		shorten(&l.step.X, l.step.Y)
	}
	return true
}
