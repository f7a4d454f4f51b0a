package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
)

// allocated returns the code for f with so many registers of each class, once it has
// given the same results as before. The function hint sees each instruction first.
func allocated(t *testing.T, f *ir.Func, registers int, hint func(*Instr[*ir.Value])) *machine {
	t.Helper()
	f.Finish()
	m := translate(f, rand.New(rand.NewPCG(1, 2)), false)
	for _, b := range m.Blocks {
		for i := range b.Code {
			c := &b.Code[i]
			c.Traits, c.Hints, c.Temp = c.Traits&Effect, Pure, 0
			hint(c)
		}
	}
	want := m.run(false)
	Allocate(&m.Func, &Target{Allowed: [...]uint32{1<<registers - 1, 1<<registers - 1, 0}, Size: [...]int32{8, 32, 2}}, 0)
	if got := m.run(true); !slices.Equal(got, want) || len(want) == 0 {
		t.Fatalf("got %x, want %x", got, want)
	}
	return m
}

func TestPartsTakeTurnsWhereRegistersRunOut(t *testing.T) {
	const parts, words, rounds = 2, 6, 20
	f := ir.NewFunc("cipher")
	b, partOf := ir.NewBuilder(f), map[*ir.Value]Hints{}
	var state [words][parts]*ir.Value
	for i := range words * (rounds + 1) {
		for p := range parts {
			x := &state[i%words][p]
			if i < words {
				*x = b.Emit(ir.OpArg, ir.I64, uint64(7*i+p))
			} else {
				*x = b.Op(ir.OpAdd, *x, state[(i+2)%words][p])
			}
			partOf[*x] = OfPart | Hints(p)*Parts/parts
		}
	}
	for _, word := range state {
		for _, x := range word {
			b.Emit(ir.OpKeep, ir.Void, 0, x)
		}
	}
	m := allocated(t, f, words+2, func(c *Instr[*ir.Value]) { c.Hints |= partOf[c.Op] })
	copies := 0
	for _, c := range m.Blocks[0].Code {
		if c.Traits&Copy != 0 {
			copies++
		}
	}
	if copies > 2*words {
		t.Errorf("%d copies, where the results of one part need only be stored and loaded", copies)
	}
}

func TestWhatOnlyASlowPathUsesIsComputedThere(t *testing.T) {
	f := ir.NewFunc("check")
	b := ir.NewBuilder(f)
	index := b.Emit(ir.OpArg, ir.I32, 5)
	offset := b.Imm(ir.OpShl, index, 2)
	b.If(b.Imm(ir.OpLtS, index, 9), func() {
		b.Block.Cold = true
		b.Emit(ir.OpKeep, ir.Void, 0, offset)
	})
	for _, block := range allocated(t, f, 4, func(*Instr[*ir.Value]) {}).Blocks {
		if has := slices.ContainsFunc(block.Code, func(c Instr[*ir.Value]) bool { return c.Op == offset }); has != block.Cold {
			t.Errorf("a block that is cold (%v) computes the offset (%v)", block.Cold, has)
		}
	}
}
