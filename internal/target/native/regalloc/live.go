package regalloc

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// value is what the allocator knows of a virtual register. Positions number the
// instructions in the order of the blocks, with one more for each block's end.
type value struct {
	block       int32   // of the definition
	first, last int32   // the positions between which its slot is needed
	uses        []int32 // sorted; see cold
	users       []int32 // the other blocks that use it
	feeds       Reg     // a phi that it is an input of
	phiLoc      Loc     // where it starts, if it is a phi
	reg         int8    // 1 + the register that holds it now, or 0
	needsSlot   bool
	early       bool  // it is stored where it is defined
	crowded     bool  // it is in no block's liveIn; see blockRoom
	slotOf      Reg   // if not zero, it has been stored in that phi's slot; see heir
	seen        int32 // a stamp of the last block or loop that met it
	claim       int32 // to a register, in the loop that is being entered
	slot        int32
}

// cold is added to the position of a use in a cold block.
const cold = 1 << 29

type blockInfo struct {
	first, last int32
	liveIn      []Reg // sorted; see blockRoom
	crowd       int32 // the values that have asked for a place in liveIn
	reentered   int32 // the last block that jumps back to this one, or 0
	cycle       int32 // the nearest block up to this one that a later block jumps back to, or 0
	input       int32 // which input of its successor's phis it gives
	pressure    [numClasses]int
	entry, exit *state // exit is nil until the block is done
}

func (a *allocator[Op]) constant(r Reg) bool { return a.Homes[r].Where != Nowhere }

// Following every value through every block would take values times blocks. So a block
// has room for blockRoom values, or in a small function for its share of funcRoom, and
// the most recent get it. The others would wait in memory anyway: they are stored at
// once, and loaded in each block that uses them. Tests lower both.
var blockRoom, funcRoom int32 = 128, 1 << 18

// findLiveness walks back from each use of a value to its definition.
func (a *allocator[Op]) findLiveness() {
	a.number()
	a.findCycles()
	const few = 8 // most blocks then need no allocation of their own
	room := make([]Reg, few*len(a.info))
	for b := range a.info {
		a.info[b].liveIn = room[few*b : few*b : few*(b+1)]
	}
	var walked []int32
	for r := Reg(len(a.values) - 1); r > 0; r-- {
		var whole bool
		walked, whole = a.follow(r, walked[:0])
		if whole {
			continue
		}
		for _, b := range walked {
			lists.Pop(&a.info[b].liveIn)
		}
		a.leaveInSlot(r)
	}
	for b := range a.Blocks {
		slices.Reverse(a.info[b].liveIn)
	}
	for b := range a.Blocks {
		a.findDeaths(b)
	}
}

// follow adds r to the blocks that it is live into, and appends those to walked. It
// gives up at one that is crowded, and reports whether it got through.
func (a *allocator[Op]) follow(r Reg, walked []int32) (_ []int32, whole bool) {
	v, room := &a.values[r], max(blockRoom, funcRoom/int32(len(a.Blocks)))
	enter := func(b int32) bool {
		in := &a.info[b]
		if b == v.block || lists.EndsIn(in.liveIn, r) {
			return true
		}
		if in.crowd == room {
			return false
		}
		in.crowd++
		in.liveIn, v.first, walked = append(in.liveIn, r), min(v.first, in.first), append(walked, b)
		return true
	}
	for _, b := range v.users {
		if !enter(b) {
			return walked, false
		}
	}
	for i := 0; i < len(walked); i++ {
		for _, p := range a.Blocks[walked[i]].Preds {
			v.last = max(v.last, a.info[p].last)
			if !enter(int32(p)) {
				return walked, false
			}
		}
	}
	return walked, true
}

// findCycles notes the jumps back. Those among the phases of a kernel need not make
// natural loops, so the blocks' own loops do not tell.
func (a *allocator[Op]) findCycles() {
	open := []int32{0}
	for b := range int32(len(a.Blocks)) {
		for _, p := range a.Blocks[b].Preds {
			if int32(p) >= b {
				a.info[b].reentered = max(a.info[b].reentered, int32(p))
			}
		}
		open = append(open, b)
		for len(open) > 1 && a.info[open[len(open)-1]].reentered <= b {
			lists.Pop(&open)
		}
		a.info[b].cycle = open[len(open)-1]
	}
}

// leaveInSlot stores r where it is defined. It has the slot until its last use, or
// the end of the cycles around that which do not define it anew.
func (a *allocator[Op]) leaveInSlot(r Reg) {
	v := &a.values[r]
	b := slices.Max(v.users)
	for a.info[b].cycle > v.block {
		b = a.info[a.info[b].cycle].reentered
	}
	v.needsSlot, v.early, v.crowded, v.last = true, true, true, max(v.last, a.info[b].last)
}

