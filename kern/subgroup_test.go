package kern_test

import (
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/kern"
)

func TestSubGroupsMeetApart(t *testing.T) {
	var alone kern.Item
	Equal(t, []int{alone.Lanes(), kern.SubGroupSum(alone, 5), kern.SubGroupPrefix(alone, 5), kern.Shuffle(alone, 7, -1)}, 1, 5, 0, 7)

	// The first sub-group ends without waiting, and the last is short.
	sums := make([]int, 3)
	kern.Group{Size: [3]int{10, 7}}.Run(func(it kern.Item) {
		if it.SubGroup() == 0 {
			return
		}
		if sum := kern.SubGroupSum(it, 1+it.Lane()); it.Lane() == 0 {
			sums[it.SubGroup()] = sum
		}
	})
	Equal(t, sums, 0, 32*33/2, 6*7/2)
}

func TestSubGroupsThatPartPanic(t *testing.T) {
	for name, stray := range map[string]func(kern.Item){
		"ends": func(kern.Item) {}, "waits for the group": kern.Item.Barrier, "makes another call": func(it kern.Item) { it.Ballot(true) },
	} {
		for _, item := range []int{0, 31, 39} {
			t.Run(name, func(t *testing.T) {
				defer func() { Equal(t, []any{recover()}, any(kern.ErrDivergent)) }()
				kern.Group{Size: [3]int{40}}.Run(func(it kern.Item) {
					if it.Local(0) == item {
						stray(it)
						return
					}
					it.Ballot(true)
				})
			})
		}
	}
}
