package interp

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// An item pauses before a collective operation, and leaves the arguments in its place.
// When the turn of that operation comes, the results of all who wait there are worked
// out at once, and each item takes its own as it goes on.

const maxSubGroup = 64

// collect does the operation v, at pc, for the sub-group that starts with the item first.
// It returns false after a fault.
func (m *machine) collect(v *ir.Value, first int64, pc int) bool {
	var lanes [maxSubGroup]uint64
	size := m.fn.SubGroup
	if v.Op == ir.OpCombine {
		for i := range size {
			lanes[i] = v.Args[1].Aux
		}
	}
	var ballot uint64
	absent := -1
	for i, at := range m.places {
		if at.paused && at.pc == pc {
			lanes[i], ballot = at.args[0], ballot|at.args[0]&1<<i
		} else if absent < 0 {
			absent = i
		}
	}

	switch v.Op {
	case ir.OpMeet:
		return m.checker == nil || m.checker.meet(v, first, absent)
	case ir.OpCombine:
		combine(v.Combination(), v.Type, lanes[:size], v.Args[1].Aux)
	}
	for i := range m.places {
		switch at := &m.places[i]; v.Op {
		case ir.OpBallot:
			at.result = ballot
		case ir.OpShuffle:
			at.result = lanes[at.args[1]%uint64(size)]
		default:
			at.result = lanes[i]
		}
	}
	return true
}

// combine replaces the lanes by their results, in the order that [ir.Combination] fixes.
func combine(c ir.Combination, t ir.Type, lanes []uint64, identity uint64) {
	eval := c.Op.Eval(t)
	for d := 1; c.Cluster == 0 && d < len(lanes); d *= 2 {
		for i := len(lanes) - 1; i >= d; i-- {
			lanes[i] = eval(lanes[i-d], lanes[i], 0)
		}
	}
	for d := c.Cluster / 2; d > 0; d /= 2 {
		for i, x := range lanes {
			if i&d == 0 {
				lanes[i], lanes[i+d] = eval(x, lanes[i+d], 0), eval(lanes[i+d], x, 0)
			}
		}
	}
	switch {
	case c.Exclusive:
		copy(lanes[1:], lanes)
		lanes[0] = identity
	case c.Cluster == len(lanes):
		for i := range lanes {
			lanes[i] = lanes[0]
		}
	}
}

// meet sees an OpMeet, from which the given lane is absent unless that is negative.
func (c *checker) meet(v *ir.Value, first int64, absent int) bool {
	if m := c.m; absent >= 0 {
		m.item = first + int64(absent)
		m.fault = m.newFault(lang.DivergentBarrier, v)
		m.fault.SubGroup = true
		return false
	}
	if v.Aux != ir.Unordered {
		c.phase++
	}
	return true
}
