package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/regalloc"
)

// mode is an addressing mode. With no base, the base is the frame.
type mode struct {
	base, index vreg
	scale       uint8
	disp        int32
}

// mode folds what it can of the computation of an address. With bare set, it
// leaves the index free.
func (s *selector) mode(address *ir.Value, bare bool) (m mode) {
	const reach = 1 << 30 // leaves room for the parts of a vector
	m.scale = 1
	if address.HasImm(ir.OpAdd) && address.Args[1].Aux+reach < 2*reach {
		address, m.disp = address.Args[0], int32(address.Args[1].Int())
	}
	if address.Op == ir.OpAdd && !bare {
		base, index := address.Args[0], address.Args[1]
		if index.Op == ir.OpFrame || base.Op == ir.OpShl {
			base, index = index, base
		}
		if base.Op == ir.OpFrame || s.near(address) {
			if index.HasImm(ir.OpShl) && index.Args[1].Aux <= 3 && s.near(index) {
				index, m.scale = index.Args[0], 1<<index.Args[1].Aux
			}
			address, m.index = base, s.one(index)
		}
	}
	if address.Op != ir.OpFrame {
		m.base = s.one(address)
	}
	return m
}

func (m mode) plus(n int) mode {
	m.disp += int32(n)
	return m
}

func (m mode) op(f form, code opcode, imm int64) op {
	return op{form: f, code: code, imm: imm, scale: m.scale, disp: m.disp}
}

// load reads from m, into a copy of the vector register into if that is given.
func (s *selector) load(code opcode, imm int64, m mode, into vreg) vreg {
	return s.emit(regalloc.Vector, m.op(formLoad, code, imm), 0, m.base, m.index, into)
}

func (s *selector) store(code opcode, imm int64, m mode, x, mask vreg) {
	s.effect(instr{Op: m.op(formStore, code, imm), In: [4]vreg{m.base, m.index, x, mask}})
}

func (s *selector) access(v *ir.Value) []vreg {
	m := s.mode(v.Args[0], v.Op == ir.OpGather || v.Op == ir.OpReadRows && v.Rows().Indexed)
	switch v.Op {
	case ir.OpRead:
		return s.read(v, m)
	case ir.OpWrite:
		s.write(v, m, v.Args[1])
	case ir.OpUpdate:
		code := map[ir.AtomicOp]opcode{ir.AtomicAdd: xadd, ir.AtomicXchg: xchg, ir.AtomicCmpXchg: cmpxchg}[v.AtomicOp()]
		return []vreg{s.general(m.op(formExchange, code|sizeOf(v.Type), 0), regalloc.Effect, m.base, m.index, s.one(v.Args[1]), s.one(v.Args[len(v.Args)-1]))}
	case ir.OpGather:
		return s.gather(v, m)
	case ir.OpReadRows:
		return s.readRows(v, m)
	case ir.OpWriteRows:
		s.writeRows(v, m)
	}
	return nil
}

// partSize returns the bytes of memory that one part of a vector of cells takes.
func (s *selector) partSize(c ir.Cell) int { return s.width * int(min(c.Size(), 4)) }

func (s *selector) read(v *ir.Value, m mode) []vreg {
	return s.each(s.count(v.Type), func(i int) vreg {
		switch {
		case v.Type.IsVector():
			return s.load(vpmovx[v.Cell()], 0, m.plus(i*s.partSize(v.Cell())), 0)
		case v.Type.IsFloat():
			return s.load(vbroadcast.of(v.Type), 0, m, 0)
		}
		return s.general(m.op(formLoad, generalLoads[v.Cell()], 0), 0, m.base, m.index)
	})
}

func (s *selector) write(v *ir.Value, m mode, x *ir.Value) {
	cell := v.Cell()
	for i, part := range s.parts(x) {
		at := m.plus(i * s.partSize(cell))
		switch {
		case x.Type.IsFloat() && !x.Type.IsVector():
			s.store(vmovdStore|sizeOf(x.Type), 0, m, part, 0)
		case !x.Type.IsVector():
			s.store(generalStores[cell], 0, m, part, 0)
		case cell < ir.B32:
			s.writeNarrow(at, cell.Size(), part)
		case len(v.Args) == 2:
			s.store(storeFor(v), 0, at, part, 0)
		case s.level == AVX512:
			s.store(floats(0x11).of(x.Type), 0, at, part, s.maskFor(x.Type, v.Args[2])[i])
		default:
			s.store(vmaskmov.of(x.Type), 0, at, part, s.maskFor(x.Type, v.Args[2])[i])
		}
	}
}

func storeFor(v *ir.Value) opcode {
	if v.Flags&ir.Stream != 0 {
		return vmovntps
	}
	return vmovupsStore
}

// writeNarrow stores the low one or two bytes of each lane of a part.
func (s *selector) writeNarrow(m mode, size int64, part vreg) {
	switch {
	case s.level == AVX512 && size == 1:
		s.store(vpmovdb, 0, m, part, 0)
	case s.level == AVX512:
		s.store(vpmovdw, 0, m, part, 0)
	case size == 1:
		packed := s.binary(vpshufb, 0, part, s.constant(ir.I32.Vector(), 0x0c080400))
		s.store(vmovdStore|wide, 0, m, s.binary(vpermd, 0, s.constant(ir.I64.Vector(), 4<<32), packed), 0)
	default:
		packed := s.binary(vpshufb, 0, part, s.constant(ir.I64.Vector(), 0x0d0c090805040100))
		s.store(vmovupsStore|xmm, 0, m, s.unary(vpermq, 0x08, packed), 0)
	}
}

