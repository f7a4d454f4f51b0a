package algo

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	"gonum.org/v1/gonum/mat"
)

// Each form is a build, so slow targets get only the first, which has every feature.
func TestMultiply(t *testing.T) {
	form := func(transposeA, transposeB, accumulate bool) Product {
		return Product{TransposeA: transposeA, TransposeB: transposeB, Accumulate: accumulate}
	}
	typed(t,
		func(r *rig) { testMultiply[float32, cleat.Half, cleat.Half](r, form(true, true, true)) },
		func(r *rig) { testMultiply[float64, float64, float32](r, form(true, false, false)) },
		func(r *rig) { testMultiply[float32, float32, float32](r, form(false, true, false)) },
		func(r *rig) { testMultiply[float64, cleat.Half, float64](r, form(false, false, true)) },
		func(r *rig) { testMultiply[float32, float32, cleat.Half](r, form(false, false, true)) })
}

// factors returns numbers of the type F and their values. With special, the first is
// infinite and the last is a NaN.
func factors[F Factor, T Float](r *rig, n int, special bool) ([]F, []T) {
	stored, values := make([]F, n), make([]T, n)
	for i := range n {
		v := r.rnd.NormFloat64()
		if special && i == 0 {
			v = math.Inf(-1)
		} else if special && i == n-1 {
			v = math.NaN()
		}
		if h, ok := any(&stored[i]).(*cleat.Half); ok {
			*h = cleat.NewHalf(v)
			values[i] = T(h.Float32())
		} else {
			stored[i] = F(v)
			values[i] = T(stored[i])
		}
	}
	return stored, values
}

func testMultiply[T Float, A, B Factor](r *rig, p Product) {
	type size struct{ m, k, n, batch, inA, inB int }
	sizes := []size{{0, 3, 2, 2, 2, 2}, {3, 0, 2, 2, 2, 1}, {35, 53, 19, 2, 1, 2}, {37, 3, 55, 3, 3, 1}, {33, 5, 7, 4, 4, 4}}
	if r.e.info.Kind == cleat.GPU || r.e.info.Kind == cleat.Builtin && !r.slow {
		sizes = append(sizes, size{132, 20, 136, 2, 2, 2}, size{7, 2101, 18, 1, 1, 1}, size{34, 3, 2100, 1, 1, 1})
	}
	if r.e.shape.tiled32 == (tiling{}) { // more matrices than share a slab
		many := r.e.shape.packed.slab + 3
		sizes = append(sizes, size{1, 2, 1, many, many, many})
	}
	for _, s := range sizes {
		p.M, p.K, p.N, p.Batch = s.m, s.k, s.n, s.batch
		storedA, a := factors[A, T](r, s.inA*s.m*s.k, true)
		storedB, b := factors[B, T](r, s.inB*s.k*s.n, s.inB > 1)
		old, _ := factors[T, T](r, s.batch*s.m*s.n, true)
		dst := upload(r, old)
		r.check(Multiply(r.ctx, r.e, dst, upload(r, storedA), upload(r, storedB), p))
		expect(r, fmt.Sprintf("Multiply %+v", p), download(r, dst), chains(p, old, a, b), sameValue)
	}
}

// chains is Multiply, as its comment defines it.
func chains[T Float](p Product, old, a, b []T) []T {
	return tabulate(len(old), func(at int) (sum T) {
		matrix, i, j := at/p.N/p.M, at/p.N%p.M, at%p.N
		if p.Accumulate {
			sum = old[at]
		}
		for d := range p.K {
			inA, inB := i*p.K+d, d*p.N+j
			if p.TransposeA {
				inA = d*p.M + i
			}
			if p.TransposeB {
				inB = j*p.K + d
			}
			sum = fused(a[(matrix*p.M*p.K+inA)%len(a)], b[(matrix*p.K*p.N+inB)%len(b)], sum)
		}
		return sum
	})
}

