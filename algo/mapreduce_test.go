package algo

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

func TestMapReduce(t *testing.T) { typed(t, testMapReduce[float32], testMapReduce[float64]) }

func testMapReduce[T Float](r *rig) {
	const distance = "(x - a*y) * (x - a*y)"
	for _, s := range []size{{1, 0}, {1, 4096*9 + 3}, {5, 100}} {
		n := s.rows * s.cols
		x, y, dst := normalNumbers[T](r, n), anyNumbers[int8](r, n), dirty[T](r, s.rows)
		want := tabulate(s.rows, func(row int) T {
			return inStrands(s.cols, func(sum T, i int) T {
				d := x[row*s.cols+i] - T(0.1*T(y[row*s.cols+i]))
				return sum + T(d*d)
			})
		})
		vars := []Var{Scalar("a", upload(r, []T{0.1})), Each("x", upload(r, x)), Each("y", upload(r, y))}
		r.check(MapReduceRows(r.ctx, r.e, dst, Add[T](), distance, vars...))
		expect(r, "MapReduceRows", download(r, dst), want, sameBits)
		if s.rows == 1 {
			expectOne(r, "MapReduce", n, must(MapReduce(r.ctx, r.e, Add[T](), distance, vars...)), want[0])
		}
	}
}

func TestMapReduceCountsThroughRows(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		x, last := make([]uint8, 3*44), dirty[int64](r, 3)
		x[5], x[42], x[2*44+3] = 9, 9, 9
		op := Op[int64]{Expr: "max(a, b)", Identity: -1, Commutative: true}
		r.check(MapReduceRows(r.ctx, r.e, last, op, "x == v ? i : -1", Each("x", upload(r, x)), Value("v", uint8(9))))
		expect(r, "the last places", download(r, last), []int64{42, -1, 91}, equal)
	})
}

func TestResultsFeedTheNextCall(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		q, e := r.onQueue()
		x, squares := upload(r, slices.Repeat([]float32{3}, 64)), must(dirty[float32](r, 2).Slice(1, 2))
		r.check(MapReduceRows(r.ctx, e, squares, Add[float32](), "x*x", Each("x", x)))
		r.check(Map(r.ctx, e, x, "x * s", Each("x", x), Scalar("s", squares)))
		r.check(q.Wait(r.ctx))
		expect(r, "x", download(r, x), slices.Repeat([]float32{3 * 576}, 64), equal)
	})
}

func TestWiderTotals(t *testing.T) {
	typed(t, testWiderTotals[int32, int8], testWiderTotals[int64, uint16], testWiderTotals[int64, int16], testWiderTotals[uint64, uint32],
		testWiderTotals[int64, int32], testWiderTotals[int16, uint8], testWiderTotals[float64, float32], testWiderTotals[float64, int16])
}

func testWiderTotals[A, T Number](r *rig) {
	x, y := exactNumbers[T](r, 1001), exactNumbers[T](r, 1001)
	if typeOf[T]().floating {
		x[0], y[0] = T(math.Exp2(30)), T(math.Exp2(10)+1) // float32 would lose the rest
	}
	var sum, dot A
	for i := range x {
		sum, dot = sum+A(x[i]), dot+A(x[i])*A(y[i])
	}
	expectOne(r, "SumAs", len(x), must(SumAs[A](r.ctx, r.e, upload(r, x))), sum)
	expectOne(r, "DotAs", len(x), must(DotAs[A](r.ctx, r.e, upload(r, x), upload(r, y))), dot)
}

func TestMapMany(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		const n = 1003
		x, y := normalNumbers[float32](r, n), normalNumbers[float32](r, n)
		xs, ys, less := upload(r, x), upload(r, y), dirty[uint8](r, n)
		r.check(MapMany(r.ctx, r.e, []Output{Set(xs, "y"), Set(ys, "x * a"), Set(less, "x < y ? 9 : 2")}, Each("x", xs), Each("y", ys), Value("a", 0.1)))
		expect(r, "x", download(r, xs), y, equal)
		expect(r, "y", download(r, ys), tabulate(n, func(i int) float32 { return x[i] * 0.1 }), equal)
		expect(r, "less", download(r, less), tabulate(n, func(i int) uint8 { return uint8(2 + 7*oneIf(x[i] < y[i])) }), equal)
	})
}

