package pack

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/cost"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Work is counted in simple instructions, of which a core does about three in a cycle.
const (
	shuffleWork = 1.5 // there are fewer units for those
	scalarWork  = 0.5 // and more for those, which also fold into addresses
	roundWork   = 14  // at least, for a round of a loop that waits for a float
	idleShare   = 1.5 // the rounds of a divergent loop, for each that an item needs
)

// weigh sets the costs. It dissolves the packs that, with all they are joined to, cost
// more than they save, and reports whether there were any.
func (s *finder) weigh() bool {
	for _, p := range s.Packs {
		p.group = p
	}
	for _, p := range s.Packs {
		for _, q := range p.Args {
			if q.Kind != Single {
				q.root().group = p.root()
			}
		}
	}
	plain, saved := make([]float64, s.Func.NumBlocks()), make([]float64, s.Func.NumBlocks())
	s.Transposing = 0
	gains := make([]float64, len(s.Packs))
	for _, b := range s.an.Order {
		for _, v := range b.Values {
			plain[v.Block.ID] += s.alone(v)
			if n := s.note(v); (n.next != nil || n.prev != nil) && !s.an.Uniform(v) {
				s.Transposing += s.alone(v) * s.runsOf(v.Block) / float64(s.Items)
			}
		}
	}
	for _, p := range s.Packs {
		gain, b := -s.together(p), s.home(p)
		for _, v := range p.Members {
			if v != nil && p.Kind == Computed && !p.Kept {
				gain += s.alone(v)
			}
		}
		saved[b.ID] += gain
		gains[p.root().ID] += gain * s.runsOf(b)
	}
	s.Plain = s.total(plain)
	for i := range plain {
		plain[i] -= saved[i]
	}
	s.Cost = s.total(plain)
	for _, p := range s.Packs {
		if p.Kind == Computed && isSlot(p.Lead) && !s.anyOrder { // other phases count on it
			gains[p.root().ID] = 1
		}
	}
	loses := func(p *Pack) bool { return gains[p.root().ID] <= 0 && !s.All }
	for _, p := range s.Packs {
		if p.Kind == Computed && loses(p) {
			return s.dissolve(loses)
		}
	}
	return false
}

//go:noinline
func (p *Pack) root() *Pack {
	for p.group != p {
		p, p.group = p.group, p.group.group
	}
	return p
}

// home returns the block in which p is made. A shuffle leaves the loops that it can.
func (s *finder) home(p *Pack) *ir.Block {
	b := s.an.Order[0]
	for _, v := range p.Members {
		if v != nil && v.Block != nil && s.an.Place(v.Block) > s.an.Place(b) {
			b = v.Block
		}
	}
	return b
}

// runsOf guesses how often b runs.
func (s *finder) runsOf(b *ir.Block) float64 {
	if s.an.Divergent[s.an.Of(b)] {
		return idleShare * cost.Weight(s.an, b)
	}
	return cost.Weight(s.an, b)
}

// total returns the work for one item, from that of each block. A loop also spills
// what it carries beyond the registers, and waits for its own results.
func (s *finder) total(work []float64) (sum float64) {
	const spare = 4 // registers
	for _, b := range s.an.Order {
		sum += work[b.ID] * s.runsOf(b)
	}
	s.Carried = 0
	for _, l := range s.an.Loops {
		var round, carried, packed, least float64
		for _, b := range l.Blocks {
			round += work[b.ID]
		}
		for _, phi := range l.Header.Phis() {
			if p := s.note(phi).pack; p == nil && !s.an.Uniform(phi) {
				carried += s.registers(phi.Type)
			} else if p != nil && p.Lead == phi {
				packed += s.registers(phi.Type) * float64(s.Slices(p))
			}
			if phi.Type.IsFloat() {
				least = roundWork
			}
		}
		carried += packed
		if s.an.Divergent[l] { // what the lanes leave behind is blended in each round
			blends := carried + (2*shuffleWork+1)*packed // a pack's mask is shuffled too
			round, carried = round+blends, 2*carried
			sum += blends * s.runsOf(l.Header)
		}
		spills := 4 * max(carried+spare-float64(s.Registers), 0)
		sum += max(spills, least-round) * s.runsOf(l.Header)
		s.Carried = max(s.Carried, int(carried))
	}
	return sum / float64(s.Items)
}

