package algo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
)

func (r *rig) errorAt(err error, line, column int) {
	r.Helper()
	build, ok := errors.AsType[*cleat.BuildError](err)
	if !ok {
		r.Fatalf("got %v, want a BuildError", err)
	}
	want := cleat.Position{File: "expression", Line: line, Column: column}
	i := slices.IndexFunc(build.Diagnostics, func(d cleat.Diagnostic) bool { return d.Severity == "error" })
	if i < 0 || build.Diagnostics[i].Pos != want || !strings.Contains(err.Error(), want.String()) {
		r.Errorf("got %+v, want an error at %v", build, want)
	}
}

func TestErrorsPointIntoTheExpression(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		x, dst := dirty[float32](r, 3), dirty[float32](r, 3)
		r.errorAt(Map(r.ctx, r.e, dst, "x + /* a\r\ncomment */ 2 * nothing", Each("x", x)), 2, 16)
		r.errorAt(second(Filter(r.ctx, r.e, dst, x, "x >")), 1, 4)
		r.errorAt(second(Reduce(r.ctx, r.e, dirty[int32](r, 0), Op[int32]{Expr: "a + GROUP"})), 1, 5)
	})
}

func TestOnlyExpressionsAreTaken(t *testing.T) {
	r := onBuiltin(t)
	dst := dirty[int32](r, 3)
	for text, column := range map[string]int{
		"": 1, " // 1": 1, "1; return 2": 2, "1) + (2": 2, "min(1, (2)": 4, "(1]": 3, "1 /* 2": 3, "1 /*/": 3,
		"({ 1; })": 2, "1 %> <%": 3, "#define T": 1, "1 \\": 3, `_Pragma("x")`: 9, "'a": 1, "1 ??= 2": 3, "1\x00+2": 2, "1 + é": 5,
	} {
		r.errorAt(Map(r.ctx, r.e, dst, text), 1, column)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	r := onBuiltin(t)
	ctx, e := r.ctx, r.e
	dst, x, short, counts := dirty[float32](r, 6), dirty[float32](r, 6), dirty[float32](r, 2), dirty[int64](r, 4)
	head, tail, empty := must(dst.Slice(0, 4)), must(dst.Slice(2, 6)), must(dst.Slice(0, 0))
	closed, elsewhere := dirty[float32](r, 0), dirty[float32](onBuiltin(t), 6)
	closed.Close()
	for want, err := range map[string]error{
		"algo.Map: dst is nil":                     Map[int8](ctx, e, nil, "1"),
		"algo.Map: y is nil":                       Map(ctx, e, dst, "y", Each[int8]("y", nil)),
		"y has 2 elements, but dst has 6":          Map(ctx, e, dst, "y", Each("y", short)),
		"dst and y overlap":                        Map(ctx, e, head, "y", Each("y", tail)),
		"two variables are named x":                second(Filter(ctx, e, dst, x, "x", Each("x", x))),
		"name i is taken":                          Map(ctx, e, dst, "i", Each("i", x)),
		`name "a, int b" is not`:                   Map(ctx, e, dst, "a", Each("a, int b", x)),
		`name "" is not`:                           Map(ctx, e, dst, "1", Var{}),
		"variable float:1":                         Map(ctx, e, dst, "1", Each("float", x)),
		"another device":                           Map(ctx, e, dst, "y", Each("y", elsewhere)),
		"algo.Filter: dst and src overlap":         second(Filter(ctx, e, dst, dst, "x")),
		"6 elements meet the condition, but dst":   second(Filter(ctx, e, head, x, "x > 0")),
		"algo.Sum: the engine or its device":       second(Sum(ctx, nil, x)),
		"algo.Sort: the engine or its device":      Sort(ctx, New(nil), x),
		"algo.Sum: x: use after Close":             second(Sum(ctx, e, closed)),
		"algo.Dot: y has 2 elements":               second(Dot(ctx, e, x, short)),
		"algo.Min: x is empty":                     second(Min(ctx, e, empty)),
		"algo.ArgMax: x is nil":                    second(ArgMax[int8](ctx, e, nil)),
		"algo.Scan: dst and src overlap":           Scan(ctx, e, head, tail, Add[float32]()),
		"expression is empty":                      ExclusiveScan(ctx, e, dst, x, Op[float32]{}),
		"counts has 0 elements":                    Histogram(ctx, e, dirty[int64](r, 0), x, 0, 1),
		"Buffer[float32]: it was made on another":  Histogram(ctx, e, counts, elsewhere, 0, 1),
		"lo is NaN":                                Histogram(ctx, e, counts, x, float32(math.NaN()), 1),
		"float32 cannot cut the range":             Histogram(ctx, e, counts, x, -3e38, 3e38),
		"lo is 2, which is greater":                Histogram(ctx, e, counts, dirty[int8](r, 1), 2, -2),
		"keys and values overlap":                  SortByKey(ctx, e, head, tail),
		"values has 2 elements":                    SortByKey(ctx, e, dst, short),
		"index[1] is 2, but src has 2 elements":    Gather(ctx, e, head, short, upload(r, []uint64{0, 2, 1, 1})),
		"index[0] is -3, but dst has 6 elements":   Scatter(ctx, e, dst, short, upload(r, []int8{-3, 5})),
		"index[1] is -1, but dst has 6 elements":   Scatter(ctx, e, dst, short, upload(r, []int32{0, -1})),
		"algo.Gather: index is nil":                Gather[float32, int8](ctx, e, empty, x, nil),
		"rng is nil":                               Normal(ctx, e, dst, nil),
		"src cannot have -2 rows":                  Transpose(ctx, e, dst, x, -2, -3),
		"algo.Transpose: dst and src overlap":      Transpose(ctx, e, dst, dst, 2, 3),
		"b has 2 elements, not 3 rows of 2":        MatMul(ctx, e, head, x, short, 2, 3, 2),
		"algo.Transpose: src has 0 elements, not ": Transpose(ctx, e, empty, empty, math.MaxInt/2+1, 4),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
	expect(r, "dst", download(r, dst), download(r, x), equal)
	expect(r, "counts", download(r, counts), []int64{77, 77, 77, 77}, equal)
}

func TestCancelAndClose(t *testing.T) {
	r := onBuiltin(t)
	x, rng := dirty[float64](r, 10), Philox{}
	cancelled, cancel := context.WithCancel(r.ctx)
	cancel()
	if err := Uniform(cancelled, r.e, x, &rng); !errors.Is(err, context.Canceled) || rng.Counter != 0 {
		t.Errorf("got %v and the counter %d", err, rng.Counter)
	}

	r.e.info.Extensions = nil
	if _, err := Sum(r.ctx, r.e, x); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("without float64, got %v", err)
	}
	r.check(Sort(r.ctx, r.e, x)) // it only compares bits

	kept := slices.Clone(r.e.idle)
	r.check(errors.Join(r.e.Close(), r.e.Close()))
	for _, err := range []error{Sort(r.ctx, r.e, x), kept[0].Fill(r.ctx, 0)} {
		if !errors.Is(err, cleat.ErrClosed) {
			t.Errorf("after Close, got %v", err)
		}
	}
}

func TestQueuedWorkIsSeen(t *testing.T) {
	r := onBuiltin(t)
	k := must(must(r.e.dev.Compile(r.ctx, cleat.Text("kernel void k(global int *x) { x[get_global_id(0)]++; }"))).Kernel("k"))
	x, q := dirty[int32](r, 100_000), must(r.e.dev.NewQueue())
	for round := range int32(3) {
		for range 100 {
			r.check(q.Launch(k, cleat.Grid(x.Len()), x))
		}
		expectOne(r, "Min", x.Len(), must(Min(r.ctx, r.e, x)), 177+100*round)
	}
}

func TestManyGoroutinesShareAnEngine(t *testing.T) {
	const goroutines = 4
	r := onBuiltin(t)
	var group sync.WaitGroup
	for g := range goroutines {
		x := upload(r, make([]int32, 20_000*(g+1)))
		group.Go(func() {
			for i := range maxPrograms/goroutines + 5 {
				n, add := int32(x.Len()), int32(g*1000+i)
				err := errors.Join(Map(r.ctx, r.e, x, fmt.Sprintf("%d - i", add)), Sort(r.ctx, r.e, x))
				if at, _ := ArgMax(r.ctx, r.e, x); err != nil || at != x.Len()-1 || must(Min(r.ctx, r.e, x)) != add-n+1 {
					t.Errorf("goroutine %d, round %d: wrong result, %v", g, i, err)
					return
				}
			}
		})
	}
	group.Wait()
	if len(r.e.programs) > maxPrograms || len(r.e.idle) > 3*goroutines {
		t.Errorf("the engine keeps %d programs and %d buffers", len(r.e.programs), len(r.e.idle))
	}
}
