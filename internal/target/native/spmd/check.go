package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Checks are not all tested where they stand. One that has a pair is left to its
// access, and a cluster's loads happen before the checks between them. So a trap
// may come late or early, and it names as its suspects all the checks that are
// open then; the host finds which of them fails first.

// The most checks that wait for their accesses, and the most values between the first
// load of a cluster and a check that it passes. The numbers of both tie up registers.
const (
	maxWaiting = 16
	maxLead    = 256
)

// checks is the state of those of the block that is being emitted.
type checks struct {
	block   *ir.Block // nil if it has none
	index   map[*ir.Value]int
	known   map[*ir.Value]int  // see ir.Block.KnownFrom
	at      int                // the index of the value that is being emitted
	waiting []*ir.Value        // for their accesses, in order
	made    map[*ir.Value]bool // the accesses so far

	open     []*ir.Value // for the traps of the value that is being emitted
	suspects *suspects   // made of those, once there is a trap
}

func (e *emitter) findChecks(b *ir.Block) {
	e.checks = checks{}
	if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpCheck }) {
		e.checks = checks{block: b, index: map[*ir.Value]int{}, known: b.KnownFrom(), made: map[*ir.Value]bool{}}
		for i, v := range b.Values {
			e.checks.index[v] = i
		}
	}
}

// foreseen reports whether a trap of v can have the later check as a suspect.
func (s *checks) foreseen(check, v *ir.Value) bool {
	return s.known[check] <= s.index[v] && s.index[check]-s.index[v] <= maxLead
}

// accessOf returns the access that a check may be left to, or nil.
func (s *checks) accessOf(check *ir.Value) *ir.Value {
	for _, v := range s.block.Values[s.index[check]+1:] {
		switch {
		case v.Pair == check.Pair && v.Op.IsAccess():
			return v
		case v.Pair == check.Pair, opt.Orders(v):
			return nil
		}
	}
	return nil
}

// openChecks opens those that wait, and those from here up to the value with the index last.
func (e *emitter) openChecks(last int) {
	s := &e.checks
	if e.Spread { // an earlier lane is an earlier iteration, so all its checks come first
		last = len(s.block.Values) - 1
	}
	s.open, s.suspects = slices.Clone(s.waiting), nil
	for _, v := range s.block.Values[s.at : last+1] {
		if v.Op == ir.OpCheck && s.known[v] <= s.at {
			s.open = append(s.open, v)
		}
	}
}

// answerFor opens the checks that may explain a fault of c, and returns what to
// call once it is emitted.
func (e *emitter) answerFor(c *cluster) func() {
	s, last := &e.checks, e.checks.at
	for _, v := range c.members {
		last, s.made[v] = max(last, s.index[v]), true
	}
	e.openChecks(last)
	if slices.ContainsFunc(s.open, func(v *ir.Value) bool { return v.Pair == 0 && s.index[v] < last }) {
		c.flags &^= ir.InBounds | ir.Near // they may hold only once that has passed
	}
	return func() {
		s.open, s.waiting = nil, slices.DeleteFunc(s.waiting, func(check *ir.Value) bool { return s.made[s.accessOf(check)] })
	}
}

// check emits an OpCheck, unless an access does its work.
func (e *emitter) check(v *ir.Value) {
	s := &e.checks
	if v.Pair != 0 {
		switch access := s.accessOf(v); {
		case s.made[access]:
			return
		case access != nil && len(s.waiting) < maxWaiting:
			s.waiting = append(s.waiting, v)
			return
		}
	}
	e.openChecks(s.at)
	test := func(ok *ir.Value) {
		if ok.Type.IsVector() {
			ok = e.Not(e.any(&mask{vector: e.Op(ir.OpAnd, e.lanesOf(e.mask), e.Not(ok))}))
		}
		e.faultsUnless(ok, func() { e.trap(Site{}, e.Int(ir.I64, 0), e.Int(ir.I32, 0)) })
	}
	switch x, y, ok := v.Args[0], v.Args[1], v.Last(); {
	case v.Pair != 0 && e.an.Uniform(x):
		test(e.Op(ir.OpLtU, e.base(x), e.base(y)))
	case v.Pair != 0:
		test(e.Op(ir.OpLtU, e.vector(x), e.vector(y)))
	case e.an.Uniform(ok):
		test(e.base(ok))
	case e.an.Shape(ok).Kind == shape.Varying:
		test(e.vector(ok))
	default: // scalars tell that all lanes pass, idle or not; if they do not, the running ones are asked
		doubt, end := e.coldBlock(), e.NewBlock()
		e.requireEach(e.form(ok).guard, doubt, 2)
		e.require(e.base(ok), doubt)
		e.Jump(end)
		e.Block = doubt
		test(e.vector(ok))
		e.Jump(end)
		e.Block = end
	}
	s.open = nil
}
