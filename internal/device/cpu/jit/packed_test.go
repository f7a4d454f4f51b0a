package jit_test

import (
	"math/rand/v2"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
)

// cellWords returns words whose bytes are each at an edge, or random.
func cellWords(random *rand.Rand, n int) [][3]uint64 {
	edges := []uint64{0, 1, 0x7f, 0x80, 0x81, 0xff}
	rows := make([][3]uint64, n)
	for i := range rows {
		for arg := range rows[i] {
			same := edges[random.IntN(len(edges))]
			for range 8 {
				rows[i][arg] = rows[i][arg]<<8 | [...]uint64{same, edges[random.IntN(len(edges))], random.Uint64N(256)}[i%3]
			}
		}
	}
	return rows
}

func TestPackedOperations(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		random := rand.New(rand.NewPCG(7, 8))
		check := func(p ir.Packing, c ir.Cell, typ ir.Type) {
			s := signature{op: ir.OpPacked, aux: p.Aux(c), result: typ, args: []ir.Type{typ, typ}}
			rows := cellWords(random, 601)
			for i := range rows {
				rows[i][0], rows[i][1] = rows[i][0]&typ.Mask(), rows[i][1]&typ.Mask()
			}
			// Constants reach the expansions for bytes that are small.
			uses := []use{nil, {1: 0}, {0: 0x7f7f7f7f}, {1: 0x7f7f7f7f}, {0: 0x80808080}, {1: 0x80808080}, {1: 0xc040c040}, {1: 0x41414040}}
			if p == ir.PackedShl || p == ir.PackedShr {
				uses = []use{{1: 1}, {1: 8}, {1: 15}}
			}
			if p == ir.PackedPick {
				uses = []use{{1: 0x00010203}, {1: 0x80038003}, {1: 0x02020280}}
			}
			s.checkUses(t, target, uses, rows, random)
		}
		for p := range ir.NumPackings {
			for c := range ir.B32 {
				if p.Takes(c) && p != ir.PackedPairs {
					check(p, c, ir.I32)
				}
			}
		}
		check(ir.PackedDistance, ir.U8, ir.I64)
	})
}
