package spmd

import (
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd/frame"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// Site is a place in the code that can fault. The code records little, and
// [Program.Fault] works out the rest.
type Site struct {
	accesses []siteAccess
	write    bool
	wrap     int64           // what to add to a negative offset; see ir.Unsigned
	vector   bool            // the offsets of all lanes are in the first temporary
	barriers []phase.Barrier // if not nil, the fault is the barrier that WordOffset numbers
	suspects *suspects       // the checks that may be the real cause
}

type siteAccess struct {
	pos      ir.Pos
	at, size int64
}

func (e *emitter) accessSite(c *cluster, vector bool) *Site {
	s := &Site{write: c.writes(), vector: vector}
	if c.leader.Flags&ir.Unsigned != 0 && c.index != nil {
		factor, _ := c.index.Factor()
		s.wrap = max(factor, 1) << 32
	}
	for _, v := range c.members {
		for at := int64(0); at < v.Cell().Size(); at += v.PartSize() {
			s.accesses = append(s.accesses, siteAccess{v.PartPos(at), c.at(v) + at, v.PartSize()})
		}
	}
	return s
}

// trap ends the current block with a fault of the given lanes.
func (e *emitter) trap(s *Site, lanes, region *ir.Value) {
	end := e.fault
	if len(e.checks.open) > 0 {
		s.suspects = e.suspects()
		end = s.suspects.block
	}
	e.Sites = append(e.Sites, *s)
	e.setWord(frame.WordSite, e.Int(ir.I64, int64(len(e.Sites))))
	e.setWord(frame.WordLanes, lanes)
	e.setWord(frame.WordRegion, region)
	e.Jump(end)
}

// faultsUnless starts the block that runs if c is false, which has to end in a trap.
// It returns the block in which to go on after that.
func (e *emitter) faultsUnless(c *ir.Value) (passed *ir.Block) {
	failed := e.coldBlock()
	e.require(c, failed)
	passed, e.Block = e.Block, failed
	return passed
}

// trapDivergence is trap, for lanes that have come to another barrier than the rest.
func (e *emitter) trapDivergence(lanes, barrier *ir.Value) {
	e.setWord(frame.WordOffset, barrier)
	e.trap(&Site{barriers: e.Barriers}, lanes, e.Int(ir.I32, 0))
}

// finish writes the block that all traps end in.
func (e *emitter) finish() {
	here := e.Block
	e.Block = e.fault
	e.saveItem()
	e.Jump(e.exit)
	e.Block = here
}

// Fault describes the fault that the code left in the words of a frame.
// The function length gives a region's length and whether it is read-only.
func (p *Program) Fault(words []uint64, g *launch.Grid, length func(region int) (int64, bool)) *launch.Trap {
	site, lane := &p.Sites[words[frame.WordSite]-1], bits.TrailingZeros64(words[frame.WordLanes])
	if site.suspects != nil {
		if f, lane := site.suspects.first(words); f != nil {
			f.Item = p.item(words, g, lane)
			return f
		}
	}
	f := &launch.Trap{Kind: lang.OutOfBounds, Item: p.item(words, g, int64(lane))}
	offset := int64(words[frame.WordOffset])
	if site.barriers != nil {
		f.Kind, f.Pos = lang.DivergentBarrier, site.barriers[offset].Pos
		return f
	}
	if site.vector {
		offset = int64(words[p.Temps/8+lane])
	}
	var readOnly bool
	f.Region, f.Write = p.Lender(words, int(words[frame.WordRegion])), site.write
	f.Length, readOnly = length(f.Region)
	for _, a := range site.accesses {
		f.Pos, f.Offset, f.Size = a.pos, offset+a.at, a.size
		if f.Offset < 0 {
			f.Offset += site.wrap
			return f
		}
		if f.Offset > f.Length-f.Size {
			return f
		}
	}
	// All of the cluster is in bounds, so the fault is of another kind.
	f.Kind, f.Pos, f.Offset, f.Size = launch.Misaligned, site.accesses[0].pos, offset, site.accesses[0].size
	if site.write && readOnly {
		f.Kind = lang.ReadOnlyWrite
	}
	return f
}

// item returns the global id of a lane of the vector that faulted.
func (p *Program) item(words []uint64, g *launch.Grid, lane int64) (id [3]int64) {
	rest := int64(words[frame.WordItem+ir.InGroup]) + lane
	for d := range id {
		id[d] = int64(words[frame.WordItem+d])
		if p.Grouped {
			id[d] *= g.Local[d]
			size := min(g.Local[d], g.Global[d]-id[d])
			id[d], rest = id[d]+rest%size, rest/size
		} else if d == p.Axis && !p.Spread {
			id[d] += lane
		}
		id[d] += g.Offset[d]
	}
	return id
}
