package jit

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// key is a spmd.Spec in a form that is quick to make and compare.
type key struct {
	fixed fixedKey
	// For each steering word whether it is fixed, and its value; then each local
	// argument's size; then the regions that are odd.
	rest []uint64
}

type fixedKey struct {
	local                                   [3]int64
	extents                                 [3]spmd.Extent
	dims                                    int
	ragged, large, offset, lenient, aliased bool
	bulky, huge                             bool
	shared                                  uint64 // a bit for each tally that the cores have shares of
}

// The sizes of arguments beyond which they outgrow the cores' own caches, and
// beyond which output is unlikely to be in any cache when it is next wanted.
const (
	bulkyBytes = 6 << 20
	hugeBytes  = 48 << 20
)

// describe fills into with the key of l.
func (k *kernel) describe(l *launch.Launch, into *key) *key {
	f := fixedKey{dims: l.Dims, lenient: l.Lenient}
	items := l.Global[0] * l.Global[1] * l.Global[2]
	for d, size := range l.Global[:l.Dims] {
		f.large = f.large || size > spmd.SmallSize || uint64(l.Offset[d]) >= spmd.SmallOffset
		f.offset = f.offset || l.Offset[d] != 0
		if !k.traits.Grouped {
			// A small grid takes fewer lanes, to keep them and the cores busy.
			most := min(size+size/2, max(items/(4*k.cores), 8), spmd.MaxLanes)
			if items <= k.cores {
				most = 1
			}
			lanes := 1 << (bits.Len64(uint64(most)) - 1)
			f.extents[d] = spmd.Extent{Lanes: lanes, Even: size%int64(lanes) == 0}
		}
	}
	if k.traits.Grouped || k.traits.UsesGroups {
		f.local = l.Local
		f.ragged = l.Global[0]%l.Local[0]|l.Global[1]%l.Local[1]|l.Global[2]%l.Local[2] != 0
	}
	rest := into.rest[:0]
	for i := range k.words {
		if w := &k.words[i]; w.fix(l.Words[w.index]) {
			rest = append(rest, 1, l.Words[w.index])
		} else {
			rest = append(rest, 0, 0)
		}
	}
	for _, r := range k.locals {
		rest = append(rest, uint64(l.Regions[r].Size))
	}
	var total int64
	for i, r := range k.outside {
		m := &l.Regions[r]
		size := int64(len(m.Data))
		if total += size; size > 0 && size < 4 || size > spmd.SmallRegion {
			rest = append(rest, uint64(r))
		}
		for _, other := range k.outside[:min(i, len(k.f.Params))] {
			f.aliased = f.aliased || overlap(m.Data, l.Regions[other].Data)
		}
	}
	for i := range k.tallies {
		if !f.aliased && k.worthSharing(&k.tallies[i], l) {
			f.shared |= 1 << i
		}
	}
	f.bulky, f.huge = total > bulkyBytes, total > hugeBytes
	into.fixed, into.rest = f, rest
	return into
}

func addressOf(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func overlap(a, b []byte) bool {
	return max(addressOf(a), addressOf(b)) < min(addressOf(a)+uint64(len(a)), addressOf(b)+uint64(len(b)))
}

func (y *key) spec(k *kernel) *spmd.Spec {
	f, rest := y.fixed, y.rest
	s := &spmd.Spec{Dims: f.dims, Local: f.local, Ragged: f.ragged, Large: f.large, Offset: f.offset, Extents: f.extents,
		Lenient: f.lenient, Aliased: f.aliased, Bulky: f.bulky, Huge: f.huge,
		Words: map[int]uint64{}, Regions: make([]spmd.RegionSpec, len(k.f.Regions))}
	for _, w := range k.words {
		if rest[0] != 0 {
			s.Words[w.index] = rest[1]
		}
		rest = rest[2:]
	}
	for _, r := range k.locals {
		s.Regions[r].Size, rest = int64(rest[0]), rest[1:]
	}
	for _, r := range rest {
		s.Regions[r].Odd = true
	}
	for i, t := range k.tallies {
		s.Regions[t.Region].Own = f.shared>>i&1 != 0
	}
	return s
}

// steeringWord is an integer argument that is worth making a constant: a
// divisor, or a small bound of a loop. One that keeps changing is given up,
// so a kernel is compiled a few times at most on its account.
type steeringWord struct {
	index   int
	divides bool
	seen    []uint64
}

const (
	maxValues     = 3
	maxSmallBound = 32
)

// fix reports whether to specialise to the value x.
func (w *steeringWord) fix(x uint64) bool {
	if len(w.seen) > maxValues || !w.divides && x > maxSmallBound {
		return false
	}
	if !slices.Contains(w.seen, x) {
		w.seen = append(w.seen, x)
	}
	return len(w.seen) <= maxValues
}

// steeringWords follows the exits of loops and divisors back to arguments.
// It prunes f.
func steeringWords(f *ir.Func) (words []steeringWord) {
	const exits, divides = 1, 2
	marks := make([]uint8, f.NumValues())
	var mark func(v *ir.Value, role uint8)
	mark = func(v *ir.Value, role uint8) {
		if marks[v.ID] >= role || v.Type.IsFloat() || !v.Op.Pure() && v.Op != ir.OpPhi {
			return
		}
		marks[v.ID] = role
		for _, x := range v.Args {
			mark(x, role)
		}
	}
	nest := f.Loops()
	for _, b := range f.Blocks {
		if b.Cond != nil && (nest.Left(b, b.Succs[0]) != nil || nest.Left(b, b.Succs[1]) != nil) {
			mark(b.Cond, exits)
		}
		for _, v := range b.Values {
			if v.Op >= ir.OpDivS && v.Op <= ir.OpRemU {
				mark(v.Args[1], divides)
			}
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpArg && marks[v.ID] != 0 {
				words = append(words, steeringWord{index: int(v.Aux), divides: marks[v.ID] == divides})
			}
		}
	}
	return words
}
