package kern

// subGroupSize is that of the built-in device.
const subGroupSize = 32

// SubGroup returns the index of the item's sub-group within its group.
//
// A device cuts each group into sub-groups, whose items run side by side and can hand
// each other values with no memory between. How it cuts is its own choice. Plain Go and
// the built-in device take 32 items at a time, with dimension 0 running fastest, so that
// only the last can have fewer.
func (it Item) SubGroup() int { return it.index() / subGroupSize }

// Lane returns the item's index in its sub-group.
func (it Item) Lane() int { return it.index() % subGroupSize }

// Lanes returns the number of items in the item's sub-group.
func (it Item) Lanes() int {
	if it.group == nil {
		return 1
	}
	return it.group.subGroups[it.SubGroup()].items
}

// index returns the item's number in its group.
func (it Item) index() int {
	return (it.local[2]*it.LocalSize(1)+it.local[1])*it.LocalSize(0) + it.local[0]
}

// Ballot returns a word with the bit of each lane whose vote is true. As for [Shuffle] and
// the sums, all items of the sub-group must reach the same call.
func (it Item) Ballot(vote bool) (bits uint64) {
	for lane, yes := range exchange(it, vote) {
		if yes {
			bits |= 1 << lane
		}
	}
	return bits
}

// Shuffle returns the x of the item whose lane is uint32(lane) % it.Lanes().
func Shuffle[T word](it Item, x T, lane int) T {
	all := exchange(it, x)
	return all[uint32(lane)%uint32(len(all))]
}

// SubGroupSum returns the sum of x over the sub-group. The order of the additions, and so
// their rounding, is the device's. Plain Go has that of the built-in device.
func SubGroupSum[T word](it Item, x T) T {
	var lanes [subGroupSize]T
	copy(lanes[:], exchange(it, x))
	for d := subGroupSize / 2; d > 0; d /= 2 {
		for i := range d {
			lanes[i] += lanes[i+d]
		}
	}
	return lanes[0]
}

// SubGroupPrefix is like [SubGroupSum], for the lanes before the item's.
func SubGroupPrefix[T word](it Item, x T) T {
	lanes := exchange(it, x)[:it.Lane()]
	if len(lanes) == 0 {
		return 0
	}
	for d := 1; d < len(lanes); d *= 2 {
		for i := len(lanes) - 1; i >= d; i-- {
			lanes[i] += lanes[i-d]
		}
	}
	return lanes[len(lanes)-1]
}

// exchange waits for the sub-group, and returns the x of each lane.
func exchange[T any](it Item, x T) []T {
	if it.group == nil {
		return []T{x}
	}
	offers := it.group.exchange(it.index(), callers(), x)
	all := make([]T, len(offers))
	for lane, offer := range offers {
		all[lane] = offer.(T)
	}
	return all
}
