package pack

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Packs start from runs of neighbouring cells, and spread to the arguments and the
// users of their members for as long as those are alike.

//go:noinline
func offset(v *ir.Value) int64 {
	_, n := v.Args[1].SplitConst()
	return n
}

// span gives each pack of accesses its span, in which the cells of no two items overlap.
func (s *finder) span() {
	const maxSpan = 256
	for _, group := range s.Groups {
		var last *Span
		for _, v := range group {
			p := s.note(v).pack
			if p == nil || p.Lead != v {
				continue
			}
			room := int64(maxSpan)
			if stride := s.an.Shape(v.Args[1]).Stride; stride != 0 {
				room = min(room, max(stride, -stride))
			}
			if last == nil || v.Op == ir.OpStore || uint64(offset(v)-offset(last.First.Lead)) > uint64(room-p.Bytes()) {
				last = &Span{First: p}
			}
			p.Span, p.At = last, offset(v)-offset(last.First.Lead)
			lists.PushAll(&last.Members, p.Members...)
			last.Bytes = max(last.Bytes, p.At+p.Bytes())
		}
	}
}

// runs links the accesses of each group that are neighbours, and returns the first of
// each run, in the order in which to try them.
func (s *finder) runs() (firsts []*ir.Value) {
	for _, group := range s.Groups {
		slices.SortStableFunc(group, ir.CompareOffsets)
		for i, v := range group {
			before := group[max(i-1, 0)]
			follows := s.fillsLane(v) && v.Cell() == before.Cell() && v.Moved() == before.Moved() && offset(v)-offset(before) == v.Cell().Size()
			if follows {
				s.note(before).next, s.note(v).prev = v, before
			} else {
				lists.Push(&firsts, v)
			}
		}
	}
	// A store leaves no doubt about what goes together. Of loads, those that vary save most.
	rank := func(v *ir.Value) int {
		switch kind := s.an.Shape(v.Args[1]).Kind; {
		case v.Op == ir.OpStore:
			return 0
		case s.an.Uniform(v):
			return 3
		case kind == shape.Varying:
			return 2
		}
		return 1
	}
	slices.SortStableFunc(firsts, func(v, w *ir.Value) int {
		return cmp.Or(rank(v)-rank(w), s.an.Depth(w.Block)-s.an.Depth(v.Block), int(v.ID-w.ID))
	})
	return firsts
}

// fillsLane reports whether the access v moves a word or more, or loads a half to make a float
// of it. Other narrow cells are parts of words by now.
func (s *finder) fillsLane(v *ir.Value) bool {
	users := s.users[v.ID]
	return v.Cell() >= ir.B32 || v.Cell() == ir.U16 && len(users) > 0 && users[0].Op == ir.OpFromHalf
}

// grow cuts each run into packs, and spreads from them.
func (s *finder) grow(firsts []*ir.Value) {
	grown := 0
	spread := func() {
		for ; grown < len(s.Packs); grown++ {
			s.spread(s.Packs[grown].Members)
		}
	}
	spread()
	for _, v := range firsts {
		for v != nil {
			members := s.piece(v)
			s.add(members)
			spread()
			v = s.note(members[len(members)-1]).next
		}
	}
}

// piece returns the start of the run from v on: the longest that leads to another
// pack, or else the longest that can be one, or else just v.
func (s *finder) piece(v *ir.Value) []*ir.Value {
	var run []*ir.Value
	for w := v; w != nil && len(run) < maxMembers; w = s.note(w).next {
		lists.Push(&run, w)
	}
	longest := run[:1]
	for n := maxMembers; n > 1; n /= 2 {
		if n > len(run) || !s.suits(run[:n]) {
			continue
		}
		if len(longest) == 1 {
			longest = run[:n]
		}
		if v.Op == ir.OpLoad && s.usersOf(run[:n]) != nil {
			return run[:n]
		}
		if v.Op == ir.OpStore && s.isOrSuits(arguments(run[:n], 2)) {
			return run[:n]
		}
	}
	if s.an.Uniform(v) && v.Op == ir.OpLoad { // scalars will do
		return run[:1]
	}
	return longest
}

