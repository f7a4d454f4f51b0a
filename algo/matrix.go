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
		c.err = cleat.Copy(ctx, dst, src)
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

// MatMul sets dst to the product of a, which has m rows of k, and b, which has k
// rows of n. Matrices lie row after row. Each element is a chain of fused
// multiply-adds in the order of k, so it is the same on every device.
func MatMul[T Float](ctx context.Context, e *Engine, dst, a, b *cleat.Buffer[T], m, k, n int) error {
	c := begin(ctx, e, "MatMul")
	c.checkMatrix("a", length(c, "a", a), m, k)
	c.checkMatrix("b", length(c, "b", b), k, n)
	c.checkMatrix("dst", length(c, "dst", dst), m, n)
	c.apart("dst", dst, "a", a)
	c.apart("dst", dst, "b", b)
	switch p := (product{typeOf[T](), dst, a, b, m, k, n}); {
	case c.err != nil:
	case m == 0 || k == 0 || n == 0:
		c.err = dst.Fill(ctx, 0)
	case c.shape.tiled32 == tiling{}:
		p.packed(c, c.shape.packed)
	case p.t.double():
		p.tiled(c, c.shape.tiled64)
	default:
		p.tiled(c, c.shape.tiled32)
	}
	return c.end()
}

// A product is the arguments of MatMul.
type product struct {
	t         numberType
	dst, a, b buffer
	m, k, n   int
}

func (p product) tiled(c *call, t tiling) {
	const side = 16 // as in matmul_tiled.cl
	l := layout{t.group, 16}
	run := l.run(p.t.size)
	r := newRecipe(userCode{}, p.t, l).number("DOWN", t.down).number("ACROSS", t.across).number("DEPTH", t.depth)
	r.flag("ALIGNED", p.k%run == 0 && p.n%run == 0)
	r.leastGroup = 4 * side
	k := c.kernel(r, "matmul_tiled")
	if !c.fits(k) {
		p.packed(c, c.shape.packed)
		return
	}
	down, across := ceilDiv(p.m, k.group/side*run*t.down), ceilDiv(p.n, side*run*t.across)
	c.run(k.Kernel, k.cover(down*across*k.group), p.dst, p.a, p.b, p.m, p.k, p.n, across)
}

// packed works a slab at a time, which bounds its working memory.
func (p product) packed(c *call, s packing) {
	cols := s.rowBytes / p.t.size
	l := layout{1, s.rowBytes}
	if s.lanes {
		l = layout{group: cols}
	}
	r := newRecipe(userCode{}, p.t, l).number("ROWS", s.rows).number("DEPTH", s.depth).number("DOWN", s.down).number("ACROSS", s.across)
	kernels := c.kernels(r, l.group, "matmul_packed")
	rowBytes := min(p.k, s.slab) * p.t.size
	a, b := c.scratch(roundUp(min(p.m, s.slab), s.rows)*rowBytes), c.scratch(roundUp(min(p.n, s.slab), cols)*rowBytes)
	for first := 0; first < p.k && c.err == nil; first += s.slab {
		depth := min(p.k-first, s.slab)
		for left := 0; left < p.n; left += s.slab {
			width := min(p.n-left, s.slab)
			c.run(kernels["pack_b"], cleat.Grid(cols, ceilDiv(width, cols), depth), b, p.b, left, p.n, first, depth)
			for top := 0; top < p.m; top += s.slab {
				height := min(p.m-top, s.slab)
				c.run(kernels["pack_a"], cleat.Grid(depth, ceilDiv(height, s.rows)), a, p.a, top, p.m, p.k, first, depth)
				grid := cleat.Grid(ceilDiv(width, cols*s.across)*l.group, ceilDiv(height, s.rows*s.down)).Local(l.group, 1)
				c.run(kernels["multiply"], grid, p.dst, a, b, top*p.n+left, p.n, height, width, depth, oneIf(first == 0))
			}
		}
	}
}