func TestOneValueIsRoundedAndExact(t *testing.T) {
	r := onBuiltin(t)
	narrow, wide := dirty[float32](r, 1), dirty[float64](r, 1)
	r.check(MapMany(r.ctx, r.e, []Output{Set(narrow, "x * a"), Set(wide, "a")}, Each("x", narrow), Value("a", 0.1)))
	expectOne(r, "the float32", 1, download(r, narrow)[0], 77*float32(0.1))
	expectOne(r, "the float64", 1, download(r, wide)[0], 0.1)
}

func TestErrorsNameTheirExpression(t *testing.T) {
	r := onBuiltin(t)
	x, y := dirty[float32](r, 3), dirty[float32](r, 3)
	both := func(first, second string) error {
		return MapMany(r.ctx, r.e, []Output{Set(x, first), Set(y, second)}, Each("x", x))
	}
	for want, err := range map[string]error{
		"expression[0]:1:9:": both("x * 2 + z", "x * 3"),
		"expression[1]:1:9:": both("x * 2", "x * 3 + z"),
		"expression[1]:1:2:": both("x", "x;"),
		"operator:1:9:":      second(MapReduce(r.ctx, r.e, Op[float32]{Expr: "a * 2 + x"}, "x * 3", Each("x", x))),
		"expression:1:9:":    second(MapReduce(r.ctx, r.e, Add[float32](), "x * 2 + a", Each("x", x))),
	} {
		if _, ok := errors.AsType[*cleat.BuildError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a BuildError at %s", err, want)
		}
	}
}

