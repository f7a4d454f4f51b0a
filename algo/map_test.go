package algo

import (
	"slices"
	"testing"
)

func TestMap(t *testing.T) {
	typed(t, testMap[float32], testMap[float64], testMap[uint8], testMap[int16], testMap[uint32], testMap[uint64])
}

func testMap[T Number](r *rig) {
	for _, n := range r.lengths() {
		x, y, a := anyNumbers[T](r, n), anyNumbers[T](r, n), T(3)
		// The output is an input too, and a view that no driver can align.
		whole := upload(r, slices.Concat([]T{5}, y, []T{6}))
		ys := must(whole.Slice(1, n+1))
		r.check(Map(r.ctx, r.e, ys, "a*x + y", Value("a", a), Each("x", upload(r, x)), Each("y", ys)))
		want := tabulate(n, func(i int) T { return T(a*x[i]) + y[i] })
		expect(r, "Map", download(r, whole), slices.Concat([]T{5}, want, []T{6}), sameValue)
	}
}

func TestMapMixesTypes(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		x, y, dst := anyNumbers[uint8](r, 1001), anyNumbers[int64](r, 1001), dirty[int16](r, 1001)
		// The names are also those of the kernels' own macros and variables.
		r.check(Map(r.ctx, r.e, dst, "\ufeffT == ';' ? -1 // {\r\n : (dst >> RUN) /* ' */ + i // caf\xe9",
			Each("T", upload(r, x)), Each("dst", upload(r, y)), Value("RUN", uint8(50))))
		expect(r, "Map", download(r, dst), tabulate(len(x), func(i int) int16 {
			if x[i] == ';' {
				return -1
			}
			return int16(y[i]>>50) + int16(i)
		}), equal)
	})
}

func TestFilter(t *testing.T) {
	typed(t, testFilter[float32], testFilter[float64], testFilter[int8], testFilter[uint16], testFilter[int64])
}

func testFilter[T Number](r *rig) {
	for _, n := range r.lengths() {
		x, flags := anyNumbers[T](r, n), anyNumbers[uint8](r, n)
		src, fs := upload(r, x), upload(r, flags)
		for _, from := range []int{0, n * 2 / 3, n} {
			var want []T
			for i, v := range x {
				if i >= from && (v > 1 || flags[i]&2 != 0) {
					want = append(want, v)
				}
			}
			dst := dirty[T](r, len(want)+1)
			kept, err := Filter(r.ctx, r.e, dst, src, "i >= from && (x > 1 || flag & 2)", Value("from", int64(from)), Each("flag", fs))
			r.check(err)
			expectOne(r, "Filter's count", n, int64(kept), int64(len(want)))
			expect(r, "Filter", download(r, dst), append(want, 77), sameBits)
		}
	}
}
