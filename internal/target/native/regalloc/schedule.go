package regalloc

import (
	"math"
	"slices"
)

// The parts of a vector are selected side by side, which hides the latency of each but
// needs the registers of all. Where those run out, the scheduler tries a few other orders
// of the vector instructions, and keeps the one that a rough model of a processor likes best.
//
//	a0 = ..; a1 = ..; b0 = f(a0); b1 = f(a1);   =>   a0 = ..; b0 = f(a0); a1 = ..; b1 = f(a1);
type scheduler struct {
	registers int
	steps     []step
	names     []int32 // by Reg: 1 + its number among the values of this trace
	named     []Reg
	defs      []int32 // by value: 1 + the step that defines it
	keys      pairs   // for sorting
}

// step is an instruction of a trace. Its values are numbered from 1; constants and
// scalars are left out.
type step struct {
	in        [MaxInputs]int32
	out       int32
	hints     Hints
	vector    bool    // its result takes a vector register
	fixed     bool    // it keeps its order among such steps, and no later step moves before it
	fence     bool    // nor does an earlier one move past it
	outlives  bool    // its result is needed after the trace
	endsBlock bool    //
	needs     []int32 // the steps that must come before it, beyond its inputs
}

func (s *scheduler) start(regs int) {
	if s.names == nil {
		s.names = make([]int32, regs)
	}
	for _, r := range s.named {
		s.names[r] = 0
	}
	s.steps, s.named, s.defs = s.steps[:0], s.named[:0], append(s.defs[:0], 0)
}

func (s *scheduler) add(homes []Loc, out Reg, in [MaxInputs]Reg, hints Hints, fence bool) {
	next := step{out: s.name(homes, out), hints: hints, vector: homes[out].Class == Vector, fence: fence}
	next.fixed = fence || next.out == 0
	for i, r := range in {
		next.in[i] = s.name(homes, r)
	}
	s.steps = append(s.steps, next)
	if next.out != 0 {
		s.defs[next.out] = int32(len(s.steps))
	}
}

// name numbers a register on its first use. One that the schedule need not mind is zero.
//
//go:noinline
func (s *scheduler) name(homes []Loc, r Reg) int32 {
	if homes[r].Class == Scalar || homes[r].Where != Nowhere {
		return 0
	}
	if s.names[r] == 0 {
		s.names[r], s.named, s.defs = int32(len(s.defs)), append(s.named, r), append(s.defs, 0)
	}
	return s.names[r]
}

// endBlock makes the last step the end of a block, where some registers are needed.
func (s *scheduler) endBlock(needed []Reg) {
	last := &s.steps[len(s.steps)-1]
	last.endsBlock = true
	for _, r := range needed {
		if def := s.defs[s.names[r]]; def != 0 {
			last.needs = append(last.needs, def-1)
		}
	}
}

// choose returns the steps in a better order, or nil.
func (s *scheduler) choose() (best []int32) {
	given := make([]int32, len(s.steps))
	for i := range given {
		given[i] = int32(i)
	}
	least, spilling := s.estimate(given)
	if spilling < least/8 {
		return nil
	}
	least -= least / 16 // the model is too rough to tell less
	var previous []int32
	for _, together := range []Hints{Parts, Parts / 2, 1} {
		ranks := s.rank(together)
		if slices.Equal(ranks, previous) {
			continue
		}
		previous = ranks
		for _, deep := range []bool{false, true} {
			order := s.arrange(ranks, deep)
			if time, _ := s.estimate(order); time < least {
				best, least = order, time
			}
		}
	}
	return best
}

// rank numbers the steps so that groups of so many parts take turns, each for as long as
// it needs nothing from a later one. No step has a lower rank than its inputs.
func (s *scheduler) rank(together Hints) []int32 {
	ranks := make([]int32, len(s.steps))
	for i := range s.steps {
		c, least := &s.steps[i], int32(0)
		for _, x := range c.in {
			if def := s.defs[x]; def != 0 {
				least = max(least, ranks[def-1])
			}
		}
		if c.hints&OfPart != 0 {
			group := int32(c.hints % Parts &^ (together - 1))
			least += (group - least) & int32(Parts-1)
		}
		ranks[i] = least
	}
	return ranks
}

