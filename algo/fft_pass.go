package algo

import (
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat"
)

// A pass does one factor of a transform, as in Stockham's algorithm, with one
// trip through memory. It reads sheets of [length][slabs][columns], transforms
// along the length, turns result k of slab m by exp(-2πi·km/(length·slabs)), and
// writes [slabs][length][columns]. That leaves transforms of the length slabs,
// in length·columns columns. The last pass has one slab, and can work in place.
type pass struct {
	axis
	slabs   int
	radices []int
	// A group takes a tile of depth slabs by width columns. In the last pass,
	// sheets stand for the slabs.
	depth, width int
}

func (p pass) twiddled() bool { return p.slabs > 1 }

func (p pass) turned() bool { return p.columns == 1 }

// passes transforms along an axis whose length has only small factors.
func (f transform) passes(way direction, scale float64, dst, src buffer, a axis) {
	lengths := f.shape.fft.passLengths(a, f.bytes(1))
	// Every pass writes to dst, but for one that would read it too and is not the last.
	var spare buffer
	if len(lengths) > 2 || len(lengths) == 2 && dst == src {
		spare = f.scratch(f.bytes(a.elements()))
	}
	for _, length := range lengths[:len(lengths)-1] {
		to := dst
		if src == dst {
			to = spare
		}
		f.pass(way, 1, to, src, f.newPass(a, length))
		src, a = to, axis{a.sheets, a.length / length, a.columns * length}
	}
	f.pass(way, scale, dst, src, f.newPass(a, a.length))
}

// newPass returns the pass that takes a factor out of an axis.
func (f transform) newPass(a axis, length int) pass {
	s := f.shape.fft
	p := pass{axis: axis{a.sheets, length, a.columns}, slabs: a.length / length, radices: s.radices(length)}
	// A tile has so many columns in all. Where they lie side by side, they must make a run.
	lines := floorPowerOfTwo(s.tile / f.bytes(length))
	if p.twiddled() || !p.turned() {
		lines = max(lines, s.run/f.bytes(1))
	}
	p.width = min(lines, p.columns)
	p.depth = lines / p.width
	if !p.twiddled() {
		// Sheets lie apart, so more of them would make no longer run.
		p.depth = floorPowerOfTwo(s.tile / f.bytes(length*p.width))
	}
	return p
}

// passArguments is the type Pass of fft_pass.cl.
type passArguments struct {
	columns, slabs            uint64
	srcStep, srcSlab          uint64
	length, width, depth      uint32
	across, down              uint32
	slabRoots, fine, fineBits uint32
	radices                   [16]uint8
}

// arguments also returns the number of groups.
func (p pass) arguments() (args passArguments, groups int) {
	sheets, slabs, srcSlab := 1, p.sheets, p.length*p.columns
	if p.twiddled() {
		sheets, slabs, srcSlab = p.sheets, p.slabs, p.columns
	}
	across, down, roots := ceilDiv(p.columns, p.width), ceilDiv(slabs, p.depth), p.slabRoots()
	args = passArguments{
		columns: uint64(p.columns), slabs: uint64(slabs), srcStep: uint64(p.slabs * p.columns), srcSlab: uint64(srcSlab),
		length: uint32(p.length), width: uint32(p.width), depth: uint32(p.depth), across: uint32(across), down: uint32(down),
		slabRoots: uint32(roots.size), fine: uint32(roots.fine), fineBits: uint32(roots.fineBits),
	}
	for i, radix := range p.radices {
		args.radices[i] = uint8(radix)
	}
	return args, sheets * down * across
}

func (f transform) pass(way direction, scale float64, dst, src buffer, p pass) {
	roots := f.table(tableKey{kind: passTable, length: p.length, slabs: p.slabs, size: f.part.size}, p.roots)
	if f.err != nil {
		return
	}
	// The two kernels give the same bits, so the choice may depend on earlier calls.
	r, file := f.tailoredRecipe(p), "fft_tailored"
	if p.length == 1 || !f.mayTailor(r, roots.served.Add(int64(p.elements()*p.slabs))) {
		r, p.depth = f.generalRecipe(p)
		file = "fft_general"
	}
	k := f.kernel(r, "fft_butterfly", "fft_pass", file)
	args, groups := p.arguments()
	f.run(k.Kernel, cleat.Grid(groups*k.group).Local(k.group), dst, src, roots.scratch, args, float64(way), scale)
}

// A slabRoots is the layout of the factors between passes; see twiddle_slab in fft_pass.cl.
type slabRoots struct{ fine, size, fineBits int }

func (p pass) slabRoots() slabRoots {
	if !p.twiddled() {
		return slabRoots{}
	}
	fineBits := bits.Len(uint(p.slabs)) / 2
	fine := ceilDiv(p.slabs, 1<<fineBits) * p.length
	return slabRoots{fine, fine + p.length<<fineBits, fineBits}
}

// roots returns the contents of a pass's table, which fft_pass.cl describes.
func (p pass) roots() []float64 {
	stages, rows := make([]complex128, 0, p.length), make([]float64, p.length)
	span, weight := p.length, 1
	for _, radix := range p.radices {
		span /= radix
		for r := 1; r < radix; r++ {
			for j := range span {
				stages = append(stages, root(r*j, radix*span))
			}
		}
		for k := range rows {
			rows[k] += float64(k / weight % radix * span)
		}
		weight *= radix
	}

	layout := p.slabRoots()
	slabs := make([]complex128, layout.size)
	for i := range slabs {
		slab, k := i/p.length<<layout.fineBits, i%p.length
		if i >= layout.fine {
			slab = (i - layout.fine) / p.length
		}
		slabs[i] = root(slab*k, p.length*p.slabs)
	}
	return slices.Concat(partsApart(stages[:p.length]), rows, partsApart(slabs))
}
