package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// An Op is an operator for reductions and scans, such as [Reduce] and [Scan].
type Op[T Number] struct {
	// Expr combines a with b, which comes after it. It must be associative,
	// but for rounding.
	Expr string
	// Identity leaves any value as it is when combined with it.
	Identity T
	// Commutative allows a and b to be swapped, which is faster.
	Commutative bool
}

// Add returns the operator +. Integers wrap around, as in Go.
func Add[T Number]() Op[T] {
	op := Op[T]{Expr: "a + b", Commutative: true}
	if t := typeOf[T](); !t.floating {
		op.Expr = "(" + t.word().name + ")a + b" // in C, only unsigned types wrap
	}
	return op
}

// recipe starts a recipe in which combine is op.
func (op Op[T]) recipe(c *call, l layout) *recipe {
	t := typeOf[T]()
	code := c.function(op.Expr, scope{vars: []Var{{name: "a", typ: t}, {name: "b", typ: t}}, result: t})
	return newRecipe(code, t, l).define("A", "T").define("combine", "cleat_expression")
}

// totals reduces each chunk of x, or of its products with y if that is not nil.
func (op Op[T]) totals(c *call, s split, x, y buffer) *scratch {
	l := c.shape.inOrder
	if op.Commutative {
		l = c.shape.anyOrder
	}
	r := op.recipe(c, l).flag("COMMUTATIVE", op.Commutative).flag("PAIRS", y != nil)
	switch t := typeOf[T](); {
	case y == nil:
		y = x
		r.define("TERM(x, y, i)", "(x)")
	case t.floating:
		r.define("TERM(x, y, i)", "((x) * (y))")
	default:
		r.define("TERM(x, y, i)", "(T)(("+t.word().name+")(x) * (y))")
	}
	totals := c.scratch(s.count * sizeOf[T]())
	k := c.kernel(r, "reduce")
	c.run(k.Kernel, k.perChunk(s), totals, x, y, s.n, s.chunk, op.Identity, 0)
	return totals
}

// Reduce combines the elements of x, and returns op.Identity if there are none.
// How they are grouped depends only on the device and the length, so a
// floating-point result is the same each time.
func Reduce[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T], op Op[T]) (T, error) {
	c := begin(ctx, e, "Reduce")
	s := c.shape.split(length(c, "x", x), c.shape.chunks)
	totals := op.totals(c, s, x, nil)
	if s.count == 0 {
		return result(c, op.Identity)
	}
	if s.count > 1 {
		totals = op.totals(c, c.shape.split(s.count, 1), totals, nil)
	}
	return result(c, read[T](c, totals, 1)[0])
}

// Sum returns the sum of the elements of x, as [Reduce] does with [Add], though
// floats may round differently.
func Sum[T Number](ctx context.Context, e *Engine, x *cleat.Buffer[T]) (T, error) {
	c := begin(ctx, e, "Sum")
	return result(c, sum[T](c, length(c, "x", x), x, nil))
}

// Dot returns the [Sum] of the products of x and y, which have the same length.
func Dot[T Number](ctx context.Context, e *Engine, x, y *cleat.Buffer[T]) (T, error) {
	c := begin(ctx, e, "Dot")
	n := length(c, "x", x)
	c.sameLength("y", length(c, "y", y), "x", n)
	return result(c, sum[T](c, n, x, y))
}

// sum adds the chunks' totals on the host, which is quicker than a launch.
func sum[T Number](c *call, n int, x, y buffer) T {
	s := c.shape.split(n, c.shape.chunks)
	return addPairwise(read[T](c, Add[T]().totals(c, s, x, y), s.count))
}

func addPairwise[T Number](x []T) (total T) {
	if half := len(x) / 2; half > 8 {
		return addPairwise(x[:half]) + addPairwise(x[half:])
	}
	for _, v := range x {
		total += v
	}
	return total
}

// Scan sets dst[i] to the combination of src[0] through src[i]. The two have
// the same length, and may be the same buffer.
func Scan[T Number](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], op Op[T]) error {
	return scanBuffer(begin(ctx, e, "Scan"), dst, src, op, false)
}

// ExclusiveScan is [Scan] without src[i] itself, so dst[0] is op.Identity.
func ExclusiveScan[T Number](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], op Op[T]) error {
	return scanBuffer(begin(ctx, e, "ExclusiveScan"), dst, src, op, true)
}

func scanBuffer[T Number](c *call, dst, src *cleat.Buffer[T], op Op[T], exclusive bool) error {
	n := length(c, "src", src)
	c.sameLength("dst", length(c, "dst", dst), "src", n)
	if dst != src {
		c.apart("dst", dst, "src", src)
	}
	op.scan(c, n, dst, src, exclusive)
	return c.end()
}

// scan reads src twice. A single pass would have groups wait for one another,
// and OpenCL does not promise that they all make progress.
func (op Op[T]) scan(c *call, n int, dst, src buffer, exclusive bool) {
	defer c.keepOnly(len(c.borrowed))
	s, l := c.shape.split(n, c.shape.chunks), c.shape.inOrder
	var totals *scratch
	if s.count > 1 {
		totals = op.totals(c, s, src, nil)
	} else {
		totals = c.scratch(1) // the first chunk reads none
	}
	k := c.kernel(op.recipe(c, l).flag("IN_PLACE", dst == src), "prefix", "scan")
	if dst == src {
		src = totals // unused; a driver cannot take a view twice if it has to align it
	}
	c.run(k.Kernel, k.perChunk(s), dst, src, totals, n, s.chunk, op.Identity, oneIf(exclusive))
}

func oneIf(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
