package algo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
)

// randomBlocks returns blocks that have every value, and their weights.
func randomBlocks[W Block](r *rig, n int) (blocks []W, weights []float64) {
	blocks, weights = make([]W, n), make([]float64, n*blockLength)
	for i := range blocks {
		half := cleat.NewHalf(r.rnd.NormFloat64())
		scale, w := float64(half.Float32()), weights[i*blockLength:]
		switch b := any(&blocks[i]).(type) {
		case *Q8Block:
			b.Scale = half
			for j := range b.Values {
				b.Values[j] = int8(r.rnd.Uint32())
				if i == 0 {
					b.Values[j] = math.MinInt8 // these come nearest to overflow
				}
				w[j] = scale * float64(b.Values[j])
			}
		case *Q4Block:
			b.Scale = half
			for j := range b.Values {
				b.Values[j] = uint8(r.rnd.Uint32())
				w[j], w[j+16] = scale*float64(int(b.Values[j]&15)-8), scale*float64(int(b.Values[j]>>4)-8)
			}
		}
	}
	return blocks, weights
}

func TestQuantizedMatVec(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		// Where builds are slow, each layout gets one of the two kernels.
		testQuantized[Q4Block](r, 1)
		testQuantized[Q8Block](r, 5)
		if r.types > 1 {
			testQuantized[Q4Block](r, 6)
			testQuantized[Q8Block](r, 1)
		}
	})
}

func testQuantized[W Block](r *rig, vectors int) {
	sizes := [][2]int{{0, 64}, {3, 0}, {1, 32}, {13, 35 * 32}}
	if !r.slow {
		sizes = append(sizes, [2]int{64, 2048}, [2]int{301, 7 * 32})
	}
	for _, size := range sizes {
		rows, cols := size[0], size[1]
		blocks, w := randomBlocks[W](r, rows*cols/blockLength)
		a, dst := upload(r, blocks), dirty[float32](r, vectors*rows)
		// rounding is the share of a block's largest element that each may be off by.
		check := func(x []float32, rounding float64) {
			r.check(QuantizedMatVec(r.ctx, r.e, dst, a, upload(r, x), rows, cols))
			for i, got := range download(r, dst) {
				want, bound := quantizedReference(w[i%rows*cols:][:cols], x[i/rows*cols:][:cols], rounding)
				if isNaN(got) != isNaN(want) || math.Abs(float64(got)-want) > bound {
					r.Fatalf("%T, %d vectors, %v: element %d is %v, want %v within %v", *new(W), vectors, size, i, got, want, bound)
				}
			}
		}
		noise := tabulate(vectors*cols, func(i int) float32 { return float32(r.rnd.NormFloat64() * float64(i/blockLength%5)) })
		check(noise, 1.0/254)
		if vectors > 1 && r.types > 1 {
			alone := dirty[float32](r, rows)
			r.check(QuantizedMatVec(r.ctx, r.e, alone, a, upload(r, noise[cols:2*cols]), rows, cols))
			expect(r, "one vector of several", download(r, alone), download(r, dst)[rows:2*rows], sameBits)
		}

		// Rounding leaves these as they are, so even one wrong weight would show.
		exact := tabulate(vectors*cols, func(i int) float32 {
			q := r.rnd.IntN(255) - 127
			if i < blockLength || i%blockLength == i/blockLength%blockLength {
				q = -127
			}
			return float32(q) / float32(int(1)<<(i/blockLength%3))
		})
		check(exact, 0)
		if cols > 0 {
			for _, special := range []float64{math.NaN(), math.Inf(-1)} {
				exact[cols-1] = float32(special)
				check(exact, 0)
			}
		}
	}
}

// quantizedReference returns w·x, and the guide's bound on its error.
func quantizedReference(w []float64, x []float32, rounding float64) (sum, bound float64) {
	blocks := len(x) / blockLength
	for b := range blocks {
		var most, weight float64
		for i := b * blockLength; i < (b+1)*blockLength; i++ {
			sum += w[i] * float64(x[i])
			most, weight = max(most, math.Abs(float64(x[i]))), weight+math.Abs(w[i])
		}
		if math.IsInf(most, 0) {
			return math.NaN(), 0
		}
		bound += (rounding + float64(blocks+8)*0x1p-24) * most * weight
	}
	return sum, bound
}

// A scale that is not finite spoils its own row, and not the one before, which ends part
// of the way through a team.
func TestQuantizedScales(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		ones := [16]uint8(slices.Repeat([]uint8{0x99}, 16))
		a := tabulate(4*3, func(int) Q4Block { return Q4Block{cleat.NewHalf(0x1p-24), ones} })
		a[3].Scale, a[9].Scale = cleat.NewHalf(math.NaN()), cleat.NewHalf(math.Inf(-1))
		dst, x := dirty[float32](r, 4), upload(r, slices.Repeat([]float32{127}, 96))
		steps := must(r.e.dev.Record(func(q *cleat.Queue) error { return QuantizedMatVec(r.ctx, r.e.On(q), dst, upload(r, a), x, 4, 96) }))
		defer steps.Close()
		r.check(steps.Run(r.ctx))
		const sum = 96 * 127 * 0x1p-24
		expect(r, "QuantizedMatVec", download(r, dst), []float32{sum, float32(math.NaN()), sum, float32(math.Inf(-1))}, sameValue)
	})
}

func TestQuantizedMistakes(t *testing.T) {
	r := onBuiltin(t)
	a, x, dst := upload(r, make([]Q8Block, 4)), dirty[float32](r, 64), dirty[float32](r, 2)
	for want, err := range map[string]error{
		"a cannot have -2 rows of 64":                  QuantizedMatVec(r.ctx, r.e, dst, a, x, -2, 64),
		"a row of 65 is not whole blocks of 32":        QuantizedMatVec(r.ctx, r.e, dst, a, x, 2, 65),
		"a has 4 blocks, not the 2 rows of 1 that":     QuantizedMatVec(r.ctx, r.e, dst, a, x, 2, 32),
		"x has 64 elements, which are not rows of 128": QuantizedMatVec(r.ctx, r.e, dst, a, x, 1, 128),
		"dst has 2 elements, not 2 rows of 4":          QuantizedMatVec(r.ctx, r.e, dst, a, x, 4, 32),
		"a is nil":                                     QuantizedMatVec[Q4Block](r.ctx, r.e, dst, nil, x, 2, 64),
		"dst and x overlap":                            QuantizedMatVec(r.ctx, r.e, must(x.Slice(0, 2)), a, x, 2, 64),
	} {
		r.errorHas(err, want)
	}
	expect(r, "dst", download(r, dst), []float32{77, 77}, equal)
}

func BenchmarkQuantized8(b *testing.B) { benchmarkQuantized[Q8Block](b) }
func BenchmarkQuantized4(b *testing.B) { benchmarkQuantized[Q4Block](b) }

func benchmarkQuantized[W Block](b *testing.B) {
	atSizes(b, func(b *testing.B, rows, cols int) {
		blocks, _ := randomBlocks[W](&rig{rnd: rand.New(rand.NewPCG(1, 2))}, cols/blockLength)
		a := must(cleat.Upload(benchEngine().dev, slices.Repeat(blocks, rows)))
		defer a.Close()
		for _, vectors := range []int{1, 4, 16} {
			x, y := randomBuffer[float32](b, vectors*cols), benchBuffer[float32](b, vectors*rows)
			measure(b, fmt.Sprint(vectors), nil, func() error { return QuantizedMatVec(b.Context(), benchEngine(), y, a, x, rows, cols) })
		}
	}, size{2048, 2048}, size{1536, 576}, size{14336, 4096})
}
