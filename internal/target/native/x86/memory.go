package x86

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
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
		if base.Op == ir.OpFrame || s.Near(address) {
			if isScale(index) && s.Near(index) {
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

//go:noinline
func (m mode) plus(n int) mode {
	m.disp += int32(n)
	return m
}

func (m mode) op(f form, code opcode, imm int64) op {
	return op{form: f, code: code, imm: imm, scale: m.scale, disp: m.disp}
}

// load reads from m, into a copy of the vector register into if that is given.
func (s *selector) load(code opcode, imm int64, m mode, into vreg) vreg {
	return s.Emit(regalloc.Vector, m.op(formLoad, code, imm), 0, m.base, m.index, into)
}

//go:noinline
func (s *selector) store(code opcode, imm int64, m mode, x, mask vreg) {
	s.Effect(instr{Op: m.op(formStore, code, imm), In: [4]vreg{m.base, m.index, x, mask}})
}

func (s *selector) access(v *ir.Value) []vreg {
	m := s.mode(v.Args[0], v.Op == ir.OpGather || v.Op == ir.OpReadRows && v.Rows().Indexed || v.Pitch() != nil)
	switch v.Op {
	case ir.OpRead:
		return s.read(v, m)
	case ir.OpWrite:
		s.write(v, m, v.Args[1])
	case ir.OpUpdate:
		code := [...]opcode{ir.AtomicAdd: xadd, ir.AtomicXchg: xchg, ir.AtomicCmpXchg: cmpxchg}[v.AtomicOp()]
		return []vreg{s.general(m.op(formExchange, code|sizeOf(v.Type), 0), regalloc.Effect, m.base, m.index, s.one(v.Args[1]), s.one(v.Last()))}
	case ir.OpGather:
		return s.gather(v, m)
	case ir.OpPermute:
		table, indices := s.load(vmovups, 0, m, 0), s.Parts(v.Args[1])
		return isel.Each(len(indices), func(i int) vreg { return s.binary(vpermd, 0, indices[i], table) })
	case ir.OpReadRows:
		return s.readRows(v, m)
	case ir.OpReadRuns:
		return s.readRuns(v)
	case ir.OpWriteRuns:
		s.writeRuns(v)
	case ir.OpWriteRows:
		s.writeRows(v, m)
	}
	return nil
}

// partSize returns the bytes of memory that one part of a vector of cells takes.
func (s *selector) partSize(c ir.Cell) int { return s.width * int(min(c.Size(), 4)) }

func (s *selector) read(v *ir.Value, m mode) []vreg {
	return isel.Each(s.Count(v.Type), func(i int) vreg {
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
	if s.updatesInPlace(v, x) {
		s.Effect(instr{Op: m.op(formUpdate, add|sizeOf(x.Type), x.Args[1].Int()), In: [4]vreg{m.base, m.index}})
		return
	}
	bytesFillRegisters := x.Type.IsVector() && cell.Size() == 1 && len(s.Parts(x))%4 == 0
	if s.level == AVX2 && bytesFillRegisters {
		s.writeBytes(m, s.Parts(x))
		return
	}
	for i, part := range s.Parts(x) {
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

// updatesInPlace reports whether v writes back what was just read, plus a constant.
func (s *selector) updatesInPlace(v, x *ir.Value) bool {
	wholeSum := !x.Type.IsVector() && x.Op == ir.OpAdd && v.Cell() >= ir.B32
	if !wholeSum || len(s.Before) < 2 {
		return false
	}
	_, small := immediate(x.Args[1])
	read := x.Args[0]
	return small && read.Op == ir.OpRead && slices.Equal(s.Before[len(s.Before)-2:], []*ir.Value{read, x}) &&
		read.Args[0] == v.Args[0] && read.Aux == v.Aux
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
		packed := s.binary(vpshufb, 0, part, s.Constant(ir.I32.Vector(), 0x0c080400))
		s.store(vmovdStore|wide, 0, m, s.binary(vpermd, 0, s.Constant(ir.I64.Vector(), 4<<32), packed), 0)
	default:
		packed := s.binary(vpshufb, 0, part, s.Constant(ir.I64.Vector(), 0x0d0c090805040100))
		s.store(vmovupsStore|xmm, 0, m, s.unary(vpermq, 0x08, packed), 0)
	}
}

// writeBytes stores the low byte of each lane, a whole register for four parts.
func (s *selector) writeBytes(m mode, parts []vreg) {
	const lowBytes, zeros = 0x0c080400, 0x80808080
	for i := 0; i < len(parts); i += 4 {
		words := isel.Each(4, func(j int) vreg {
			return s.binary(vpshufb, 0, parts[i+j], s.Table(ir.I32, func(lane int) uint64 {
				if lane%4 == j {
					return lowBytes
				}
				return zeros
			}))
		})
		all := s.symmetric(vpor, s.symmetric(vpor, words[0], words[1]), s.symmetric(vpor, words[2], words[3]))
		order := s.Table(ir.I32, func(lane int) uint64 { return uint64(lane/2 + lane%2*4) })
		s.store(vmovupsStore, 0, m.plus(8*i), s.binary(vpermd, 0, order, all), 0)
	}
}

func (s *selector) gather(v *ir.Value, m mode) []vreg {
	offsets, masks := s.Parts(v.Args[1]), s.maskFor(v.Type, v.Args[2])
	return isel.Each(len(masks), func(i int) vreg {
		c := instr{Op: m.op(formGather, vgather.of(v.Type), 0), Traits: regalloc.Distinct | third, Pos: s.Pos, In: [4]vreg{m.base, 0, masks[i]}}
		if v.Type.Wide() {
			c.In[1] = s.half(offsets, i)
		} else {
			c.In[1] = offsets[i]
		}
		c.Out, c.Temp = s.Out.NewReg(regalloc.Loc{Class: regalloc.Vector}), s.Out.NewReg(regalloc.Loc{Class: s.Class(boolVector)})
		s.Code = append(s.Code, c)
		return c.Out
	})
}
