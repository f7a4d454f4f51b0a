package algo

import (
	"iter"

	"github.com/cleat-go/cleat"
)

// A packedPlan is a packing that has been fitted to one product; see matmul_packed.cl.
type packedPlan struct {
	packing
	layout
	cols            int // of a strip of b
	stride          int // the steps along k in one turn of the inner loop
	directA, stageB bool
}

// packedPiece is how many columns of a transposed a one group packs.
const packedPiece = 16

// plan fits s to p. Its numbers were the fastest with AVX2 on AMD's Zen 3.
func (p product) plan(s packing) packedPlan {
	plan := packedPlan{packing: s, layout: layout{1, s.rowBytes}, cols: s.rowBytes / p.t.size, stride: 1}
	if !s.lanes {
		return plan
	}
	plan.layout, plan.stride, plan.stageB = layout{group: plan.cols}, 4, true
	if s.rowBytes == 64 {
		plan.group = 8 // 16 lanes would be two registers, and the compiler would spill sums
	}
	plan.down *= 4 // each group stages its strips of b, so it should use them often
	plan.directA = p.a.t == p.t && !p.a.transposed && p.n <= 32*plan.cols
	if plan.directA {
		plan.slab = 1 << 15 // there is no working memory to bound, and a launch makes the cores meet
	}
	if p.m <= 32 {
		// With few rows, padding counts, and so does the wait for b, whose next strip
		// is more likely in the cache after a shallow one.
		if roundUp(p.m, 4) < roundUp(p.m, s.rows) {
			plan.rows = 4
		}
		if !p.b.transposed {
			plan.depth = min(plan.depth, 128)
		}
	}
	return plan
}

// share returns how many strips of a and of b each group takes. It takes fewer than the
// plan allows if cores would be idle, as long as a group is still worth handing out.
func (s packedPlan) share(height, width, depth, matrices, cores int) (down, across int) {
	const leastWork = 1 << 18 // multiply-adds
	tall, wide := ceilDiv(height, s.rows), ceilDiv(width, s.cols)
	down, across = min(s.down, tall), min(s.across, wide)
	for cores > 1 && down*across > 1 {
		enough := ceilDiv(tall, down)*ceilDiv(wide, across)*matrices >= 8*cores
		if enough || down*s.rows*across*s.cols*depth < 2*leastWork {
			break
		}
		if across > 1 {
			across = ceilDiv(across, 2)
		} else if down > 16 || ceilDiv(tall, down)*wide*matrices < cores {
			down = ceilDiv(down, 2)
		} else {
			break // staging would outweigh the better balance
		}
	}
	return ceilDiv(tall, ceilDiv(tall, down)), across // groups of equal height
}

// A slab is the part of a product that is packed at once.
type slab struct {
	matrix, matrices int
	top, height      int
	left, width      int
	first, depth     int
}

// A packer runs the kernels of matmul_packed.cl.
type packer struct {
	product
	plan    packedPlan
	kernels map[string]*cleat.Kernel
	// The packed slabs, where there are any. Only their data and step are set.
	stripsA, stripsB factor
}

// packed works a slab at a time, which bounds its working memory.
func (p product) packed(c *call) {
	plan := p.plan(c.shape.packed)
	r := p.recipe(plan.layout).number("ROWS", plan.rows).number("DEPTH", plan.depth).number("STRIDE", plan.stride)
	r.number("OWN", plan.cols/plan.group/plan.run(p.t.size)).number("PIECE", packedPiece)
	r.flag("DIRECT_A", plan.directA).flag("STAGE_B", plan.stageB)
	k := packer{product: p, plan: plan, kernels: c.kernels(r, plan.group, "matmul_packed")}

	side := plan.slab
	k.stripsA.step = roundUp(min(p.m, side), plan.rows) * min(p.k, side)
	k.stripsB.step = roundUp(min(p.n, side), plan.cols) * min(p.k, side)
	// Small matrices share a slab, up to a size that the caches hold.
	together := min(max(side*side/4/max(k.stripsA.step, k.stripsB.step), 1), p.batch, side)
	if !plan.directA {
		k.stripsA.data = c.scratch(together * k.stripsA.step * p.t.size)
	}
	if !plan.stageB {
		k.stripsB.data = c.scratch(together * k.stripsB.step * p.t.size)
	}
	var s slab
	for s.matrix, s.matrices = range c.parts(p.batch, together) {
		for s.first, s.depth = range c.parts(p.k, side) {
			for s.left, s.width = range c.parts(p.n, side) {
				b, cornerB := k.packB(c, s)
				for s.top, s.height = range c.parts(p.m, side) {
					a, cornerA := k.packA(c, s)
					down, across := plan.share(s.height, s.width, s.depth, s.matrices, c.info.ComputeUnits)
					grid := plan.groups(ceilDiv(s.width, plan.cols*across), ceilDiv(s.height, plan.rows*down), s.matrices)
					corner, fresh := (s.matrix*p.m+s.top)*p.n+s.left, s.first == 0 && !p.accumulate
					c.run(k.kernels["multiply"], grid, p.dst, corner, p.m*p.n, a.data, cornerA, a.step, b.data, cornerB, b.step,
						p.k, p.n, s.height, s.width, s.depth, down, across, oneIf(fresh))
				}
			}
		}
	}
}

// groups returns a grid of that many groups.
func (s packedPlan) groups(x, y, z int) cleat.Range {
	return cleat.Grid(x*s.group, y, z).Local(s.group, 1, 1)
}

// packA returns where the kernel multiply finds a slab of a.
func (k *packer) packA(c *call, s slab) (_ factor, corner int) {
	corner = k.a.corner(s.matrix, s.top, s.first)
	if k.plan.directA {
		return k.a, corner
	}
	strips := ceilDiv(s.height, k.plan.rows)
	grid := cleat.Grid(s.depth, strips, s.matrices)
	if k.a.transposed {
		grid = k.plan.groups(strips, ceilDiv(s.depth, packedPiece), s.matrices)
	}
	c.run(k.kernels["pack_a"], grid, k.stripsA.data, k.stripsA.step, k.a.data, corner, k.a.step, k.a.pitch, s.height, s.depth)
	return k.stripsA, 0
}

// packB is packA for b.
func (k *packer) packB(c *call, s slab) (_ factor, corner int) {
	corner = k.b.corner(s.matrix, s.first, s.left)
	if k.plan.stageB {
		return k.b, corner
	}
	strips := ceilDiv(s.width, k.plan.cols)
	grid := cleat.Grid(strips, s.depth, s.matrices)
	if k.b.transposed {
		grid = cleat.Grid(s.depth, strips, s.matrices)
	}
	c.run(k.kernels["pack_b"], grid, k.stripsB.data, k.stripsB.step, k.b.data, corner, k.b.step, k.b.pitch, s.width, s.depth)
	return k.stripsB, 0
}

// parts cuts n things into parts of at most size, and yields the start and the length of
// each until the call fails.
func (c *call) parts(n, size int) iter.Seq2[int, int] {
	return func(yield func(start, length int) bool) {
		for start := 0; start < n && c.err == nil; start += size {
			if !yield(start, min(n-start, size)) {
				return
			}
		}
	}
}
