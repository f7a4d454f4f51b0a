package jit

import (
	"slices"

	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

const (
	// If scalar code is this many times faster than vector code, no other lanes will catch up,
	hopeless = 4
	// and from this on, nothing but other lanes will.
	outOfReach = 2
	// Doubling the lanes halves what a vector costs as a whole, so it gains at most half of what
	// the doubling before it did. If that was less than this, the next could hardly win.
	steep = 1 + 2*(1-margin)
	// Fewer items at once pay only where registers run out, and a first guess sees that for itself.
	fewItems = 8
)

// search is what the races so far have shown, and decides which rival is worth compiling.
type search struct {
	tried         []spmd.Machine
	spreads       bool    // Machine.Spread matters to the kernel
	startedPacked bool    // if not, the first way is the one with no packs
	behind        float64 // while scalar code holds: the best vector code's time over its time
	halved        float64 // the time with half the items at once over the holder's, or 0 if not known
}

// next returns an untried way that differs in one respect from that of the best
// vector code. It settles the lanes first, and does not go back to them.
func (t *search) next(holder *program) (spmd.Machine, bool) {
	m, first := holder.machine, t.tried[0]
	more, fewer, gathers, stream, other, scalar := m, m, m, m, first, first
	more.Lanes, fewer.Lanes, gathers.Gathers, stream.Stream = 2*m.Lanes, m.Lanes/2, !m.Gathers, !m.Stream
	other.Lanes, other.Spread, scalar.Lanes, scalar.Spread = 0, !first.Spread, 1, false
	other.Items, scalar.Items = 0, 0
	// With packs, the items at once go on below the lanes of a register.
	few, loose := holder.Packed && holder.Items <= m.Width, first
	if few {
		more.Lanes, fewer.Lanes = m.Width, m.Width
		more.Items, fewer.Items = 2*holder.Items%m.Width, holder.Items/2
		if holder.Items == m.Width {
			more.Lanes = 2 * m.Width
		}
	}
	loose.Lanes, loose.Items, loose.Pack = 0, 0, spmd.PackNone
	tight := first
	tight.Lanes, tight.Items, tight.Pack = first.Width, 0, spmd.PackAll
	wide := first // for a kernel that starts as scalar code
	wide.Lanes, wide.Items = first.Width, 0
	scalarHolds, free := t.behind > 0, m.Lanes > 1 && holder.InStep == 0
	plain := m.Lanes > 1 && m.Gathers == first.Gathers && m.Stream == first.Stream
	thinner := few && holder.Looping && (holder.Items > fewItems || m.Pack == spmd.PackAll)
	near := t.behind < outOfReach
	for _, way := range [...]struct {
		machine *spmd.Machine
		worth   bool
	}{
		{&other, t.spreads && (first.Spread || !holder.Orderly)},
		{&scalar, free && holder.Wasteful}, // it is quick to compile, and may be far better
		// Fewer lanes are quicker to compile than more, and show whether more can gain.
		{&fewer, plain && (m.Lanes > m.Width && (free || scalarHolds) || free && thinner)},
		{&more, free && plain && !scalarHolds && m.Lanes < holder.MostLanes && t.wantsMore(holder)},
		{&loose, near && t.startedPacked && holder.Packed && holder.Gain < spmd.SurePacks},
		{&tight, near && free && holder.Transposes && !holder.Packed},
		{&gathers, near && plain && holder.Gathers && !holder.Orderly},
		{&stream, near && m.Lanes > 1 && holder.Streams},
		{&wide, first.Lanes == 1 && holder.MostLanes > 1},
	} {
		if way.worth && t.behind <= hopeless && !slices.Contains(t.tried, *way.machine) {
			return *way.machine, true
		}
	}
	return m, false
}

// wantsMore reports whether twice the holder's items at once may be faster.
func (t *search) wantsMore(holder *program) bool {
	if t.halved != 0 {
		return t.halved >= steep
	}
	return !holder.Long && (!holder.Crowded || holder.Packed)
}

// compare notes what a race says of the number of items at once. The ratio is of
// the rival's time to the holder's.
func (t *search) compare(holder, rival *program, ratio float64) {
	alike := rival.Packed == holder.Packed && rival.Spread == holder.Spread
	switch wins := ratio < margin; {
	case alike && rival.Items == holder.Items:
	case alike && wins && rival.Items == 2*holder.Items:
		t.halved = 1 / ratio
	case wins:
		t.halved = 0
	case alike && 2*rival.Items == holder.Items && !holder.Packed: // packs differ too much from one number to the next
		t.halved = ratio
	}
}
