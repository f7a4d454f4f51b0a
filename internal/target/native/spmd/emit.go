package spmd

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// emitter writes one phase for one vector of work-items. It works with
// variables, and leaves placing phis to ir.Func.Finish.
type emitter struct {
	*driver
	an       *shape.Analysis
	forms    []form // by source value ID
	deferred []bool // see shape.Analysis.Deferred
	uses     []int32
	clusters []*cluster // by source value ID
	checks   checks
	packs    packs
	offer    func(group []*ir.Value) // if set, it only finds groups, and this gets them

	entry, mask *mask
	blocks      []emitted     // by place
	vars        []ir.Var      // by source value ID, of a phi or an OpLeave
	leaves      [][]*ir.Value // likewise, the OpLeaves of a value
	inPhase     *opt.Memory
	before      *ir.Block // runs once, before all the vectors
	done, fault *ir.Block
}

// emitted is the counterpart of a source block.
type emitted struct {
	start   *ir.Block
	mask    *mask
	lanes   ir.Var // gathers the mask, if there are several ways to the block
	dynamic bool   // it is in use
}

func (d *driver) newEmitter(p *phase.Phase) *emitter {
	an, n := p.Analyse(d.Items, d.along), p.NumValues()
	e := &emitter{
		driver: d, an: an, deferred: an.Deferred(), uses: p.CountUses(), inPhase: new(opt.Config).Survey(p.Func),
		forms: make([]form, n), blocks: make([]emitted, len(an.Order)),
		clusters: make([]*cluster, n), vars: make([]ir.Var, n), leaves: make([][]*ir.Value, n),
		done: d.NewBlock(), fault: d.coldBlock(),
	}
	for i, b := range an.Order {
		out := &e.blocks[i]
		out.start = e.Func.NewBlock()
		// Lanes come to a join by several ways, and to the exit of a loop at several times.
		collects := len(b.Preds) > 1 || i > 0 && an.Left(b.Preds[0], b) != nil
		out.dynamic = collects && an.Flow(b).Owner == b
		if out.dynamic {
			out.lanes = e.Func.NewVar(ir.Bool.Vector())
		}
		for _, v := range b.Values {
			if v.Op == ir.OpPhi || v.Op == ir.OpLeave {
				e.vars[v.ID] = e.Func.NewVar(e.heldType(v))
			}
			if v.Op == ir.OpLeave {
				lists.Push(&e.leaves[v.Args[0].ID], v)
			}
		}
	}
	e.preparePacks(p)
	return e
}

// heldType returns the type of the variable of a phi or OpLeave.
//
//go:noinline
func (e *emitter) heldType(v *ir.Value) ir.Type {
	if e.an.Shape(v).Kind == shape.Exact {
		return laneType(v.Type)
	}
	return laneType(v.Type).Vector()
}

// run emits the blocks in order, and goes on where the last lane is done.
func (e *emitter) run() {
	e.blocks[0].mask = e.entry
	e.Jump(e.blocks[0].start)
	for _, b := range e.an.Order {
		e.enter(b)
		e.findChecks(b)
		e.findClusters(b)
		for i, v := range b.Values {
			e.Pos, e.checks.at = cmp.Or(v.Pos, e.Pos), i
			if e.postpones(v) {
				continue
			}
			if v.Op == ir.OpCall {
				e.call(b.Values[i:])
			} else {
				e.value(v)
			}
			e.assignLeaves(v)
		}
		e.finishPacks(b)
		e.Pos = cmp.Or(b.Pos, e.Pos)
		e.leave(b)
	}
	e.Block, e.mask, e.Pos = e.done, e.entry, 0
}

// enter starts b, and skips it if no lane has come.
func (e *emitter) enter(b *ir.Block) {
	flow, out := e.an.Flow(b), &e.blocks[e.an.Place(b)]
	e.Block = out.start
	if out.dynamic {
		out.mask = &mask{vector: e.Get(out.lanes)}
	}
	e.mask = e.blocks[e.an.Place(flow.Owner)].mask
	if flow.Gathering && flow.Owner == b {
		run, skip := e.NewBlock(), e.NewBlock()
		e.Branch(e.any(e.mask), run, skip)
		e.Block = skip
		e.proceed(flow.Waiting)
		e.Block = run
	}
	e.Block.Cold = b.Cold
}

