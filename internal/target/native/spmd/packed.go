package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/pack"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// Packs are emitted as late as they can be, and then a slice of all of them at a time.
// So a few items go all the way from their loads to their stores, in few registers.

// packs is the state of those of a phase. Its plan is nil if there are none.
type packs struct {
	*pack.Plan
	held    []heldPack  // by ID
	next    int         // the first computed pack that is yet to be emitted
	waiting []*ir.Value // the block's values that were passed over; see postpones
	owed    []bool      // by ID: it is waiting
}

// heldPack is how a pack is held in the output.
type heldPack struct {
	slices []*ir.Value
	vars   []ir.Var // of a phi or an OpLeave
	run

	last        *ir.Value // the slice that was shuffled last
	lastOrigins []origin
}

// preparePacks makes room for those of a phase.
func (e *emitter) preparePacks(p *phase.Phase) {
	number := slices.Index(e.Phases, p)
	if e.packing == nil || number < 0 || len(e.packing.plans[number].Packs) == 0 {
		return
	}
	plan := e.packing.plans[number]
	e.packs = packs{Plan: plan, held: make([]heldPack, len(plan.Packs)), owed: make([]bool, len(e.forms))}
	for i, p := range plan.Packs {
		h := &e.packs.held[i]
		h.slices, h.buffer = make([]*ir.Value, plan.Slices(p)), e.packing.buffers[number][i]
		isVariable := p.Kind == pack.Computed && (p.Lead.Op == ir.OpPhi || p.Lead.Op == ir.OpLeave)
		if isVariable {
			h.vars = e.newVars(p.Type().Vector(), len(h.slices))
		}
	}
}

// packOf returns the computed pack that v is in, or nil.
//
//go:noinline
func (e *emitter) packOf(v *ir.Value) *pack.Pack {
	if e.packs.Plan == nil {
		return nil
	}
	p, _ := e.packs.Of(v)
	return p
}

// postpones reports whether the value at hand is left to a pack, or has to wait for one.
// If not, it sees that its arguments are there.
func (e *emitter) postpones(v *ir.Value) bool {
	s, p := &e.packs, e.packOf(v)
	if s.Plan == nil {
		return false
	}
	args := v.Args
	switch {
	case p != nil && s.held[p.ID].vars != nil:
		for j, x := range s.held[p.ID].vars {
			s.held[p.ID].slices[j] = e.Get(x)
		}
	case p != nil && v.Op.IsAccess():
		args = args[:2]
	}
	postponed := s.Late(v) || p != nil && !p.Kept
	if postponed && (p == nil || s.Column(v) != nil) {
		lists.Push(&s.waiting, v)
		s.owed[v.ID] = true
	}
	if p != nil && v.Op == ir.OpKeep && e.checks.at == p.Time {
		e.advance(v.Block, p.Time, nil) // it may overwrite what is yet to be restored
		e.locateShelf(p)
		e.writeSlices(p, 0)
	}
	if postponed && !v.Op.IsAccess() || v.Op == ir.OpPhi {
		return postponed
	}
	if lists.Any(args, func(x *ir.Value) bool { return s.owed[x.ID] }) || e.overtakesRead(v) {
		e.advance(v.Block, e.checks.at, nil)
	}
	for _, x := range args {
		e.settle(x)
	}
	if postponed {
		e.access(v)
	}
	return postponed
}

// settle emits v if it is waiting.
func (e *emitter) settle(v *ir.Value) {
	s := &e.packs
	if !s.owed[v.ID] {
		return
	}
	s.owed[v.ID] = false
	switch p, place := s.Of(v); {
	case p == nil:
		for _, x := range v.Args {
			e.settle(x)
		}
		e.value(v)
	case p.Uniform:
		from := make([]uint8, s.Lanes)
		for i := range from {
			from[i] = uint8(place % s.Lanes)
		}
		x := e.slice(p, place/s.Lanes)
		e.define(v, e.shuffled(v.Type, x, x, from))
	default:
		e.define(v, e.slice(s.Column(v), 0))
	}
	e.assignLeaves(v)
}

// advance emits the packs of b that can be computed at the value with the given index. If
// write is not nil, it is given the slices of the one that is stored there as they come.
func (e *emitter) advance(b *ir.Block, index int, write func(step, steps int)) {
	s := &e.packs
	first, steps := s.next, 1
	for ; s.next < len(s.Packs); s.next++ {
		p := s.Packs[s.next]
		if p.Kind != pack.Computed || p.Lead.Block != b || p.Time >= index {
			break
		}
		steps = max(steps, s.Slices(p))
	}
	pos := e.Pos
	for step := range steps {
		for _, p := range s.Packs[first:s.next] {
			if p.Lead.Type != ir.Void {
				e.slice(p, step*s.Slices(p)/steps)
			}
		}
		e.Pos = pos
		if write != nil {
			write(step, steps)
		}
	}
}

