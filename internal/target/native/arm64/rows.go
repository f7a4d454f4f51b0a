package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// transpose swaps the rows and columns of two registers of 64-bit lanes, or of
// four of 32-bit lanes.
func (s *selector) transpose(r []vreg) []vreg {
	if len(r) == 2 {
		return []vreg{s.vector(vzip1|double, r[0], r[1]), s.vector(vzip2|double, r[0], r[1])}
	}
	low := s.transpose([]vreg{s.vector(vzip1, r[0], r[1]), s.vector(vzip1, r[2], r[3])})
	return append(low, s.transpose([]vreg{s.vector(vzip2, r[0], r[1]), s.vector(vzip2, r[2], r[3])})...)
}

// columns returns the parts of each of the first count cells of the lanes' rows.
func (s *selector) columns(cell ir.Cell, count int, row func(lane int) vreg) []vreg {
	side := int(vectorBytes / max(cell.Size(), 4))
	n := s.Func.Lanes / side
	parts := make([]vreg, count*n)
	for part := range n {
		for i, x := range s.transpose(isel.Each(side, func(j int) vreg { return row(part*side + j) }))[:count] {
			parts[i*n+part] = x
		}
	}
	return parts
}

// gather lets idle lanes read at base or, if all are idle, in the frame.
func (s *selector) gather(t ir.Type, base vreg, offsets, mask *ir.Value) []vreg {
	cell, at := ir.CellOf(t), s.Parts(offsets)
	read := func(lane int) vreg {
		index := s.general(smov.lane(4, lane%4), at[lane/4])
		return s.load(load|toVector, cell.Size(), mode{base: base, index: index, extend: wholeIndex})
	}
	if mask.Is(1) {
		return s.columns(cell, 1, read)
	}
	c := s.testLanes(false, mask)
	c.Op.form = formSelect
	base = s.Emit(regalloc.Scalar, c.Op, 0, c.In[0], c.In[1], base, frame)
	at = s.apply(vand, at, s.Parts(mask))
	parts := s.columns(cell, 1, read)
	masks, inverse := s.plainFor(t, mask)
	return s.apply(vand|when(inverse, vbic), parts, masks)
}

// shuffle returns the bytes of x in the order that from gives.
func (s *selector) shuffle(x vreg, from func(i uint64) uint64) vreg {
	return s.vector(vtbl, x, s.Table(ir.I64, func(lane int) (order uint64) {
		for i := range uint64(8) {
			order |= from(8*uint64(lane)+i) << (8 * i)
		}
		return order
	}))
}

// rowFinder returns a function that says where the rows of v are. It must be asked in their order.
func (s *selector) rowFinder(v *ir.Value) func(lane int) mode {
	rows, m, reached := v.Rows(), mode{base: s.one(v.Args[0])}, 0
	return func(lane int) mode {
		if v.Pitch() == nil {
			return m.plus(int64(lane) * int64(rows.Stride))
		}
		for ; reached < lane; reached++ {
			m.base = s.general(add|x64, m.base, s.one(v.Last()))
		}
		return m
	}
}

func (s *selector) readRows(v *ir.Value) []vreg {
	rows, m := v.Rows(), mode{base: s.one(v.Args[0])}
	stride, size := int64(rows.Stride), int64(rows.Count)*rows.Cell.Size()
	if stride == 3 {
		return isel.Each(s.registers(4), func(i int) vreg {
			return s.shuffle(s.load(load|toVector, vectorBytes, m.plus(12*int64(i))), func(i uint64) uint64 { return i - i/4 })
		})
	}
	rowAt := s.rowFinder(v)
	return s.columns(rows.Cell, rows.Count, func(lane int) vreg {
		at := rowAt(lane)
		if rows.Indexed {
			list := s.mode(v.Args[1], 4, s.Func.Lanes)
			at = mode{base: m.base, index: s.load(load, 4, list.plus(4*int64(lane))), extend: signedIndex}
		}
		if size != 12 {
			return s.load(load|toVector, size, at)
		}
		if rows.Indexed {
			at = mode{base: s.general(add|x64|extended|at.extend, at.base, at.index)}
		}
		return s.vector(vzip1|double, s.load(load|toVector, 8, at), s.load(load|toVector, 4, at.plus(8)))
	})
}

func (s *selector) writeRows(v *ir.Value) {
	rows, rowAt := v.Rows(), s.rowFinder(v)
	stride, side := int64(rows.Stride), int(vectorBytes/rows.Cell.Size())
	for part, first := range s.Parts(v.Args[1]) {
		at := rowAt(part * side)
		if stride == 3 {
			s.writeRow(12, at, s.shuffle(first, func(i uint64) uint64 { return i + i/3 }))
			continue
		}
		cells := isel.Each(side, func(i int) vreg { return s.Parts(v.Args[1+min(i, rows.Count-1)])[part] })
		if side == 4 && rows.Count == 2 && stride == 8 {
			low, high := s.vector(vzip1, cells[0], cells[1]), s.vector(vzip2, cells[0], cells[1])
			s.store(vectorBytes, at, low)
			s.store(vectorBytes, at.plus(vectorBytes), high)
			continue
		}
		for lane, row := range s.transpose(cells) {
			s.writeRow(int64(rows.Count)*rows.Cell.Size(), rowAt(part*side+lane), row)
		}
	}
}

// writeRow stores the first size bytes of x.
func (s *selector) writeRow(size int64, at mode, x vreg) {
	if size != 12 {
		s.store(size, at, x)
		return
	}
	s.store(8, at, x)
	s.store(4, at.plus(8), s.spread(ir.I32, x, 2))
}