func (s *selector) gather(v *ir.Value, m mode) []vreg {
	offsets, masks := s.parts(v.Args[1]), s.maskFor(v.Type, v.Args[2])
	return s.each(len(masks), func(i int) vreg {
		c := instr{Op: m.op(formGather, vgather.of(v.Type), 0), Traits: regalloc.Distinct | third, Pos: s.Pos, In: [4]vreg{m.base, 0, masks[i]}}
		if v.Type.Wide() {
			c.In[1] = s.half(offsets, i)
		} else {
			c.In[1] = offsets[i]
		}
		c.Out, c.Temp = s.Out.NewReg(regalloc.Loc{Class: regalloc.Vector}), s.Out.NewReg(regalloc.Loc{Class: s.class(boolVector)})
		s.Code = append(s.Code, c)
		return c.Out
	})
}

// transpose swaps rows and columns in each 128-bit lane of four registers.
func (s *selector) transpose(r [4]vreg) [4]vreg {
	low01, low23 := s.binary(vunpcklps, 0, r[0], r[1]), s.binary(vunpcklps, 0, r[2], r[3])
	high01, high23 := s.binary(vunpckhps, 0, r[0], r[1]), s.binary(vunpckhps, 0, r[2], r[3])
	return [4]vreg{
		s.binary(vunpcklpd, 0, low01, low23), s.binary(vunpckhpd, 0, low01, low23),
		s.binary(vunpcklpd, 0, high01, high23), s.binary(vunpckhpd, 0, high01, high23),
	}
}

// readRows loads the row of lane 4q+j into the 128-bit lane q of register j,
// and transposes. It returns the parts of each word in turn.
func (s *selector) readRows(v *ir.Value, m mode) []vreg {
	rows, n := v.Rows(), s.count(ir.I32.Vector())
	rowAt := func(lane int) mode {
		if !rows.Indexed {
			return m.plus(lane * int(rows.Stride))
		}
		list := s.mode(v.Args[1], false).plus(4 * lane)
		return mode{m.base, s.general(list.op(formLoad, mov, 0), 0, list.base, list.index), 1, m.disp}
	}
	row := func(at mode) vreg {
		switch rows.Words {
		case 2:
			return s.load(vmovd|wide, 0, at, 0)
		case 3:
			return s.load(vpinsrd, 2, at.plus(8), s.load(vmovd|wide, 0, at, 0))
		}
		return s.load(vmovups|xmm, 0, at, 0)
	}
	words := make([]vreg, rows.Words*n)
	for part := range n {
		var r [4]vreg
		for j := range r {
			r[j] = row(rowAt(part*s.width + j))
			for q := 1; q < s.width/4; q++ {
				if at := rowAt(part*s.width + 4*q + j); rows.Words == 4 {
					r[j] = s.load(vinsertLane, int64(q), at, r[j])
				} else {
					r[j] = s.binary(vinsertLane, int64(q), r[j], row(at))
				}
			}
		}
		r = s.transpose(r)
		for w := range rows.Words {
			words[w*n+part] = r[w]
		}
	}
	return words
}

func (s *selector) writeRows(v *ir.Value, m mode) {
	rows := v.Rows()
	for part := range s.count(ir.I32.Vector()) {
		var r [4]vreg
		for w := range r {
			r[w] = s.parts(v.Args[1+min(w, rows.Words-1)])[part]
		}
		at := m.plus(part * s.width * int(rows.Stride))
		if r = s.transpose(r); rows.Words == 4 && rows.Stride == 16 {
			for j, x := range s.inOrder(r) {
				s.store(storeFor(v), 0, at.plus(4*j*s.width), x, 0)
			}
			continue
		}
		for lane := range s.width {
			s.writeRow(at.plus(lane*int(rows.Stride)), rows.Words, r[lane%4], int64(lane/4))
		}
	}
}

// inOrder turns registers that hold row 4q+j in lane q of register j into ones
// that hold the rows in order.
func (s *selector) inOrder(r [4]vreg) [4]vreg {
	if s.level == AVX2 {
		return [4]vreg{
			s.binary(vinsertLane, 1, r[0], r[1]), s.binary(vinsertLane, 1, r[2], r[3]),
			s.binary(vperm2f128, 0x31, r[0], r[1]), s.binary(vperm2f128, 0x31, r[2], r[3]),
		}
	}
	low01, low23 := s.binary(vshuff32x4, 0x44, r[0], r[1]), s.binary(vshuff32x4, 0x44, r[2], r[3])
	high01, high23 := s.binary(vshuff32x4, 0xee, r[0], r[1]), s.binary(vshuff32x4, 0xee, r[2], r[3])
	return [4]vreg{
		s.binary(vshuff32x4, 0x88, low01, low23), s.binary(vshuff32x4, 0xdd, low01, low23),
		s.binary(vshuff32x4, 0x88, high01, high23), s.binary(vshuff32x4, 0xdd, high01, high23),
	}
}

// writeRow stores the first words of the 128-bit lane q of x.
func (s *selector) writeRow(at mode, words int, x vreg, q int64) {
	switch {
	case words == 4 && q == 0:
		s.store(vmovupsStore|xmm, 0, at, x, 0)
		return
	case words == 4:
		s.store(vextractLane, q, at, x, 0)
		return
	case q > 0:
		x = s.emit(regalloc.Vector, opOf(formExtract, vextractLane).with(q), 0, x)
	}
	s.store(vmovdStore|wide, 0, at, x, 0)
	if words == 3 {
		s.store(vpextrd, 2, at.plus(8), x, 0)
	}
}
