package jit

import (
	"math/bits"
	"slices"
)

// The sizes of a group and of local arguments are constants of the code, until they
// have had a few values. Any other value gets code that reads it from the frame. That
// code has room for sizes up to a bound, which only grows.

const (
	fewValues = 3

	leastGroupRoom = 16       // in work-items
	leastLocalRoom = 64 << 10 // in bytes
)

// A size is one that launches choose.
type size struct {
	fixed []uint64 // the values that are constants
	room  int64
}

// fix reports whether x is to be a constant, as the first so many values are.
//
//go:noinline
func (s *size) fix(x uint64, most int) bool {
	known := slices.Contains(s.fixed, x)
	if !known && len(s.fixed) < most {
		s.fixed = append(s.fixed, x)
		return true
	}
	return known
}

// fixGroup reports whether the size of a group is to be a constant. One whose sides
// are powers of two always is: those are few, and are what programs try when they tune.
func (k *kernel) fixGroup(local [3]int64) bool {
	sides := uint64(local[0] | local[1]<<20 | local[2]<<40)
	if bits.OnesCount64(sides) == 3 {
		return k.roundGroups.fix(sides, maxKinds)
	}
	return k.group.fix(sides, fewValues)
}

// groupRoom makes room for a group, and returns how many items there is room for.
func (k *kernel) groupRoom(local [3]int64) int64 {
	return k.group.grow(local[0]*local[1]*local[2], leastGroupRoom, 2)
}

// fixLocal reports whether the size of local argument i is to be a constant. It often
// follows from the group's, so each of those after the first may bring one more.
func (k *kernel) fixLocal(i int, bytes int64) bool {
	return k.localSizes[i].fix(uint64(bytes), fewValues-1+len(k.group.fixed)+len(k.roundGroups.fixed))
}

// localRoom makes room for local argument i, and returns how many bytes there is room
// for. The steps are large, since room that is never touched costs little.
func (k *kernel) localRoom(i int, bytes int64) int64 {
	return k.localSizes[i].grow(bytes, leastLocalRoom, 16)
}

func (s *size) grow(need, least, factor int64) int64 {
	s.room = max(s.room, least)
	for s.room < need {
		s.room *= factor
	}
	return s.room
}
