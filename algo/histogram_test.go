package algo

import (
	"math"
	"math/bits"
	"testing"
)

func TestHistogram(t *testing.T) {
	typed(t, testHistogram[int32], testHistogram[float32], testHistogram[float64], testHistogram[uint8],
		testHistogram[int8], testHistogram[int16], testHistogram[uint32], testHistogram[int64], testHistogram[uint64])
}

func testHistogram[T Number](r *rig) {
	for _, n := range r.lengths() {
		x := anyNumbers[T](r, n)
		a, b := fromOrdered[T](r.rnd.Uint64()), fromOrdered[T](r.rnd.Uint64())
		ranges := [][2]T{{fromOrdered[T](0), fromOrdered[T](math.MaxUint64)}, {min(a, b), max(a, b)}, {1, 1}, {0, 99}}
		if typeOf[T]().floating {
			ranges = [][2]T{{0, 1}, {T(r.rnd.Float64() - 3), 100}}
		}
		for i, bins := range []int{256, 1 + r.rnd.IntN(900), r.e.shape.maxBins + 1, 10} {
			if bins > 1000 && n < 10_000 {
				continue
			}
			lo, hi := ranges[i%len(ranges)][0], ranges[i%len(ranges)][1]
			for j := 0; j < n; j += 2 {
				x[j] = nearEdge(r, bins, lo, hi)
			}
			want := make([]int64, bins)
			for _, v := range x {
				if v >= lo && v <= hi {
					want[binOf(v, bins, lo, hi)]++
				}
			}
			counts := dirty[int64](r, bins)
			r.check(Histogram(r.ctx, r.e, counts, upload(r, x), lo, hi))
			expect(r, "Histogram of "+typeOf[T]().name, download(r, counts), want, equal)
		}
	}
}

// nearEdge returns a number at or beside the edge of a bin.
func nearEdge[T Number](r *rig, bins int, lo, hi T) T {
	edge := r.rnd.IntN(bins + 1)
	if typeOf[T]().floating {
		return lo + (hi-lo)*T(edge)/T(bins)
	}
	high, low := bits.Mul64(uint64(hi)-uint64(lo), uint64(edge))
	distance, _ := bits.Div64(high, low, uint64(bins))
	return lo + T(distance) + T(r.rnd.IntN(3)-1)
}

func binOf[T Number](x T, bins int, lo, hi T) int {
	if typeOf[T]().floating {
		return min(int(T((x-lo)*(T(bins)/(hi-lo)))), bins-1)
	}
	high, low := bits.Mul64(uint64(x)-uint64(lo), uint64(bins))
	if width := uint64(hi) - uint64(lo) + 1; width != 0 {
		high, _ = bits.Div64(high, low, width)
	}
	return int(high)
}
