package algo

import (
	"math"
	"math/bits"
	"testing"
)

// These are the lines for "philox4x32 10" in Random123's tests/kat_vectors, with
// each pair of words joined.
var knownAnswers = map[Philox][]uint32{
	{}: {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
	{Seed: math.MaxUint64, Stream: math.MaxUint64, Counter: math.MaxUint64}:                {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
	{Seed: 0x299f31d0_a4093822, Stream: 0x03707344_13198a2e, Counter: 0x85a308d3_243f6a88}: {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1},
}

func TestPhiloxKnownAnswers(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		for rng, want := range knownAnswers {
			expect(r, "the tests' own Philox", []uint64{uint64(want[0]), uint64(want[1]), uint64(want[2]), uint64(want[3])}, words(rng, 4, 4), equal)
			dst := dirty[uint32](r, 4)
			r.check(Uniform(r.ctx, r.e, dst, &rng))
			expect(r, "Uniform", download(r, dst), want, equal)
		}
	})
}

// words returns the generator's next n words of that size.
func words(rng Philox, size, n int) (out []uint64) {
	for ; len(out) < n; rng.Counter++ {
		a, b, c, d := uint32(rng.Counter), uint32(rng.Counter>>32), uint32(rng.Stream), uint32(rng.Stream>>32)
		for round := range uint32(10) {
			highA, lowA := bits.Mul32(a, 0xd2511f53)
			highC, lowC := bits.Mul32(c, 0xcd9e8d57)
			a, b, c, d = highC^b^(uint32(rng.Seed)+round*0x9e3779b9), lowC, highA^d^(uint32(rng.Seed>>32)+round*0xbb67ae85), lowA
		}
		if size == 4 {
			out = append(out, uint64(a), uint64(b), uint64(c), uint64(d))
		} else {
			out = append(out, uint64(b)<<32|uint64(a), uint64(d)<<32|uint64(c))
		}
	}
	return out[:n]
}

func precisionOf[T Number]() int { return map[int]int{4: 24, 8: 53}[sizeOf[T]()] }

func TestUniform(t *testing.T) {
	typed(t, testUniform[float32], testUniform[float64], testUniform[uint32], testUniform[uint64])
}

func testUniform[T uint32 | uint64 | Float](r *rig) {
	rng, size, precision := Philox{Seed: r.rnd.Uint64(), Stream: r.rnd.Uint64(), Counter: 1<<32 - 20}, sizeOf[T](), precisionOf[T]()
	for _, n := range r.lengths() {
		w, next, dst := words(rng, size, n), rng.Counter+uint64(n*size+15)/16, dirty[T](r, n)
		r.check(Uniform(r.ctx, r.e, dst, &rng))
		expectOne(r, "Counter", n, rng.Counter, next)
		expect(r, "Uniform", download(r, dst), tabulate(n, func(i int) T {
			if typeOf[T]().floating {
				return T(math.Ldexp(float64(w[i]>>(8*size-precision)), -precision))
			}
			return T(w[i])
		}), sameBits)
	}
}

// The hashes pin the bits on every device and in every release.
func TestNormal(t *testing.T) {
	typed(t,
		func(r *rig) { testNormal[float32](r, 0x161b6a343bb28921) },
		func(r *rig) { testNormal[float64](r, 0x18c2b96248b79c7f) })
}

func testNormal[T Float](r *rig, wantHash uint64) {
	const n = 10_001
	rng, size, precision := Philox{Seed: 7}, sizeOf[T](), precisionOf[T]()
	w, dst := words(rng, size, n+1), dirty[T](r, n)
	r.check(Normal(r.ctx, r.e, dst, &rng))
	var hash uint64
	var moments [2]float64
	for i, got := range download(r, dst) {
		radius := math.Sqrt(-2 * math.Log(math.Ldexp(float64(T(w[i&^1]|1)), -8*size)))
		turns := math.Ldexp(float64(w[i|1]), -8*size) - 1.0/8
		want := radius * math.Cos(2*math.Pi*(turns-float64(i&1)/4))
		if !(math.Abs(float64(got)-want) <= radius*math.Ldexp(16, -precision)) {
			r.Fatalf("element %d is %T(%[2]v), want %v", i, got, want)
		}
		hash = hash*1_000_003 + bitsOf(got)
		moments[0], moments[1] = moments[0]+float64(got)/n, moments[1]+float64(got*got)/n
	}
	if math.Abs(moments[0]) > 0.04 || math.Abs(moments[1]-1) > 0.06 {
		r.Errorf("the mean and the variance are %v", moments)
	}
	if hash != wantHash {
		r.Errorf("the bits of %T hash to %#x, want %#x", T(0), hash, wantHash)
	}
}
