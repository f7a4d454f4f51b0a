package jit_test

import (
	"encoding/binary"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
)

// Some processors trap on an atomic instruction whose address is not aligned.
func TestAtomicsOnASliceAtAnOddAddress(t *testing.T) {
	const items = 5000
	onTargets(t, func(t *testing.T, _ jit.Target) {
		k := build(t, open(t), `kernel void k(global uchar *p) {
			atomic_add((global uint *)p + get_global_id(0) % 2, 1);
			atomic_max((global uint *)p + 2, get_global_id(0));
			atomic_xchg((global uint *)p + 3, 7);
			atom_add((global ulong *)p + 2, 1ul << 32);
		}`)
		p := make([]byte, 64)[13:]
		if err := k.Run(t.Context(), cleat.Grid(items), p); err != nil {
			t.Fatal(err)
		}
		for i, want := range []uint32{items / 2, items / 2, items - 1, 7, 0, items, 0} {
			if got := binary.LittleEndian.Uint32(p[4*i:]); got != want {
				t.Errorf("word %d is %d, want %d", i, got, want)
			}
		}
	})
}
