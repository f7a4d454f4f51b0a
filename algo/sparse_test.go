package algo

import (
	"math"
	"slices"
	"testing"
)

// A hostCSR is a CSR before it is uploaded.
type hostCSR[T Float] struct {
	cols          int
	start, column []int32
	value         []T
}

func randomCSR[T Float](r *rig, rows, cols int, entries func(row int) int) hostCSR[T] {
	a := hostCSR[T]{cols: cols, start: []int32{0}}
	for row := range rows {
		a.start = append(a.start, a.start[row]+int32(entries(row)))
	}
	a.column = tabulate(int(a.start[rows]), func(int) int32 { return r.rnd.Int32N(int32(cols)) })
	a.value = normalNumbers[T](r, len(a.column))
	return a
}

func (a hostCSR[T]) upload(r *rig) CSR[T] {
	return CSR[T]{len(a.start) - 1, a.cols, upload(r, a.start), upload(r, a.column), upload(r, a.value)}
}

func (a hostCSR[T]) times(x []T) []T {
	return tabulate(len(a.start)-1, func(row int) (sum T) {
		for i := a.start[row]; i < a.start[row+1]; i++ {
			sum += T(a.value[i] * x[a.column[i]]) // the conversion forbids fusing
		}
		return sum
	})
}

func TestSparseMatVec(t *testing.T) { typed(t, testSparseMatVec[float32], testSparseMatVec[float64]) }

func testSparseMatVec[T Float](r *rig) {
	ragged := randomCSR[T](r, 1001, 77, func(int) int { return r.rnd.IntN(20) })
	someRows := ragged
	someRows.start = ragged.start[100:300]
	for _, a := range []hostCSR[T]{
		randomCSR[T](r, 0, 5, nil), randomCSR[T](r, 3, 0, func(int) int { return 0 }), ragged, someRows,
		randomCSR[T](r, 9, 3000, func(row int) int { return []int{1, 33_000, 0, 2048}[row%5%4] }),
	} {
		x, dst := normalNumbers[T](r, a.cols), dirty[T](r, len(a.start)-1)
		if a.cols == ragged.cols {
			x[0], x[1] = T(math.NaN()), T(math.Inf(-1))
		}
		r.check(SparseMatVec(r.ctx, r.e, dst, a.upload(r), upload(r, x)))
		expect(r, "SparseMatVec", download(r, dst), a.times(x), sameValue)
	}
}

func TestSparseIndicesAreChecked(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		good := randomCSR[float32](r, 600, 50, func(int) int { return 2 })
		x, dst := dirty[float32](r, 50), dirty[float32](r, 600)
		for want, spoil := range map[string]func(start, column []int32){
			"Column[1199] is 50, but there are 50 columns": func(_, column []int32) { column[1199] = 50 },
			"Column[0] is -1, but":                         func(_, column []int32) { column[0] = -1 },
			"Column[601] is 99, but":                       func(_, column []int32) { column[601] = 99 },
			"Start[600] is 3, which falls from 1198":       func(start, _ []int32) { start[600] = 3 },
			"Start[0] is -2, but there are 1200 entries":   func(start, _ []int32) { start[0] = -2 },
			"Start[600] is 1201, but":                      func(start, _ []int32) { start[600] = 1201 },
			"Start[256] is 2147483647, but":                func(start, _ []int32) { start[256] = math.MaxInt32 },
			"Start[512] is 7, which falls from 1022":       func(start, _ []int32) { start[512] = 7 },
		} {
			a := good
			a.start, a.column = slices.Clone(a.start), slices.Clone(a.column)
			spoil(a.start, a.column)
			r.errorHas(SparseMatVec(r.ctx, r.e, dst, a.upload(r), x), "algo.SparseMatVec: "+want)
			q, queued := r.onQueue()
			r.check(SparseMatVec(r.ctx, queued, dst, a.upload(r), x))
			r.errorHas(q.Wait(r.ctx), want)
		}
		expect(r, "dst", download(r, dst), download(r, dirty[float32](r, 600)), equal)
	})
}

// The rows of other work-items and groups, which are sound, are not delivered either.
func TestOneBadColumnStopsAllRows(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		a := randomCSR[float32](r, 300, 50, func(int) int { return 60 })
		a.column[9005] = 50
		dst := dirty[float32](r, 300)
		r.errorHas(SparseMatVec(r.ctx, r.e, dst, a.upload(r), dirty[float32](r, 50)), "Column[9005] is 50")
		expect(r, "dst", download(r, dst), slices.Repeat([]float32{77}, 300), equal)
	})
}
