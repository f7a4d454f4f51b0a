package jit_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir/specialise"
)

func TestWhatCountsAsATally(t *testing.T) {
	for body, want := range map[string]int{
		"atomic_inc(a + i); atomic_sub(a, 3);":          1,
		"atomic_min(a, i); atomic_or(b + i, 1);":        2,
		"b[i] = atomic_inc(a);":                         0,
		"atomic_inc(a + i); b[i] = a[0];":               0,
		"atomic_inc(a + i); a[0] = 1;":                  0,
		"atomic_min(a, i); atomic_max(a + 1, i);":       0,
		"atomic_inc(a); atom_inc((global ulong *)a);":   0,
		"atomic_xchg(a, i);":                            0,
		"atomic_inc(a); b[i] = *(i & 1 ? a : b + 100);": 0,
	} {
		program := must(clc.Compile("k.cl", "kernel void k(global uint *a, global uint *b) { uint i = get_global_id(0); "+body+" }", clc.Options{}))
		if got := specialise.TalliesOf(must(program.Lower(program.Kernels[0], clc.LowerOptions{}))); len(got) != want {
			t.Errorf("%s has %d tallies, want %d", body, len(got), want)
		}
	}
}

// Launches at once, each on all cores, combine their shares with what was there.
func TestTallies(t *testing.T) {
	const items, launches = 1 << 17, 6
	onTargets(t, func(t *testing.T, _ jit.Target) {
		dev := open(t)
		k := build(t, dev, `kernel void k(global uint *count, global int *least, global ulong *sum, global const uint *seen) {
			int i = get_global_id(0);
			atomic_inc(count + i % 3);
			atomic_min(least + i % 2, 5 - i);
			if (i & 1) atom_add(sum, (1ul << 32) + (seen[0] == 0));
		}`)
		count, least, sum := must(cleat.Upload(dev, []uint32{1, 1, 1, 1, 1})), must(cleat.Upload(dev, []int32{0, -1 << 30, 7})), must(cleat.Upload(dev, []uint64{9}))
		var group sync.WaitGroup
		for g := range launches {
			group.Go(func() {
				// An argument that overlaps another is updated in place.
				seen := []cleat.Mem[uint32]{cleat.In([]uint32{1}), count}[g%3/2]
				if err := k.Run(t.Context(), cleat.Grid(items), count, least, sum, seen); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		const third = 1 + items/3*launches
		wantBuffer(t, count, third+launches, third+launches, third, 1, 1)
		wantBuffer(t, least, 5-(items-2), -1<<30, 7)
		wantBuffer(t, sum, 9+launches*items/2<<32)
	})
}

func wantBuffer[T comparable](t *testing.T, b *cleat.Buffer[T], want ...T) {
	t.Helper()
	got := make([]T, b.Len())
	if err := b.Read(t.Context(), got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}