// registers returns how many a vector of t takes.
func (s *finder) registers(t ir.Type) float64 {
	return float64(s.Way.Lanes/s.Width) * float64(ir.CellOf(t).Size()/4)
}

// alone returns the work for v if it is in no pack.
func (s *finder) alone(v *ir.Value) float64 {
	switch {
	case v.Op == ir.OpPhi || v.Op == ir.OpLeave || s.deferred[v.ID]:
		return 0
	case v.Op == ir.OpKeep:
		return s.registers(v.Args[0].Type)
	case !v.Op.IsAccess() && s.an.Shape(v).Kind != shape.Varying:
		return scalarWork
	case !v.Op.IsAccess():
		return s.registers(v.Type)
	}
	index, registers := s.an.Shape(v.Args[1]), s.registers(v.Moved())
	linear := index.Kind != shape.Varying && s.Items == s.Way.Lanes
	inRun, items := s.note(v).next != nil || s.note(v).prev != nil, float64(s.Items)
	moves := registers * float64(s.Width) / 4 // of 16 bytes for each lane, which is its share
	switch {
	case index.Uniform() && inRun:
		return 1
	case index.Uniform(), linear && index.Stride == v.Cell().Size():
		return 2 + registers
	case linear && inRun:
		return moves + 2*shuffleWork*registers
	case v.Op == ir.OpLoad && inRun:
		return 2*moves + (1+2*shuffleWork)*registers
	case v.Op == ir.OpLoad:
		return 5 + 1.5*float64(s.Way.Lanes)
	case inRun:
		return 3 * items
	}
	return 6 * items
}

// together returns the work for p.
func (s *finder) together(p *Pack) float64 {
	registers := s.registers(p.Type()) * float64(s.Slices(p))
	switch op := p.Lead.Op; {
	case p.Kind == Single, p.Kind == Computed && (op == ir.OpPhi || op == ir.OpLeave):
		return 0
	case p.Kind == Shuffled:
		return registers * s.shuffles(p)
	case !op.IsAccess():
		return registers
	}
	index, items := s.an.Shape(p.Lead.Args[1]), float64(s.Items)
	inserts := max(items-registers, 0)
	switch {
	case index.Uniform() || index.Stride == p.Bytes():
		return 2 + registers
	case index.Stride != 0:
		return 2 + registers + inserts
	case p.Lead.Op == ir.OpLoad:
		return 6 + registers + inserts + items
	}
	return 3*registers + 2*inserts + 5*items
}

// shuffles returns the work for one register of the shuffled pack p.
func (s *finder) shuffles(p *Pack) float64 {
	sources := 0
	for _, q := range p.Args {
		sources += max(s.Slices(q)/s.Slices(p), 1)
	}
	work := shuffleWork * float64(max(sources-1, 1))
	switch {
	case len(p.Args) == 1 && p.Args[0].Kind == Single && p.Uniform:
		return 0
	case len(p.Args) == 1 && isRunOf(p, p.Args[0]) && len(p.Members) >= s.Way.Lanes:
		return 0
	case len(p.Args) == 1 && isRunOf(p, p.Args[0]):
	case p.Type() == ir.Bool: // it goes by way of integers
		return work + 2
	case sources > 1 && s.Width == 8: // few of AVX2's shuffles of two registers cross their halves
		return 2 * work
	}
	return work
}

// isRunOf reports whether p is 16 bytes or more of q's members, in their order.
func isRunOf(p, q *Pack) bool {
	at := slices.Index(q.Members, p.Members[0])
	return p.Bytes() >= minBytes && at >= 0 && at%len(p.Members) == 0 && slices.Equal(q.Members[at:min(at+len(p.Members), len(q.Members))], p.Members)
}
