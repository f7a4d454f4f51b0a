package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// maxBand is the most pieces in a band of rows_abreast.cl.
const maxBand = 16

// MatVec sets dst to the product of a, which lies row after row, and x. The
// products are added by fused multiply-adds, in the order that [ReduceRows] has for
// [Add], so the result has the same bits on every device.
func MatVec[T Float](ctx context.Context, e *Engine, dst, a, x *cleat.Buffer[T], rows, cols int) error {
	c := begin(ctx, e, "MatVec")
	c.checkMatrix("a", length(c, "a", a), rows, cols)
	checkVectors(c, dst, x, rows, cols)
	c.apart("dst", dst, "a", a)
	f := Add[T]().folding(c, expressionFile)
	f.vars, f.products = []Var{eachOf(f.t, a, pickEach), eachOf(f.t, x, pickColumn)}, true
	f.run(c, dst, rows, cols)
	return c.end()
}

// checkVectors checks the vectors of a product with the matrix a.
func checkVectors[T Float](c *call, dst, x *cleat.Buffer[T], rows, cols int) {
	if n := length(c, "x", x); n != cols {
		c.failf("x has %d elements, but a has %d columns", n, cols)
	}
	if n := length(c, "dst", dst); n != rows {
		c.failf("dst has %d elements, but a has %d rows", n, rows)
	}
	c.apart("dst", dst, "x", x)
}

// ReduceRows sets each element of dst to the combination of a row of src, which is
// dst.Len() rows of equal length. With one row, it is a [Reduce] whose result stays on
// the device. How the elements are grouped depends only on T, op.Commutative and the
// length of a row, and so is the same on every device.
func ReduceRows[T Number](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], op Op[T]) error {
	c := begin(ctx, e, "ReduceRows")
	rows := length(c, "dst", dst)
	cols := c.rowLength("src", length(c, "src", src), rows)
	c.apart("dst", dst, "src", src)
	f := op.folding(c, expressionFile)
	f.vars = []Var{eachOf(f.t, src, pickEach)}
	f.run(c, dst, rows, cols)
	return c.end()
}

// A folding combines the terms of each row into one value.
type folding struct {
	t           numberType
	operator    userCode // of cleat_combine
	identity    any      // of the type t
	commutative bool

	// A term is the expression if there is one, or with products that of two
	// variables, or else the one variable.
	vars       []Var
	expression userCode
	products   bool
}

// folding returns a folding that has no terms yet. Diagnostics call op's text file.
func (op Op[T]) folding(c *call, file string) folding {
	t := typeOf[T]()
	code := c.functions([]Var{{name: "a", typ: t}, {name: "b", typ: t}}, false, formula{op.Expr, t, "cleat_combine", file})
	return folding{t: t, operator: code, identity: op.Identity, commutative: op.Commutative}
}

// order returns how the terms are grouped. Changing it changes the bits of results.
func (f folding) order(rows, cols int) order {
	if !f.commutative {
		return order{rows, cols, 1, 64}
	}
	return order{rows, cols, min(floorPower(cols), maxStrands(f.t)), 4096}
}

// run fills dst. The totals of a long row's pieces are a row for the next launch.
func (f folding) run(c *call, dst buffer, rows, cols int) {
	if c.err != nil {
		return
	}
	o := f.order(rows, cols)
	if o.perRow() == 1 {
		f.launch(c, dst, o)
		return
	}
	totals := c.scratch(o.pieces() * f.t.size)
	f.launch(c, totals, o)
	f.vars, f.expression, f.products = []Var{eachOf(f.t, totals, pickEach)}, userCode{}, false
	f.run(c, dst, rows, o.perRow())
}

// launch sets an element of totals for each piece.
func (f folding) launch(c *call, totals buffer, o order) {
	w := c.cpuCrew(o)
	if c.onGPU() && o.cols >= shortOnGPU && o.strands > 1 {
		// A run is loaded as one aligned vector, so each row must start with a whole one.
		run := min(16/widestElement(f.t, f.vars), 4)
		if o.cols >= 1024 {
			run = ceilDiv(run, 2) // long rows are few, and so need more items each
		}
		if o.rows > 1 && o.cols%run != 0 {
			run = 1
		}
		team := o.strands / run
		k, args := f.kernel(c, o.recipe(f.code(), f.t, crew{group: 128, team: team, run: run}), totals, o, "rows_local")
		if c.fits(k) {
			c.run(k.Kernel, o.grid(k, team), args...)
			return
		}
	}
	// The sums of three rows fit in AVX2's registers. Rows of several pieces are
	// mostly read from memory, where a fourth stream gains more.
	abreast := 1
	switch {
	case !w.shuffles || o.rows < 4:
	case o.perRow() > 1 || c.info.Engine == "avx512":
		abreast = 4
	default:
		abreast = 3
	}
	bands := ceilDiv(o.perRow(), maxBand)
	band := ceilDiv(o.perRow(), bands)
	k, args := f.kernel(c, o.recipe(f.code(), f.t, w).number("ABREAST", abreast), totals, o, "rows_abreast")
	c.run(k.Kernel, k.cover(ceilDiv(o.rows, abreast)*bands*band*w.team), append(args, band)...)
}

func (f folding) code() userCode { return f.operator.and(f.expression) }

// kernel finishes a recipe for terms.cl, and returns the file's kernel and its arguments.
func (f folding) kernel(c *call, r *recipe, totals buffer, o order, file string) (kernel, []any) {
	args := append([]any{totals, o.rows, o.cols, o.perRow(), f.identity}, r.bind(f.vars)...)
	r.flag("MAPPED", f.expression.text != "").define("combine", "cleat_combine")
	if f.products {
		r.add("T multiply_add(T sum, T a, T x) { return fma(a, x, sum); }\n").define("ABSORB", "multiply_add")
	} else {
		r.define("ABSORB", "combine")
	}
	return c.kernel(r, "piece", "strands", "terms", file), args
}
