package spmd

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
	"github.com/cleat-go/cleat/internal/target/native/thin"
)

// cluster is loads, or stores, of one block whose offsets differ by constants:
// the components of a vector or the fields of a struct. They share a bounds
// check and move as whole words.
type cluster struct {
	members []*ir.Value // by offset
	leader  *ir.Value   // where it happens: its first load or last store
	region  *ir.Value
	index   *ir.Value // the variable part of the offsets, or nil
	start   int64     // the constant part of the first
	size    int64
	flags   ir.Flags  // those that all members have
	address *ir.Value // of a uniform cluster, once it is checked
	attempt *attempt  // that may have loaded its one member already,
	loaded  ir.Var    // into this
}

// The most bytes in a cluster, if its address is uniform and if it is not; but see rowBytes.
const (
	maxUniformCluster = 256
	maxCluster        = 16
)

//go:noinline
func constantPart(v *ir.Value) int64 {
	_, n := v.Args[1].SplitConst()
	return n
}

// at returns where member v lies in c.
//
//go:noinline
func (c *cluster) at(v *ir.Value) int64 { return constantPart(v) - c.start }

//go:noinline
func (c *cluster) writes() bool { return c.leader.Op != ir.OpLoad }

//go:noinline
func (e *emitter) indexShape(c *cluster) shape.Shape {
	if c.index == nil {
		return shape.Shape{Kind: shape.Exact}
	}
	return e.an.Shape(c.index)
}

// maxOpen bounds the groups that are looked at together.
const maxOpen = 32

// A group is accesses of one kind whose offsets differ by constants. Its loads
// may move up to the first, or its stores down to the last.
type group struct {
	members []*ir.Value
	passed  []*group // of a group of loads: the groups that have had a store since it began
}

// findClusters groups the accesses of b, as far as none would move past another
// that might touch the same memory.
func (e *emitter) findClusters(b *ir.Block) {
	var open []*group // those that may yet take more members
	for _, v := range b.Values {
		if opt.Orders(v) || len(open) == maxOpen {
			open = e.closeGroups(open, nil)
		}
		if v.Op == ir.OpCheck || v.Op.IsAccess() {
			open = e.closeGroups(open, v)
		}
		if !v.Op.IsAccess() {
			continue
		}
		if opt.Orders(v) || e.spec.Lenient {
			e.cut([]*ir.Value{v})
			continue
		}
		i := slices.IndexFunc(open, func(g *group) bool { return g.takes(v) })
		if i < 0 {
			i = len(open)
			lists.Push(&open, new(group))
		}
		mine := open[i]
		lists.Push(&mine.members, v)
		for _, g := range open {
			first := g.members[0]
			overwrites := v.Op != ir.OpLoad && first.Op == ir.OpLoad && e.memory.MayAlias(v.Args[0], first.Args[0])
			if overwrites && !slices.Contains(g.passed, mine) {
				lists.Push(&g.passed, mine)
			}
		}
	}
	e.closeGroups(open, nil)
}

// closeGroups cuts those that end at the check or access v, or all if that is nil. It returns the rest.
func (e *emitter) closeGroups(open []*group, v *ir.Value) []*group {
	kept := 0
	for _, g := range open {
		if v == nil || e.endsAt(g, v) {
			e.cut(g.members)
		} else {
			open[kept] = g
			kept++
		}
	}
	return open[:kept]
}

// endsAt reports whether g can have no member from the check or access v on.
func (e *emitter) endsAt(g *group, v *ir.Value) bool {
	loads := g.members[0].Op == ir.OpLoad
	switch {
	case v.Op == ir.OpCheck:
		return loads && !e.mayPass(g.members[0], v)
	case !loads: // its stores would move down, past v
		return e.conflicts(g, v)
	}
	// To join it, v would move up, past the stores since the group began.
	return len(g.passed) == maxOpen || g.takes(v) && lists.Any(g.passed, func(stores *group) bool { return e.conflicts(stores, v) })
}

func (e *emitter) conflicts(g *group, v *ir.Value) bool {
	return lists.Any(g.members, func(w *ir.Value) bool { return e.memory.Conflict(v, w) })
}

// takes reports whether the access v is like those of g, and g has room.
func (g *group) takes(v *ir.Value) bool {
	first := g.members[0]
	index, _ := v.Args[1].SplitConst()
	other, _ := first.Args[1].SplitConst()
	return first.Op == v.Op && first.Args[0] == v.Args[0] && other == index && len(g.members) < maxUniformCluster
}

