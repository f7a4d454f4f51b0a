package jit

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// key is a spmd.Spec in a form that is quick to make and compare.
type key struct {
	kind   spmd.Kind
	shared uint64 // a bit for each tally that the cores have shares of
	lost   int    // see specialise.Args
	// Whether floats are reordered; for each steering word whether it is fixed, and its value; then the bits of
	// each quantity; then for each local argument whether its size is fixed, and that
	// or its room; then the regions that are odd.
	rest []uint64
}

// The sizes of arguments beyond which they outgrow the cores' own caches, and
// beyond which output is unlikely to be in any cache when it is next wanted.
const (
	bulkyBytes = 6 << 20
	hugeBytes  = 48 << 20
)

// With so many bytes for each work-item, a sum along its row outweighs adding up the lanes.
const longRowBytes = 512

// describe fills into with the key of l. A general key fixes no number, and tells only
// what the code has to know or gains much by, so there are few of those.
func (k *kernel) describe(l *launch.Launch, general bool, into *key) *key {
	kind, rest := k.gridKind(l, general), append(into.rest[:0], 0)
	for i := range k.words {
		if x := uint64(k.words[i].In(l)); !general && k.words[i].Fix(x) {
			rest = append(rest, 1, x)
		} else {
			rest = append(rest, 0, 0)
		}
	}
	k.sizes.Admit(l)
	rest = append(rest, k.sizes.Bits...)
	for i, r := range k.locals {
		if size := l.Regions[r].Size; !general && k.fixLocal(i, size) {
			rest = append(rest, 1, uint64(size))
		} else {
			rest = append(rest, 0, uint64(k.localRoom(i, size)))
		}
	}
	var total int64
	firstOdd := len(rest)
	for i, r := range k.outside {
		data := l.Regions[r].Data
		total += int64(len(data))
		tiny := 0 < len(data) && len(data) < 4
		if tiny || len(data) > spmd.SmallRegion {
			rest = append(rest, uint64(r))
		}
		for _, other := range k.outside[:min(i, len(k.f.Params))] { // only arguments can overlap
			kind.Aliased = kind.Aliased || overlap(data, l.Regions[other].Data)
		}
	}
	if general && len(rest) > firstOdd { // one odd region makes all odd
		rest = rest[:firstOdd]
		for _, r := range k.outside {
			rest = append(rest, uint64(r))
		}
	}
	kind.Bulky, kind.Huge = total > bulkyBytes || k.Eager, total > hugeBytes && !general
	kind.LongRows = total == 0 || total/longRowBytes >= l.Global[0]*l.Global[1]*l.Global[2] // a listing has no data
	if kind.LongRows && k.f.Reorder {                                                       // it then decides the results
		rest[0] = 1
	}
	*into = key{kind: kind, lost: k.lost, rest: rest}
	for i := range k.tallies {
		if !kind.Aliased && k.worthSharing(&k.tallies[i], l) {
			into.shared |= 1 << i
		}
	}
	if general && bits.OnesCount64(into.shared) < len(k.tallies) {
		into.shared = 0
	}
	return into
}

// gridKind returns what the kind of l owes to anything but its arguments.
func (k *kernel) gridKind(l *launch.Launch, general bool) spmd.Kind {
	kind := spmd.Kind{Grid: specialise.Grid{Dims: l.Dims, Offset: general}, Lenient: l.Lenient}
	items := l.Global[0] * l.Global[1] * l.Global[2]
	for d, size := range l.Global[:l.Dims] {
		kind.Large = kind.Large || size > spmd.SmallSize || uint64(l.Offset[d]) >= spmd.SmallOffset
		kind.Offset = kind.Offset || l.Offset[d] != 0
		if !k.traits.Grouped {
			// A small grid takes fewer lanes, to keep them and the cores busy.
			most := min(size+size/2, max(items/(4*k.cores), 8), spmd.MaxLanes)
			switch {
			case items <= k.cores, general && most < 8:
				most = 1
			case general:
				most = spmd.MaxLanes
			}
			kind.Lanes[d] = 1 << (bits.Len64(uint64(most)) - 1)
			kind.Even[d] = !general && size%int64(kind.Lanes[d]) == 0
		}
	}
	switch {
	case !k.traits.Grouped && !k.traits.UsesGroups:
	case general || !k.fixGroup(l.Local):
		kind.Room, kind.Ragged = k.groupRoom(l.Local), true
	default:
		kind.Local = l.Local
		kind.Ragged = l.Global[0]%l.Local[0]|l.Global[1]%l.Local[1]|l.Global[2]%l.Local[2] != 0
	}
	return kind
}

func addressOf(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func overlap(a, b []byte) bool {
	return max(addressOf(a), addressOf(b)) < min(addressOf(a)+uint64(len(a)), addressOf(b)+uint64(len(b)))
}

func (y *key) equal(z *key) bool {
	kind := y.kind
	kind.LongRows = z.kind.LongRows // a first guess is worth no new code
	return kind == z.kind && y.shared == z.shared && y.lost == z.lost && slices.Equal(y.rest, z.rest)
}

func (y *key) spec(k *kernel) *spmd.Spec {
	n, rest := len(k.f.Regions), y.rest[1:]
	s := &spmd.Spec{Kind: y.kind, Odd: make([]bool, n), Own: make([]bool, n)}
	s.Words, s.LocalSizes, s.LocalRooms = map[specialise.Quantity]uint64{}, map[int]int64{}, map[int]int64{}
	for _, w := range k.words {
		if rest[0] != 0 {
			s.Words[w.Quantity] = rest[1]
		}
		rest = rest[2:]
	}
	s.Bits, s.Lost = map[specialise.Quantity]int{}, y.lost
	for _, q := range k.sizes.Quantities {
		s.Bits[q], rest = int(rest[0]), rest[1:]
	}
	for _, r := range k.locals {
		if rest[0] != 0 {
			s.LocalSizes[r] = int64(rest[1])
		} else {
			s.LocalRooms[r] = int64(rest[1])
		}
		rest = rest[2:]
	}
	for _, r := range rest {
		s.Odd[r] = true
	}
	for i, t := range k.tallies {
		s.Own[t.Region] = y.shared>>i&1 != 0
	}
	return s
}
