package algo

import (
	"context"
	"math"
	"math/big"

	"github.com/cleat-go/cleat"
)

// Histogram sets counts to how many elements of x fall in each of that many
// equal bins, which together reach from lo through hi. Other elements, and
// NaNs, are not counted. There are from 1 to 2^30 bins.
//
// An integer's bin is exactly (x-lo) * bins / (hi-lo+1), so 256 bins from 0
// through 255 count bytes. A float's is (x-lo) * (bins/(hi-lo)), rounded in T,
// and the last bin includes hi.
func Histogram[T Number](ctx context.Context, e *Engine, counts *cleat.Buffer[int64], x *cleat.Buffer[T], lo, hi T) error {
	c := begin(ctx, e, "Histogram")
	t, bins, n := typeOf[T](), length(c, "counts", counts), length(c, "x", x)
	c.apart("counts", counts, "x", x)
	if bins < 1 || bins > 1<<30 {
		c.failf("counts has %d elements, and should have from 1 to 2^30", bins)
	}
	word, scale := t.word(), integerScale[T]
	if t.floating {
		word, scale = t, floatScale[T]
	}
	factors := scale(c, bins, lo, hi)

	// Each chunk clears and flushes all its bins, so it should outnumber them.
	l, local := c.shape.tally, bins <= c.shape.maxBins
	limit, room := c.shape.chunks, 1
	if local && bins > 0 {
		limit, room = min(limit, n/bins/4+1), bins
	}
	s := c.shape.split(n, limit)
	r := newRecipe(userCode{}, t, l).define("W", word.name).flag("FLOATING", t.floating).flag("LOCAL_BINS", local)
	k := c.kernel(r, "tally", "histogram")
	args := []any{counts, x, n, s.chunk, cleat.Local[uint32](room), bins - 1, lo, hi, factors[0], factors[1], factors[2]}
	c.run(k.Kernel, k.cover(0), args...) // only checks them, before counts is changed
	fill(c, counts, 0)
	c.run(k.Kernel, k.perChunk(s), args...)
	return c.end()
}

func floatScale[T Number](c *call, bins int, lo, hi T) [3]any {
	scale := T(bins) / (hi - lo)
	switch {
	case !(lo < hi):
		c.failf("lo is %v, which is not less than hi, %v", lo, hi)
	case scale == 0 || math.IsInf(float64(scale), 0):
		c.failf("%T cannot cut the range from %v to %v into %d bins", lo, lo, hi, bins)
	}
	return [3]any{scale, 0, 0}
}

// integerScale returns bins/(hi-lo+1), rounded up, as a whole word and two words
// of fraction. Times a distance of one word, its error is below 1/(hi-lo+1).
func integerScale[T Number](c *call, bins int, lo, hi T) (words [3]any) {
	if lo > hi {
		c.failf("lo is %v, which is greater than hi, %v", lo, hi)
		return words
	}
	bits := uint(8 * typeOf[T]().word().size)
	span := new(big.Int).SetUint64(uint64(hi) - uint64(lo))
	scale := new(big.Int).Lsh(big.NewInt(int64(bins)), 2*bits)
	scale.Add(scale, span).Div(scale, span.Add(span, big.NewInt(1)))
	mask := new(big.Int).SetUint64(math.MaxUint64 >> (64 - bits))
	for i := range words {
		words[2-i] = new(big.Int).And(scale, mask).Uint64()
		scale.Rsh(scale, bits)
	}
	return words
}
