package shape

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Analysis knows how the lanes of one function part and meet, and the shape of
// each value across them.
//
// Blocks run in the order of the loop nest. Lanes that branch to a later block
// wait there while the earlier ones run, and a block with no lane is skipped, so
// a block that runs always has a lane. A branch that all lanes take alike stays
// a branch. This is partial linearisation, after Moll and Hack.
type Analysis struct {
	*ir.Nest
	Facts     opt.Facts
	Divergent map[*ir.Loop]bool // lanes may leave it at different times

	f            *ir.Func
	lanes, along int
	shapes       []Shape // by value ID
	flows        []Flow  // by place
	changed      bool
}

// WholeGroup is the number of lanes that asks what is uniform in a whole group.
const WholeGroup = 0

// Flow is how lanes reach a block.
type Flow struct {
	Waiting   []int     // the places where other lanes may be while it runs, sorted
	Gathering bool      // lanes may wait for it
	Owner     *ir.Block // the block whose lanes it has; itself if they are its own

	reached int // see allReach
}

// Lanes returns the number that a is for.
func (a *Analysis) Lanes() int { return a.lanes }

// IsFor reports whether a is for so many lanes along a coordinate.
func (a *Analysis) IsFor(lanes, along int) bool { return a.lanes == lanes && a.along == along }

// Flow says how lanes reach b.
//
//go:noinline
func (a *Analysis) Flow(b *ir.Block) *Flow { return &a.flows[a.Place(b)] }

// Analyse starts from the hope that everything is uniform and gives it up
// where it must, until nothing changes. The lanes run along a coordinate of
// [ir.OpItem]. The loops of f must be closed.
func Analyse(f *ir.Func, nest *ir.Nest, lanes, along int) *Analysis {
	a := &Analysis{f: f, Nest: nest, lanes: lanes, along: along, Divergent: map[*ir.Loop]bool{},
		shapes: make([]Shape, f.NumValues()), flows: make([]Flow, len(nest.Order))}
	// A pass takes a change only once around a loop, and along a line of variables that
	// hand a value on, it must go around for each. So later passes follow it at once.
	const plainPasses = 8
	var users [][]*ir.Value
	a.changed = true
	for pass := 0; a.changed; pass++ {
		if pass == plainPasses {
			users = Users(f)
		}
		a.changed = false
		for _, b := range a.Order {
			for _, v := range b.Values {
				if users == nil {
					a.update(v)
				} else {
					a.updateWithUsers(v, users)
				}
			}
			a.follow(b)
		}
	}
	for _, b := range a.Order {
		a.Flow(b).Owner = a.owner(b)
	}
	return a
}

// Users returns, by ID, the values that have each as an argument.
//
//go:noinline
func Users(f *ir.Func) [][]*ir.Value {
	users, room := make([][]*ir.Value, f.NumValues()), []*ir.Value(nil)
	for id, n := range f.CountUses() {
		if int(n) > len(room) {
			room = make([]*ir.Value, max(int(n), len(users)/2))
		}
		users[id], room = room[:0:n], room[n:]
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, x := range v.Args {
				users[x.ID] = append(users[x.ID], v)
			}
		}
	}
	return users
}

// updateWithUsers updates v and, if its shape changes, all that depends on that.
func (a *Analysis) updateWithUsers(v *ir.Value, users [][]*ir.Value) {
	for work := []*ir.Value{v}; len(work) > 0; work = work[1:] {
		id := work[0].ID
		before := a.shapes[id]
		a.update(work[0])
		if a.shapes[id] != before {
			lists.PushAll(&work, users[id]...)
		}
	}
}

// Parts reports whether the lanes may go different ways at the end of b.
func (a *Analysis) Parts(b *ir.Block) bool { return b.Cond != nil && !a.Uniform(b.Cond) }

// With returns the sorted set with the places of the blocks added.
func (a *Analysis) With(set []int, blocks ...*ir.Block) []int {
	for _, b := range blocks {
		if i, found := slices.BinarySearch(set, a.Place(b)); !found {
			grown := make([]int, len(set)+1)
			copy(grown, set[:i])
			copy(grown[i+1:], set[i:])
			grown[i], set = a.Place(b), grown
		}
	}
	return set
}

