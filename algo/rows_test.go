package algo

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A size is that of a matrix.
type size struct{ rows, cols int }

// sizes returns the edges of strands and pieces. Most need a kernel of their own, so
// where builds or runs are slow there are few.
func (r *rig) sizes() []size {
	few := []size{{0, 40}, {3, 0}, {5, 3}, {19, 100}, {2, 8192 + 37}}
	if r.types == 1 {
		return few
	}
	return append(few, []size{{300, 1}, {33, 13}, {7, 31}, {4, 1024}, {5, 4100}, {1, 70_001}}...)
}

func normalNumbers[T Float](r *rig, n int) []T {
	return tabulate(n, func(int) T { return T(r.rnd.NormFloat64()) })
}

// unit is the most that one rounding changes a T, relative to it.
func unit[T Float]() float64 { return map[int]float64{4: 0x1p-24, 8: 0x1p-53}[sizeOf[T]()] }

func asFloat64s[T Number](x []T) []float64 {
	return tabulate(len(x), func(i int) float64 { return float64(x[i]) })
}

// inStrands adds in the order of a commutative operator; see strands.cl and terms.cl.
func inStrands[T Float](n int, add func(sum T, i int) T) T {
	if n > 4096 {
		totals := tabulate(ceilDiv(n, 4096), func(p int) T {
			return pieceInStrands(128/sizeOf[T](), p*4096, min(p*4096+4096, n), add)
		})
		return inStrands(len(totals), func(sum T, i int) T { return sum + totals[i] })
	}
	return pieceInStrands(min(128/sizeOf[T](), floorPower(n)), 0, n, add)
}

func pieceInStrands[T Float](strands, from, to int, add func(sum T, i int) T) T {
	sums := make([]T, strands)
	for i := from; i < to; i++ {
		strand := i % strands
		if i >= to-to%strands {
			strand = strands - (to - i)
		}
		sums[strand] = add(sums[strand], i)
	}
	for half := strands / 2; half > 0; half /= 2 {
		for j := range half {
			sums[j] += sums[j+half]
		}
	}
	return sums[0]
}

// fusedOnce is a*b + c with one rounding, for finite numbers.
func fusedOnce[T Float](a, b, c T) T {
	if typeOf[T]().double() {
		return T(math.FMA(float64(a), float64(b), float64(c)))
	}
	sum, _ := new(big.Float).SetPrec(24).Add(big.NewFloat(float64(a)*float64(b)), big.NewFloat(float64(c))).Float32()
	return T(sum)
}

func TestMatVec(t *testing.T) { typed(t, testMatVec[float32], testMatVec[float64]) }

func testMatVec[T Float](r *rig) {
	for _, s := range r.sizes() {
		a, x, dst := normalNumbers[T](r, s.rows*s.cols), normalNumbers[T](r, s.cols), dirty[T](r, s.rows)
		what := fmt.Sprint("MatVec ", s)
		r.check(MatVec(r.ctx, r.e, dst, upload(r, a), upload(r, x), s.rows, s.cols))
		got := download(r, dst)
		expect(r, what, got, tabulate(s.rows, func(row int) T {
			return inStrands(s.cols, func(sum T, i int) T { return fusedOnce(a[row*s.cols+i], x[i], sum) })
		}), sameBits)
		if s.rows < 2 || s.cols == 0 {
			continue
		}

		var peer mat.VecDense
		peer.MulVec(mat.NewDense(s.rows, s.cols, asFloat64s(a)), mat.NewVecDense(s.cols, asFloat64s(x)))
		expect(r, what+" against gonum", asFloat64s(got), peer.RawVector().Data, func(a, b float64) bool {
			return math.Abs(a-b) <= 8*float64(s.cols)*unit[T]()
		})

		// What is not finite stays in its own row.
		a[s.cols-1], a[len(a)-s.cols] = T(math.Inf(1)), T(math.NaN())
		got[0], got[s.rows-1] = a[s.cols-1]*x[s.cols-1], T(math.NaN())
		r.check(MatVec(r.ctx, r.e, dst, upload(r, a), upload(r, x), s.rows, s.cols))
		expect(r, what+" with infinity and NaN", download(r, dst), got, sameValue)
	}
}

func TestRowSumsHaveOneOrder(t *testing.T) { typed(t, testRowSums[float32], testRowSums[float64]) }

func testRowSums[T Float](r *rig) {
	for _, s := range r.sizes() {
		x, dst := normalNumbers[T](r, s.rows*s.cols), dirty[T](r, s.rows)
		r.check(ReduceRows(r.ctx, r.e, dst, upload(r, x), Add[T]()))
		expect(r, fmt.Sprint("ReduceRows ", s), download(r, dst), tabulate(s.rows, func(row int) T {
			return inStrands(s.cols, func(sum T, i int) T { return sum + x[row*s.cols+i] })
		}), sameBits)
	}
}

func TestRowMinima(t *testing.T) { typed(t, testRowMinima[int8], testRowMinima[uint64]) }

func testRowMinima[T Integer](r *rig) {
	op := Op[T]{Expr: "min(a, b)", Identity: fromOrdered[T](math.MaxUint64), Commutative: true}
	for _, s := range []size{{3, 0}, {21, 100}} {
		x, dst := tabulate(s.rows*s.cols, func(int) T { return T(r.rnd.Uint64()) }), dirty[T](r, s.rows)
		r.check(ReduceRows(r.ctx, r.e, dst, upload(r, x), op))
		expect(r, "ReduceRows", download(r, dst), tabulate(s.rows, func(row int) T {
			return slices.Min(slices.Concat(x[row*s.cols:][:s.cols], []T{op.Identity}))
		}), equal)
	}
}

// The operator is that of TestOperatorsKeepTheirOrder.
func TestRowsKeepTheirOrder(t *testing.T) {
	op := Op[uint32]{Expr: "(a >> 16) * (b >> 16) << 16 | ((a * (b >> 16) + b) & 0xffff)", Identity: 1 << 16}
	onEveryTarget(t, func(r *rig) {
		for _, s := range []size{{300, 64}, {3, 64*64*8 + 1}} {
			if r.slow {
				s.cols = min(s.cols, 600)
			}
			x, dst := tabulate(s.rows*s.cols, func(int) uint32 { return r.rnd.Uint32() | 1<<16 }), dirty[uint32](r, s.rows)
			r.check(ReduceRows(r.ctx, r.e, dst, upload(r, x), op))
			expect(r, "ReduceRows", download(r, dst), tabulate(s.rows, func(row int) uint32 {
				a := op.Identity
				for _, b := range x[row*s.cols:][:s.cols] {
					a = (a>>16)*(b>>16)<<16 | (a*(b>>16)+b)&0xffff
				}
				return a
			}), equal)
		}
	})
}
