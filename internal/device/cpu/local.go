package cpu

import "math/bits"

const (
	preferredMultiple = 32
	// A group has about an even share of the grid for this many cores, within
	// bounds that keep the vector lanes full and the group in the cache.
	wantedGroups           = 64
	fewestItems, mostItems = 64, 256
)

// chooseLocal picks a local size of at most limit items, filling x first since
// neighbours in x share a vector. Unless it must divide the grid, it need not.
func chooseLocal(global [3]int, limit int, mustDivide bool) (local [3]int) {
	share := min(max(global[0]*global[1]*global[2]/wantedGroups, fewestItems), mostItems)
	room := min(1<<(bits.Len(uint(share))-1), limit)
	for d, size := range global {
		switch {
		case !mustDivide || size <= room:
			local[d] = min(size, room)
		case d == 0:
			local[d] = rowLength(size, room, limit)
		default:
			local[d] = largestDivisor(size, room, 1)
		}
		room = max(room/local[d], 1)
	}
	return local
}

// rowLength returns a divisor of size that is near room, and fills whole vectors
// if it can. Rather than a very short row it takes a long one.
func rowLength(size, room, limit int) int {
	if n := largestDivisor(size, room, preferredMultiple); n > 1 {
		return n
	}
	if n := largestDivisor(size, room, 1); 2*n >= preferredMultiple {
		return n
	}
	return largestDivisor(size, limit, 1)
}

// largestDivisor returns the largest multiple of step, up to limit, that divides
// size, or else 1.
func largestDivisor(size, limit, step int) int {
	for n := min(size, limit) / step * step; n > 1; n -= step {
		if size%n == 0 {
			return n
		}
	}
	return 1
}
