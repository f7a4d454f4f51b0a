package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// Rows move through 128-bit lanes. With n cells to such a lane, n registers hold
// a part's rows, row n*q+j in lane q of register j, and a transposition within
// the lanes turns them into columns or back.

// transpose swaps rows and columns in each 128-bit lane of two or four registers.
func (s *selector) transpose(r []vreg) []vreg {
	pairs := func(x, y vreg) []vreg { return []vreg{s.binary(vunpcklpd, 0, x, y), s.binary(vunpckhpd, 0, x, y)} }
	if len(r) == 2 {
		return pairs(r[0], r[1])
	}
	low := pairs(s.binary(vunpcklps, 0, r[0], r[1]), s.binary(vunpcklps, 0, r[2], r[3]))
	return append(low, pairs(s.binary(vunpckhps, 0, r[0], r[1]), s.binary(vunpckhps, 0, r[2], r[3]))...)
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

// readRows returns the parts of each column in turn.
func (s *selector) readRows(v *ir.Value, m mode) []vreg {
	rows := v.Rows()
	n := cellsPerLane(rows)
	perPart := n * s.width / 4
	parts := s.Func.Lanes / perPart
	columns := make([]vreg, rows.Count*parts)
	for part := range parts {
		rowAt := func(i int) mode {
			i += part * perPart
			if !rows.Indexed {
				return m.plus(i * int(rows.Stride))
			}
			list := s.mode(v.Args[1], false).plus(4 * i)
			return mode{m.base, s.general(list.op(formLoad, mov, 0), 0, list.base, list.index), 1, m.disp}
		}
		for i := 0; v.Flags&ir.Stream != 0 && i < perPart; i++ {
			at := rowAt(i).plus(2 * s.Func.Lanes * int(rows.Stride))
			s.Effect(instr{Op: at.op(formPrefetch, prefetcht0, 0), In: [4]vreg{at.base, at.index}})
		}
		if rows.Count == 1 {
			columns[part] = s.readColumn(rows, rowAt)
			continue
		}
		r := isel.Each(n, func(j int) vreg {
			return s.fromLanes(func(q int) (x vreg, at mode) {
				at = rowAt(n*q + j)
				if rows.Count < n { // a short row is read in pieces, so as not to pass its end
					x = s.load(vmovd|wide, 0, at, 0)
				}
				if rows.Count == 3 {
					x = s.load(vpinsrd, 2, at.plus(8), x)
				}
				return x, at
			})
		})
		for i, column := range s.transpose(r)[:rows.Count] {
			columns[i*parts+part] = column
		}
	}
	return columns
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
	rows := v.Rows()
	n := cellsPerLane(rows)
	perPart := n * s.width / 4
	for part := range s.Func.Lanes / perPart {
		r := isel.Each(n, func(i int) vreg { return s.Parts(v.Args[1+min(i, rows.Count-1)])[part] })
		at := m.plus(part * perPart * int(rows.Stride))
		switch {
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
			r = s.transpose(r)
			for i := range perPart {
				s.writeRow(at.plus(i*int(rows.Stride)), rows.Count*16/n, r[i%n], i/n)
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
