package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// Sort sorts x in rising order, and keeps the order of equal elements. As with
// [cmp.Compare], NaNs come first and -0 equals +0. It needs working memory of
// x's size.
func Sort[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) error {
	c := begin(ctx, e, "Sort")
	c.sort(typeOf[T](), length(c, "x", x), x, nil, 0)
	return c.end()
}

// SortByKey sorts keys as [Sort] does, and moves values, which has the same
// length, with them. It needs working memory of the size of both.
func SortByKey[K Number, V any](ctx context.Context, e *Engine, keys *cleat.Buffer[K], values *cleat.Buffer[V]) error {
	c := begin(ctx, e, "SortByKey")
	n := length(c, "keys", keys)
	c.sameLength("values", length(c, "values", values), "keys", n)
	c.apart("keys", keys, "values", values)
	c.sort(typeOf[K](), n, keys, values, sizeOf[V]())
	return c.end()
}

const digits = 256 // as in digits.cl

// sort is a radix sort from the lowest byte up. Each pass counts the digits of
// every chunk, scans the counts, and moves the keys to the other of two buffers.
func (c *call) sort(t numberType, n int, keys, values buffer, valueSize int) {
	if c.err != nil || n == 0 {
		return
	}
	count := c.kernel(orderRecipe(t, c.shape.tally), "order", "digits", "tally", "sort_count")
	move, grain := c.mover(t, valueSize)
	s := splitBy(n, c.shape.sortChunks, grain)
	table := c.scratch(8 * digits * s.count)
	type arrays struct{ keys, values buffer }
	spareKeys, spareValues := c.scratch(n*t.size), table // any buffer does for no values
	from := arrays{keys, table}
	if values != nil {
		from.values, spareValues = values, c.scratch(n*valueSize)
	}
	to := arrays{spareKeys, spareValues}
	if t.size == 1 && values != nil {
		// The one pass ends in two copies. This launch of nothing checks that both can be made.
		c.run(move.Kernel, move.cover(0), from.keys, to.keys, from.values, to.values, table, n, s.chunk, 0)
	}
	for shift := 0; shift < 8*t.size; shift += 8 {
		c.run(count.Kernel, count.perChunk(s), table, from.keys, n, s.chunk, shift)
		Add[uint64]().scan(c, digits*s.count, table, table, true)
		c.run(move.Kernel, move.perChunk(s), to.keys, from.keys, to.values, from.values, table, n, s.chunk, shift)
		from, to = to, from
	}
	if from.keys != keys {
		c.copyOut(keys, spareKeys, n*t.size)
		if values != nil {
			c.copyOut(values, spareValues, n*valueSize)
		}
	}
}

// mover returns the kernel that moves keys, and values unless their size is 0,
// and the number of keys that its chunks are best a multiple of.
func (c *call) mover(t numberType, valueSize int) (k kernel, grain int) {
	// A tile is as large as fits in 32 KiB of local memory, of which values need some.
	keys := 24 * 4 / t.word().size
	if valueSize > 0 {
		keys = 16 * 4 / t.word().size
	}
	build := func(group int, files ...string) kernel {
		r := orderRecipe(t, layout{group: group}).define("A", "uint").number("KEYS", keys).flag("VALUES", valueSize > 0)
		if valueSize > 0 {
			r.opaque(valueSize)
		}
		r.leastGroup = group
		return c.kernel(r, files...)
	}
	if c.shape.sortTiled {
		if k := build(digits, "order", "digits", "count", "prefix", "sort_tiled"); c.fits(k) {
			return k, digits * keys
		}
	}
	return build(1, "order", "digits", "sort_serial"), c.shape.minChunk
}
