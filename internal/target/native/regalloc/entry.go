package regalloc

import (
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// begin sets up the registers at the start of b, and returns those that it continues from.
func (a *allocator[Op]) begin(b int) (exit *state) {
	a.reset()
	block := &a.Blocks[b]
	from := -1
	for i, p := range block.Preds {
		if a.info[p].exit != nil && (from < 0 || a.better(p, block.Preds[from])) {
			from = i
		}
	}
	if from < 0 { // the entry
		return new(state)
	}
	// Keep what that predecessor left, as far as it is still needed. The others will adapt.
	exit = a.info[block.Preds[from]].exit
	needed := func(r Reg) bool {
		return a.liveAt(b, r) || a.constant(r) && a.nextUse(r) < cold && a.keepsConstant(b, r)
	}
	for c := range numClasses {
		for n, r := range exit[c] {
			if r != 0 && needed(r) {
				a.hold(r, n)
			}
		}
	}
	var wanted []Reg
	if block.Loop == b {
		wanted = a.enterLoop(b)
	}
	a.placePhis(block, from, exit)
	// These are loaded on the way in, to high registers, since the loop's own values take low ones.
	for _, r := range wanted {
		if c := a.Homes[r].Class; a.values[r].reg == 0 && a.free[c] != 0 {
			a.hold(r, 31-bits.LeadingZeros32(a.free[c]))
		}
	}
	return exit
}

// keepsConstant reports whether the constant r is worth its register at the start of b.
// It is not if some ways there would load it just for that.
func (a *allocator[Op]) keepsConstant(b int, r Reg) bool {
	holds := func(s *state) bool { return s == nil || slices.Contains(s[a.Homes[r].Class][:], r) }
	block := &a.Blocks[b]
	if len(block.Preds) == 1 || block.Loop >= 0 && holds(a.info[block.Loop].entry) {
		return true
	}
	return !lists.Any(block.Preds, func(p int) bool { return !holds(a.info[p].exit) })
}

// reset empties the registers.
func (a *allocator[Op]) reset() {
	for c := range numClasses {
		for _, r := range a.held[c] {
			a.values[r].reg = 0
		}
	}
	a.held, a.free = state{}, a.Allowed
}

// better reports whether block p is a better one to continue from than q.
func (a *allocator[Op]) better(p, q int) bool {
	x, y := &a.Blocks[p], &a.Blocks[q]
	switch {
	case x.Cold != y.Cold:
		return y.Cold
	case (len(x.Code) == 0) != (len(y.Code) == 0):
		return len(y.Code) == 0
	}
	return p > q
}

// drop takes r out of its register at the start of a block. The edges store it.
func (a *allocator[Op]) drop(r Reg) {
	a.disown(r)
	a.memory(r) // it needs a slot
	if !a.constant(r) && a.values[r].slotOf == 0 && !a.rarer(a.block, r) {
		a.values[r].early = true
	}
	a.release(r)
}

// placePhis keeps each phi where its input from one predecessor is, if it can.
func (a *allocator[Op]) placePhis(block *Block[Op], from int, exit *state) {
	var rest []Reg
	for _, phi := range block.Phis {
		c := a.Homes[phi.Out].Class
		n := slices.Index(exit[c][:], phi.In[from])
		inRegister := phi.In[from] != 0 && n >= 0
		if inRegister && a.free[c]>>n&1 != 0 {
			a.values[phi.Out].phiLoc = a.hold(phi.Out, n)
		} else {
			rest = append(rest, phi.Out)
		}
	}
	for _, r := range rest {
		v := &a.values[r]
		if a.free[a.Homes[r].Class] != 0 {
			v.phiLoc = a.take(r, 0, 0)
		} else {
			v.phiLoc, v.early = a.memory(r), true
		}
	}
}

// enterLoop decides which values from outside a loop stay in registers during
// it: the most used, as far as the loop's own values leave room. It drops the
// others, and returns those that it wants.
func (a *allocator[Op]) enterLoop(header int) (wanted []Reg) {
	end := a.Blocks[header].LoopEnd
	first, last := a.info[header].first, a.info[end-1].last
	var room [numClasses]int
	var candidates []Reg
	consider := func(r Reg) {
		if v := &a.values[r]; v.seen != -int32(header) {
			v.seen = -int32(header)
			if n := a.usesBetween(r, first, last); n > 0 || v.reg != 0 {
				v.claim, candidates = int32(2*n)+int32(min(v.reg, 1)), append(candidates, r) // having a register breaks a tie
			}
		}
	}
	// The room is the registers, less the most that a block wants beyond what comes from outside.
	inner := true
	for b := header; b < end; b++ {
		if block := &a.Blocks[b]; !block.Cold || a.Blocks[header].Cold {
			inner = inner && block.Loop == header
			for c, n := range a.info[b].pressure {
				room[c] = min(room[c], -n)
			}
			a.eachConstant(block, consider)
		}
	}
	for _, r := range a.info[header].liveIn {
		room[a.Homes[r].Class]++
		consider(r)
	}
	a.eachHeld(consider)
	for c := range room {
		room[c] += bits.OnesCount32(a.Allowed[c]) - 1
	}
	sortBy(candidates, func(r Reg) int32 { return -a.values[r].claim })
	for _, r := range candidates {
		c, held := a.Homes[r].Class, a.values[r].reg != 0
		worth := held || inner // an outer loop leaves the loading to those within
		if worth && room[c] > 0 {
			room[c]--
			wanted = append(wanted, r)
		} else if held {
			a.drop(r)
		}
	}
	return wanted
}

//go:noinline
func (a *allocator[Op]) eachConstant(block *Block[Op], visit func(Reg)) {
	for i := range block.Code {
		for _, r := range block.Code[i].In {
			if a.constant(r) {
				visit(r)
			}
		}
	}
}