// leave ends b.
func (e *emitter) leave(b *ir.Block) {
	waiting := e.an.Flow(b).Waiting
	switch {
	case len(b.Succs) == 0:
		e.proceed(waiting)
	case e.an.Parts(b): // both successors get their lanes, and the first in the order runs
		if l := e.an.Of(b); l != nil && e.an.Exits(l, b) {
			e.remark("divergent loop: it runs until its slowest lane is done")
			e.Wasteful = true
		}
		for i, s := range b.Succs {
			e.send(b, s, e.narrowed(e.mask, b.Cond, i == 0))
		}
		e.proceed(e.an.With(waiting, b.Succs...))
	default: // all lanes go one way, by a real branch if there are two
		edges := []*ir.Block{e.Block}
		if b.Cond != nil {
			edges = []*ir.Block{e.NewBlock(), e.NewBlock()}
			e.Branch(e.base(b.Cond), edges[0], edges[1])
		}
		for i, s := range b.Succs {
			e.Block = edges[i]
			if l := e.an.Of(s); l != nil && l.Header == s {
				e.approach(l, b)
			}
			e.send(b, s, e.mask)
			e.proceed(e.an.With(waiting, s))
		}
	}
}

// approach is on an edge from b to the header of l.
func (e *emitter) approach(l *ir.Loop, b *ir.Block) {
	if b == l.Latch() {
		e.poll()
		return
	}
	// What the loop will leave behind is blended lane by lane, into nothing at first.
	for _, block := range l.Blocks {
		for _, v := range block.Values {
			for _, leave := range e.leaves[v.ID] {
				if e.an.Left(v.Block, leave.Block) == l {
					e.forget(leave)
				}
			}
		}
	}
}

// forget says that v's variable holds nothing of use, which ends its live range.
func (e *emitter) forget(v *ir.Value) {
	if p := e.packOf(v); p == nil {
		e.Set(e.vars[v.ID], e.Func.Undef(e.heldType(v)))
	} else if v == p.Lead {
		for _, x := range e.packs.held[p.ID].vars {
			e.Set(x, e.Func.Undef(v.Type.Vector()))
		}
	}
}

// assign gives the variable of v the value x; with blend, only in the running lanes.
func (e *emitter) assign(v, x *ir.Value, blend bool) {
	switch {
	case e.packOf(v) != nil: // see assignPack
	case e.an.Shape(v).Kind == shape.Exact:
		e.Set(e.vars[v.ID], e.base(x))
	case blend:
		e.Set(e.vars[v.ID], e.Select(e.lanesOf(e.mask), e.vector(x), e.Get(e.vars[v.ID])))
	default:
		e.Set(e.vars[v.ID], e.vector(x))
	}
}

// assignLeaves passes v, which has just been emitted, on to the code after its loops.
func (e *emitter) assignLeaves(v *ir.Value) {
	for _, leave := range e.leaves[v.ID] {
		e.assign(leave, v, e.an.Staggered(v.Block, leave.Block))
	}
}

// send hands the lanes m along the edge from b to s. The phis are set in all
// running lanes, since those that come later will set them again.
func (e *emitter) send(b, s *ir.Block, m *mask) {
	joins := slices.Contains(e.an.Flow(b).Waiting, e.an.Place(s))
	for _, phi := range s.Phis() {
		e.assign(phi, phi.Args[s.PredIndex(b)], joins)
		if p := e.packOf(phi); p != nil && phi == p.Lead {
			e.assignPack(p, p.Args[s.PredIndex(b)], joins)
		}
	}
	switch out := &e.blocks[e.an.Place(s)]; {
	case !out.dynamic:
		out.mask = m
	case joins:
		e.Set(out.lanes, e.Op(ir.OpOr, e.Get(out.lanes), e.lanesOf(m)))
	default:
		e.Set(out.lanes, e.lanesOf(m))
	}
}

// proceed jumps to the first of the places where lanes may be. Other ways to
// it may leave lanes in more places, which this way must mark as empty.
func (e *emitter) proceed(places []int) {
	if len(places) == 0 {
		e.Jump(e.done)
		return
	}
	for _, p := range e.an.Flow(e.an.Order[places[0]]).Waiting {
		if _, found := slices.BinarySearch(places, p); found {
			continue
		}
		if out := &e.blocks[p]; out.dynamic {
			e.Set(out.lanes, e.Func.Const(ir.Bool.Vector(), 0))
		}
		for _, phi := range e.an.Order[p].Phis() {
			e.forget(phi)
		}
	}
	e.Jump(e.blocks[places[0]].start)
}
