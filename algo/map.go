package algo

import (
	"context"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat"
)

// Map sets each element of dst to an expression, in one kernel. The expression
// may use the variables and the element's index i, a long, and its value is
// converted to T as in C. The buffer of an [Each] has the length of dst, and
// may be dst itself.
func Map[T Number](ctx context.Context, e *Engine, dst *cleat.Buffer[T], expression string, vars ...Var) error {
	c := begin(ctx, e, "Map")
	c.mapOutputs([]Output{Set(dst, expression)}, vars)
	return c.end()
}

// An Output is a buffer and the expression for its elements, from [Set].
type Output struct {
	dst        Var
	expression string
}

// Set makes an output of [MapMany].
func Set[T Number](dst *cleat.Buffer[T], expression string) Output {
	return Output{Each("dst", dst), expression}
}

// MapMany is [Map] for several outputs of one length, in one kernel. Every
// expression sees the elements as they were before the call.
func MapMany(ctx context.Context, e *Engine, outputs []Output, vars ...Var) error {
	c := begin(ctx, e, "MapMany")
	c.mapOutputs(outputs, vars)
	return c.end()
}

// numbered tells apart the k'th of count things that have one name.
func numbered(name string, k, count int) string {
	if count == 1 {
		return name
	}
	return name + "[" + strconv.Itoa(k) + "]"
}

// checkOutputs returns the outputs' buffers, and the length of each.
func (c *call) checkOutputs(outputs []Output, vars []Var) (buffers []buffer, n int) {
	name := func(k int) string { return numbered("dst", k, len(outputs)) }
	if len(outputs) == 0 {
		c.failf("there are no outputs")
	}
	for k, o := range outputs {
		if o.dst.isValue() {
			c.failf("%s is nil", name(k))
			break
		}
		has, dst := o.dst.length(c, name(k)), o.dst.value.(buffer)
		if k == 0 {
			n = has
			c.checkVars(vars, name(0), n)
		}
		c.sameLength(name(k), has, name(0), n)
		c.apartFromVars(name(k), dst, vars, true)
		for earlier, b := range buffers {
			c.apart(name(earlier), b, name(k), dst)
		}
		buffers = append(buffers, dst)
	}
	return buffers, n
}

func (c *call) mapOutputs(outputs []Output, vars []Var) {
	buffers, n := c.checkOutputs(outputs, vars)
	if c.err != nil {
		return
	}
	var formulas []formula
	args, widest, list := []any{n}, 0, ""
	for k, o := range outputs {
		t, number := o.dst.typ, strconv.Itoa(k)
		formulas = append(formulas, formula{o.expression, t, "cleat_output" + number, numbered(expressionFile, k, len(outputs))})
		args, widest, list = append(args, buffers[k]), max(widest, widestElement(t, vars)), list+" DO("+t.name+", "+number+")"
	}
	t, run := outputs[0].dst.typ, c.shape.each.run(widest)
	vars = slices.Clone(vars)
	r := newRecipe(c.functions(vars, true, formulas...), t, layout{c.shape.each.group, run * t.size})
	args = append(args, r.define("OUTPUTS(DO)", list).bind(vars, buffers...)...)
	k := c.kernel(r, "map")
	c.run(k.Kernel, k.cover(ceilDiv(n, run)), args...)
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
	c.checkVars(vars, "src", n)
	c.apartFromVars("dst", dst, vars, false)
	code, s := c.function(condition, scope{vars: vars, indexed: true}), c.shape.split(n, c.shape.chunks)
	launch := func(counting bool, l layout, args ...any) {
		r := newRecipe(code, typeOf[T](), l).define("A", "ulong").flag("COUNTING", counting)
		args = append(args, r.bind(vars)...)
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
