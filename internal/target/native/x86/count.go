package x86

import (
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

const vpopcnt = v38 | 0x55 // AVX-512's VPOPCNTDQ; wide for 64 bits

// Without that instruction, a table gives the bits that are set in each byte. A run of
// sums adds those as bytes, and only its last adds up the bytes of each lane.

// mostCounts is how many counts of a byte's bits fit in a byte.
const mostCounts = 255 / 8

// tally is a value as a sum of such counts, and of something else.
type tally struct {
	rest, bytes []vreg // the first may be nil
	counts      int
	of          ir.Type // the lanes that were counted, which may be wider than the value's
}

func (s *selector) popcount(v *ir.Value) []vreg {
	xs := s.Parts(v.Args[0])
	if s.level == AVX512 && cpu.X86.HasAVX512VPOPCNTDQ {
		return isel.Each(len(xs), func(i int) vreg { return s.unary(vpopcnt|sizeOf(v.Type), 0, xs[i]) })
	}
	table := s.Table(ir.I32, func(word int) uint64 { return 0x02010100 + 0x01010101*uint64(bits.OnesCount(uint(word%4))) })
	lookUp := func(x vreg) vreg {
		return s.binary(vpshufb, 0, table, s.symmetric(vpand, x, s.Constant(ir.I32.Vector(), 0x0f0f0f0f)))
	}
	bytes := isel.Each(len(xs), func(i int) vreg {
		return s.symmetric(lanewise[ir.OpAdd][0], lookUp(xs[i]), lookUp(s.shiftBy(ir.OpShrU, ir.I32, xs[i], 4)))
	})
	return s.total(v, &tally{bytes: bytes, counts: 1, of: v.Type})
}

// tallyOf returns the tally that the vector v is, or nil.
func (s *selector) tallyOf(v *ir.Value) *tally {
	if v.Block != s.Block || s.uses[v.ID] != 1 {
		return nil
	}
	if v.Op == ir.OpTrunc && v.Args[0].Op == ir.OpPopcount {
		return s.tallyOf(v.Args[0])
	}
	if l := s.values[v.ID]; l != nil {
		return l.tally
	}
	return nil
}

// addCounts lowers the sum v if it adds to a tally, and otherwise returns nil.
func (s *selector) addCounts(v *ir.Value) []vreg {
	other := v.Args[0]
	x, y := s.tallyOf(other), s.tallyOf(v.Args[1])
	if y == nil || y.rest != nil {
		x, y, other = y, x, v.Args[1]
	}
	if y == nil || y.rest != nil {
		return nil
	}
	sum := &tally{rest: s.Parts(other), bytes: y.bytes, counts: y.counts, of: y.of}
	if x != nil && x.of == y.of && x.counts+y.counts <= mostCounts {
		sum.rest, sum.counts = x.rest, x.counts+y.counts
		sum.bytes = isel.Each(len(y.bytes), func(i int) vreg { return s.symmetric(lanewise[ir.OpAdd][0], x.bytes[i], y.bytes[i]) })
	}
	return s.total(v, sum)
}

// total notes that v is t, and returns its parts.
func (s *selector) total(v *ir.Value, t *tally) []vreg {
	s.optional(v).tally = t
	words := ir.I32.Vector()
	lanes := func(i int) vreg {
		if t.of.Wide() {
			return s.symmetric(packings[ir.PackedDistance][ir.U8], t.bytes[i], s.Constant(words, 0))
		}
		pairs := s.binary(packings[ir.PackedPairs][ir.U8], 0, t.bytes[i], s.Constant(words, 0x01010101))
		return s.symmetric(packings[ir.PackedDot][ir.S16], pairs, s.Constant(words, 0x00010001))
	}
	return isel.Each(s.Count(v.Type), func(i int) (sum vreg) {
		if t.of == v.Type {
			sum = lanes(i)
		} else {
			sum = s.lowWords(lanes(2*i), lanes(2*i+1))
		}
		if t.rest == nil {
			return sum
		}
		return s.symmetric(lanewise[ir.OpAdd].of(v.Type), t.rest[i], sum)
	})
}
