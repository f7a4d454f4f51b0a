package kern_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/kern"
)

func describe(it kern.Item, dim int) []int {
	return []int{it.Global(dim), it.Local(dim), it.Group(dim), it.GlobalSize(dim), it.LocalSize(dim), it.Groups(dim)}
}

func TestItem(t *testing.T) {
	var alone kern.Item
	alone.Barrier()
	Equal(t, describe(alone, 0), 0, 0, 0, 1, 1, 1)

	var last kern.Item
	kern.Group{Size: [3]int{4, 2}, Count: [3]int{5, 3}, Index: [3]int{2, 1}, Offset: [3]int{100}}.Run(func(it kern.Item) {
		if it.Local(0) == 3 && it.Local(1) == 1 {
			last = it
		}
	})
	Equal(t, describe(last, 0), 111, 3, 2, 20, 4, 5)
	Equal(t, describe(last, 1), 3, 1, 1, 6, 2, 3)
	for _, dim := range []int{-1, 2, 3} {
		Equal(t, describe(last, dim), 0, 0, 0, 1, 1, 1)
	}
}

func total(it kern.Item, x float32) float32 {
	sum := kern.Shared[float32](it)
	kern.AtomicAdd(sum, x)
	it.Barrier()
	defer it.Barrier()
	return *sum
}

func TestSharedIsOnePerChainOfCalls(t *testing.T) {
	var got [8][3]float32
	kern.Group{Size: [3]int{8}}.Run(func(it kern.Item) {
		for round := range 2 {
			got[it.Local(0)][round] = total(it, 1)
		}
		got[it.Local(0)][2] = total(it, 5)
	})
	for _, sums := range got {
		Equal(t, sums[:], 8, 16, 40)
	}
}

func TestRunPanics(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(kern.Item)
		want any
	}{
		"the first stays out": {func(it kern.Item) { barrierIf(it, it.Local(0) > 0) }, kern.ErrDivergent},
		"the last stays out":  {func(it kern.Item) { barrierIf(it, it.Local(0) < 3) }, kern.ErrDivergent},
		"two barriers": {func(it kern.Item) {
			barrierIf(it, it.Local(0) < 2)
			barrierIf(it, it.Local(0) >= 2)
		}, kern.ErrDivergent},
		"others wait": {func(it kern.Item) {
			if it.Local(0) == 2 {
				panic("two")
			}
			it.Barrier()
		}, "two"},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() { Equal(t, []any{recover()}, c.want) }()
			kern.Group{Size: [3]int{4}}.Run(c.f)
		})
	}
}

func barrierIf(it kern.Item, reached bool) {
	if reached {
		it.Barrier()
	}
}

func TestDoneEndsItemsAtBarriers(t *testing.T) {
	done := make(chan struct{})
	var rounds atomic.Int32
	kern.Group{Size: [3]int{4}, Done: done}.Run(func(it kern.Item) {
		for {
			it.Barrier()
			if it.Local(0) == 1 && rounds.Add(1) == 3 {
				close(done)
			}
		}
	})
	Equal(t, []int32{rounds.Load()}, 3)
}

func TestAtomics(t *testing.T) {
	least, most, sum := int32(0), uint(0), 0.5
	kern.Group{Size: [3]int{64}}.Run(func(it kern.Item) {
		it.Barrier()
		kern.AtomicMin(&least, int32(5-it.Local(0)))
		kern.AtomicMax(&most, uint(it.Local(0)))
		kern.AtomicAdd(&sum, 1)
	})
	Equal(t, []float64{float64(least), float64(most), sum}, -58, 63, 64.5)
	Equal(t, []float64{kern.AtomicAdd(&sum, 1), kern.AtomicMin(&sum, 2), sum}, 65.5, 65.5, 2)
}

func TestFMARoundsOnce(t *testing.T) {
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		// Short factors put the product on a tie, which only a tiny addend decides.
		x, y := float32(random.IntN(1<<13)|1), float32(random.IntN(1<<13)|1)
		z := float32(math.Ldexp(random.NormFloat64(), random.IntN(100)-70))
		product := exact(x)
		want, _ := product.Add(product.Mul(product, exact(y)), exact(z)).Float32()
		Equal(t, []float32{kern.FMA(x, y, z)}, want)
	}
	inf := float32(math.Inf(1))
	Equal(t, []float32{kern.FMA(inf, 1, 1), kern.FMA[float32](0x1p127, 2, -0x1p127)}, inf, 0x1p127)
}

func TestHalfAgreesWithTheCompiler(t *testing.T) {
	for bits := range 1 << 16 {
		exact := math.Float32bits(kern.Half(bits).Float32())
		Equal(t, []uint32{exact}, lang.HalfToFloatBits(uint16(bits)))
		for _, step := range []uint32{0, 1, 0xfff, 0x1000, 0x1001} { // around the tie with the next
			f := math.Float32frombits(exact + step)
			Equal(t, []uint16{uint16(kern.HalfOf(f))}, lang.HalfBits(float64(f)))
		}
	}
}
