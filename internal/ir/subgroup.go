package ir

// A kernel's groups are cut, by [OpLocalIndex], into sub-groups of [Func.SubGroup]
// items, of which the last may be short. An item's place in its sub-group is its lane.
//
// The operations of the kind [Collective] work among the items that come to them
// together: those of a sub-group that are in the same iteration of every loop around
// the operation. The others are idle. So no pass may move, merge or drop one, nor part
// the items of one iteration.

// Ballot returns an I64 with the bit of each lane in which the Bool c is true.
func (b *Builder) Ballot(c *Value) *Value {
	if b.Func.SubGroup == 0 {
		return b.Select(c, b.Int(I64, 1), b.Int(I64, 0))
	}
	return b.Emit(OpBallot, I64, 0, c)
}

// Shuffle returns the x of the lane that the I32 from names, modulo the size of a
// sub-group. That of an idle lane is zero.
func (b *Builder) Shuffle(x, from *Value) *Value {
	if b.Func.SubGroup == 0 {
		return x
	}
	return b.Emit(OpShuffle, x.Type, 0, x, from)
}

// A Combination is what an OpCombine does. An idle lane counts as the identity, and
// the order is fixed, so that floats come out alike in every engine.
//
// A scan takes steps of d = 1, 2, 4 and so on. In each, every lane i from d up becomes
// Op(lane i-d, lane i). A reduction takes steps of d = Cluster/2 down to 1, in which
// lane i becomes Op(lane i, lane i^d). If the cluster is the whole sub-group, all get
// the result of lane 0.
type Combination struct {
	Op        Op
	Cluster   int  // the neighbours that are reduced, a power of two; 0 for a scan
	Exclusive bool // each lane of a scan gets the result of the one before
}

// Combine combines the lanes' values of x. The identity is a constant.
func (b *Builder) Combine(c Combination, x, identity *Value) *Value {
	switch {
	case b.Func.SubGroup != 0:
		return b.Emit(OpCombine, x.Type, bit(c.Exclusive)<<16|uint64(c.Cluster)<<8|uint64(c.Op), x, identity)
	case c.Exclusive:
		return identity
	}
	return x
}

// Combination decodes the Aux of v.
func (v *Value) Combination() Combination {
	return Combination{Op(v.Aux), int(v.Aux >> 8 & 0xff), v.Aux>>16 != 0}
}

// Tether adds a branch to the block home that is never taken, though no pass can tell.
// If home is in a loop, the code so far is then in that loop too, even if it goes on
// to leave it.
func (b *Builder) Tether(home *Block) {
	next := b.NewBlock()
	b.Branch(b.Imm(OpEq, b.Ballot(b.Bool(true)), 0), home, next)
	b.Block = next
}

// IsCollective reports whether the items of a sub-group meet in v.
//
//go:noinline
func IsCollective(v *Value) bool { return v.Op.Is(Collective) }

// CollectiveLoops returns the loops that have a collective operation, at any depth.
func (n *Nest) CollectiveLoops() map[*Loop]bool {
	found := map[*Loop]bool{}
	for _, b := range n.Order {
		for _, v := range b.Values {
			if !IsCollective(v) {
				continue
			}
			for l := n.Of(v.Block); l != nil && !found[l]; l = l.Parent {
				found[l] = true
			}
		}
	}
	return found
}

// AnyLane says that a lane of a swizzle does not matter.
const AnyLane = 255

// Swizzle returns a t whose lane i is lane from[i] of the vectors, counted through x and
// on through y. For a scalar t, all of from are the same.
func (b *Builder) Swizzle(t Type, x, y *Value, from []uint8) *Value {
	b.Func.Swizzles = append(b.Func.Swizzles, from)
	return b.Emit(OpSwizzle, t, uint64(len(b.Func.Swizzles)-1), x, y)
}

func shuffleTypes(v *Value) bool { return v.Args[0].Type == v.Type && v.Args[1].Type == I32 }
