package pack

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A scope is code that can share a shuffled pack: a block, or the edge from it to another.
type scope struct{ block, to *ir.Block }

// scoped is a key to the shuffled packs of a scope that have some lead.
type scoped struct {
	scope
	lead *ir.Value
}

// link gives each computed pack its arguments, and a column to each member that is
// needed alone.
func (s *finder) link() {
	s.made = map[scoped][]*Pack{}
	for i := range s.values {
		s.values[i].column = nil
	}
	for i, p := range s.Packs {
		p.ID, p.Args = i, nil
	}
	for _, p := range slices.Clip(s.Packs) {
		for i := firstArgument(p.Lead); i < len(p.Lead.Args); i++ {
			where := scope{block: p.Lead.Block}
			switch p.Lead.Op {
			case ir.OpPhi:
				where = scope{where.block.Preds[i], where.block}
			case ir.OpLeave:
				where.block = p.Lead.Args[0].Block
			}
			lists.Push(&p.Args, s.packOf(arguments(p.Members, i), where))
		}
	}
	for _, b := range s.an.Order {
		if b.Cond != nil {
			s.needAlone(b.Cond)
		}
		for _, v := range b.Values {
			args := v.Args
			if p := s.note(v).pack; p != nil && !p.Kept {
				args = args[:firstArgument(v)]
			}
			for _, x := range args {
				s.needAlone(x)
			}
		}
	}
}

// needAlone gives v a column if only its pack would have it.
func (s *finder) needAlone(v *ir.Value) {
	if n := s.note(v); n.pack != nil && !n.pack.Kept && n.column == nil {
		n.column = s.packOf([]*ir.Value{v}, scope{block: v.Block})
	}
}

// packOf returns a pack of any values.
func (s *finder) packOf(members []*ir.Value, where scope) *Pack {
	if p := s.exactly(members); p != nil {
		return p
	}
	key := scoped{where, leadOf(members)}
	alike := s.made[key]
	for _, p := range alike {
		if slices.Equal(p.Members, members) {
			return p
		}
	}
	p := &Pack{ID: len(s.Packs), Kind: Shuffled, Members: members, Lead: key.lead}
	p.Uniform = !lists.Any(members, func(v *ir.Value) bool { return v != nil && !s.an.Uniform(v) })
	lists.Push(&s.Packs, p)
	lists.Push(&alike, p)
	s.made[key] = alike
	if from := s.note(p.Lead).pack; len(members) == 1 && (from == nil || from.Kept) {
		p.Kind = Single
	} else {
		p.Args = s.sources(members, where)
	}
	return p
}

// sources returns the packs to shuffle the members from. Where that would take many
// vectors for each slice, it goes in steps that halve or double a pack, and other
// packs may share those steps.
func (s *finder) sources(members []*ir.Value, where scope) (from []*Pack) {
	lead := leadOf(members)
	repeats := !lists.Any(members, func(v *ir.Value) bool { return v != nil && v != lead })
	var origins []*ir.Value // a member from each source
	for _, v := range members {
		shares := func(w *ir.Value) bool { return v == w || s.note(v).pack != nil && s.note(v).pack == s.note(w).pack }
		if v != nil && !lists.Any(origins, shares) {
			lists.Push(&origins, v)
		}
	}
	if len(origins) > 2 {
		for parity := range 2 {
			if half := every(2, members[parity:]); leadOf(half) != nil {
				lists.Push(&from, s.packOf(half, where))
			}
		}
		return from
	}
	for _, v := range origins {
		p := s.note(v).pack
		if p == nil || p.Kept && repeats {
			p = s.packOf([]*ir.Value{v}, where)
		}
		for half := s.halfWith(p, members); half != nil; half = s.halfWith(p, members) {
			p = s.packOf(half, where)
		}
		lists.Push(&from, p)
	}
	return from
}

// halfWith returns a half of p that has all the members, if p is too long to take them
// from in one step.
func (s *finder) halfWith(p *Pack, members []*ir.Value) []*ir.Value {
	n := len(p.Members)
	if n <= 2*len(members) || s.Slices(p) <= 2 || p.Uniform {
		return nil
	}
	// Whole runs of 16 bytes are the cheapest to move, and then every other lane.
	halves := [][]*ir.Value{p.Members[:n/2], p.Members[n/2:], every(2, p.Members), every(2, p.Members[1:])}
	if p.Bytes() <= minBytes {
		slices.Reverse(halves)
	}
	for _, half := range halves {
		if !lists.Any(members, func(v *ir.Value) bool { return v != nil && !slices.Contains(half, v) }) {
			return half
		}
	}
	return nil
}

// every returns the first of the values, and each that is so many after.
//
//go:noinline
func every(step int, values []*ir.Value) (some []*ir.Value) {
	for i := 0; i < len(values); i += step {
		lists.Push(&some, values[i])
	}
	return some
}
