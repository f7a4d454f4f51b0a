package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// Rows move through 128-bit lanes. With n cells to such a lane, n registers hold
// a part's rows, row n*q+j in lane q of register j, and a transposition within
// the lanes turns them into columns or back.

// transpose swaps rows and columns in each 128-bit lane of two or four registers. It uses
// the one shuffle that recent processors can do two of at once.
func (s *selector) transpose(r []vreg) []vreg {
	pick := func(imm int64, x, y vreg) vreg { return s.binary(vshufps, imm, x, y) }
	low, high := pick(0x44, r[0], r[1]), pick(0xee, r[0], r[1])
	if len(r) == 2 {
		return []vreg{low, high}
	}
	low23, high23 := pick(0x44, r[2], r[3]), pick(0xee, r[2], r[3])
	return []vreg{pick(0x88, low, low23), pick(0xdd, low, low23), pick(0x88, high, high23), pick(0xdd, high, high23)}
}

// cellsPerLane returns how many of the elements of rows fill 128 bits.
func cellsPerLane(rows ir.Rows) int {
	if rows.Cell == ir.B64 {
		return 2
	}
	return 4
}

// fromLanes makes a register of 128-bit lanes, each a register or, if that is 0, in memory.
func (s *selector) fromLanes(lane func(q int) (vreg, mode)) (r vreg) {
	for q := range s.width / 4 {
		switch x, at := lane(q); {
		case q == 0 && x == 0:
			r = s.load(vmovups|xmm, 0, at, 0)
		case q == 0:
			r = x
		case x == 0:
			r = s.load(vinsertLane, int64(q), at, r)
		default:
			r = s.binary(vinsertLane, int64(q), r, x)
		}
	}
	return r
}

// A grid finds the rows of an OpReadRows or OpWriteRows.
type grid struct {
	s *selector
	ir.Rows
	v             *ir.Value
	start         mode // of the part at hand
	n, perPart    int  // see cellsPerLane
	part          int
	pitch, thrice vreg
	bases         [4]vreg // the part's first rows, if there is a pitch
}

func (s *selector) newGrid(v *ir.Value, m mode) *grid {
	g := &grid{s: s, Rows: v.Rows(), v: v, start: m, n: cellsPerLane(v.Rows())}
	g.perPart = g.n * s.width / 4
	if v.Pitch() != nil {
		g.pitch = s.one(v.Last())
		g.thrice = g.advance(g.pitch, 2)
		g.bases[0] = m.base
	}
	return g
}

// advance returns an address that is 1, 2, 4 or 8 rows on.
func (g *grid) advance(base vreg, rows int) vreg {
	return g.s.general(mode{scale: uint8(rows)}.op(formLoad, lea|wide, 0), 0, base, g.pitch)
}

// enter goes to a part, which is the first or the next.
func (g *grid) enter(part int) {
	g.part = part
	if g.pitch != 0 {
		g.skip(min(part, 1) * g.perPart)
	}
}

// skip moves the bases on by none, or a power of two, of the rows that have a pitch.
func (g *grid) skip(rows int) {
	for ; rows > 0; rows -= 8 {
		g.bases[0] = g.advance(g.bases[0], min(rows, 8))
	}
	for j := 1; j < g.n; j++ {
		g.bases[j] = g.advance(g.bases[j-1], 1)
	}
}

// row returns where row i of the part is.
func (g *grid) row(i int) mode {
	switch q := i / g.n; {
	case g.Indexed:
		list := g.s.mode(g.v.Args[1], false).plus(4 * (g.part*g.perPart + i))
		return mode{g.start.base, g.s.general(list.op(formLoad, mov, 0), 0, list.base, list.index), 1, g.start.disp}
	case g.pitch == 0:
		return g.start.plus((g.part*g.perPart + i) * int(g.Stride))
	case q == 0:
		return mode{g.bases[i], 0, 1, g.start.disp}
	case q == 3:
		return mode{g.bases[i%g.n], g.thrice, uint8(g.n), g.start.disp}
	default:
		return mode{g.bases[i%g.n], g.pitch, uint8(q * g.n), g.start.disp}
	}
}

