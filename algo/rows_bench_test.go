package algo

import (
	"container/heap"
	"fmt"
	"math"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// bench/algo.py has the same sizes, and bench/blas has OpenBLAS as a peer.

func atSizes(b *testing.B, run func(b *testing.B, rows, cols int), sizes ...size) {
	for _, s := range sizes {
		b.Run(fmt.Sprint(s.rows, "x", s.cols), func(b *testing.B) { run(b, s.rows, s.cols) })
	}
}

func BenchmarkMatVecFloat32(b *testing.B) { benchmarkMatVec[float32](b) }
func BenchmarkMatVecFloat64(b *testing.B) { benchmarkMatVec[float64](b) }

func benchmarkMatVec[T Float](b *testing.B) {
	atSizes(b, func(b *testing.B, rows, cols int) {
		a, x, y := randomBuffer[T](b, rows*cols), randomBuffer[T](b, cols), benchBuffer[T](b, rows)
		measure(b, "algo", nil, func() error { return MatVec(b.Context(), benchEngine(), y, a, x, rows, cols) })
	}, size{4096, 4096}, size{8192, 8192}, size{100_000, 384}, size{1_000_000, 16}, size{16, 1_000_000})
}

func BenchmarkReduceRows(b *testing.B) {
	atSizes(b, func(b *testing.B, rows, cols int) {
		x, y := randomBuffer[float32](b, rows*cols), benchBuffer[float32](b, rows)
		measure(b, "algo", nil, func() error { return ReduceRows(b.Context(), benchEngine(), y, x, Add[float32]()) })
	}, size{4096, 4096}, size{100_000, 384}, size{1, 1 << 26})
}

func BenchmarkDistance(b *testing.B) {
	x, y := randomBuffer[float32](b, *benchLength), randomBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error {
		return second(MapReduce(b.Context(), benchEngine(), Add[float32](), "(x - y) * (x - y)", Each("x", x), Each("y", y)))
	})
}

func BenchmarkSoftmax(b *testing.B) {
	atSizes(b, func(b *testing.B, rows, cols int) {
		x, y := randomBuffer[float32](b, rows*cols), benchBuffer[float32](b, rows*cols)
		measure(b, "algo", nil, func() error { return Softmax(b.Context(), benchEngine(), y, x, cols) })
		onHost(b, func(s [][]float32) {
			measure(b, "go", nil, func() error {
				return inParallel(rows, func(_, lo, hi int) {
					for row := lo; row < hi; row++ {
						plainSoftmax(s[1][row*cols:][:cols], s[0][row*cols:][:cols])
					}
				})
			})
		}, x, y)
	}, size{4096, 4096}, size{131_072, 128}, size{16_384, 1001}, size{256, 50_257}, size{1_000_000, 10})
}

func plainSoftmax(dst, src []float32) {
	most, sum := src[0], float32(0)
	for _, v := range src {
		most = max(most, v)
	}
	for i, v := range src {
		dst[i] = float32(math.Exp(float64(v - most)))
		sum += dst[i]
	}
	for i := range dst {
		dst[i] /= sum
	}
}

func BenchmarkTop10(b *testing.B) {
	atSizes(b, benchmarkTop(10), size{1, 100_000}, size{1, 1 << 26}, size{16, 100_000}, size{4096, 4096}, size{100_000, 64})
}

func BenchmarkTop1000(b *testing.B) { atSizes(b, benchmarkTop(1000), size{1, 1 << 26}) }

func benchmarkTop(k int) func(b *testing.B, rows, cols int) {
	return func(b *testing.B, rows, cols int) {
		x, values, indices := randomBuffer[float32](b, rows*cols), benchBuffer[float32](b, rows*k), benchBuffer[int64](b, rows*k)
		measure(b, "algo", nil, func() error { return TopKRows(b.Context(), benchEngine(), values, indices, x, cols) })
		onHost(b, func(s [][]float32) {
			measure(b, "go", nil, func() error {
				return inParallel(rows, func(_, lo, hi int) {
					for row := lo; row < hi; row++ {
						new(hits).offer(k, 0, s[0][row*cols:][:cols])
					}
				})
			})
		}, x)
	}
}

type hit struct {
	index int
	score float32
}

// hits is a heap with the lowest score first.
type hits []hit

func (h hits) Len() int           { return len(h) }
func (h hits) Less(i, j int) bool { return h[i].score < h[j].score }
func (h hits) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *hits) Push(x any)        { *h = append(*h, x.(hit)) }
func (h *hits) Pop() any          { panic("only the first is ever replaced") }

