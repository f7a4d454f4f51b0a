package ir

import "maps"

// A Use is what a kernel may do with the memory of one parameter. It errs
// towards more than any launch does.
type Use struct {
	// Reads says that the kernel may see what the memory held before the launch.
	// Reading back what the same work-item has just stored does not count.
	Reads  bool
	Writes bool
	Reach  Reach // of all the accesses together
	Stride int64 // the bytes of each work-item's part, if Reach has Own and it is no image
	// Always says that every work-item accesses its own part, behind no condition.
	Always bool
}

// Uses returns the Use of each of f's parameters. It is the more exact, the
// further f has been optimised: until then, pointers may pass through memory.
func (f *Func) Uses() []Use {
	dom := f.Dominators()
	regions, places := newRegionFinder(f), newPlaces(f, dom.Order)
	uses := make([]Use, len(f.Params))
	var last *Block // that lies on every way out
	for _, b := range f.Blocks {
		if len(b.Succs) == 0 {
			last = dom.Common(last, b)
		}
	}

	// In this order, a store is met before the loads that it dominates.
	type location struct{ region, offset *Value }
	stores := map[location][]*Value{}
	stored := func(load *Value) bool {
		for _, s := range stores[location{load.Args[0], load.Args[1]}] {
			if s.Cell().Size() >= load.Cell().Size() && dom.Dominates(s.Block, load.Block) {
				return true
			}
		}
		return false
	}
	for _, b := range dom.Order {
		for _, v := range b.Values {
			if !v.touchesMemory() {
				continue
			}
			reads := v.Op == OpImageRead || v.Op == OpAtomic || v.Op == OpLoad && !stored(v)
			writes := v.Op == OpImageWrite || v.Op == OpAtomic || v.Op == OpStore
			if v.Op == OpStore {
				at := location{v.Args[0], v.Args[1]}
				stores[at] = append(stores[at], v)
			}
			found := regions.of(v.Args[0])
			reach, stride := places.reach(v)
			certain := v.Args[0].IsConst() && last != nil && dom.Dominates(b, last)
			for region := range found.regions {
				if r := f.Regions[region]; r.Origin == Argument {
					u := &uses[r.Param]
					// Memory that may only be mistaken for the target is no plain output.
					u.Reads = u.Reads || reads || found.guessed
					u.Writes = u.Writes || writes
					u.extend(reach, stride, certain)
				}
			}
		}
	}
	return uses
}

func (v *Value) touchesMemory() bool {
	return v.Op.IsAccess() || v.Op == OpImageRead || v.Op == OpImageWrite
}

func (u *Use) extend(r Reach, stride int64, certain bool) {
	if r == Own && u.Reach&Own != 0 && stride != u.Stride {
		r = Moving // the parts are not the same ones
	} else if r == Own {
		u.Stride, u.Always = stride, u.Always || certain
	}
	u.Reach |= r
}

// A regionSet is the regions that a value may stand for.
type regionSet struct {
	regions map[int]bool
	guessed bool // the pointer could not be followed to its origin
}

type regionFinder struct {
	exposed map[int]bool // the regions whose address is taken
	found   map[*Value]regionSet
}

func newRegionFinder(f *Func) *regionFinder {
	r := &regionFinder{found: map[*Value]regionSet{}}
	var addresses []*Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == OpAddress {
				addresses = append(addresses, v)
			}
		}
	}
	r.exposed = r.follow(addresses...).regions
	return r
}

func (r *regionFinder) of(v *Value) regionSet {
	set, ok := r.found[v]
	if !ok {
		set = r.follow(v)
		r.found[v] = set
	}
	return set
}

// follow goes back from regions or addresses, through choices and arithmetic.
func (r *regionFinder) follow(from ...*Value) regionSet {
	set, seen := regionSet{regions: map[int]bool{}}, map[*Value]bool{}
	for len(from) > 0 {
		v := from[len(from)-1]
		from = from[:len(from)-1]
		if seen[v] {
			continue
		}
		seen[v] = true
		switch {
		case v.IsConst() && v.Type == Reg:
			set.regions[int(v.Aux)] = true
		case v.Op == OpAddress:
			from = append(from, v.Args[0])
		case v.Op == OpSelect:
			from = append(from, v.Args[1:]...)
		case v.Op == OpPhi || v.Op.Pure():
			from = append(from, v.Args...)
		default: // it comes from memory, where any address may have been put
			set.guessed = true
		}
	}
	if set.guessed {
		maps.Copy(set.regions, r.exposed)
	}
	return set
}
