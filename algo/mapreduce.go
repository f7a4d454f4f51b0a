package algo

import (
	"context"
	"slices"

	"github.com/cleat-go/cleat"
)

// MapReduce combines the values of an expression in one pass, as if [Map] had stored
// them for [ReduceRows] with one row. At least one variable is an [Each], and gives the
// length.
func MapReduce[T Number](ctx context.Context, e *Engine, op Op[T], expression string, vars ...Var) (T, error) {
	return mapReduce(begin(ctx, e, "MapReduce"), op, expression, vars)
}

// MapReduceRows is [MapReduce] for each of dst.Len() rows of equal length. The index i
// counts through all rows. With one row, the result stays on the device, where a
// [Scalar] can read it.
func MapReduceRows[T Number](ctx context.Context, e *Engine, dst *cleat.Buffer[T], op Op[T], expression string, vars ...Var) error {
	c := begin(ctx, e, "MapReduceRows")
	rows := length(c, "dst", dst)
	over, n := c.extent(vars)
	cols := c.rowLength(over, n, rows)
	c.apartFromVars("dst", dst, vars, false)
	op.over(c, expression, vars).run(c, dst, rows, cols)
	return c.end()
}

func mapReduce[T Number](c *call, op Op[T], expression string, vars []Var) (T, error) {
	_, n := c.extent(vars)
	f, total := op.over(c, expression, vars), c.scratch(sizeOf[T]())
	f.run(c, total, 1, n)
	return result(c, read[T](c, total, 1)[0])
}

// extent checks the variables, and returns the name and the length of the first Each.
func (c *call) extent(vars []Var) (name string, n int) {
	i := slices.IndexFunc(vars, func(v Var) bool { return !v.isValue() && v.pick == pickEach })
	if i < 0 {
		c.failf("no variable is an Each, so there are no elements to go through")
		return "", 0
	}
	name = vars[i].name
	n = vars[i].length(c, name)
	c.checkVars(vars, name, n)
	return name, n
}

// over returns the folding whose terms are the expression.
func (op Op[T]) over(c *call, expression string, vars []Var) folding {
	f := op.folding(c, "operator")
	f.vars = slices.Clone(vars)
	f.expression = c.function(expression, scope{vars: f.vars, indexed: true, result: f.t})
	return f
}

// SumAs is [Sum] with a total of the type A, which must hold every value of T:
// SumAs[int64](ctx, e, x). The total has the same bits on every device.
func SumAs[A, T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (A, error) {
	c := begin(ctx, e, "SumAs")
	c.checkWidens(typeOf[A](), typeOf[T]())
	return mapReduce(c, Add[A](), "x", []Var{Each("x", x)})
}

// DotAs is [Dot] with products and a total of the type A, as for [SumAs].
func DotAs[A, T Number](ctx context.Context, e *Engine, x, y *cleat.Buffer[T]) (A, error) {
	c := begin(ctx, e, "DotAs")
	total, t := typeOf[A](), typeOf[T]()
	c.checkWidens(total, t)
	product := total.word() // in C, only unsigned types wrap
	switch {
	case total.floating:
		product = total
	case t.size <= 2 && t.signed: // 32 bits hold these products, and are faster than 64
		product = cInt
	case t.size <= 2:
		product = cUint
	}
	cast := "(" + product.name + ")"
	return mapReduce(c, Add[A](), cast+"x * "+cast+"y", []Var{Each("x", x), Each("y", y)})
}

// checkWidens checks that a total's type has every value of the elements' type.
func (c *call) checkWidens(total, t numberType) {
	// This suits a floating total too, which holds the integers of half its size.
	if !total.holds(t) || t.floating && !total.floating {
		c.failf("%v does not hold every %v", total, t)
	}
}