// readRows returns the parts of each column in turn.
func (s *selector) readRows(v *ir.Value, m mode) []vreg {
	g := s.newGrid(v, m)
	parts := s.Func.Lanes / g.perPart
	columns := make([]vreg, g.Count*parts)
	for part := range parts {
		g.enter(part)
		if v.Flags&ir.Stream != 0 {
			g.prefetch()
		}
		if g.Count == 1 {
			columns[part] = s.readColumn(g.Rows, g.row)
			continue
		}
		// A few rows are read to their ends before the next. All of them may not fit
		// the cache at once, as where they are 4 KiB apart.
		var squares [4][4]vreg // by piece of 128 bits
		for j := range g.n {
			for piece, x := range g.readPieces(j) {
				squares[piece][j] = x
			}
		}
		for first := 0; first < g.Count; first += g.n {
			for i, column := range s.transpose(squares[first/g.n][:g.n])[:min(g.n, g.Count)] {
				columns[(first+i)*parts+part] = column
			}
		}
	}
	return columns
}

// prefetch asks for the same pieces of later rows.
func (g *grid) prefetch() {
	const line, leastAhead = 64, 2048
	later, every, ahead := *g, 1, 0
	if stride := int(g.Stride); stride != 0 {
		every, ahead = max(line/stride, 1), max(2*g.s.Func.Lanes*stride, leastAhead)
	} else {
		later.skip(g.s.Func.Lanes)
	}
	for i := 0; i < g.perPart; i += every {
		at := later.row(i).plus(ahead)
		g.s.Effect(instr{Op: at.op(formPrefetch, prefetcht0, 0), In: [4]vreg{at.base, at.index}})
	}
}

// readPieces returns register j for each 128 bits of the rows.
func (g *grid) readPieces(j int) (pieces []vreg) {
	var rows [4]mode
	for q := range g.s.width / 4 {
		rows[q] = g.row(g.n*q + j)
	}
	for at, size := 0, g.Count*16/g.n; at < size; at = 16 * len(pieces) {
		if g.s.level == AVX512 && size-at >= 32 { // halves take half the loads
			two := func(q int) vreg {
				return g.s.load(vinsertHalf, 1, rows[q+1].plus(at), g.s.load(vmovups|half, 0, rows[q].plus(at), 0))
			}
			low, high := two(0), two(2)
			lists.PushAll(&pieces, g.s.binary(vshuff32x4, 0x88, low, high), g.s.binary(vshuff32x4, 0xdd, low, high))
			continue
		}
		lists.Push(&pieces, g.s.fromLanes(func(q int) (x vreg, _ mode) {
			if size < 16 { // a short row is read in pieces, so as not to pass its end
				x = g.s.load(vmovd|wide, 0, rows[q], 0)
			}
			if size == 12 {
				x = g.s.load(vpinsrd, 2, rows[q].plus(8), x)
			}
			return x, rows[q].plus(at)
		}))
	}
	return pieces
}

// readColumn reads one part of rows that have one cell each.
func (s *selector) readColumn(rows ir.Rows, rowAt func(int) mode) vreg {
	n := cellsPerLane(rows)
	if rows.Stride == 3 {
		packed := s.fromLanes(func(q int) (vreg, mode) { return 0, rowAt(4 * q) })
		return s.binary(vpshufb, 0, packed, s.Table(ir.I32, func(i int) uint64 { return 0x03020100 + 0x03030303*uint64(i%4) }))
	}
	insert := inserts[rows.Cell]
	return s.fromLanes(func(q int) (x vreg, _ mode) {
		for j := range n {
			switch at := rowAt(n*q + j); {
			case j > 0:
				x = s.load(insert.code, int64(j)*insert.step, at, x)
			case rows.Cell == ir.B64:
				x = s.load(vmovd|wide, 0, at, 0)
			case rows.Cell == ir.B32:
				x = s.load(vmovd, 0, at, 0)
			default:
				x = s.load(insert.code, 0, at, s.Constant(ir.I32.Vector(), 0))
			}
		}
		return x, mode{}
	})
}

