package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
)

// An attempt is a cluster of loads with a check between them whose numbers are not known
// at the first, so that a trap there could not tell which check fails first. The cluster
// is loaded all the same. If it is out of bounds, each load is made in its own place.
//
//	x = a[i]; check(x < n); y = a[i + 1];   =>   x, y, failed = try a[i], a[i + 1];  if (failed) x = a[i];  ...
type attempt struct {
	*cluster
	failed *ir.Value
}

// isBlind reports whether c has a check between its loads whose numbers are not known at the first.
func (e *emitter) isBlind(c *cluster) bool {
	s := &e.checks
	if s.block == nil {
		return false
	}
	between, _ := s.passed(c)
	return lists.Any(between, func(v *ir.Value) bool { return s.known[v] > s.index[c.leader] })
}

// attemptIfBlind makes c an attempt, and each member a cluster, if it has to be one.
func (e *emitter) attemptIfBlind(c *cluster) {
	if !e.isBlind(c) {
		return
	}
	a := &attempt{cluster: c}
	for _, v := range c.members {
		e.cut([]*ir.Value{v})
		e.clusters[v.ID].attempt = a
	}
}

// loadAttempted defines the one member of c.
func (e *emitter) loadAttempted(c *cluster) {
	a, v := c.attempt, c.leader
	if v == a.leader {
		e.try(a)
	}
	e.If(a.failed, func() {
		e.Block.Cold, c.attempt = true, nil
		e.load(c)
		e.Set(c.loaded, e.vector(v))
	})
	e.define(v, e.Get(c.loaded))
}

// try loads the cluster of a, with its traps led back into the code.
func (e *emitter) try(a *attempt) {
	fault, open, f := e.fault, e.checks.open, e.fork()
	e.fault, e.checks.open = f.slow, nil
	e.load(a.cluster)
	e.fault, e.checks.open = fault, open
	failed := e.Let(e.Bool(false))
	for _, v := range a.members {
		e.clusters[v.ID].loaded = e.Let(e.vector(v))
	}
	e.Jump(f.end)

	e.Block = f.slow
	e.setWord(frame.WordSite, e.Int(ir.I64, 0))
	e.Set(failed, e.Bool(true))
	for _, v := range a.members {
		e.Set(e.clusters[v.ID].loaded, e.Func.Undef(v.Type.Vector()))
	}
	e.join(f)
	a.failed = e.Get(failed)
}
