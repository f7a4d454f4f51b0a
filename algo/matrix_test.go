package algo

import (
	"fmt"
	"math"
	"testing"
)

func TestTranspose(t *testing.T) {
	typed(t,
		func(r *rig) { testTranspose(r, func(n int) []int32 { return anyNumbers[int32](r, n) }) },
		func(r *rig) { testTranspose(r, func(n int) []uint8 { return anyNumbers[uint8](r, n) }) },
		func(r *rig) { testTranspose(r, records) },
		func(r *rig) { testTranspose(r, vectors) },
		func(r *rig) { // too large for local memory
			testTranspose(r, func(n int) [][9]int64 { return tabulate(n, func(i int) [9]int64 { return [9]int64{8: int64(i)} }) })
		})
}

func testTranspose[T comparable](r *rig, values func(n int) []T) {
	for _, size := range [][2]int{{0, 0}, {0, 5}, {1, 7}, {7, 1}, {2, 300}, {64, 128}, {131, 67}, {r.rnd.IntN(100), r.rnd.IntN(100)}} {
		rows, cols := size[0], size[1]
		x := values(rows * cols)
		dst := upload(r, make([]T, len(x)))
		r.check(Transpose(r.ctx, r.e, dst, upload(r, x), rows, cols))
		expect(r, fmt.Sprint("Transpose ", size), download(r, dst), tabulate(len(x), func(i int) T { return x[i%rows*cols+i/rows] }), equal)
	}
}

func TestMatMul(t *testing.T) { typed(t, testMatMul[float32], testMatMul[float64]) }

// fused is a fused multiply-add in T. For float32 it rounds the exact sum to
// odd first, since rounding to nearest twice can differ from doing it once.
func fused[T Float](a, b, c T) T {
	sum := math.FMA(float64(a), float64(b), float64(c))
	if sizeOf[T]() == 4 && !math.IsInf(sum, 0) && math.Float64bits(sum)&1 == 0 {
		product := float64(a) * float64(b)
		part := sum - product
		if lost := product - (sum - part) + (float64(c) - part); lost != 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	return T(sum)
}

func testMatMul[T Float](r *rig) {
	sizes := [][3]int{{0, 3, 2}, {3, 0, 2}, {2, 3, 0}, {1, 1, 1}, {131, 9, 5}, {5, 20, 132}, {7, 53, 51}}
	if !r.slow {
		sizes = append(sizes, [3]int{260, 264, 300}, [3]int{3, 2100, 2}, [3]int{2101, 3, 17}, [3]int{2, 5, 2100},
			[3]int{r.rnd.IntN(200), r.rnd.IntN(200), r.rnd.IntN(200)})
	}
	for _, size := range sizes {
		m, k, n := size[0], size[1], size[2]
		normal := func(int) T { return T(r.rnd.NormFloat64()) }
		a, b := tabulate(m*k, normal), tabulate(k*n, normal)
		if m > 2 && k > 0 && n > 2 {
			a[k], b[len(b)-1], a[len(a)-1] = T(math.Inf(1)), T(math.NaN()), T(math.Copysign(0, -1))
		}
		dst := dirty[T](r, m*n)
		r.check(MatMul(r.ctx, r.e, dst, upload(r, a), upload(r, b), m, k, n))
		expect(r, fmt.Sprint("MatMul ", size), download(r, dst), tabulate(m*n, func(i int) (sum T) {
			for d := range k {
				sum = fused(a[i/n*k+d], b[d*n+i%n], sum)
			}
			return sum
		}), sameValue)
	}
}
