package ir

import "slices"

// A Table has a number for each work-item of a group, and for those that would fill its
// last vector. An OpTable looks up Func.Tables[Aux >> 8] by its first argument, the item's
// number. An integer is from the second to the third, and has Aux & 255 low zeros.
type Table struct {
	Entries []uint64
	Runs    []bool // the items that may use their entries; nothing is promised of the others
}

// Table returns the one that the OpTable v of f reads.
func (f *Func) Table(v *Value) *Table { return f.Tables[v.Aux>>8] }

// Even counts the vectors of so many lanes that have an item which runs, and those of
// them in which the entries, as numbers of a type, step as in the first.
func (t *Table) Even(of Type, lanes int) (step int64, even, all int) {
	for at := 0; at < len(t.Entries); at += lanes {
		runs, steady, x := false, true, t.Entries[at:][:lanes]
		if all == 0 && of.IsInt() {
			step = of.Signed(x[1] - x[0])
		}
		for i := range x {
			runs, steady = runs || t.Runs[at+i], steady && of.Signed(x[i]-x[0]) == step*int64(i)
		}
		all, even = all+int(bit(runs)), even+int(bit(runs && steady))
	}
	return step, even, all
}

// A Weave describes the memory of an OpReadWeave or OpWriteWeave, which moves some vectors
// of whole cells. Lane i of vector j is Delta[i] + At[j] bytes from the place of lane
// Anchor[i]. That is the address or, if Listed, so far past it as the lane's element of the
// array of natural I32s at the second argument says.
//
// A read may touch any byte between two cells that have one anchor. Where lanes write
// to one place, any of them may win.
type Weave struct {
	Anchor []int8 // or Unwoven
	Delta  []int32
	At     []int32
	Cell   Cell
	Listed bool
}

// AddWeave returns the Aux for w. Equal weaves share one, so that they are planned once.
func (f *Func) AddWeave(w *Weave) uint64 {
	i := slices.IndexFunc(f.Weaves, func(x *Weave) bool {
		sameLanes := slices.Equal(x.Delta, w.Delta) && slices.Equal(x.Anchor, w.Anchor)
		return sameLanes && x.Cell == w.Cell && slices.Equal(x.At, w.At)
	})
	if i < 0 {
		i, f.Weaves = len(f.Weaves), append(f.Weaves, w)
	}
	return uint64(i)
}

// Unwoven is the anchor of a lane that is not moved.
const Unwoven = -1