// cut makes clusters of a group, which is in the order of its block.
func (e *emitter) cut(group []*ir.Value) {
	if e.offer != nil {
		e.offer(group)
		return
	}
	group = e.withoutPacks(group)
	sorted := lists.Clone(group)
	slices.SortStableFunc(sorted, ir.CompareOffsets)
	for len(sorted) > 0 {
		first := sorted[0]
		c := &cluster{region: first.Args[0], leader: first, flags: first.Flags}
		c.index, c.start = first.Args[1].SplitConst()
		n := e.clusterLength(c, sorted)
		c.members, sorted = sorted[:n], sorted[n:]
		for _, v := range c.members {
			c.size, c.flags, e.clusters[v.ID] = max(c.size, c.at(v)+v.Cell().Size()), c.flags&v.Flags, c
			if earlier := slices.Index(group, v) < slices.Index(group, c.leader); earlier != c.writes() {
				c.leader = v
			}
		}
		e.attemptIfBlind(c)
	}
}

// clusterLength returns how many of the sorted accesses c should take.
func (e *emitter) clusterLength(c *cluster, sorted []*ir.Value) int {
	s := e.indexShape(c)
	consecutive := s.Kind != shape.Varying && s.Stride == sorted[0].Cell().Size()
	interleaved := c.region.IsConst() && e.Homes[c.region.Aux].Grain != 0
	if consecutive || interleaved { // each access is one vector already
		return 1
	}
	uniform := !c.writes() && e.an.Uniform(sorted[0])
	best, end, most := 1, int64(0), int64(maxCluster)
	if constantPart(sorted[len(sorted)-1])-c.start >= maxCluster {
		most = e.rowBytes(c)
	}
	for i, v := range sorted {
		at, size := c.at(v), v.Cell().Size()
		inWords := at+size <= most && at%min(size, 4) == 0
		gap := c.writes() && at != end // whole words would overwrite it
		switch {
		case at < 0 || at > maxUniformCluster:
			return best
		case uniform:
			best = i + 1
			continue
		case !inWords || gap:
			return best
		}
		end = max(end, at+size)
		if end%maxCluster == 0 || end < maxCluster && end%4 == 0 || end <= 3 {
			best = i + 1
		}
	}
	return best
}

// piece is a part of a cluster that one instruction moves for one lane.
type piece struct {
	cell ir.Cell
	typ  ir.Type
}

// wide reports whether c is made of whole 64-bit cells.
//
//go:noinline
func (c *cluster) wide() bool {
	return !lists.Any(c.members, func(v *ir.Value) bool { return v.Cell() != ir.B64 || c.at(v)%8 != 0 })
}

// pieces returns the one access of c, or else the words that cover it: what each is, and how many.
func (c *cluster) pieces() (piece, int) {
	switch {
	case len(c.members) == 1:
		return piece{c.leader.Cell(), c.leader.Moved()}, 1
	case c.wide():
		return piece{ir.B64, ir.I64}, int(c.size / 8)
	case c.size <= 2:
		return piece{unsignedCells[c.size], ir.I32}, 1
	}
	return piece{ir.B32, ir.I32}, int(c.size+3) / 4
}

// cell returns that of each piece.
//
//go:noinline
func (c *cluster) cell() ir.Cell {
	each, _ := c.pieces()
	return each.cell
}

// unpack defines the loads of c from vectors of its pieces.
func (e *emitter) unpack(c *cluster, pieces []*ir.Value) {
	for _, v := range c.members {
		at := c.at(v)
		var x *ir.Value
		switch {
		case len(c.members) == 1 || c.wide():
			x = pieces[at/8]
		case v.Type.Wide():
			x = e.Op(ir.OpOr, e.Recast(pieces[at/4], ir.I64), e.Imm(ir.OpShl, e.Recast(pieces[at/4+1], ir.I64), 32))
		default:
			x = thin.CellAt(&e.Builder, pieces[at/4], 8*(at%4), v.Cell())
		}
		e.define(v, e.Recast(x, v.Type))
	}
}

// pack returns the pieces that the stores of c write, from the counterparts of their values.
func (e *emitter) pack(c *cluster, counterpart func(*ir.Value) *ir.Value) []*ir.Value {
	if len(c.members) == 1 {
		return []*ir.Value{counterpart(c.leader.Args[2])}
	}
	_, n := c.pieces()
	words := make([]*ir.Value, n)
	for _, v := range c.members {
		at, size, x := c.at(v), v.Cell().Size(), counterpart(v.Args[2])
		if c.wide() {
			words[at/8] = e.Recast(x, ir.I64)
			continue
		}
		low := e.Recast(x, ir.I32)
		if size == 8 {
			words[at/4+1] = e.Recast(e.Imm(ir.OpShrU, e.Recast(x, ir.I64), 32), ir.I32)
		}
		followed := at%4+size < 4 && at+size < c.size // in its word, so its high bits must be zeros
		if followed && !e.an.Facts.Range(v.Args[2]).Within(opt.Interval{Hi: 1<<(8*size) - 1}) {
			low = e.Imm(ir.OpAnd, low, 1<<(8*size)-1)
		}
		if at%4 != 0 {
			low = e.Op(ir.OpOr, words[at/4], e.Imm(ir.OpShl, low, 8*(at%4)))
		}
		words[at/4] = low
	}
	return words
}