// The guide's bound holds against gonum's float64, in a sequence that is run twice.
func TestMultiplyError(t *testing.T) {
	const m, k, n = 37, 301, 41
	r := onBuiltin(t)
	storedA, a := factors[float32, float64](r, k*m, false)
	storedB, b := factors[float32, float64](r, k*n, false)
	dst, left, right := upload(r, make([]float32, m*n)), upload(r, storedA), upload(r, storedB)
	twice := must(r.e.dev.Record(func(q *cleat.Queue) error {
		return Multiply(r.ctx, r.e.On(q), dst, left, right, Product{M: m, K: k, N: n, TransposeA: true, Accumulate: true})
	}))
	r.check(twice.Run(r.ctx))
	r.check(twice.Run(r.ctx))

	product := func(f func(float64) float64) (p mat.Dense) {
		of := func(x []float64) []float64 { return tabulate(len(x), func(i int) float64 { return f(x[i]) }) }
		p.Mul(mat.NewDense(k, m, of(a)).T(), mat.NewDense(k, n, of(b)))
		p.Scale(2, &p)
		return p
	}
	want, sizes := product(func(v float64) float64 { return v }), product(math.Abs)
	for i, got := range download(r, dst) {
		if bound := 2 * k * 0x1p-24 * sizes.At(i/n, i%n); !(math.Abs(float64(got)-want.At(i/n, i%n)) <= bound) {
			t.Fatalf("element %d is %v, want %v within %v", i, got, want.At(i/n, i%n), bound)
		}
	}
}

func TestMultiplyMistakes(t *testing.T) {
	r := onBuiltin(t)
	dst, six, twelve, wide := dirty[float32](r, 8), dirty[float32](r, 6), dirty[float32](r, 12), dirty[float64](r, 6)
	with := func(change func(*Product)) Product {
		p := Product{M: 2, K: 3, N: 2, Batch: 2}
		change(&p)
		return p
	}
	good := with(func(*Product) {})
	for want, err := range map[string]error{
		"a batch cannot have -1 matrices":                       Multiply(r.ctx, r.e, dst, six, six, with(func(p *Product) { p.Batch = -1 })),
		"dst has 8 elements, not 2 rows of 2":                   Multiply(r.ctx, r.e, dst, six, six, with(func(p *Product) { p.Batch = 0 })),
		"a has 12 elements, not 3 matrices with 2 rows of 3":    Multiply(r.ctx, r.e, dst, twelve, six, with(func(p *Product) { p.Batch = 3 })),
		"a has 6 elements, not 2 matrices with 4 rows of 2":     Multiply(r.ctx, r.e, dst, six, six, with(func(p *Product) { p.K, p.TransposeA = 4, true })),
		"b cannot have 3 rows of -2":                            Multiply(r.ctx, r.e, dst, six, six, with(func(p *Product) { p.N = -2 })),
		fmt.Sprint("dst has 8 elements, not ", math.MaxInt/2+3): Multiply(r.ctx, r.e, dst, six, six, with(func(p *Product) { p.Batch = math.MaxInt/2 + 3 })),
		"b is of float64, so dst must be too":                   Multiply(r.ctx, r.e, dst, six, wide, good),
		"b is nil":                                              Multiply[float32, float32, cleat.Half](r.ctx, r.e, dst, six, nil, good),
		"dst and a overlap":                                     Multiply(r.ctx, r.e, dst, must(dst.Slice(0, 6)), six, good),
	} {
		r.errorHas(err, want)
	}
	expect(r, "dst", download(r, dst), slices.Repeat([]float32{77}, 8), equal)
}

// The built-in device takes the shapes of machines that this one may not be.
func TestProductsOnOtherMachines(t *testing.T) {
	for name, change := range map[string]func(e *Engine){
		"many wide cores": func(e *Engine) {
			e.info.Engine, e.info.ComputeUnits = "avx512", 64
			e.shape = shapeFor(e.info)
		},
		"narrow groups": func(e *Engine) { e.shape, e.info.MaxGroupSize = gpuShape(1, 32<<10), 64 },
	} {
		t.Run(name, func(t *testing.T) {
			r := onBuiltin(t)
			change(r.e)
			testMultiply[float32, float32, float32](r, Product{TransposeA: true, TransposeB: true})
			testQuantized[Q4Block](r, 1)
		})
	}
}
