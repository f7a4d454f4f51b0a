package algo

import (
	"context"
	"math"

	"github.com/cleat-go/cleat"
)

const (
	// maxSelected is the greatest k of top_select.cl. It is at most half of a piece, so
	// that each round shortens the rows.
	maxSelected = 1024
	// leastSelected is the shortest row that is worth a GPU's whole group.
	leastSelected = 128
	// heapShare is how many times longer than a large k a row must be, for a CPU's heap
	// to be faster than a sort.
	heapShare = 64
	// maxHeap keeps the length of a piece within 32 bits.
	maxHeap = 1 << 17
)

// TopK sets values to the values.Len() greatest elements of x, greatest first, and
// indices, which has the same length, to their indices. The order is that of [Sort]: a
// NaN is the least, and -0 equals +0. Of equal elements, the lower index comes first.
// It is an error to ask for more than x has.
func TopK[T Number](ctx context.Context, e *Engine, values *cleat.Buffer[T], indices *cleat.Buffer[int64], x *cleat.Buffer[T]) error {
	c := begin(ctx, e, "TopK")
	n, k := checkTop(c, values, indices, x)
	if k > n {
		c.failf("values has %d elements, but x has only %d", k, n)
	}
	top{typeOf[T](), values, indices, x, 1, n, k}.run(c)
	return c.end()
}

// TopKRows is [TopK] for each row of x, which has cols elements. The outputs have a row
// of k for each, and an index counts from the start of its row.
func TopKRows[T Number](ctx context.Context, e *Engine, values *cleat.Buffer[T], indices *cleat.Buffer[int64], x *cleat.Buffer[T], cols int) error {
	c := begin(ctx, e, "TopKRows")
	n, kept := checkTop(c, values, indices, x)
	rows := c.rowCount("x", n, cols)
	k := c.rowLength("values", kept, rows)
	if k > cols {
		c.failf("values has rows of %d, but those of x have only %d", k, cols)
	}
	top{typeOf[T](), values, indices, x, rows, cols, k}.run(c)
	return c.end()
}

// checkTop returns the lengths of x and of the outputs.
func checkTop[T Number](c *call, values *cleat.Buffer[T], indices *cleat.Buffer[int64], x *cleat.Buffer[T]) (n, kept int) {
	n, kept = length(c, "x", x), length(c, "values", values)
	c.sameLength("indices", length(c, "indices", indices), "values", kept)
	c.apart("values", values, "x", x)
	c.apart("indices", indices, "x", x)
	c.apart("values", values, "indices", indices)
	return n, kept
}

// A top is the arguments of TopKRows.
type top struct {
	t                  numberType
	values, indices, x buffer
	rows, cols, k      int
}

func (t top) run(c *call) {
	heapPays := !c.onGPU() && t.k <= min(t.cols/heapShare, maxHeap)
	switch {
	case c.err != nil || t.k == 0:
	case t.k <= maxSelected || heapPays:
		t.inRounds(c)
	default:
		t.bySorting(c)
	}
}

// inRounds runs the rounds that top.cl describes.
func (t top) inRounds(c *call) {
	var earlier buffer = c.scratch(1) // the first round reads none
	for first := true; c.err == nil; first = false {
		k, o, items := t.round(c, first)
		lastPiece := t.cols - (o.perRow()-1)*o.piece
		kept := (o.perRow()-1)*t.k + min(t.k, lastPiece)
		values, indices := t.values, t.indices
		if o.perRow() > 1 {
			values, indices = c.scratch(t.rows*kept*t.t.size), c.scratch(t.rows*kept*8)
		}
		c.run(k.Kernel, o.grid(k, items), values, indices, t.x, earlier, o.pieces(), t.cols, o.perRow(), t.k, kept)
		if o.perRow() == 1 {
			return
		}
		t.x, earlier, t.cols = values, indices, kept
	}
}

// round returns the kernel for a round, its pieces, and the work-items that each has.
func (t top) round(c *call, first bool) (k kernel, o order, items int) {
	o = order{rows: t.rows, cols: t.cols}
	group, items := 1, 1
	switch {
	case c.onGPU() && t.cols >= leastSelected:
		keys := 64 / t.t.word().size // 16 KiB of local memory
		if t.cols <= 4*digits {
			keys = 4
		}
		o.piece = keys * digits
		r := o.cut(orderRecipe(t.t, layout{group: digits})).flag("FIRST", first).define("A", "uint")
		r.leastGroup = digits
		if k = c.kernel(r.number("KEYS", keys).number("MAX_K", maxSelected), "order", "count", "prefix", "piece", "top", "top_select"); c.fits(k) {
			return k, o, digits
		}
	case c.onGPU():
		group = 64
	case c.hasLanes():
		group, items = 32, 32
	}
	// A longer piece has fewer elements that reach the heap, for its length.
	o.piece = max(32<<10, 1024*ceilPower(t.k))
	r := o.cut(orderRecipe(t.t, layout{group: group})).flag("FIRST", first).flag("LANES", items > 1)
	r.leastGroup = items
	return c.kernel(r, "order", "piece", "top", "top_heap"), o, items
}

// bySorting sorts the places of all elements, by their keys and then by their rows.
func (t top) bySorting(c *call) {
	n, key, place := t.rows*t.cols, t.t.word(), cUint
	if uint64(n) > math.MaxUint32 {
		place = cUlong
	}
	r := orderRecipe(t.t, layout{group: c.shape.each.group}).define("P", place.name)
	k := c.kernel(r, "order", "top_sorted")
	program := c.kernels(r, k.group, "order", "top_sorted")
	keys, places := c.scratch(n*max(key.size, place.size)), c.scratch(n*place.size)
	sort := func(by numberType) {
		defer c.keepOnly(len(c.borrowed))
		c.sort(by, n, keys, places, place.size)
	}
	c.run(program["top_keys"], k.cover(n), keys, places, t.x, n)
	sort(key)
	if t.rows > 1 {
		c.run(program["top_rows"], k.cover(n), keys, places, n, t.cols)
		sort(place)
	}
	c.run(k.Kernel, k.cover(t.rows*t.k), t.values, t.indices, t.x, places, t.rows*t.k, t.cols, t.k)
}
