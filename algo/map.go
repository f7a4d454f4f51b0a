package algo

import (
	"context"
	"slices"

	"github.com/cleat-go/cleat"
)

// Map sets each element of dst to an expression, in one kernel. The expression
// may use the variables and the element's index i, a long, and its value is
// converted to T as in C. The variables' buffers have the length of dst, and
// may be dst itself.
func Map[T Number](ctx context.Context, e *Engine, dst *cleat.Buffer[T], expression string, vars ...Var) error {
	c := begin(ctx, e, "Map")
	t, n := typeOf[T](), length(c, "dst", dst)
	c.checkVars(vars, dst, true, "dst", n)
	widest := t.size
	for _, v := range vars {
		if v.length != nil {
			widest = max(widest, v.typ.size)
		}
	}
	run := c.shape.each.run(widest)
	l := layout{c.shape.each.group, run * t.size}
	vars = slices.Clone(vars)
	r := newRecipe(c.function(expression, scope{vars: vars, indexed: true, result: t}), t, l)
	args := append([]any{dst, n}, r.bind(vars, dst)...)
	k := c.kernel(r, "map")
	c.run(k.Kernel, k.cover(ceilDiv(n, run)), args...)
	return c.end()
}

// Filter copies the elements of src that meet a condition to the start of dst,
// in order, and returns their number. The condition may use the element x, its
// index i, and the variables, whose buffers have the length of src. It is an
// error if dst is too short. The rest of dst is left as it is.
func Filter[T Number](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], condition string, vars ...Var) (int, error) {
	c := begin(ctx, e, "Filter")
	room, n := length(c, "dst", dst), length(c, "src", src)
	c.apart("dst", dst, "src", src)
	vars = append([]Var{Each("x", src)}, vars...)
	c.checkVars(vars, dst, false, "src", n)
	code, s := c.function(condition, scope{vars: vars, indexed: true}), c.shape.split(n, c.shape.chunks)
	launch := func(counting bool, l layout, args ...any) {
		r := newRecipe(code, typeOf[T](), l).define("A", "ulong").flag("COUNTING", counting)
		args = append(args, r.bind(vars, nil)...)
		k := c.kernel(r, "count", "prefix", "filter")
		c.run(k.Kernel, k.perChunk(s), args...)
	}

	counts := c.scratch(8 * s.count)
	launch(true, c.shape.anyOrder, counts, n, s.chunk)
	kept := 0
	for _, count := range read[uint64](c, counts, s.count) {
		kept += int(count)
	}
	if kept > room {
		c.failf("%d elements meet the condition, but dst has %d", kept, room)
	}
	if kept > 0 {
		launch(false, c.shape.inOrder, dst, counts, n, s.chunk)
	}
	return result(c, kept)
}

// result ends a call that has a value.
func result[T any](c *call, value T) (T, error) {
	if err := c.end(); err != nil {
		return *new(T), err
	}
	return value, nil
}
