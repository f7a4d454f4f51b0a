package algo

import (
	"cmp"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
)

func TestSort(t *testing.T) {
	typed(t, testSort[float32], testSort[float64], testSort[int8], testSort[uint8], testSort[int16], testSort[uint16],
		testSort[int32], testSort[uint32], testSort[int64], testSort[uint64])
}

// A record has a size that is no power of two.
type record struct {
	Index int32
	Tag   [8]uint8
}

func records(n int) []record {
	return tabulate(n, func(i int) record { return record{int32(i), [8]uint8{7: uint8(i)}} })
}

func testSort[T Number](r *rig) {
	for _, n := range r.lengths() {
		x, order := anyNumbers[T](r, n), records(n)
		alone, keys, values := upload(r, x), upload(r, x), upload(r, order)
		slices.SortFunc(order, func(a, b record) int {
			return cmp.Or(cmp.Compare(x[a.Index], x[b.Index]), cmp.Compare(a.Index, b.Index))
		})
		want := tabulate(n, func(i int) T { return x[order[i].Index] })
		r.check(Sort(r.ctx, r.e, alone))
		expect(r, "Sort", download(r, alone), want, sameBits)
		r.check(SortByKey(r.ctx, r.e, keys, values))
		expect(r, "SortByKey", download(r, keys), want, sameBits)
		expect(r, "SortByKey", download(r, values), order, equal)
	}
}

func TestGatherAndScatter(t *testing.T) {
	typed(t,
		func(r *rig) { testPermute[int32](r, records) },
		func(r *rig) { testPermute[uint64](r, func(n int) []uint8 { return anyNumbers[uint8](r, n) }) },
		func(r *rig) { testPermute[int64](r, vectors) },
		func(r *rig) { testPermute[uint32](r, func(n int) []int64 { return anyNumbers[int64](r, n) }) })
}

func vectors(n int) []cleat.Float4 {
	return tabulate(n, func(i int) cleat.Float4 { return cleat.Float4{float32(i), 1, 2, -float32(i)} })
}

func testPermute[I Integer, T comparable](r *rig, values func(n int) []T) {
	for _, n := range r.lengths() {
		x, order := values(n+3), r.rnd.Perm(n + 3)[:n]
		index, picked := upload(r, tabulate(n, func(i int) I { return I(order[i]) })), upload(r, make([]T, n))
		r.check(Gather(r.ctx, r.e, picked, upload(r, x), index))
		expect(r, "Gather", download(r, picked), tabulate(n, func(i int) T { return x[order[i]] }), equal)

		want := slices.Repeat(x[1:2], n+3)
		dst := upload(r, want)
		for _, i := range order {
			want[i] = x[i]
		}
		r.check(Scatter(r.ctx, r.e, dst, picked, index))
		expect(r, "Scatter", download(r, dst), want, equal)
	}
}
