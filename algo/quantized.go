package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// A Q8Block is 32 weights in the layout of GGUF's Q8_0. Weight i is Scale times Values[i].
type Q8Block struct {
	Scale  cleat.Half
	Values [32]int8
}

// A Q4Block is 32 weights in the layout of GGUF's Q4_0. The low four bits of Values[i] are
// for weight i, and the high four for weight i+16. A weight is Scale times those bits less 8.
type Q4Block struct {
	Scale  cleat.Half
	Values [16]uint8
}

// A Block is 32 quantized weights.
type Block interface{ Q8Block | Q4Block }

// blockLength is the number of weights in a Block.
const blockLength = 32

// QuantizedMatVec sets dst to a·x. The matrix a has that many rows and columns, and lies row
// after row; cols is a multiple of 32. x is one or more vectors of cols, and dst as many of rows.
//
// As in llama.cpp, x is rounded first: each 32 of its elements become multiples of 1/127 of
// the largest of them. A NaN or an infinity in a vector makes all its results NaN.
func QuantizedMatVec[W Block](ctx context.Context, e *Engine, dst *cleat.Buffer[float32], a *cleat.Buffer[W], x *cleat.Buffer[float32], rows, cols int) error {
	c := begin(ctx, e, "QuantizedMatVec")
	blocks, inA, inX, inDst := cols/blockLength, length(c, "a", a), length(c, "x", x), length(c, "dst", dst)
	switch {
	case rows < 0 || cols < 0:
		c.failf("a cannot have %d rows of %d", rows, cols)
	case cols%blockLength != 0:
		c.failf("a row of %d is not whole blocks of %d", cols, blockLength)
	case !holds(inA, 1, rows, blocks):
		c.failf("a has %d blocks, not the %d rows of %d that %d columns take", inA, rows, blocks, cols)
	}
	vectors := c.rowCount("x", inX, cols)
	if cols == 0 {
		vectors = c.rowCount("dst", inDst, rows)
	}
	c.checkMatrix("dst", inDst, vectors, rows)
	c.apart("dst", dst, "a", a)
	c.apart("dst", dst, "x", x)
	switch {
	case c.err != nil, inDst == 0:
	case cols == 0:
		fill(c, dst, 0)
	default:
		bits := (sizeOf[W]() - sizeOf[cleat.Half]()) * 8 / blockLength
		quantizedProduct{dst, a, x, bits, rows, blocks, vectors}.run(c)
	}
	return c.end()
}

// A quantizedProduct is the checked arguments of QuantizedMatVec.
type quantizedProduct struct {
	dst, a, x             buffer
	bits                  int // of a weight
	rows, blocks, vectors int
}

func (p quantizedProduct) run(c *call) {
	// The team, and so the order of a sum, does not depend on the number of vectors.
	w, abreast, together := loneCrew, 2, 1
	switch {
	case c.onGPU():
		w = crew{group: 128, team: 32}
	case c.hasLanes() && c.info.Engine == "avx512":
		w, abreast = crew{group: 16, team: 16, shuffles: true}, 4
	case c.hasLanes():
		w, abreast = crew{group: 8, team: 8, shuffles: true}, 4
	}
	if p.vectors > 1 {
		abreast, together = 1, 4
	}
	r := newRecipe(userCode{}, typeOf[float32](), layout{group: w.group}).number("BITS", p.bits).flag("SHUFFLES", w.shuffles)
	r.number("ABREAST", abreast).number("VECTORS", together).number("LANES", w.team)
	k := c.kernel(r, "quantized")
	team := min(w.team, k.group) // as in quantized.cl

	const roundedBytes = 40 // of a block of x; see Piece in quantized.cl
	rounded := p.vectors * roundUp(p.blocks, team)
	pieces := c.scratch(rounded * roundedBytes)
	c.run(c.kernels(r, k.group, "quantized")["round_blocks"], k.cover(rounded), pieces, p.x, p.blocks, p.vectors)
	groups := ceilDiv(ceilDiv(p.rows, abreast), k.group/team) * ceilDiv(p.vectors, together)
	c.run(k.Kernel, k.cover(groups*k.group), p.dst, p.a, pieces, p.rows, p.blocks, p.vectors)
}
