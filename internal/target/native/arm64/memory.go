package arm64

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// mode is an addressing mode: a base, and either an offset or an index that is
// extended in some way.
type mode struct {
	base, index vreg
	extend      word
	offset      int64
}

// mode folds what it can of the computation of an address, at which n
// instructions move size bytes each.
func (s *selector) mode(address *ir.Value, size int64, n int) mode {
	if address.Op != ir.OpAdd {
		return mode{base: s.one(address)}
	}
	base, index := address.Args[0], address.Args[1]
	if index.IsConst() {
		offset := index.Int()
		fits := reaches(size, offset) && reaches(size, offset+int64(n-1)*size)
		pairs := offset%size == 0 && offset+int64(n)*size <= 64*vectorBytes
		pays := n <= 2 || pairs || !s.Near(address)
		if fits && pays {
			return mode{base: s.one(base), offset: offset}
		}
	} else if n == 1 && s.Near(address) {
		if index.Op == ir.OpFrame || s.folds(base) {
			base, index = index, base
		}
		t := s.term(index, func(shift int64) bool { return shift == int64(log2(size)) })
		if r := s.one(t.x); r != frame {
			return mode{base: s.one(base), index: r, extend: t.extend | when(t.shift != 0, scaledIndex)}
		}
	}
	if base.Op == ir.OpFrame && index.IsConst() && n <= 2 {
		return mode{offset: index.Int()}
	}
	return mode{base: s.one(address)}
}

// plus moves a mode that has no index.
func (m mode) plus(n int64) mode {
	m.offset += n
	return m
}

func (s *selector) load(code word, size int64, m mode) vreg {
	class := regalloc.Scalar
	if code&toVector != 0 {
		class = regalloc.Vector
	}
	if m.index != 0 {
		return s.Emit(class, op{code: indexed(access(code, size), m.extend)}, 0, m.base, m.index)
	}
	return s.Emit(class, op{form: formLoad, code: access(code, size), offset: m.offset}, 0, m.base)
}

func (s *selector) store(size int64, m mode, x vreg) {
	o := op{form: formStore, code: access(store|when(s.Out.Homes[x].Class == regalloc.Vector, toVector), size), offset: m.offset}
	if m.index != 0 {
		o.form, o.code = formStoreAt, indexed(o.code, m.extend)
	}
	s.Effect(instr{Op: o, In: [regalloc.MaxInputs]vreg{m.base, m.index, x}})
}

var atomics = map[ir.AtomicOp]word{ir.AtomicAdd: ldaddal, ir.AtomicXchg: swpal, ir.AtomicCmpXchg: casal}

func (s *selector) access(v *ir.Value) []vreg {
	switch address := v.Args[0]; v.Op {
	case ir.OpRead:
		parts := s.read(v, address)
		// Atomic loads are volatile reads, and later accesses must not pass them.
		if v.Flags&ir.Volatile != 0 && !inFrame(address) {
			s.Effect(instr{Op: op{code: dmbLoad}})
		}
		return parts
	case ir.OpWrite:
		s.write(v, address, v.Args[1])
	case ir.OpUpdate:
		o := op{form: formAtomic, code: atomics[v.AtomicOp()] | when(v.Type.Wide(), atomic64)}
		return []vreg{s.Emit(regalloc.Scalar, o, regalloc.Effect, s.one(address), s.one(v.Args[1]), s.one(v.Last()))}
	case ir.OpGather:
		return s.gather(v.Type, s.one(address), v.Args[1], v.Args[2])
	case ir.OpReadRows:
		return s.readRows(v)
	case ir.OpReadRuns:
		return s.readRuns(v)
	case ir.OpWriteRuns:
		s.writeRuns(v)
	case ir.OpWriteRows:
		s.writeRows(v)
	}
	return nil
}

// inFrame reports whether an address is plainly in the frame, which no other worker uses.
func inFrame(address *ir.Value) bool {
	const mostTerms = 8
	terms := []*ir.Value{address}
	for i := 0; i < len(terms) && i < mostTerms; i++ {
		if terms[i].Op == ir.OpAdd {
			terms = append(terms, terms[i].Args...)
		}
	}
	return slices.ContainsFunc(terms, func(v *ir.Value) bool { return v.Op == ir.OpFrame })
}

// span returns the mode of a vector of cells, and the size and number of its pieces.
func (s *selector) span(address *ir.Value, c ir.Cell) (m mode, size int64, n int) {
	size, n = min(c.Size()*int64(s.Func.Lanes), vectorBytes), s.registers(c.Size())
	return s.mode(address, size, n), size, n
}

func (s *selector) read(v, address *ir.Value) []vreg {
	cell := v.Cell()
	switch size := cell.Size(); {
	case v.Type.IsVector():
	case v.Type.IsFloat():
		s.firstLane[v] = s.load(load|toVector, size, s.mode(address, size, 1))
		return []vreg{s.spread(v.Type, s.firstLane[v], 0)}
	default:
		return []vreg{s.load(load|when(cell.Signed(), loadSigned), size, s.mode(address, size, 1))}
	}
	m, piece, n := s.span(address, cell)
	parts := isel.Each(n, func(i int) vreg { return s.load(load|toVector, piece, m.plus(int64(i)*piece)) })
	for size := cell.Size(); size < 4; size *= 2 {
		parts = s.widen(parts, size, cell.Signed())
	}
	return parts
}

func (s *selector) write(v, address, x *ir.Value) {
	cell, parts := v.Cell(), s.Parts(x)
	switch {
	case !x.Type.IsVector():
		s.store(cell.Size(), s.mode(address, cell.Size(), 1), parts[0])
		return
	case len(v.Args) > 2:
		s.writeMasked(cell.Size(), s.one(address), parts, v.Args[2])
		return
	}
	for size := int64(2); size >= cell.Size(); size /= 2 {
		parts = s.narrow(vuzp1, parts, size)
	}
	m, piece, _ := s.span(address, cell)
	for i, part := range parts {
		s.store(piece, m.plus(int64(i)*piece), part)
	}
}

// writeMasked stores every lane, and sends the idle ones to the sink. That
// takes no branches, which would follow the data.
func (s *selector) writeMasked(size int64, base vreg, parts []vreg, mask *ir.Value) {
	wide, perPart := ir.I64.Vector(), int(vectorBytes/size)
	masks, inverse := s.plainFor(wide, mask)
	sink := s.broadcast(wide, s.general(add|x64, frame, s.Constant(ir.I64, uint64(s.sink))))
	next, step := s.vector(vadd|double, s.broadcast(wide, base), s.Table(wide, func(i int) uint64 { return uint64(int64(i) * size) })), s.Constant(wide, uint64(2*size))
	for i, m := range masks {
		yes, no := next, sink
		if inverse {
			yes, no = no, yes
		}
		addresses := s.blend(m, yes, no)
		for lane := 2 * i; lane < 2*i+2; lane++ {
			at := int64(lane%perPart) * size
			code := storeLane | when(size == 8, 1<<10) | when(at >= 8, upper) | when(at%8 != 0, 1<<12)
			s.Effect(instr{Op: op{form: formStoreAt, code: code}, In: [regalloc.MaxInputs]vreg{s.laneOf(ir.I64, addresses, lane%2), 0, parts[lane/perPart]}})
		}
		next = s.vector(vadd|double, next, step)
	}
}
