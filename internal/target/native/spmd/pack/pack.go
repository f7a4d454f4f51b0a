// Package pack finds the vectors that a work-item has of its own: values that the
// same operations make from neighbouring cells of memory, whether the source calls
// them a float4, the fields of a struct or the elements of an unrolled loop.
//
// One vector for each of those values would have to be transposed from memory and
// back. A pack has as many vectors, its slices, but keeps the order of memory:
//
//	x0 x1 x2 x3 x4 x5 x6 x7        x0 y0 z0 w0 x1 y1 z1 w1
//	y0 y1 y2 y3 y4 y5 y6 y7   =>   x2 y2 z2 w2 x3 y3 z3 w3
//	z0 ...                         x4 ...
//
// Arithmetic does not mind the order, so every bit stays the same. Only where a pack
// meets other values do lanes move. And with fewer items at once than there are
// lanes, a pack has fewer slices, which are still full.
package pack

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// The most members of a pack, and the fewest bytes.
const (
	maxMembers = 16
	minBytes   = 16
)

// Kind says where the slices of a pack come from.
type Kind uint8

// The kinds.
const (
	Computed Kind = iota // by the operation of its members, from packs of their arguments
	Shuffled             // from the lanes of other packs, which have its members among them
	Single               // it is one value, which is in no other pack
)

// A Pack is values of one type. Their number is a power of two.
type Pack struct {
	ID      int
	Kind    Kind
	Members []*ir.Value // nil for a place that nothing needs
	Lead    *ir.Value   // the first that is not nil
	Args    []*Pack     // none for a load, and for a store just the values
	Uniform bool        // all items have the same, so it holds one item's
	// Kept says that the members are also computed one by one, as scalars.
	Kept bool
	// Time is the index, in its block, of the value from which on it can be computed.
	Time int
	// A load or a store is At so many bytes in its Span.
	Span *Span
	At   int64

	group *Pack // on the way to the one that stands for all that it is joined with
}

// A Span is packs of loads that share a bounds check, or one pack of stores.
type Span struct {
	Members []*ir.Value // by offset
	Bytes   int64
	First   *Pack
}

// Type returns that of the members, or of what they store.
//
//go:noinline
func (p *Pack) Type() ir.Type {
	if p.Lead.Op == ir.OpKeep {
		return p.Lead.Args[0].Type
	}
	return p.Lead.Moved()
}

// Cell returns that of each member, in memory if p is loaded.
//
//go:noinline
func (p *Pack) Cell() ir.Cell {
	if p.Kind == Computed && p.Lead.Op == ir.OpLoad {
		return p.Lead.Cell()
	}
	return ir.CellOf(p.Type())
}

// Bytes returns the size of one item's members.
func (p *Pack) Bytes() int64 { return int64(len(p.Members)) * p.Cell().Size() }

// Way is how a kernel is to run.
type Way struct {
	Items int // at once
	Lanes int // in a vector: Items or Width, whichever is more
	Width int // 32-bit lanes in a register

	Registers int
	All       bool // keep the packs that seem not to pay
}

// Slices returns the number of vectors that p takes.
//
//go:noinline
func (w Way) Slices(p *Pack) int {
	if p.Uniform {
		return max(len(p.Members)/w.Lanes, 1)
	}
	return max(len(p.Members)*w.Items/w.Lanes, 1)
}

// A Plan is the packs of a function.
type Plan struct {
	Way
	Packs []*Pack // by ID; the computed ones are first, in the order of their blocks and times
	// Cost guesses the work for one item, Plain the work without packs, and Transposing
	// the part of that which moves runs of cells.
	Cost, Plain, Transposing float64
	Carried                  int // the most registers that a loop's packs carry around it

	values []note // by ID
}

// A note is what a plan knows of a value.
type note struct {
	pack   *Pack // the computed one that it is in
	column *Pack // takes it out of that, if something needs it alone
	place  int8  // among the members
	late   bool

	barred     bool      // it may be in no pack
	index      int32     // in its block
	next, prev *ir.Value // the accesses to the neighbouring cells, which can be made with it
}

// Of returns the computed pack that v is in, and its place there, or nil.
func (p *Plan) Of(v *ir.Value) (*Pack, int) { return p.values[v.ID].pack, int(p.values[v.ID].place) }

// Column returns the pack that has only v, a member of another, if something needs that.
func (p *Plan) Column(v *ir.Value) *Pack { return p.values[v.ID].column }

// Late reports whether the pure value v has to wait for a pack, which waits for a later value.
func (p *Plan) Late(v *ir.Value) bool { return p.values[v.ID].late }

// finder makes the plan of a phase.
type finder struct {
	Phase
	*Plan
	an       *shape.Analysis
	deferred []bool
	users    [][]*ir.Value // by ID
	made     map[scoped][]*Pack

	slots    []phase.Slot
	shelves  []Shelf
	anyOrder bool // any slots may be kept or restored together
}

func (s *finder) find(w Way) *Plan {
	s.Plan, s.an, s.deferred = &Plan{Way: w, values: make([]note, s.Func.NumValues())}, s.Analysis, s.Analysis.Deferred()
	s.survey()
	firsts := s.runs()
	s.shelve()
	s.grow(firsts)
	for again := true; again; again = s.weigh() {
		s.schedule()
		s.link()
	}
	s.span()
	return s.Plan
}

//go:noinline
func (s *finder) note(v *ir.Value) *note { return &s.values[v.ID] }

// survey numbers the values, finds their users, and bars those that checks depend on,
// since a trap may ask for them at any time.
func (s *finder) survey() {
	s.users = shape.Users(s.Func)
	var work []*ir.Value
	for _, b := range s.an.Order {
		for i, v := range b.Values {
			s.note(v).index = int32(i)
			if v.Op == ir.OpCheck {
				lists.Push(&work, v)
			}
		}
	}
	for len(work) > 0 {
		if v := lists.Pop(&work); !s.note(v).barred {
			s.note(v).barred = true
			lists.PushAll(&work, v.Args...)
		}
	}
}

// dissolve drops the computed packs that pass the test, and all that are not computed.
// It reports whether any passed.
func (s *finder) dissolve(test func(*Pack) bool) (any bool) {
	s.Packs = lists.DeleteFunc(s.Packs, func(p *Pack) bool {
		if p.Kind != Computed || !test(p) {
			return p.Kind != Computed
		}
		for _, v := range p.Members {
			if v != nil {
				s.note(v).pack = nil
			}
		}
		any = true
		return true
	})
	return any
}

// arguments returns argument i of each of the members.
//
//go:noinline
func arguments(members []*ir.Value, i int) []*ir.Value {
	args := make([]*ir.Value, len(members))
	for j, v := range members {
		if v != nil {
			args[j] = v.Args[i]
		}
	}
	return args
}

// firstArgument returns the first of v's that is no part of an address.
func firstArgument(v *ir.Value) int {
	if v.Op.IsAccess() {
		return 2
	}
	return 0
}

// leadOf returns the first of the members that is not nil, or nil.
//
//go:noinline
func leadOf(members []*ir.Value) *ir.Value {
	for _, v := range members {
		if v != nil {
			return v
		}
	}
	return nil
}