// number records where each value is defined and used.
func (a *allocator[Op]) number() {
	var pos int32
	for b := range a.Blocks {
		a.info[b].first = pos
		define := func(r Reg) { a.values[r].block, a.values[r].first, a.values[r].last = int32(b), pos, pos }
		for _, phi := range a.Blocks[b].Phis {
			define(phi.Out)
		}
		for i := range a.Blocks[b].Code {
			pos++
			define(a.Blocks[b].Code[i].Out)
		}
		a.info[b].last, pos = pos+1, pos+2
		for i, p := range a.Blocks[b].Preds {
			a.info[p].input = int32(i)
		}
	}
	// Most values have few uses, and those need no allocation of their own.
	room := make([]int32, 3*len(a.values))
	for r := range a.values {
		a.values[r].uses, a.values[r].users = room[3*r:3*r:3*r+2], room[3*r+2:3*r+2:3*r+3]
	}
	// Hot blocks go first, which keeps each list of uses sorted.
	for _, penalty := range []int32{0, cold} {
		for b := range a.Blocks {
			if a.Blocks[b].Cold == (penalty != 0) {
				a.recordUses(b, penalty)
			}
		}
	}
}

func (a *allocator[Op]) recordUses(b int, penalty int32) {
	use := func(r Reg, pos int32) {
		if r == 0 {
			return
		}
		v := &a.values[r]
		v.uses, v.last = append(v.uses, pos+penalty), max(v.last, pos)
		fromElsewhere := !a.constant(r) && v.block != int32(b)
		if fromElsewhere && !lists.EndsIn(v.users, int32(b)) {
			v.users = append(v.users, int32(b))
		}
	}
	in := &a.info[b]
	for i := range a.Blocks[b].Code {
		for _, r := range a.Blocks[b].Code[i].In {
			use(r, in.first+1+int32(i))
		}
	}
	a.eachPhi(b, func(out, r Reg) {
		use(r, in.last)
		if r != 0 && a.values[r].feeds == 0 {
			a.values[r].feeds = out
		}
		v := &a.values[out] // its slot may be written here
		v.first, v.last = min(v.first, in.last), max(v.last, in.last)
	})
}

// eachPhi visits the phis that b feeds, with their inputs from b.
//
//go:noinline
func (a *allocator[Op]) eachPhi(b int, visit func(out, in Reg)) {
	for _, s := range a.Blocks[b].Succs { // if it has phis, it is the only one
		for _, phi := range a.Blocks[s].Phis {
			visit(phi.Out, phi.In[a.info[b].input])
		}
	}
}

// findDeaths marks last uses, and finds the most registers that b wants.
func (a *allocator[Op]) findDeaths(b int) {
	in, stamp := &a.info[b], int32(b+1)
	var live [numClasses]int
	// Walking backwards, the first use that is met is the last.
	revive := func(r Reg) bool {
		v := &a.values[r]
		if r == 0 || v.seen == stamp || a.constant(r) {
			return false
		}
		v.seen = stamp
		live[a.Homes[r].Class]++
		return true
	}
	for _, s := range a.Blocks[b].Succs {
		for _, r := range a.info[s].liveIn {
			revive(r)
		}
	}
	a.eachPhi(b, func(_, r Reg) { revive(r) })
	in.pressure = live
	code := a.Blocks[b].Code
	for i := len(code) - 1; i >= 0; i-- {
		c := &code[i]
		c.dies = 0
		if a.values[c.Out].seen == stamp {
			live[a.Homes[c.Out].Class]--
		} else {
			c.dies |= 1 << MaxInputs
		}
		for j, r := range c.In {
			if revive(r) {
				c.dies |= 1 << j
			}
		}
		for class, n := range live {
			in.pressure[class] = max(in.pressure[class], n)
		}
	}
}

func (a *allocator[Op]) liveAt(b int, r Reg) bool {
	_, live := slices.BinarySearch(a.info[b].liveIn, r)
	return live
}

// usesBetween counts the uses of r in hot code from first to last.
func (a *allocator[Op]) usesBetween(r Reg, first, last int32) int {
	i, _ := slices.BinarySearch(a.values[r].uses, first)
	j, _ := slices.BinarySearch(a.values[r].uses, last+1)
	return j - i
}

const never = math.MaxInt32

// useFrom returns the first use of v at or after pos, or never.
func (v *value) useFrom(pos int32) int32 {
	if i, _ := slices.BinarySearch(v.uses, pos); i < len(v.uses) {
		return v.uses[i]
	}
	return never
}

// nextUse estimates how far ahead r is needed.
func (a *allocator[Op]) nextUse(r Reg) int32 {
	const leavingLoop = 1 << 24
	v, b := &a.values[r], &a.Blocks[a.block]
	next := v.useFrom(a.pos)
	if b.Cold { // from here, cold uses are as near as hot ones
		if use := v.useFrom(a.pos + cold); use != never {
			next = min(next, use-cold)
		}
	}
	if b.Loop < 0 {
		return next
	}
	first, last := a.info[b.Loop].first, a.info[a.Blocks[b.Loop].LoopEnd-1].last
	if next <= last {
		return next
	}
	// A value from outside the loop may be needed again in the next iteration.
	outlives := a.constant(r) || int(v.block) < b.Loop
	if use := v.useFrom(first); outlives && use <= last {
		return last + use - first
	}
	return min(next, never-leavingLoop) + leavingLoop
}
