package algo

import (
	"context"
	"math"
	"slices"

	"github.com/cleat-go/cleat"
)

// Min returns the least element of x, which must have one. As with Go's min, it
// is NaN if any element is, and -0 is less than +0.
func Min[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (T, error) {
	return extremeValue(begin(ctx, e, "Min"), x, 0)
}

// Max returns the greatest element of x, by the rules of [Min].
func Max[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (T, error) {
	return extremeValue(begin(ctx, e, "Max"), x, math.MaxUint64)
}

// ArgMin returns the index of the first element that is the [Min] of x, which
// is that of the first NaN if there is one.
func ArgMin[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (int, error) {
	c := begin(ctx, e, "ArgMin")
	_, at := leastKey(c, x, 0, true)
	return result(c, at)
}

// ArgMax is [ArgMin] for the [Max] of x.
func ArgMax[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (int, error) {
	c := begin(ctx, e, "ArgMax")
	_, at := leastKey(c, x, math.MaxUint64, true)
	return result(c, at)
}

func extremeValue[T Number](c *call, x *cleat.Buffer[T], flip uint64) (T, error) {
	key, _ := leastKey(c, x, flip, false)
	return result(c, fromOrdered[T](key^flip))
}

// fromOrdered undoes the function ordered of order.cl. It ignores bits above
// T's size.
func fromOrdered[T Number](key uint64) T {
	t := typeOf[T]()
	switch {
	case t.floating && key&t.signBit() == 0:
		key = ^key
	case t.signed:
		key ^= t.signBit()
	}
	switch {
	case t.double():
		return T(math.Float64frombits(key))
	case t.floating:
		return T(math.Float32frombits(uint32(key)))
	}
	return T(key)
}

// leastKey runs extreme.cl. It finds the key's index only if asked.
func leastKey[T Number](c *call, x *cleat.Buffer[T], flip uint64, position bool) (key uint64, at int) {
	n := length(c, "x", x)
	if n == 0 {
		c.failf("x is empty")
	}
	switch t := typeOf[T](); {
	case c.err != nil:
		return 0, 0
	case t.size == 8:
		return leastWord[uint64](c, t, x, flip, position)
	default:
		return leastWord[uint32](c, t, x, flip, position)
	}
}

func leastWord[W uint32 | uint64](c *call, t numberType, x buffer, flip uint64, position bool) (key uint64, at int) {
	s, l := c.shape.split(x.Len(), c.shape.chunks), c.shape.anyOrder
	r := orderRecipe(t, l).flag("POSITION", position).flag("COMMUTATIVE", true).flag("PAIRS", false)
	k, totals, most := c.kernel(r, "order", "extreme", "reduce"), c.scratch(s.count*sizeOf[[2]W]()), ^W(0)
	if !position {
		c.run(k.Kernel, k.perChunk(s), totals, x, x, s.n, s.chunk, most, flip)
		return uint64(slices.Min(read[W](c, totals, s.count))), 0
	}
	c.run(k.Kernel, k.perChunk(s), totals, x, x, s.n, s.chunk, [2]W{most, most}, flip)
	for i, found := range read[[2]W](c, totals, s.count) {
		if i == 0 || uint64(found[0]) < key {
			key, at = uint64(found[0]), i*s.chunk+int(found[1])
		}
	}
	return key, at
}