// arrange delays each step until a fixed one needs it. Those that are then due go by rank.
// If deep, each goes straight before the first that uses it.
func (s *scheduler) arrange(ranks []int32, deep bool) []int32 {
	order := make([]int32, 0, len(s.steps))
	placed, used := make([]bool, len(s.steps)), make([]bool, len(s.defs))
	var place func(i int32)
	place = func(i int32) {
		if i < 0 || placed[i] {
			return
		}
		placed[i] = true
		for _, x := range s.steps[i].in {
			place(s.defs[x] - 1)
		}
		order = append(order, i)
	}
	var due []int32
	open := int32(0) // the first step since the last fence
	for i := range int32(len(s.steps)) {
		c := &s.steps[i]
		if !c.fixed {
			for _, x := range c.in {
				used[x] = true
			}
			continue
		}
		due = append(due[:0], c.needs...)
		for ; c.fence && open <= i; open++ {
			if c := &s.steps[open]; !c.fixed && !used[c.out] {
				due = append(due, open)
			}
		}
		for _, x := range c.in {
			if def := s.defs[x]; def != 0 {
				due = append(due, def-1)
			}
		}
		from := len(order)
		s.keys.sortByRank(due, ranks)
		for _, j := range due {
			place(j)
		}
		if !deep {
			s.keys.sortByRank(order[from:], ranks)
		}
		place(i)
	}
	return order
}

// The model of a processor, in twelfths of a cycle.
const (
	issueTime, loadTime, storeTime = 5, 3, 7
	quickLatency, slowLatency      = 12, 48
	window                         = 96 // the instructions that can wait for their inputs
)

// estimate returns how long the steps take in an order, and how much of that is spilling.
// Like the allocator, it evicts what is needed last.
func (s *scheduler) estimate(order []int32) (time, spilling int32) {
	type use struct{ value, next int32 }
	// after has, for each operand in turn, when its value is needed again.
	next, after := make([]int32, len(s.defs)), make([][MaxInputs + 1]int32, len(order))
	for at, i := range slices.Backward(order) {
		c := &s.steps[i]
		after[at][MaxInputs] = next[c.out]
		for j, x := range c.in {
			after[at][j] = next[x]
			if def := s.defs[x]; next[x] == 0 && def != 0 && s.steps[def-1].outlives {
				after[at][j] = math.MaxInt32
			}
		}
		for _, x := range c.in {
			next[x] = int32(at + 1)
		}
		if c.outlives && next[c.out] == 0 {
			after[at][MaxInputs] = math.MaxInt32
		}
	}

	var held []use
	ready, dirty := make([]int32, len(s.defs)), make([]bool, len(s.defs))
	// touch leaves a value in a register if it is needed again, and reports whether it was in one.
	touch := func(value, next int32) (hit bool) {
		at := slices.IndexFunc(held, func(u use) bool { return u.value == value })
		hit = at >= 0
		if !hit {
			at, held = len(held), append(held, use{})
		}
		held[at] = use{value, next}
		if next != 0 && len(held) < s.registers { // one is left for constants
			return hit
		}
		for j := 0; next != 0 && j < len(held); j++ {
			if held[j].next > held[at].next {
				at = j
			}
		}
		if gone := held[at]; gone.next != 0 && dirty[gone.value] {
			dirty[gone.value], spilling = false, spilling+storeTime
		}
		held[at], held = held[len(held)-1], held[:len(held)-1]
		return hit
	}
	var starts [window]int32
	for at, i := range order {
		c, before := &s.steps[i], spilling
		start := max(time, starts[at%window])
		time = start
		for j, x := range c.in {
			start = max(start, ready[x])
			isMask := s.defs[x] != 0 && !s.steps[s.defs[x]-1].vector
			if x != 0 && !isMask && !touch(x, after[at][j]) {
				spilling += loadTime
			}
		}
		if c.out != 0 {
			time, ready[c.out] = time+issueTime, start+quickLatency
		}
		if c.out != 0 && c.hints&Slow != 0 {
			ready[c.out] = start + slowLatency
		}
		if c.vector {
			dirty[c.out] = true
			touch(c.out, after[at][MaxInputs])
		}
		starts[at%window], time = start, time+spilling-before
	}
	return max(time, slices.Max(starts[:])), spilling
}
