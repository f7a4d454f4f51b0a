package algo

import (
	"flag"
	"math"
	"testing"

	"github.com/cleat-go/cleat"
)

var large = flag.Bool("large", false, "test lengths beyond 2^32, in 13 GiB of the device's memory")

// largeRig skips unless the device can hold three buffers of that many bytes.
func largeRig(t *testing.T, bytes int64) *rig {
	if !*large {
		t.Skip("needs -large")
	}
	r := &rig{T: t, target: targets()[0], ctx: t.Context()}
	if bytes > min(math.MaxInt, r.e.info.MaxAlloc, r.e.info.GlobalMemory/3) {
		t.Skip("the device is too small")
	}
	r.e = New(r.e.dev)
	t.Cleanup(func() { r.e.Close() })
	return r
}

func alloc[T any](r *rig, n int) *cleat.Buffer[T] {
	b := must(cleat.Alloc[T](r.e.dev, n))
	r.Cleanup(func() { b.Close() })
	return b
}

func element[T any](r *rig, b *cleat.Buffer[T], i int) T {
	return download(r, must(b.Slice(i, i+1)))[0]
}

func TestLargeLengths(t *testing.T) {
	size := int64(65537 * 65539)
	r := largeRig(t, size)
	ctx, e, n := r.ctx, r.e, int(size)
	x, y, counts := alloc[uint8](r, n), alloc[uint8](r, n), alloc[int64](r, 256)
	// Ones, but for a 9 and a 0 near the end.
	r.check(Map(ctx, e, x, "i == n - 5 ? 9 : i != n - 2", Value("n", size)))
	expectOne(r, "Sum", n, must(Sum(ctx, e, x)), uint8(n+7))
	expectOne(r, "ArgMax", n, int64(must(ArgMax(ctx, e, x))), size-5)
	r.check(Histogram(ctx, e, counts, x, 0, 255))
	expect(r, "Histogram", download(r, counts)[:10], []int64{1, size - 2, 9: 1}, equal)
	r.check(Scan(ctx, e, y, x, Add[uint8]()))
	expectOne(r, "Scan", n, element(r, y, n-3), uint8(n+6))
	expectOne(r, "Filter's count", n, int64(must(Filter(ctx, e, y, x, "i >= 2"))), size-2)
	expectOne(r, "Filter", n, element(r, y, n-7), 9)
	r.check(Transpose(ctx, e, y, x, 65537, 65539))
	expectOne(r, "Transpose", n, int64(must(ArgMax(ctx, e, y))), size-1-4*65537)

	picked, index := alloc[uint8](r, 2), upload(r, []int64{size - 5, size - 2})
	r.check(Gather(ctx, e, picked, x, index))
	expect(r, "Gather", download(r, picked), []uint8{9, 0}, equal)
	r.check(Scatter(ctx, e, y, picked, index))
	expectOne(r, "Scatter", n, element(r, y, n-5), 9)

	r.check(Sort(ctx, e, x))
	expectOne(r, "Sort's count of ones", n, int64(must(Filter(ctx, e, y, x, "x == 1"))), size-2)
	expect(r, "Sort's ends", []uint8{element(r, x, 0), element(r, x, n-1)}, []uint8{0, 9}, equal)
}

func TestLargeMatrices(t *testing.T) {
	const side = 46341 // its square is over 2^31
	size := int64(side * side)
	r := largeRig(t, 2*size)
	n := int(size)
	dst, rng := alloc[float32](r, n), Philox{Seed: 1}
	r.check(Uniform(r.ctx, r.e, dst, &rng))
	last := words(Philox{Seed: 1, Counter: uint64(n / 4)}, 4, 1)[0]
	expectOne(r, "Uniform", n, element(r, dst, n-1), float32(last>>8)/(1<<24))
	v := upload(r, tabulate(side, func(i int) float32 { return float32(i) }))
	r.check(MatMul(r.ctx, r.e, dst, v, v, side, 1, side))
	expectOne(r, "MatMul", n, element(r, dst, n-2), (side-1)*(side-2))
}