func (s *finder) isOrSuits(members []*ir.Value) bool {
	return s.exactly(members) != nil || s.suits(members)
}

// exactly returns the computed pack that has the members in their places, or nil.
func (s *finder) exactly(members []*ir.Value) *Pack {
	p := s.note(leadOf(members)).pack
	if p == nil || len(p.Members) != len(members) {
		return nil
	}
	for i, v := range members {
		if v != nil && v != p.Members[i] {
			return nil
		}
	}
	return p
}

// add makes a pack of the members if they suit, and then of their arguments.
func (s *finder) add(members []*ir.Value) {
	for n := len(members) / 2; n > 1 && slices.Equal(members[:n], members[n:]); n /= 2 { // it repeats a shorter one
		members = members[:n]
	}
	lead := leadOf(members)
	if lead.Op == ir.OpLoad { // a cell that nothing needs here may be loaded all the same
		for i := 1; i < len(members) && members[i-1] != nil; i++ {
			members[i] = cmp.Or(members[i], s.note(members[i-1]).next)
		}
	}
	if s.suits(members) {
		s.addArguments(s.make(members))
	}
}

func (s *finder) addArguments(p *Pack) {
	for i := firstArgument(p.Lead); i < len(p.Lead.Args); i++ {
		s.add(arguments(p.Members, i))
	}
}

// make returns a new computed pack.
func (s *finder) make(members []*ir.Value) *Pack {
	lead := leadOf(members)
	p := &Pack{Members: members, Lead: lead, Uniform: s.an.Uniform(lead)}
	p.Kept = p.Uniform && (s.Items > 1 || lead.Op == ir.OpLoad)
	lists.Push(&s.Packs, p)
	for i, v := range members {
		if v != nil {
			s.note(v).pack, s.note(v).place = p, int8(i)
		}
	}
	return p
}

// suits reports whether the members can be a computed pack.
func (s *finder) suits(members []*ir.Value) bool {
	lead := leadOf(members)
	short := bytesOf(members) < minBytes
	if lead.Block == nil || short && (lead.Op.IsAccess() || isSlot(lead)) || !s.packable(lead) {
		return false
	}
	for i, v := range members {
		switch {
		case v == nil && (lead.Op == ir.OpLoad || writes(lead)):
			return false
		case v == nil:
		case !s.alike(v, lead) || slices.Contains(members[:i], v):
			return false
		case i > 0 && lead.Op.IsAccess() && s.note(v).prev != members[i-1]:
			return false
		}
	}
	if lead.Op.IsAccess() { // if the items' runs overlap, each cell is nearly a vector as it is
		stride := s.an.Shape(lead.Args[1]).Stride
		return stride == 0 || max(stride, -stride) >= int64(len(members))*lead.Cell().Size()
	}
	return !lead.Op.Pure() || s.independent(members)
}

// packable reports whether v is of a kind that a pack can compute.
func (s *finder) packable(v *ir.Value) bool {
	switch {
	case v.Type == ir.Reg || v.Op == ir.OpBitcast && v.Args[0].Type == ir.Reg:
		return false
	case isSlot(v):
		slot := s.slots[v.Aux]
		return s.anyOrder && !slot.Uniform && !slot.Partial && (slot.Type.IsInt() || slot.Type.IsFloat())
	case v.Op == ir.OpPhi || v.Op == ir.OpLeave:
		return s.Items == 1 || !s.an.Uniform(v)
	}
	isNumeric := v.Eval() != nil && !v.Op.Is(ir.RegionQuery) && v.Args[0].Type != ir.Reg
	return isNumeric || v.Op == ir.OpLoad || v.Op == ir.OpStore
}

