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
	return permute(c, dst, src, index, "src", length(c, "src", src))
}

// Scatter sets dst[index[i]] to src[i], and leaves the rest of dst as it is.
// src has the length of index. An index out of range is an error. If an index
// is repeated, it is unspecified which element it gets, and one that is not a
// single number may be a mixture.
func Scatter[T any, I Integer](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], index *cleat.Buffer[I]) error {
	c := begin(ctx, e, "Scatter")
	c.sameLength("src", length(c, "src", src), "index", length(c, "index", index))
	return permute(c, dst, src, index, "dst", length(c, "dst", dst))
}

// permute moves the elements. The indices point into the argument that is named
// indexed, which has limit elements.
func permute[T any, I Integer](c *call, dst, src *cleat.Buffer[T], index *cleat.Buffer[I], indexed string, limit int) error {
	c.apart("dst", dst, "src", src)
	c.apart("dst", dst, "index", index)
	if c.err != nil {
		return c.end()
	}
	n, l := index.Len(), layout{group: c.shape.each.group}
	r := newRecipe(userCode{}, typeOf[I](), l).opaque(sizeOf[T]()).flag("SCATTER", indexed == "dst")
	k := c.kernel(r, "fault", "permute")
	check := c.kernels(r, k.group, "fault", "permute")["check_indices"]
	value := "%u"
	if typeOf[I]().signed {
		value = "%d"
	}
	record, code := c.faults("index[%d] is " + value + ", but " + indexed + " has %d elements")
	// The check is a launch of its own, so that a bad index leaves dst as it was.
	c.run(check, k.cover(n), index, n, limit, record, code)
	c.run(k.Kernel, k.cover(n), dst, src, index, n, limit, record)
	return c.end()
}
