package specialise

import (
	"math"
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// Go's int has 64 bits, and half as many of those fit in a register. But its values
// follow from arguments, lengths and ids that are nearly always small. So code is made
// for launches in which each of those has at most so many bits.

// A Quantity is a number that a launch gives.
type Quantity struct {
	Op     ir.Op // OpArg, OpGlobalSize, OpRegionLen, or OpLoad for a field of a struct that is passed by value
	Index  int   // the word, dimension or region
	Offset int64 // of the field
}

// The numbers of bits that are no plain count.
const (
	Signed = 32 // it fits an I32
	Any    = 64
)

// Magnitudes has the bits that a kernel's quantities have needed. They only grow, and
// soon by large steps, so a kernel is compiled a few times at most on their account.
type Magnitudes struct {
	Quantities []Quantity
	Bits       []uint64
	growths    int
	operands   int // the first quantities are I32s that meet bytes or shorts
}

// QuantityOf returns the one that v is, if it is any.
func QuantityOf(f *ir.Func, v *ir.Value) (q Quantity, ok bool) {
	switch {
	case v.Op == ir.OpArg:
		return Quantity{Op: v.Op, Index: int(v.Aux)}, v.Type.IsInt()
	case v.Type != ir.I64 || len(f.Sites) == 0:
	case v.Op == ir.OpRegionLen && v.Args[0].IsConst():
		r := &f.Regions[v.Args[0].Aux]
		return Quantity{Op: v.Op, Index: int(v.Args[0].Aux)}, r.Origin == ir.Argument && r.Space == lang.Global
	case v.Op == ir.OpLoad && f.InSpace(v, lang.Constant) && v.Args[1].IsConst():
		return Quantity{v.Op, int(v.Args[0].Aux), v.Args[1].Int()}, f.RegionOf(v).Origin == ir.Argument
	}
	return q, false
}

// MagnitudesOf finds the quantities of a kernel. One that has no checks has only operands.
func MagnitudesOf(f *ir.Func) (m Magnitudes) {
	m.Quantities = operandsOf(f)
	m.operands = len(m.Quantities)
	for d := 0; d < 3 && len(f.Sites) > 0; d++ {
		m.Quantities = append(m.Quantities, Quantity{Op: ir.OpGlobalSize, Index: d})
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if q, ok := QuantityOf(f, v); ok && v.Type == ir.I64 && len(f.Sites) > 0 {
				m.Quantities = append(m.Quantities, q)
			}
		}
	}
	m.Bits = make([]uint64, len(m.Quantities))
	return m
}

// Admit makes room for the quantities of l.
func (m *Magnitudes) Admit(l *launch.Launch) {
	const fewest, roomy, closeFits = 8, 30, 3
	grown := false
	for i, q := range m.Quantities {
		x := q.In(l)
		if i < m.operands {
			need := operandBits(int32(x))
			grown, m.Bits[i] = grown || need > m.Bits[i], max(m.Bits[i], need)
			continue
		}
		need := uint64(bits.Len64(uint64(x)))
		if x < 0 && x >= math.MinInt32 {
			need = Signed
		} else if need >= Signed {
			need = Any
		}
		if need <= m.Bits[i] && m.Bits[i] != 0 {
			continue
		}
		grown, m.Bits[i] = true, max(need, min(need+1, roomy), fewest)
		if q.Op == ir.OpRegionLen { // they are seldom multiplied
			m.Bits[i] = max(need, roomy)
		}
	}
	if !grown {
		return
	}
	m.growths++
	for i := 0; i < len(m.Bits) && m.growths > closeFits; i++ {
		m.Bits[i] = max(m.Bits[i], roomy)
		if i < m.operands {
			m.Bits[i] = Signed
		}
	}
}

// In returns the value that l gives q.
func (q Quantity) In(l *launch.Launch) int64 {
	switch q.Op {
	case ir.OpArg:
		return int64(l.Words[q.Index])
	case ir.OpGlobalSize:
		return l.Global[q.Index]
	}
	data := l.Regions[q.Index].Data
	switch {
	case q.Op == ir.OpRegionLen:
		return int64(len(data))
	case q.Offset < 0 || q.Offset > int64(len(data))-8: // no struct has such a field
		return math.MinInt64
	}
	return int64(ir.B64.Load(data[q.Offset:]))
}
