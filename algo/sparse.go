package algo

import (
	"context"
	"math"

	"github.com/cleat-go/cleat"
)

// A CSR is a sparse matrix in compressed rows. The entries of row r are those from
// Start[r] up to Start[r+1] of Column and Value. They may be in any order, and those
// in one column add up.
type CSR[T Float] struct {
	Rows, Cols int
	// Start has Rows+1 elements, and Column the length of Value.
	Start, Column *cleat.Buffer[int32]
	Value         *cleat.Buffer[T]
}

// sparseFaults are the mistakes that sparse.cl finds.
var sparseFaults = []string{
	"Start[%d] is %d, but there are %d entries",
	"Start[%d] is %d, which falls from %d",
	"Column[%d] is %d, but there are %d columns",
}

const (
	sparseGroup = 256  // on a GPU
	sparseLoads = 8    // the entries that each of its items loads at once
	sparseWork  = 8192 // the entries for each item on a CPU
)

// SparseMatVec sets dst to the product of a and x. A row's products are rounded and
// then added in the order of its entries, so the result has the same bits on every
// device. An index out of range, or a Start that falls, is an error and leaves dst as it
// was.
func SparseMatVec[T Float](ctx context.Context, e *Engine, dst *cleat.Buffer[T], a CSR[T], x *cleat.Buffer[T]) error {
	c := begin(ctx, e, "SparseMatVec")
	a.check(c, dst, x)
	if c.err != nil || a.Rows == 0 {
		return c.end()
	}
	// An int32 reaches no further than these.
	cols, entries := min(int64(a.Cols), 1<<31), min(a.Value.Len(), math.MaxInt32)
	t, mean := typeOf[T](), max(ceilDiv(entries, a.Rows), 1)
	sums := c.scratch(a.Rows * t.size)
	record, code := c.faults(sparseFaults...)
	args := func(span int) []any {
		return []any{sums, a.Start, a.Column, a.Value, x, a.Rows, uint32(cols), entries, span, record, code}
	}
	if c.onGPU() {
		k := c.kernel(newRecipe(userCode{}, t, layout{group: sparseGroup}).number("LOADS", sparseLoads), "fault", "sparse", "sparse_staged")
		span := min(max(k.group*sparseLoads/mean, 1), k.group)
		c.run(k.Kernel, k.cover(ceilDiv(a.Rows, span)*k.group), args(span)...)
	} else {
		k := c.kernel(newRecipe(userCode{}, t, layout{group: 1}), "fault", "sparse", "sparse_rows")
		span := ceilDiv(sparseWork, mean)
		c.run(k.Kernel, k.cover(ceilDiv(a.Rows, span)), append([]any{dst}, args(span)...)...)
		if span >= a.Rows {
			return c.end() // the one item has delivered
		}
	}
	deliver := c.kernel(newRecipe(userCode{}, t, layout{group: c.shape.each.group}), "fault", "sparse_deliver")
	c.run(deliver.Kernel, deliver.cover(a.Rows), dst, sums, a.Rows, record, code)
	return c.end()
}

// check checks what the host can see of a product's arguments.
func (a CSR[T]) check(c *call, dst, x *cleat.Buffer[T]) {
	if a.Rows < 0 || a.Cols < 0 {
		c.failf("a cannot have %d rows of %d", a.Rows, a.Cols)
	}
	if n := length(c, "a.Start", a.Start); n-1 != a.Rows {
		c.failf("a.Start has %d elements, not one more than the %d rows", n, a.Rows)
	}
	c.sameLength("a.Column", length(c, "a.Column", a.Column), "a.Value", length(c, "a.Value", a.Value))
	checkVectors(c, dst, x, a.Rows, a.Cols)
	c.apart("dst", dst, "a.Start", a.Start)
	c.apart("dst", dst, "a.Column", a.Column)
	c.apart("dst", dst, "a.Value", a.Value)
}
