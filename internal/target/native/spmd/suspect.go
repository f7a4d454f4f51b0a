package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// suspects are checks, in their order, that a trap leaves the host to make. The code
// only writes down the values that their arguments follow from.
type suspects struct {
	checks []*ir.Value
	notes  []*note
	lanes  int64     // where the running ones are in the frame
	block  *ir.Block // that writes the notes
}

// A note is where a value is in the frame: all its lanes, or a base with a stride.
type note struct {
	value      *ir.Value
	at, stride int64
	vector     bool
}

// suspects returns the open checks, with the code for them.
func (e *emitter) suspects() *suspects {
	if e.checks.suspects != nil {
		return e.checks.suspects
	}
	s, here := &suspects{checks: e.checks.open, block: e.coldBlock()}, e.Block
	e.checks.suspects, e.Block = s, s.block
	used := int64(0) // of the temporaries but the first, which has a gather's offsets
	write := func(x *ir.Value) (at int64) {
		at, used = e.Temp(1)+used, used+8
		if x.Type.IsVector() {
			used += 8 * int64(e.Lanes)
		}
		e.Temp(1 + int(used/(8*MaxLanes)))
		e.Write(ir.CellOf(x.Type), e.inFrame(at), e.storable(x), 0)
		return at
	}
	seen := map[*ir.Value]bool{}
	var need func(v *ir.Value, depth int)
	need = func(v *ir.Value, depth int) {
		if seen[v] || v.IsConst() {
			return
		}
		seen[v] = true
		// The host computes what the code has not, and what it may have no other use for.
		kind := e.an.Shape(v).Kind
		absent := e.checks.index[v] > e.checks.at || e.deferred[v.ID] || kind == shape.Guarded
		trivial := v.Type == ir.Bool || v.Op.Is(ir.Extension) || v.Repeatable() && v.Last().IsConst()
		switch {
		case v.Repeatable() && (absent || trivial && depth > 0):
			for _, x := range v.Args {
				need(x, depth-1)
			}
		case kind == shape.Exact:
			lists.Push(&s.notes, &note{value: v, at: write(e.base(v)), stride: e.an.Shape(v).Stride})
		default:
			lists.Push(&s.notes, &note{value: v, at: write(e.vector(v)), vector: true})
		}
	}
	for _, check := range s.checks {
		for _, x := range check.Args {
			need(x, 4)
		}
	}
	s.lanes = write(e.bitsOf(e.mask))
	e.Jump(e.fault)
	e.Block = here
	return s
}

// first returns the first lane that fails a check and the first that it fails, or nil.
func (s *suspects) first(words []uint64) (*launch.Trap, int64) {
	for lane := range int64(MaxLanes) {
		if words[s.lanes/8]>>lane&1 == 0 {
			continue
		}
		found := map[*ir.Value]uint64{}
		for _, n := range s.notes {
			at := n.at
			if n.vector {
				at += lane * ir.CellOf(n.value.Type).Size()
			}
			found[n.value] = words[at/8]>>(at%8*8) + uint64(lane*n.stride)
		}
		for _, check := range s.checks {
			if in := arguments(check, found); !check.Passes(in[0], in[1], in[2]) {
				return &launch.Trap{Kind: lang.Panic, Site: int(check.Aux), A: int64(in[0]), B: int64(in[1])}, lane
			}
		}
	}
	return nil, 0
}

// arguments returns the bits that those of v have in a lane. They follow from those in found, to which it adds them.
func arguments(v *ir.Value, found map[*ir.Value]uint64) (in [3]uint64) {
	for i, x := range v.Args {
		bits, ok := found[x]
		switch {
		case ok:
		case x.IsConst():
			bits = x.Aux
		default:
			of := arguments(x, found)
			bits = x.Eval()(of[0], of[1], of[2])
		}
		in[i] = bits & x.Type.Mask()
		found[x] = in[i]
	}
	return in
}
