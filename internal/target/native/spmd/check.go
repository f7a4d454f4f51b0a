package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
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
	if lists.Any(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpCheck }) {
		e.checks = checks{block: b, index: map[*ir.Value]int{}, known: b.KnownFrom(), made: map[*ir.Value]bool{}}
		for i, v := range b.Values {
			e.checks.index[v] = i
		}
	}
}

// mayPass reports whether loads may move up past a check, to join the load v. Scalar
// ones gain too little for an [attempt].
func (e *emitter) mayPass(v, check *ir.Value) bool {
	s := &e.checks
	return s.index[check]-s.index[v] <= maxLead && (s.known[check] <= s.index[v] || !e.an.Uniform(v))
}

// passed returns the checks between the loads of c, and the index of its last member. It
// takes from c the flags that it may owe to those checks.
func (s *checks) passed(c *cluster) (between []*ir.Value, last int) {
	for _, v := range c.members {
		last = max(last, s.index[v])
	}
	for _, v := range s.block.Values[s.index[c.leader] : last+1] {
		if v.Op == ir.OpCheck {
			lists.Push(&between, v)
		}
	}
	if lists.Any(between, func(v *ir.Value) bool { return v.Pair == 0 }) {
		c.flags &^= ir.InBounds | ir.Near // they may hold only once that check has passed
	}
	return between, last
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
//
//go:noinline
func (e *emitter) openChecks(last int) {
	s := &e.checks
	if e.Spread { // an earlier lane is an earlier iteration, so all its checks come first
		last = len(s.block.Values) - 1
	}
	s.open, s.suspects = lists.Clone(s.waiting), nil
	for _, v := range s.block.Values[s.at : last+1] {
		if v.Op == ir.OpCheck && s.known[v] <= s.at {
			lists.Push(&s.open, v)
		}
	}
}

// answerFor opens the checks that may explain a fault of c.
func (e *emitter) answerFor(c *cluster) {
	s := &e.checks
	for _, v := range c.members {
		s.made[v] = true
	}
	_, last := s.passed(c)
	e.openChecks(last)
}

// answered closes them again, and drops those that need wait no longer.
func (s *checks) answered() {
	s.open, s.waiting = nil, lists.DeleteFunc(s.waiting, func(check *ir.Value) bool { return s.made[s.accessOf(check)] })
}

// check emits an OpCheck, unless an access does its work.
func (e *emitter) check(v *ir.Value) {
	s := &e.checks
	if v.Pair != 0 {
		switch access := s.accessOf(v); {
		case s.made[access]:
			return
		case access != nil && len(s.waiting) < maxWaiting:
			lists.Push(&s.waiting, v)
			return
		}
	}
	e.openChecks(s.at)
	// If it passes whenever a branch is not taken, the rest of it may be enough.
	x, y, ok := v.Args[0], v.Args[1], v.Last()
	enough := ok
	for enough.Op == ir.OpOr && e.an.Shape(enough).Kind == shape.Varying {
		enough = enough.Args[1]
	}
	switch {
	case v.Pair != 0 && e.an.Uniform(x):
		e.test(e.Op(ir.OpLtU, e.base(x), e.base(y)))
	case v.Pair != 0:
		e.test(e.Op(ir.OpLtU, e.vector(x), e.vector(y)))
	case e.an.Uniform(ok):
		e.test(e.base(ok))
	case e.an.Shape(enough).Kind == shape.Varying:
		e.test(e.vector(ok))
	default: // scalars tell that all lanes pass, idle or not; if they do not, the running ones are asked
		doubt := e.fork()
		e.requireEach(e.form(enough).guard, doubt.slow, 2)
		e.require(e.base(enough), doubt.slow)
		e.Jump(doubt.end)
		e.Block = doubt.slow
		e.test(e.vector(ok))
		e.join(doubt)
	}
	s.open = nil
}

// test traps unless ok is true in all running lanes.
func (e *emitter) test(ok *ir.Value) {
	if ok.Type.IsVector() {
		ok = e.Not(e.anyLane(e.Op(ir.OpAnd, e.lanesOf(e.mask), e.Not(ok))))
	}
	passed := e.faultsUnless(ok)
	e.trap(new(Site), e.Int(ir.I64, 0), e.Int(ir.I32, 0))
	e.Block = passed
}
