package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// Gather sets dst[i] to src[index[i]]. dst has the length of index. An index
// out of range is an error.
func Gather[T any, I Integer](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], index *cleat.Buffer[I]) error {
	c := begin(ctx, e, "Gather")
	c.sameLength("dst", length(c, "dst", dst), "index", length(c, "index", index))
	checkIndices(c, index, "src", length(c, "src", src))
	return permute(c, dst, src, index, false)
}

// Scatter sets dst[index[i]] to src[i], and leaves the rest of dst as it is.
// src has the length of index. An index out of range is an error. If an index
// is repeated, it is unspecified which element it gets, and one that is not a
// single number may be a mixture.
func Scatter[T any, I Integer](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], index *cleat.Buffer[I]) error {
	c := begin(ctx, e, "Scatter")
	c.sameLength("src", length(c, "src", src), "index", length(c, "index", index))
	checkIndices(c, index, "dst", length(c, "dst", dst))
	return permute(c, dst, src, index, true)
}

// checkIndices finds the greatest index, taking a negative one as unsigned.
func checkIndices[I Integer](c *call, index *cleat.Buffer[I], into string, n int) {
	if c.err != nil || index.Len() == 0 {
		return
	}
	flip := ^uint64(0)
	if t := typeOf[I](); t.signed {
		flip ^= t.signBit()
	}
	key, at := leastKey(c, index, flip, true)
	if worst := I(^key); worst < 0 || uint64(worst) >= uint64(n) {
		c.failf("index[%d] is %d, but %s has %d elements", at, worst, into, n)
	}
}

func permute[T any, I Integer](c *call, dst, src *cleat.Buffer[T], index *cleat.Buffer[I], scatter bool) error {
	c.apart("dst", dst, "src", src)
	c.apart("dst", dst, "index", index)
	if c.err == nil {
		l := layout{group: c.shape.each.group}
		r := newRecipe(userCode{}, typeOf[I](), l).opaque(sizeOf[T]()).flag("SCATTER", scatter)
		k := c.kernel(r, "permute")
		c.run(k.Kernel, k.cover(index.Len()), dst, src, index, index.Len())
	}
	return c.end()
}
