package regalloc

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A trace is hot blocks that follow one another, with only cold ways out between them.

// reorder gives the traces that are short of vector registers to the scheduler, and
// reports whether it changed any.
func (a *allocator[Op]) reorder() (changed bool) {
	registers := bits.OnesCount32(a.Allowed[Vector])
	s := &scheduler{registers: registers}
	for b := range a.Blocks {
		first := !a.Blocks[b].Cold && (len(a.Blocks[b].Preds) != 1 || a.follower(a.Blocks[b].Preds[0]) != b)
		if !first {
			continue
		}
		var trace []int
		pressure := 0
		for next := b; next >= 0; next = a.follower(next) {
			lists.Push(&trace, next)
			pressure = max(pressure, a.info[next].pressure[Vector])
		}
		if pressure > registers {
			changed = a.reorderTrace(s, trace) || changed
		}
	}
	return changed
}

// follower returns the block after b in its trace, or -1.
func (a *allocator[Op]) follower(b int) int {
	next := -1
	for _, s := range a.Blocks[b].Succs {
		switch to := &a.Blocks[s]; {
		case to.Cold:
		case next >= 0 || len(to.Preds) > 1 || to.Loop != a.Blocks[b].Loop:
			return -1
		default:
			next = s
		}
	}
	return next
}

func (a *allocator[Op]) reorderTrace(s *scheduler, trace []int) bool {
	// Each instruction is a step, and so is the end of each block, which has none.
	var code []*Instr[Op]
	s.start(len(a.Homes))
	for i, b := range trace {
		block := &a.Blocks[b]
		body := block.Code
		var branch *Instr[Op]
		if len(block.Succs) == 2 {
			body, branch = body[:len(body)-1], &body[len(body)-1]
		}
		var leaving []Reg // what must be there at the end of the block
		for j := range body {
			c := &body[j]
			code = append(code, c)
			s.add(a.Homes, c.Out, c.In, c.Hints, c.Traits&Effect != 0 || c.Hints&Ordered != 0)
			if a.values[c.Out].crowded {
				leaving = append(leaving, c.Out)
			}
		}
		var tested [MaxInputs]Reg
		if branch != nil {
			tested = branch.In
		}
		for _, side := range block.Succs {
			if i+1 < len(trace) && side != trace[i+1] {
				leaving = append(leaving, a.info[side].liveIn...)
			}
		}
		code = append(code, branch)
		s.add(a.Homes, 0, tested, 0, i+1 == len(trace))
		s.endBlock(leaving)
	}
	if len(s.named) < s.registers { // the pressure is from values that only pass through
		return false
	}
	for i := range s.steps {
		if c := code[i]; c != nil && c.Out != 0 {
			s.steps[i].outlives = a.values[c.Out].last >= a.info[trace[len(trace)-1]].last
		}
	}
	order := s.choose()
	if order == nil {
		return false
	}

	// Deal the instructions out to the blocks again.
	all, from := make([]Instr[Op], 0, len(code)), 0
	for _, i := range order {
		if code[i] != nil {
			all = append(all, *code[i])
		}
		if s.steps[i].endsBlock {
			a.Blocks[trace[0]].Code = all[from:len(all):len(all)]
			trace, from = trace[1:], len(all)
		}
	}
	return true
}
