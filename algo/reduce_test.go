package algo

import (
	"math"
	"slices"
	"testing"
)

func TestSums(t *testing.T) {
	typed(t, testSums[float32], testSums[float64], testSums[int8], testSums[uint16], testSums[int32], testSums[int64])
}

func testSums[T Number](r *rig) {
	for _, n := range r.lengths() {
		x, y := exactNumbers[T](r, n), exactNumbers[T](r, n)
		checkSums(r, x, y)
		if typeOf[T]().floating && n > 0 && n < 2000 {
			checkSums(r, slices.Repeat([]T{T(math.Copysign(0, -1))}, n), y)
			for _, odd := range []float64{math.Inf(1), math.Inf(-1), math.NaN()} {
				x[r.rnd.IntN(n)] = T(odd)
				checkSums(r, x, y)
			}
		}
	}
}

func checkSums[T Number](r *rig, x, y []T) {
	var dot T
	n, sums := len(x), []T{0}
	for i := range x {
		sums, dot = append(sums, sums[i]+x[i]), dot+x[i]*y[i]
	}
	xs, dst := upload(r, x), dirty[T](r, n)
	expectOne(r, "Sum", n, must(Sum(r.ctx, r.e, xs)), sums[n])
	expectOne(r, "Reduce", n, must(Reduce(r.ctx, r.e, xs, Add[T]())), sums[n])
	expectOne(r, "Dot", n, must(Dot(r.ctx, r.e, xs, upload(r, y))), dot)
	r.check(Scan(r.ctx, r.e, dst, xs, Add[T]()))
	expect(r, "Scan", download(r, dst), sums[1:], sameValue)
	r.check(ExclusiveScan(r.ctx, r.e, dst, xs, Add[T]()))
	expect(r, "ExclusiveScan", download(r, dst), sums[:n], sameValue)
}

// An element is the function x*high + low on 16 bits, and the operator composes
// them, so any change of order shows.
func TestOperatorsKeepTheirOrder(t *testing.T) {
	op := Op[uint32]{Expr: "(a >> 16) * (b >> 16) << 16 | ((a * (b >> 16) + b) & 0xffff)", Identity: 1 << 16}
	onEveryTarget(t, func(r *rig) {
		for _, n := range r.lengths() {
			x, want := tabulate(n, func(int) uint32 { return r.rnd.Uint32() | 1<<16 }), []uint32{op.Identity}
			for i, b := range x {
				a := want[i]
				want = append(want, (a>>16)*(b>>16)<<16|(a*(b>>16)+b)&0xffff)
			}
			xs := must(upload(r, append([]uint32{0}, x...)).Slice(1, n+1))
			expectOne(r, "Reduce", n, must(Reduce(r.ctx, r.e, xs, op)), want[n])
			r.check(Scan(r.ctx, r.e, xs, xs, op))
			expect(r, "Scan in place", download(r, xs), want[1:], equal)
		}
	})
}

func TestFloatSumsRepeat(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		var exact float64
		x := tabulate(slices.Max(r.lengths()), func(int) float32 { return r.rnd.Float32() })
		for _, v := range x {
			exact += float64(v)
		}
		xs, dst := upload(r, x), dirty[float32](r, len(x))
		first := must(Sum(r.ctx, r.e, xs))
		r.check(Scan(r.ctx, r.e, dst, xs, Add[float32]()))
		sums := download(r, dst)
		for _, got := range []float32{first, sums[len(x)-1]} {
			if math.Abs(float64(got)/exact-1) > 2e-6 {
				r.Errorf("the sum is %v, want about %v", got, exact)
			}
		}
		for range 3 {
			expectOne(r, "Sum", len(x), must(Sum(r.ctx, r.e, xs)), first)
			r.check(Scan(r.ctx, r.e, dst, xs, Add[float32]()))
			expect(r, "Scan", download(r, dst), sums, sameBits)
		}
	})
}

func TestExtremes(t *testing.T) {
	typed(t, testExtremes[float32], testExtremes[float64], testExtremes[int8], testExtremes[uint8], testExtremes[int16],
		testExtremes[int32], testExtremes[uint32], testExtremes[int64], testExtremes[uint64])
}

func testExtremes[T Number](r *rig) {
	for _, n := range r.lengths()[1:] {
		x := anyNumbers[T](r, n)
		checkExtremes(r, x)
		// Without the special values, an extreme may lie anywhere.
		for i, v := range x {
			if isNaN(v) || math.IsInf(float64(v), 0) || v == fromOrdered[T](0) || v == fromOrdered[T](math.MaxUint64) {
				x[i] = 1
			}
		}
		checkExtremes(r, x)
		if n < 2000 {
			checkExtremes(r, tabulate(n, func(int) T { return T(math.Copysign(0, r.rnd.NormFloat64())) }))
			checkExtremes(r, slices.Repeat([]T{fromOrdered[T](math.MaxUint64)}, n))
		}
	}
}

func checkExtremes[T Number](r *rig, x []T) {
	first := func(want T) int64 { return int64(slices.IndexFunc(x, func(v T) bool { return sameValue(v, want) })) }
	n, xs, least, most := len(x), upload(r, x), slices.Min(x), slices.Max(x)
	expectOne(r, "Min", n, must(Min(r.ctx, r.e, xs)), least)
	expectOne(r, "Max", n, must(Max(r.ctx, r.e, xs)), most)
	expectOne(r, "ArgMin", n, int64(must(ArgMin(r.ctx, r.e, xs))), first(least))
	expectOne(r, "ArgMax", n, int64(must(ArgMax(r.ctx, r.e, xs))), first(most))
}
