package algo

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
)

func TestTopK(t *testing.T) {
	typed(t, testTopK[float32], testTopK[int8], testTopK[float64], testTopK[uint16], testTopK[int64])
}

func testTopK[T Number](r *rig) {
	type choice struct{ rows, cols, k int }
	choices := []choice{{1, 0, 0}, {2, 9, 0}, {70, 9, 9}, {2, 4096 + 3, 10}}
	if !r.slow {
		choices = append(choices, choice{2, 1100, maxSelected + 1})
	}
	if r.types > 1 && typeOf[T]() == cFloat {
		choices = append(choices, []choice{{1, 1, 1}, {3, 128, 1}, {2, 1025, maxSelected}, {2, 8192 + 5, 700}, {2, 32<<10 + 5, 20}, {1, 66_000, maxSelected + 1}}...)
	}
	for _, c := range choices {
		n := c.rows * c.cols
		checkTopK(r, anyNumbers[T](r, n), c.rows, c.cols, c.k)
		if !r.slow && n < 20_000 {
			checkTopK(r, tabulate(n, func(i int) T { return T(i / 3) }), c.rows, c.cols, c.k) // each is a new record, or a tie
			checkTopK(r, slices.Repeat([]T{fromOrdered[T](0)}, n), c.rows, c.cols, c.k)       // all have the least key
		}
	}
}

func checkTopK[T Number](r *rig, x []T, rows, cols, k int) {
	var wantValues []T
	var wantIndices []int64
	for row := range rows {
		x, order := x[row*cols:], tabulate(cols, func(i int) int64 { return int64(i) })
		slices.SortFunc(order, func(a, b int64) int { return cmp.Or(cmp.Compare(x[b], x[a]), cmp.Compare(a, b)) })
		for _, i := range order[:k] {
			wantValues, wantIndices = append(wantValues, x[i]), append(wantIndices, i)
		}
	}
	values, indices := dirty[T](r, rows*k), dirty[int64](r, rows*k)
	if rows == 1 {
		r.check(TopK(r.ctx, r.e, values, indices, upload(r, x)))
	} else {
		r.check(TopKRows(r.ctx, r.e, values, indices, upload(r, x), cols))
	}
	what := fmt.Sprintf("the top %d of %d by %d %T", k, rows, cols, x)
	expect(r, "the indices of "+what, download(r, indices), wantIndices, equal)
	expect(r, what, download(r, values), wantValues, sameBits)
}

// The rows are long enough for each call to need working memory and several launches.
func TestRowsInAQueue(t *testing.T) {
	const rows, cols = 9000, 20
	r := onBuiltin(t)
	a, x := upload(r, normalNumbers[float32](r, rows*cols)), upload(r, normalNumbers[float32](r, cols))
	steps := func(e *Engine) (*cleat.Buffer[float32], *cleat.Buffer[int64]) {
		scores, values, indices := dirty[float32](r, rows), dirty[float32](r, 2000), dirty[int64](r, 2000)
		r.check(MatVec(r.ctx, e, scores, a, x, rows, cols))
		r.check(Softmax(r.ctx, e, scores, scores, rows))
		r.check(TopK(r.ctx, e, values, indices, scores))
		return values, indices
	}
	wantValues, wantIndices := steps(r.e)
	q, queued := r.onQueue()
	values, indices := steps(queued)
	r.check(q.Wait(r.ctx))
	expect(r, "the values", download(r, values), download(r, wantValues), sameBits)
	expect(r, "the indices", download(r, indices), download(r, wantIndices), equal)
}