// alike reports whether v is free to join a pack that lead is in.
func (s *finder) alike(v, lead *ir.Value) bool {
	if v.Op != lead.Op || v.Type != lead.Type || v.Aux != lead.Aux && v.Op.Pure() || v.Block != lead.Block {
		return false
	}
	free := s.note(v).pack == nil && !s.note(v).barred && !s.deferred[v.ID]
	varies := s.an.Shape(v).Kind == shape.Varying && s.an.Shape(lead).Kind == shape.Varying
	switch {
	case !free || !varies && !(s.an.Uniform(v) && s.an.Uniform(lead)):
		return false
	case isSlot(v):
		return s.packable(v) && s.slots[v.Aux].Type == s.slots[lead.Aux].Type
	case v.Op == ir.OpLeave: // its variable is set where its argument is computed
		return v.Args[0].Block == lead.Args[0].Block
	case v.Op == ir.OpPacked: // some have their constants in the instruction
		return v.Args[1] == lead.Args[1] || !v.Args[1].IsConst() && !lead.Args[1].IsConst()
	}
	return v.Args[0].Type == lead.Args[0].Type
}

// independent reports whether none of the members is seen to follow from another, in
// a short search. Scheduling finds the rest.
func (s *finder) independent(members []*ir.Value) bool {
	const mostVisits = 48
	lead := leadOf(members)
	first := s.note(lead).index
	for _, v := range members {
		if v != nil {
			first = min(first, s.note(v).index)
		}
	}
	var work []*ir.Value
	for _, v := range members {
		if v == nil {
			continue
		}
		work = work[:0]
		lists.PushAll(&work, v.Args...)
		for i := 0; i < len(work) && i < mostVisits; i++ {
			switch x := work[i]; {
			case x.Block != lead.Block || s.note(x).index < first:
			case slices.Contains(members, x):
				return false
			default:
				lists.PushAll(&work, x.Args...)
			}
		}
	}
	return true
}

// spread makes packs of the users of the members, or failing that of each half of them.
func (s *finder) spread(members []*ir.Value) {
	for users := s.usersOf(members); users != nil; users = s.usersOf(members) {
		s.add(users)
	}
	if half := len(members) / 2; leadOf(members) != nil && bytesOf(members) > minBytes {
		s.spread(members[:half])
		s.spread(members[half:])
	}
}

// maxUsers bounds the users of a value that are looked at.
const maxUsers = 64

func (s *finder) someUsers(v *ir.Value) []*ir.Value {
	return s.users[v.ID][:min(len(s.users[v.ID]), maxUsers)]
}

// usersOf returns a user of each of the members, or of all but a quarter, such that those
// suit a pack. It returns nil if there are none.
func (s *finder) usersOf(members []*ir.Value) []*ir.Value {
	lead := leadOf(members)
	if lead == nil || s.Items > 1 && s.an.Uniform(lead) { // users that vary have a better cause, or none
		return nil
	}
	for _, first := range s.someUsers(lead) {
		if first.Op.IsAccess() || !s.packable(first) || !s.alike(first, first) {
			continue
		}
		users, missing := make([]*ir.Value, len(members)), 0
		for i := 0; i < len(members) && missing <= len(members)/4; i++ {
			switch v := members[i]; {
			case v == lead:
				users[i] = first
			case v != nil:
				users[i] = s.match(first, slices.Index(first.Args, lead), v, users)
			}
			if users[i] == nil {
				missing++
			}
		}
		if missing <= len(members)/4 && s.suits(users) {
			return users
		}
	}
	return nil
}

// match returns the user that has v as argument n and is most like first, leaving out
// those that are taken, or nil.
func (s *finder) match(first *ir.Value, n int, v *ir.Value, taken []*ir.Value) (best *ir.Value) {
	most := -1
	for _, u := range s.someUsers(v) {
		if !s.alike(u, first) || u.Args[n] != v || slices.Contains(taken, u) {
			continue
		}
		score := 0
		for i, x := range u.Args {
			switch y := first.Args[i]; {
			case x == y, s.note(x).pack != nil && s.note(x).pack == s.note(y).pack:
				score += 2
			case x.Op == y.Op:
				score++
			}
		}
		if score > most {
			best, most = u, score
		}
	}
	return best
}

// bytesOf returns those that a pack of the members would have.
//
//go:noinline
func bytesOf(members []*ir.Value) int64 {
	return (&Pack{Members: members, Lead: leadOf(members)}).Bytes()
}