func TestMistakesInRowsChangeNothing(t *testing.T) {
	r := onBuiltin(t)
	ctx, e, add := r.ctx, r.e, Add[float32]()
	dst, x, two, indices := dirty[float32](r, 6), dirty[float32](r, 6), dirty[float32](r, 2), dirty[int64](r, 6)
	head, tail, one, empty := must(dst.Slice(0, 4)), must(dst.Slice(2, 6)), must(dst.Slice(0, 1)), must(dst.Slice(0, 0))
	start := upload(r, make([]int32, 7))
	for want, err := range map[string]error{
		"algo.MatVec: a has 6 elements, not 4 rows":     MatVec(ctx, e, head, x, two, 4, 2),
		"x has 2 elements, but a has 1 columns":         MatVec(ctx, e, dst, x, two, 6, 1),
		"dst has 4 elements, but a has 3 rows":          MatVec(ctx, e, head, x, two, 3, 2),
		"algo.MatVec: dst and x overlap":                MatVec(ctx, e, dst, x, one, 6, 1),
		"algo.MatVec: a is nil":                         MatVec(ctx, e, dst, nil, x, 6, 6),
		"src has 6 elements, which are not 4 rows":      ReduceRows(ctx, e, head, x, add),
		"src has 6 elements, which are not 0 rows":      ReduceRows(ctx, e, empty, x, add),
		"algo.ReduceRows: dst and src overlap":          ReduceRows(ctx, e, one, dst, add),
		"algo.ReduceRows: the engine or its device":     ReduceRows(ctx, nil, one, x, add),
		"src has 6 elements, which are not rows of 4":   Softmax(ctx, e, dst, x, 4),
		"src has 6 elements, which are not rows of 0":   Softmax(ctx, e, dst, x, 0),
		"src has 0 elements, which are not rows of -1":  Softmax(ctx, e, empty, empty, -1),
		"algo.Softmax: dst and src overlap":             Softmax(ctx, e, head, tail, 2),
		"values has 6 elements, but x has only 2":       TopK(ctx, e, dst, indices, two),
		"indices has 6 elements, but values has 4":      TopK(ctx, e, head, indices, x),
		"algo.TopK: values and x overlap":               TopK(ctx, e, dst, indices, dst),
		"algo.TopK: indices is nil":                     TopK(ctx, e, dst, nil, x),
		"values has rows of 3, but those of x have":     TopKRows(ctx, e, dst, indices, two, 1),
		"values has 6 elements, which are not 4 rows":   TopKRows(ctx, e, dst, indices, dirty[float32](r, 8), 2),
		"algo.SparseMatVec: a.Start is nil":             SparseMatVec(ctx, e, dst, CSR[float32]{}, x),
		"a cannot have -1 rows":                         SparseMatVec(ctx, e, dst, CSR[float32]{Rows: -1}, x),
		"a.Start has 7 elements, not one more than the": SparseMatVec(ctx, e, dst, CSR[float32]{7, 6, start, start, x}, x),
		"a.Column has 7 elements, but a.Value has 6":    SparseMatVec(ctx, e, dst, CSR[float32]{6, 6, start, start, x}, x),
		"algo.SparseMatVec: dst and x overlap":          SparseMatVec(ctx, e, dst, CSR[float32]{6, 6, start, must(start.Slice(0, 6)), x}, dst),
		"s has 2 elements, but a Scalar has one":        Map(ctx, e, dst, "s", Scalar("s", two)),
		"algo.Map: dst and s overlap":                   Map(ctx, e, one, "s", Scalar("s", one)),
		"there are no outputs":                          MapMany(ctx, e, nil),
		"dst[1] is nil":                                 MapMany(ctx, e, []Output{Set(dst, "1"), {}}),
		"dst[1] has 2 elements, but dst[0] has 6":       MapMany(ctx, e, []Output{Set(dst, "1"), Set(two, "1")}),
		"dst[0] and dst[1] overlap":                     MapMany(ctx, e, []Output{Set(dst, "1"), Set(dst, "2")}),
		"no variable is an Each":                        second(MapReduce(ctx, e, add, "s", Scalar("s", one))),
		"algo.MapReduceRows: dst and x overlap":         MapReduceRows(ctx, e, dst, add, "x", Each("x", dst)),
		"algo.DotAs: y has 2 elements, but x has 6":     second(DotAs[float64](ctx, e, x, two)),
		"int64 does not hold every float32":             second(SumAs[int64](ctx, e, x)),
		"uint64 does not hold every int32":              second(SumAs[uint64](ctx, e, start)),
		"float32 does not hold every int32":             second(SumAs[float32](ctx, e, start)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect(r, "dst", download(r, dst), download(r, x), equal)
	expect(r, "indices", download(r, indices), slices.Repeat([]int64{77}, 6), equal)
}

// A limit of 4 is below every team of a GPU.
func TestRowsWithNarrowGroups(t *testing.T) {
	r := onBuiltin(t)
	r.e.shape, r.e.info.MaxGroupSize, r.types, r.slow = small(gpuShape(1, 32<<10)), 4, 1, true
	testMatVec[float32](r)
	testSoftmax[float32](r, onBuiltin(t).e)
	testTopK[float32](r)
	testSparseMatVec[float32](r)
}

// An engine remembers how it read a text, which must not outlast what that depended on.
func TestOneTextWithOtherValues(t *testing.T) {
	r := onBuiltin(t)
	x, u := dirty[float32](r, 1), dirty[uint32](r, 1)
	for _, a := range []float64{2, 0.5} {
		r.check(Map(r.ctx, r.e, x, "x * a", Each("x", x), Value("a", a)))
	}
	expectOne(r, "x", 1, download(r, x)[0], 77)
	r.errorHas(Map(r.ctx, r.e, x, "x * a", Each("x", x), Value("a", 1e300)), "does not fit float32")

	r.check(Map(r.ctx, r.e, u, "u > t", Each("u", u), Value("t", int32(1))))
	r.errorHas(Map(r.ctx, r.e, u, "u > t", Each("u", u), Value("t", int32(-1))), "may be negative")
	for range 2 {
		r.errorAt(Map(r.ctx, r.e, x, "x * 2 + z", Each("x", x)), 1, 9)
	}
}