func (h *hits) offer(k, first int, scores []float32) {
	for i, score := range scores {
		if len(*h) < k {
			heap.Push(h, hit{first + i, score})
		} else if score > (*h)[0].score {
			(*h)[0] = hit{first + i, score}
			heap.Fix(h, 0)
		}
	}
}

// BenchmarkSearch finds the ten of 100,000 vectors that are nearest to each query.
func BenchmarkSearch(b *testing.B) {
	const n, dims, k = 100_000, 384, 10
	for _, queries := range []int{1, 16} {
		b.Run(fmt.Sprint(queries), func(b *testing.B) {
			ctx, e := b.Context(), benchEngine()
			vectors, q := randomBuffer[float32](b, n*dims), randomBuffer[float32](b, queries*dims)
			scores, values, indices := benchBuffer[float32](b, queries*n), benchBuffer[float32](b, queries*k), benchBuffer[int64](b, queries*k)
			turned := benchBuffer[float32](b, n*queries)
			measure(b, "algo", nil, func() error {
				if queries == 1 {
					must(0, MatVec(ctx, e, scores, vectors, q, n, dims))
				} else { // the queries are columns
					must(0, MatMul(ctx, e, turned, vectors, q, n, dims, queries))
					must(0, Transpose(ctx, e, scores, turned, n, queries))
				}
				return TopKRows(ctx, e, values, indices, scores, n)
			})
			onHost(b, func(s [][]float32) {
				measure(b, "gonum", nil, func() error { return searchWithGonum(s[0], s[1], dims, k) })
			}, vectors, q)
		})
	}
}

// searchWithGonum gives each core a part of the vectors, which it scores in blocks that
// stay in its cache. It leaves out merging the cores' heaps.
func searchWithGonum(vectors, q []float32, dims, k int) error {
	const block = 64
	queries := len(q) / dims
	best := make([]hits, runtime.GOMAXPROCS(0)*queries)
	return inParallel(len(vectors)/dims, func(part, lo, hi int) {
		scores := make([]float32, block)
		for first := lo; first < hi; first += block {
			rows := min(block, hi-first)
			for i := range queries {
				gonum.Implementation{}.Sgemv(blas.NoTrans, rows, dims, 1, vectors[first*dims:], dims, q[i*dims:], 1, 0, scores, 1)
				best[part*queries+i].offer(k, first, scores[:rows])
			}
		}
	})
}

// BenchmarkSparseMatVec has square matrices. A size is the rows and the entries of each.
func BenchmarkSparseMatVec(b *testing.B) {
	b.Run("banded", func(b *testing.B) {
		atSizes(b, benchmarkSparse("i/n + (i%n - n/2) * 300 + rows"), size{90_000, 5}, size{4_000_000, 5})
	})
	b.Run("scattered", func(b *testing.B) {
		atSizes(b, benchmarkSparse("(i * 2654435761) >> 8"), size{500_000, 32}, size{32_768, 500})
	})
}

func benchmarkSparse(column string) func(b *testing.B, rows, entries int) {
	return func(b *testing.B, rows, entries int) {
		ctx, e := b.Context(), benchEngine()
		a := CSR[float32]{rows, rows, benchBuffer[int32](b, rows+1), benchBuffer[int32](b, rows*entries), randomBuffer[float32](b, rows*entries)}
		must(0, Map(ctx, e, a.Start, "i * n", Value("n", int64(entries))))
		must(0, Map(ctx, e, a.Column, "("+column+") % rows", Value("n", int64(entries)), Value("rows", int64(rows))))
		x, y := randomBuffer[float32](b, rows), benchBuffer[float32](b, rows)
		measure(b, "algo", nil, func() error { return SparseMatVec(ctx, e, y, a, x) })
		onHost(b, func(index [][]int32) {
			onHost(b, func(s [][]float32) {
				measure(b, "go", nil, func() error {
					return inParallel(rows, func(_, lo, hi int) {
						start, column, value, x, y := index[0], index[1], s[0], s[1], s[2]
						for row := lo; row < hi; row++ {
							var sum float32
							for i := start[row]; i < start[row+1]; i++ {
								sum += value[i] * x[column[i]]
							}
							y[row] = sum
						}
					})
				})
			}, a.Value, x, y)
		}, a.Start, a.Column)
	}
}