// finishPacks emits all of b that has waited.
func (e *emitter) finishPacks(b *ir.Block) {
	s := &e.packs
	if s.Plan == nil {
		return
	}
	e.advance(b, len(b.Values), nil)
	for _, v := range s.waiting {
		e.settle(v)
	}
	s.waiting = s.waiting[:0]
	for _, v := range b.Values {
		for _, leave := range e.leaves[v.ID] {
			if p := e.packOf(leave); p != nil && p.Lead == leave {
				e.assignPack(p, p.Args[0], e.an.Staggered(b, leave.Block))
			}
		}
	}
}

// assignPack gives the variables of p the slices of from; with blend, only for the running items.
func (e *emitter) assignPack(p, from *pack.Pack, blend bool) {
	var running *ir.Value
	if blend {
		running = e.storable(e.lanesOf(e.mask))
	}
	for j, variable := range e.packs.held[p.ID].vars {
		x := e.slice(from, j)
		if blend {
			x = e.Select(e.runningIn(p, j, running), x, e.Get(variable))
		}
		e.Set(variable, x)
	}
}

// runningIn returns the lanes of slice j of p whose items are not zero in running.
func (e *emitter) runningIn(p *pack.Pack, j int, running *ir.Value) *ir.Value {
	lanes := make([]origin, e.packs.Lanes)
	for i := range lanes {
		lanes[i] = origin{running, (j*len(lanes) + i) / len(p.Members) % e.Items}
	}
	return e.Imm(ir.OpLtS, e.collect(ir.I32, lanes), 0)
}

// slice returns one of p's. They repeat, if it has fewer than others of its length.
func (e *emitter) slice(p *pack.Pack, j int) *ir.Value {
	all := e.packs.held[p.ID].slices
	j %= len(all)
	switch v := p.Lead; {
	case all[j] != nil:
	case p.Kind == pack.Single:
		e.settle(v)
		all[j] = e.vector(v)
	case p.Kind == pack.Shuffled:
		// The slices of one item are often alike, as where a scalar of its own fills them.
		h, lanes := &e.packs.held[p.ID], e.origins(p, j)
		if !covers(h.lastOrigins, lanes) {
			h.last, h.lastOrigins = e.collect(p.Type(), lanes), lanes
		}
		all[j] = h.last
	case v.Op == ir.OpLoad || v.Op == ir.OpRestore:
		e.Pos = v.Pos
		all[j] = e.readSlice(p, j)
	default:
		var args [3]*ir.Value
		for i, x := range p.Args {
			args[i] = e.slice(x, j)
		}
		e.Pos = v.Pos
		all[j] = e.Emit(v.Op, v.Type.Vector(), v.Aux, args[:len(p.Args)]...)
	}
	return all[j]
}

// An origin is a lane of a vector, or of nil if it does not matter.
type origin struct {
	vector *ir.Value
	lane   int
}

// covers reports whether a vector that has the first lanes will do for the second.
func covers(has, wanted []origin) bool {
	return slices.EqualFunc(has, wanted, func(x, y origin) bool { return x == y || y.vector == nil })
}

// origins returns where the lanes of slice j of the shuffled pack p come from.
func (e *emitter) origins(p *pack.Pack, j int) []origin {
	lanes := make([]origin, e.packs.Lanes)
	for i := range lanes {
		at := j*len(lanes) + i
		v, item := p.Members[at%len(p.Members)], at/len(p.Members)%e.Items
		for _, from := range p.Args {
			place := slices.Index(from.Members, v)
			if v == nil || place < 0 {
				continue
			}
			there := item*len(from.Members) + place
			if from.Uniform && len(from.Members) < len(lanes) { // it repeats, so the nearest copy will do
				there = i - i%len(from.Members) + place
			}
			lanes[i] = origin{e.slice(from, there/len(lanes)), there % len(lanes)}
		}
	}
	return lanes
}

// collect makes a vector of lanes from any others, with one swizzle for each after the first.
func (e *emitter) collect(t ir.Type, lanes []origin) *ir.Value {
	var sources []*ir.Value
	inPlace := true
	for i, o := range lanes {
		if o.vector != nil && !slices.Contains(sources, o.vector) {
			lists.Push(&sources, o.vector)
		}
		inPlace = inPlace && (o.vector == nil || o.lane == i)
	}
	if len(sources) == 0 {
		return e.Func.Const(t.Vector(), 0)
	}
	x := sources[0]
	for n := min(1, len(sources)-1); n < len(sources) && !(inPlace && n == 0); n++ {
		from := make([]uint8, len(lanes))
		for i, o := range lanes {
			switch source := slices.Index(sources, o.vector); {
			case source < 0 || source > n:
				from[i] = ir.AnyLane
			case source == n:
				from[i] = uint8(len(lanes) + o.lane)
			case n == 1:
				from[i] = uint8(o.lane)
			default:
				from[i] = uint8(i)
			}
		}
		x = e.shuffled(x.Type, x, sources[n], from)
	}
	return x
}

// shuffled is a swizzle of any type.
func (e *emitter) shuffled(t ir.Type, x, y *ir.Value, from []uint8) *ir.Value {
	if t.Elem() != ir.Bool {
		return e.Swizzle(t, x, y, from)
	}
	first := e.storable(x)
	second := first
	if y != x {
		second = e.storable(y)
	}
	return e.Imm(ir.OpLtS, e.Swizzle(ir.I32.Like(t), first, second, from), 0)
}