// follow records where the lanes are after b.
func (a *Analysis) follow(b *ir.Block) {
	waiting := a.Flow(b).Waiting
	if a.Flow(b).Gathering || len(b.Succs) == 0 { // it is skipped, or its lanes are done
		a.proceed(waiting)
	}
	if a.Parts(b) {
		a.gather(b.Succs...)
		a.proceed(a.With(waiting, b.Succs...))
	}
	for _, s := range b.Succs {
		for l := a.Of(b); l != nil && !a.Contains(l, s); l = l.Parent {
			othersStay := a.Parts(b) || len(waiting) > 0 && a.Contains(l, a.Order[waiting[0]])
			if othersStay && !a.Divergent[l] {
				a.Divergent[l], a.changed = true, true
			}
		}
		if !a.Parts(b) {
			if len(waiting) > 0 && waiting[0] <= a.Place(s) { // others wait at s, or have their turn first
				a.gather(s)
			}
			a.proceed(a.With(waiting, s))
		}
	}
}

func (a *Analysis) gather(blocks ...*ir.Block) {
	for _, b := range blocks {
		if f := a.Flow(b); !f.Gathering {
			f.Gathering, a.changed = true, true
		}
	}
}

// proceed goes to the first of the places where lanes are; the rest wait.
func (a *Analysis) proceed(places []int) {
	if len(places) == 0 {
		return
	}
	f := &a.flows[places[0]]
	before := len(f.Waiting)
	if before == 0 {
		f.Waiting = places[1:]
	} else if !slices.Equal(f.Waiting, places[1:]) {
		f.Waiting = union(f.Waiting, places[1:])
	}
	a.changed = a.changed || len(f.Waiting) != before
}

// union returns that of two sorted sets, which is x itself if y adds nothing.
func union(x, y []int) []int {
	var added []int
	rest := x
	for _, p := range y {
		for len(rest) > 0 && rest[0] < p {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0] != p {
			lists.Push(&added, p)
		}
	}
	if added == nil {
		return x
	}
	lists.PushAll(&added, x...)
	lists.SortInts(added)
	return added
}

// owner finds an earlier block that always has the same lanes as b.
func (a *Analysis) owner(b *ir.Block) *ir.Block {
	l := a.Of(b)
	switch {
	case len(b.Preds) == 0:
		return b
	case l != nil && l.Header == b:
		if a.Divergent[l] {
			return b
		}
		return a.Flow(l.Preheader()).Owner
	}
	// Look for the nearest dominator that is in no loop but those around b.
	d := a.Parent(b)
	for a.Left(d, b) != nil {
		d = a.Parent(d)
	}
	if a.allReach(d, b) {
		return a.Flow(d).Owner
	}
	owner := a.Flow(b.Preds[0]).Owner
	if a.Flow(b).Gathering || lists.Any(b.Preds, func(p *ir.Block) bool { return a.Flow(p).Owner != owner }) {
		return b
	}
	return owner
}

// allReach reports whether every lane that runs d, which dominates b, then runs b.
// It is asked of ever later blocks, so each search goes on where the last for d ended.
func (a *Analysis) allReach(d, b *ir.Block) bool {
	first, last, from := a.Place(d), a.Place(b), a.Flow(d)
	for ; first+from.reached < last; from.reached++ {
		x := a.Order[first+from.reached]
		if len(x.Succs) == 0 {
			return false
		}
		for _, s := range x.Succs {
			if p := a.Place(s); p <= first || p > last {
				return false
			}
		}
	}
	return true
}

// Staggered reports whether lanes may be in different iterations of a loop
// that has from but not to.
//
//go:noinline
func (a *Analysis) Staggered(from, to *ir.Block) bool {
	for l := a.Of(from); l != nil && !a.Contains(l, to); l = l.Parent {
		if a.Divergent[l] {
			return true
		}
	}
	return false
}
