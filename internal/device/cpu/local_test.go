package cpu

import (
	"math/rand/v2"
	"testing"
)

func TestChooseLocal(t *testing.T) {
	for _, test := range []struct {
		global     [3]int
		mustDivide bool
		want       [3]int
	}{
		{[3]int{1 << 20, 1, 1}, true, [3]int{256, 1, 1}},
		{[3]int{1_000_003, 1, 1}, false, [3]int{256, 1, 1}},
		{[3]int{1_000_003, 1, 1}, true, [3]int{1, 1, 1}},
		{[3]int{4000, 3000, 1}, true, [3]int{160, 1, 1}},
		{[3]int{2 * 509, 100, 1}, true, [3]int{1018, 1, 1}},
		{[3]int{16, 4096, 1}, true, [3]int{16, 16, 1}},
		{[3]int{1024, 1, 1}, false, [3]int{64, 1, 1}},
	} {
		if got := chooseLocal(test.global, maxGroupSize, test.mustDivide); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		var global [3]int
		for d := range global {
			global[d] = 1 + random.IntN(1<<random.IntN(11))
		}
		limit := 1 + random.IntN(maxGroupSize)
		l := chooseLocal(global, limit, true)
		if l[0]*l[1]*l[2] > limit || global[0]%l[0]+global[1]%l[1]+global[2]%l[2] != 0 {
			t.Fatalf("%v with the limit %d: got %v", global, limit, l)
		}
	}
}