func (s *selector) writeRows(v *ir.Value, m mode) {
	g := s.newGrid(v, m)
	rows, n := g.Rows, g.n
	for part := range s.Func.Lanes / g.perPart {
		g.enter(part)
		r := isel.Each(max(n, rows.Count), func(i int) vreg { return s.Parts(v.Args[1+min(i, rows.Count-1)])[part] })
		switch at := g.row(0); {
		case rows.Stride == 3:
			packed := s.binary(vpshufb, 0, r[0], s.Table(ir.I32, func(i int) uint64 { return [...]uint64{0x04020100, 0x09080605, 0x0e0d0c0a, 0}[i%4] }))
			for q := range s.width / 4 {
				s.writeRow(at.plus(12*q), 12, packed, q)
			}
		case rows.Stride == 8:
			s.writeWhole(v, at, s.interleave(s.binary(vunpcklps, 0, r[0], r[1]), s.binary(vunpckhps, 0, r[0], r[1])))
		case rows.Stride == 16 && rows.Count == n:
			s.writeWhole(v, at, s.interleave(s.transpose(r)...))
		default:
			g.writePieces(r)
		}
	}
}

// writePieces writes the columns of a part, row by row.
func (g *grid) writePieces(columns []vreg) {
	squares := make([][]vreg, (len(columns)+g.n-1)/g.n)
	for i := range squares {
		squares[i] = g.s.transpose(columns[i*g.n : min((i+1)*g.n, len(columns))])
	}
	for j := range g.n {
		pieces := isel.Each(len(squares), func(piece int) vreg { return squares[piece][j] })
		if len(pieces) == g.s.width/4 { // a row is a register
			for q, x := range g.s.interleave(pieces...) {
				g.s.store(vmovupsStore, 0, g.row(g.n*q+j), x, 0)
			}
			continue
		}
		for q := range g.s.width / 4 {
			for piece, x := range pieces {
				g.s.writeRow(g.row(g.n*q+j).plus(16*piece), min(g.Count*16/g.n, 16), x, q)
			}
		}
	}
}

func (s *selector) writeWhole(v *ir.Value, at mode, registers []vreg) {
	for i, x := range registers {
		s.store(storeFor(v), 0, at.plus(4*i*s.width), x, 0)
	}
}

// interleave takes the first 128-bit lane of each of two or four registers,
// then the second of each, and so on.
func (s *selector) interleave(r ...vreg) []vreg {
	lanes := func(imm int64, x, y vreg) vreg { return s.binary(vshuff32x4, imm, x, y) }
	n := len(r)
	if s.level == AVX2 {
		return isel.Each(n, func(i int) vreg {
			x, y := r[2*i%n], r[2*i%n+1]
			if 2*i < n {
				return s.binary(vinsertLane, 1, x, y)
			}
			return s.binary(vperm2f128, 0x31, x, y)
		})
	}
	low, high := lanes(0x44, r[0], r[1]), lanes(0xee, r[0], r[1])
	if n == 2 {
		return []vreg{lanes(0xd8, low, low), lanes(0xd8, high, high)}
	}
	low23, high23 := lanes(0x44, r[2], r[3]), lanes(0xee, r[2], r[3])
	return []vreg{lanes(0x88, low, low23), lanes(0xdd, low, low23), lanes(0x88, high, high23), lanes(0xdd, high, high23)}
}

// writeRow stores the first 8, 12 or 16 bytes of the 128-bit lane q of x.
func (s *selector) writeRow(at mode, size int, x vreg, q int) {
	switch {
	case size == 16 && q == 0:
		s.store(vmovupsStore|xmm, 0, at, x, 0)
		return
	case size == 16:
		s.store(vextractLane, int64(q), at, x, 0)
		return
	case q > 0:
		x = s.Emit(regalloc.Vector, opOf(formExtract, vextractLane).with(int64(q)), 0, x)
	}
	s.store(vmovdStore|wide, 0, at, x, 0)
	if size == 12 {
		s.store(vpextrd, 2, at.plus(8), x, 0)
	}
}
