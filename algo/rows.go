package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// MatVec sets dst to the product of a, which lies row after row, and x. The
// products are added by fused multiply-adds, in the order that [ReduceRows] has for
// [Add], so the result has the same bits on every device.
func MatVec[T Float](ctx context.Context, e *Engine, dst, a, x *cleat.Buffer[T], rows, cols int) error {
	c := begin(ctx, e, "MatVec")
	c.checkMatrix("a", length(c, "a", a), rows, cols)
	checkVectors(c, dst, x, rows, cols)
	c.apart("dst", dst, "a", a)
	t := typeOf[T]()
	f := folding{t: t, identity: T(0), commutative: true, products: true, vars: []Var{eachOf(t, a, pickEach), eachOf(t, x, pickColumn)}}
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
	switch {
	case !f.commutative:
		return order{rows, cols, 1, 64}
	case cols < 1024:
		return order{rows, cols, strandsFor(f.t, cols, 128), 4096}
	}
	// More strands take longer to fold, but keep more of a GPU's loads in flight.
	return order{rows, cols, strandsFor(f.t, cols, 256), 4096}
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
	f.vars, f.expression = []Var{eachOf(f.t, totals, pickEach)}, userCode{}
	f.run(c, dst, rows, o.perRow())
}

// launch sets an element of totals for each piece.
func (f folding) launch(c *call, totals buffer, o order) {
	w := f.crew(c, o)
	k, args := f.kernel(c, o, w)
	if !c.fits(k) {
		w = loneCrew
		k, args = f.kernel(c, o, w)
	}
	c.run(k.Kernel, o.grid(k, w.team), append([]any{totals, o.pieces(), o.cols, o.perRow(), f.identity}, args...)...)
}

func (f folding) crew(c *call, o order) crew {
	if !c.onGPU() || o.cols <= shortRow {
		return c.cpuCrew(f.t, o)
	}
	// A run is loaded as one aligned vector, so each row must start with a whole one.
	run := min(16/widestElement(f.t, f.vars), 4, o.strands)
	if o.rows > 1 && o.cols%run != 0 {
		run = 1
	}
	return crew{group: 128, team: o.strands / run, run: run}
}

func (f folding) kernel(c *call, o order, w crew) (kernel, []any) {
	r := o.recipe(f.operator.and(f.expression), f.t, w).flag("MAPPED", f.expression.text != "")
	args := r.bind(f.vars)
	if !f.products {
		return c.kernel(r.define("combine", "cleat_combine").define("ABSORB", "combine"), "piece", "strands", "rows"), args
	}
	absorb := "multiply_add"
	if len(f.vars) == 1 {
		absorb = "combine" // the totals of pieces
	}
	return c.kernel(r.define("ABSORB", absorb), "piece", "strands", "multiply_add", "rows"), args
}
