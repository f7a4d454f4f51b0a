package algo

import (
	"context"
	"math"
	"math/bits"

	"github.com/cleat-go/cleat"
)

// MatMul sets dst to the product of a, which has m rows of k, and b, which has k
// rows of n. Matrices lie row after row. Each element is a chain of fused
// multiply-adds in the order of k, so it is the same on every device.
func MatMul[T Float](ctx context.Context, e *Engine, dst, a, b *cleat.Buffer[T], m, k, n int) error {
	return multiply(begin(ctx, e, "MatMul"), dst, a, b, Product{M: m, K: k, N: n})
}

// A Factor is the type of a matrix that [Multiply] reads.
type Factor interface{ Float | cleat.Half }

// A Product describes the matrices of [Multiply], which lie row after row.
type Product struct {
	// The result has M rows of N, and each of its elements is a sum of K products.
	M, K, N int
	// With TransposeA, a has K rows of M and not M rows of K. With TransposeB, b has
	// N rows of K and not K rows of N.
	TransposeA, TransposeB bool
	// Accumulate adds the product to what dst holds.
	Accumulate bool
	// Batch is the number of matrices in dst, one after another; 0 counts as 1. Each
	// of a and b has as many, or one that serves for all.
	Batch int
}

// Multiply is [MatMul] for transposed matrices, batches, sums of products, and factors
// of a narrower type than dst's. An element has the bits that MatMul would give it, but
// with Accumulate its chain starts from its old value.
func Multiply[T Float, A, B Factor](ctx context.Context, e *Engine, dst *cleat.Buffer[T], a *cleat.Buffer[A], b *cleat.Buffer[B], p Product) error {
	return multiply(begin(ctx, e, "Multiply"), dst, a, b, p)
}

func multiply[T Float, A, B Factor](c *call, dst *cleat.Buffer[T], a *cleat.Buffer[A], b *cleat.Buffer[B], sizes Product) error {
	p := product{t: typeOf[T](), dst: dst, m: sizes.M, k: sizes.K, n: sizes.N, batch: max(sizes.Batch, 1), accumulate: sizes.Accumulate}
	if sizes.Batch < 0 {
		c.failf("a batch cannot have %d matrices", sizes.Batch)
	}
	p.a = factorOf(c, "a", a, p, p.m, p.k, sizes.TransposeA)
	p.b = factorOf(c, "b", b, p, p.k, p.n, sizes.TransposeB)
	c.checkMatrices("dst", length(c, "dst", dst), p.batch, p.m, p.n)
	c.apart("dst", dst, "a", a)
	c.apart("dst", dst, "b", b)
	if p.b.step == 0 && p.a.step != 0 && !p.a.transposed {
		p.m, p.batch = p.m*p.batch, 1 // the batch is one tall matrix
	}
	switch {
	case c.err != nil, dst.Len() == 0:
	case p.k == 0:
		if !p.accumulate {
			fill(c, dst, 0)
		}
	case c.shape.tiled32 == tiling{}:
		p.packed(c)
	case p.t.double():
		p.tiled(c, c.shape.tiled64)
	default:
		p.tiled(c, c.shape.tiled32)
	}
	return c.end()
}

// A product is the checked arguments of Multiply.
type product struct {
	t              numberType
	dst            buffer
	a, b           factor
	m, k, n, batch int
	accumulate     bool
}

// A factor is one side of a product.
type factor struct {
	data       buffer
	t          numberType
	transposed bool
	pitch      int // the length of a row, as it lies in memory
	step       int // from one matrix to the next; 0 if one serves for all
}

var halfType = numberType{"half", 2, true, true}

// factorOf checks an argument that enters p with that many rows and columns.
func factorOf[F Factor](c *call, name string, data *cleat.Buffer[F], p product, rows, cols int, transposed bool) factor {
	if transposed {
		rows, cols = cols, rows
	}
	f := factor{data: data, t: halfType, transposed: transposed, pitch: cols}
	switch sizeOf[F]() {
	case 4:
		f.t = typeOf[float32]()
	case 8:
		f.t = typeOf[float64]()
	}
	if f.t.size > p.t.size {
		c.failf("%s is of float64, so dst must be too", name)
	}
	if n := length(c, name, data); !holds(n, 1, rows, cols) {
		c.checkMatrices(name, n, p.batch, rows, cols)
		f.step = rows * cols
	}
	return f
}

// holds reports whether n elements are exactly that many matrices.
func holds(n, count, rows, cols int) bool {
	over, each := bits.Mul(uint(rows), uint(cols))
	fits := rows >= 0 && cols >= 0 && over == 0 && each <= uint(math.MaxInt/count)
	return fits && int(each)*count == n
}

// checkMatrices is checkMatrix for one or more matrices.
func (c *call) checkMatrices(name string, n, count, rows, cols int) {
	switch {
	case count == 1 || rows < 0 || cols < 0:
		c.checkMatrix(name, n, rows, cols)
	case !holds(n, count, rows, cols):
		c.failf("%s has %d elements, not %d matrices with %d rows of %d", name, n, count, rows, cols)
	}
}

// corner returns the index of an element, by its place in the product.
func (f factor) corner(matrix, row, col int) int {
	if f.transposed {
		row, col = col, row
	}
	return matrix*f.step + row*f.pitch + col
}

// recipe starts a recipe with the macros that describe the factors.
func (p product) recipe(l layout) *recipe {
	r := newRecipe(userCode{}, p.t, l)
	describe := func(name string, f factor) {
		read := "(p)[i]"
		if f.t == halfType {
			read = "vload_half(i, p)"
		}
		r.add("typedef ", f.t.name, " ", name, ";\n#define READ_", name, "(p, i) ", read, "\n")
		r.flag("TRANSPOSE_"+name, f.transposed).flag("WIDEN_"+name, f.t != p.t)
	}
	describe("A", p.a)
	describe("B", p.b)
	return r
}

func (p product) tiled(c *call, t tiling) {
	const side = 16 // as in matmul_tiled.cl
	l := layout{t.group, 16}
	run := l.run(p.t.size)
	r := p.recipe(l).number("DOWN", t.down).number("ACROSS", t.across).number("DEPTH", t.depth)
	r.flag("ALIGNED", p.a.pitch%run == 0 && p.b.pitch%run == 0 && p.n%run == 0)
	r.flag("BATCHED", p.batch > 1).flag("ACCUMULATE", p.accumulate)
	r.leastGroup = 4 * side
	k := c.kernel(r, "matmul_tiled")
	if !c.fits(k) {
		p.packed(c)
		return
	}
	down, across := ceilDiv(p.m, k.group/side*run*t.down), ceilDiv(p.n, side*run*t.across)
	args := []any{p.dst, p.a.data, p.b.data, p.m, p.k, p.n, across}
	if p.batch > 1 {
		args = append(args, down*across, p.a.step, p.b.step)
	}
	c.run(k.Kernel, k.cover(p.batch*down*across*k.group), args...)
}
