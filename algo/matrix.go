package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// checkMatrix checks that a buffer of n elements holds that many rows and columns.
func (c *call) checkMatrix(name string, n, rows, cols int) {
	switch {
	case rows < 0 || cols < 0:
		c.failf("%s cannot have %d rows of %d", name, rows, cols)
	case cols == 0 && n != 0, cols != 0 && (n%cols != 0 || n/cols != rows):
		c.failf("%s has %d elements, not %d rows of %d", name, n, rows, cols)
	}
}

// Transpose sets dst to the transpose of src, which has that many rows and
// columns. Matrices lie row after row.
func Transpose[T any](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], rows, cols int) error {
	c := begin(ctx, e, "Transpose")
	c.checkMatrix("src", length(c, "src", src), rows, cols)
	c.checkMatrix("dst", length(c, "dst", dst), cols, rows)
	c.apart("dst", dst, "src", src)
	switch {
	case c.err != nil:
	case rows <= 1 || cols <= 1:
		c.copy(dst, src)
	default:
		const maxStaged = 32 << 10 // bytes of local memory
		tile, size := c.shape.tile, sizeOf[T]()
		r := newRecipe(userCode{}, typeOf[uint8](), layout{group: tile * c.shape.tileLines}).opaque(size).number("SIDE", tile)
		k := c.kernel(r.flag("STAGED", tile > 1 && size <= maxStaged/(tile*(tile+1))), "transpose")
		tile = min(tile, k.group) // as in transpose.cl
		lines, across := k.group/tile, ceilDiv(cols, tile)
		grid := cleat.Grid(ceilDiv(rows, tile)*across*tile, lines).Local(tile, lines)
		c.run(k.Kernel, grid, dst, src, rows, cols, across)
	}
	return c.end()
}
