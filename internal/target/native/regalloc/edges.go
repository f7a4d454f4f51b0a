package regalloc

import (
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// assignSlots gives a slot to each value that needs one. Values that are never
// live together share, which keeps the frame in the cache.
func (a *allocator[Op]) assignSlots(start int32) (end int) {
	owners := a.shareSlots()
	var needy []Reg
	for r := range a.values {
		if a.values[r].needsSlot && owners[r] == 0 {
			needy = append(needy, Reg(r))
		}
	}
	sortBy(needy, func(r Reg) int32 { return a.values[r].first })
	ending := slices.Clone(needy)
	sortBy(ending, func(r Reg) int32 { return a.values[r].last })
	var free [numClasses][]int32
	next := (start + 63) &^ 63
	a.spare, next = [2]int32{next, next + 64}, next+128
	for _, r := range needy {
		v, c := &a.values[r], a.Homes[r].Class
		for ; a.values[ending[0]].last < v.first; ending = ending[1:] {
			class := a.Homes[ending[0]].Class
			free[class] = append(free[class], a.values[ending[0]].slot)
		}
		if len(free[c]) > 0 {
			v.slot = lists.Pop(&free[c])
			continue
		}
		size := a.Size[c]
		v.slot = (next + size - 1) / size * size
		next = v.slot + size
	}
	for r, owner := range owners {
		if owner != 0 {
			a.values[r].slot = a.values[owner].slot
		}
	}
	return int(next)
}

// settle turns the place of a slot into its offset.
func (a *allocator[Op]) settle(l Loc) Loc {
	if l.Where == InFrame && l.At < 0 {
		l.At = a.values[-l.At].slot
	}
	return l
}

// finishBlock adds the stores after definitions, and the moves on the edge
// that leaves b.
func (a *allocator[Op]) finishBlock(b int) {
	block := &a.Blocks[b]
	code := block.Code
	a.startCode(block)
	store := func(r Reg, from Loc) {
		if a.values[r].early && from.Where == InRegister {
			a.copy(a.settle(a.memory(r)), from)
		}
	}
	for _, phi := range block.Phis {
		store(phi.Out, a.values[phi.Out].phiLoc)
	}
	for i := range code {
		c := &code[i]
		c.OutLoc = a.settle(c.OutLoc)
		for j, l := range c.InLoc {
			c.InLoc[j] = a.settle(l)
		}
		a.code = append(a.code, *c)
		store(c.Out, c.OutLoc)
	}
	if len(block.Succs) == 1 {
		a.shuffle(a.edgeMoves(b, block.Succs[0]), a.info[b].exit, a.info[block.Succs[0]].entry)
	}
	a.endCode(block)
}

type move struct{ to, from Loc }

// edgeMoves returns the moves, all at once, that turn the places at the end of
// b into those at the start of s.
func (a *allocator[Op]) edgeMoves(b, s int) (moves []move) {
	exit, entry := a.info[b].exit, a.info[s].entry
	add := func(to Loc, r Reg) {
		c := a.Homes[r].Class
		var from Loc
		if n := slices.Index(exit[c][:], r); n >= 0 {
			from = registerLoc(c, n)
		} else {
			from = a.settle(a.memory(r))
		}
		if to != from {
			moves = append(moves, move{to, from})
		}
	}
	for c := range numClasses {
		for n, r := range entry[c] {
			isPhi := !a.constant(r) && int(a.values[r].block) == s
			if r != 0 && !isPhi {
				add(registerLoc(c, n), r)
			}
		}
		for _, r := range exit[c] {
			// What s expects in its slot, and was not stored at its definition, is stored now.
			unstored := r != 0 && a.values[r].needsSlot && !a.values[r].early
			if unstored && !slices.Contains(entry[c][:], r) && a.liveAt(s, r) {
				add(a.settle(a.memory(r)), r)
			}
		}
	}
	a.eachPhi(b, func(out, in Reg) {
		if in != 0 {
			add(a.settle(a.values[out].phiLoc), in)
		}
	})
	return moves
}

// shuffle orders moves so that none overwrites what another has yet to read,
// and breaks cycles through a spare slot.
func (a *allocator[Op]) shuffle(moves []move, exit, entry *state) {
	if len(moves) == 0 {
		return
	}
	readers, source := map[Loc]int{}, map[Loc]Loc{} // of the moves that are yet to be made
	for _, m := range moves {
		readers[m.from]++
		source[m.to] = m.from
	}
	var saved, spare Loc // what the one held is in the other
	// fill makes the move to a place that none has to read, which may free its source in turn.
	fill := func(to Loc) {
		for source[to].Where != Nowhere && readers[to] == 0 {
			from := source[to]
			delete(source, to)
			if from == saved {
				a.move(move{to, spare}, exit, entry)
				return
			}
			a.move(move{to, from}, exit, entry)
			readers[from]--
			to = from
		}
	}
	for _, m := range moves {
		fill(m.to)
	}
	// Only cycles are left. One idle register is kept back, for moves between slots.
	for _, m := range moves {
		if source[m.to].Where == Nowhere {
			continue
		}
		saved, spare = m.to, Loc{InFrame, m.to.Class, a.spare[0]}
		if n := a.idle(saved.Class, exit, entry); bits.OnesCount32(n) > 1 {
			spare = registerLoc(saved.Class, 31-bits.LeadingZeros32(n))
		}
		a.move(move{spare, saved}, exit, entry)
		readers[saved] = 0
		fill(saved)
	}
}

// idle returns the registers that hold nothing on either side of an edge.
func (a *allocator[Op]) idle(c Class, exit, entry *state) uint32 {
	set := a.Allowed[c]
	for n := range exit[c] {
		if exit[c][n] != 0 || entry[c][n] != 0 {
			set &^= 1 << n
		}
	}
	return set
}

// move copies a value, through a register if both places are in memory.
func (a *allocator[Op]) move(m move, exit, entry *state) {
	if m.to.Where == InRegister || m.from.Where == InRegister {
		a.copy(m.to, m.from)
		return
	}
	c := m.to.Class
	idle := a.idle(c, exit, entry)
	via, saved := registerLoc(c, bits.TrailingZeros32(idle)), Loc{InFrame, c, a.spare[1]}
	if idle == 0 {
		via = registerLoc(c, bits.TrailingZeros32(a.Allowed[c]))
		if n := len(a.code); n > 0 && a.code[n-1].InLoc[0] == saved { // the move before has just restored it
			lists.Pop(&a.code)
		} else {
			a.copy(saved, via)
		}
	}
	a.copy(via, m.from)
	a.copy(m.to, via)
	if idle == 0 {
		a.copy(via, saved)
	}
}
