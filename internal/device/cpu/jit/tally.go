package jit

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
)

const (
	maxTallies    = 64      // one for each bit of a word
	maxTallyBytes = 1 << 20 // about a core's own cache
	updatesInLoop = 32      // a guess, for each work-item
)

// worthSharing reports whether giving each core a copy of a tally saves more
// than the copies cost.
func (k *kernel) worthSharing(t *specialise.Tally, l *launch.Launch) bool {
	data, size := l.Regions[t.Region].Data, ir.CellOf(t.Type).Size()
	if len(data) == 0 || len(data) > maxTallyBytes || addressOf(data)%uint64(size) != 0 {
		return false
	}
	updates := float64(l.Global[0]) * float64(l.Global[1]) * float64(l.Global[2])
	if t.Looping {
		updates *= updatesInLoop
	}
	return k.Eager || updates >= float64(2*k.cores*int64(len(data))/size)
}

func (j *job) isShared(tally int) bool { return j.key.shared>>tally&1 != 0 }

// takeShares gives a frame its seat's copies in place of the tallies.
func (j *job) takeShares(s *seat, f *space) {
	// The margins keep other seats' copies out of this one's cache lines.
	const margin = 16
	if s.shares == nil {
		s.shares = make([][]uint64, len(j.kernel.tallies))
	}
	for i := range j.kernel.tallies {
		t := &j.kernel.tallies[i]
		if !j.isShared(i) {
			continue
		}
		if s.serial != j.serial {
			n, start := (len(j.launch.Regions[t.Region].Data)+7)/8, t.Identity()
			if cap(s.shares[i]) < n+margin {
				s.shares[i] = make([]uint64, n+2*margin)[margin:]
			}
			s.shares[i] = s.shares[i][:n]
			if !t.Type.Wide() {
				start |= start << 32
			}
			for w := range s.shares[i] {
				s.shares[i][w] = start
			}
		}
		f.words[f.Entry(t.Region, frame.EntryBase)] = uint64(uintptr(unsafe.Pointer(&s.shares[i][0])))
	}
	s.serial, f.seat = j.serial, s
}

// combineShares adds the seats' copies to the tallies, once the launch has ended.
func (j *job) combineShares() {
	for f := j.frames.Load(); f != nil; f = f.next {
		if !slices.Contains(j.seated, f.seat) {
			lists.Push(&j.seated, f.seat)
		}
	}
	for i := range j.kernel.tallies {
		switch t := &j.kernel.tallies[i]; {
		case !j.isShared(i):
		case t.Type.Wide():
			combine(j, i, atomic.LoadUint64, atomic.CompareAndSwapUint64)
		default:
			combine(j, i, atomic.LoadUint32, atomic.CompareAndSwapUint32)
		}
	}
	clear(j.seated)
	j.seated = j.seated[:0]
}

// combine uses atomics too, since another launch may have the same tally.
func combine[T uint32 | uint64](j *job, tally int, load func(*T) T, swap func(*T, T, T) bool) {
	t := &j.kernel.tallies[tally]
	data, identity, eval := j.launch.Regions[t.Region].Data, T(t.Identity()), t.Combine
	n := len(data) / int(unsafe.Sizeof(identity))
	elements := func(s *seat) []T { return unsafe.Slice((*T)(unsafe.Pointer(&s.shares[tally][0])), n) }
	if n == 0 || len(j.seated) == 0 {
		return
	}
	totals := elements(j.seated[0])
	for _, s := range j.seated[1:] {
		for i, x := range elements(s) {
			if t.Op == ir.OpAdd {
				totals[i] += x
			} else {
				totals[i] = T(eval(uint64(totals[i]), uint64(x), 0))
			}
		}
	}
	target := unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
	for i, x := range totals {
		for done := x == identity; !done; {
			old := load(&target[i])
			done = swap(&target[i], old, T(eval(uint64(old), uint64(x), 0)))
		}
	}
}
