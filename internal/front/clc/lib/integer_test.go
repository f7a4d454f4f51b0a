package lib_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// intType is an integer type of OpenCL C. Its values travel as extended ulongs.
type intType struct {
	name   string
	bits   uint
	signed bool
}

var intTypes = []intType{
	{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
	{"int", 32, true}, {"uint", 32, false}, {"long", 64, true}, {"ulong", 64, false},
}

func fresh() *big.Int { return new(big.Int) }

func (it intType) wrap(word uint64) uint64 {
	if spare := 64 - it.bits; it.signed {
		return uint64(int64(word) << spare >> spare)
	}
	return it.ownBits(word)
}

func (it intType) ownBits(word uint64) uint64 { return word << (64 - it.bits) >> (64 - it.bits) }

func (it intType) value(word uint64) *big.Int {
	if it.signed {
		return big.NewInt(int64(word))
	}
	return fresh().SetUint64(word)
}

// lowWord returns the low bits of x in two's complement.
func lowWord(x *big.Int) uint64 { return fresh().And(x, fresh().SetUint64(math.MaxUint64)).Uint64() }

func (it intType) saturate(x *big.Int) uint64 {
	lo, hi := uint64(0), it.ownBits(math.MaxUint64)
	if it.signed {
		lo, hi = ^(hi >> 1), hi>>1
	}
	switch {
	case x.Cmp(it.value(lo)) < 0:
		return lo
	case x.Cmp(it.value(hi)) > 0:
		return hi
	}
	return lowWord(x)
}

// draws returns values that are mostly near a power of two.
func (it intType) draws(seed uint64, n int) []uint64 {
	r, out := rand.New(rand.NewPCG(seed, 3)), make([]uint64, n)
	for i := range out {
		bit := uint64(1) << r.UintN(it.bits)
		edge := []uint64{0, 1 << (it.bits - 1), bit, bit | 1<<r.UintN(it.bits), r.Uint64(), r.Uint64() >> r.UintN(64)}[r.IntN(6)]
		out[i] = it.wrap((edge + r.Uint64N(3) - 1) * []uint64{1, math.MaxUint64}[r.IntN(2)])
	}
	return out
}

// tabulate runs expressions in x, y and z, which have one type, and returns
// expression e's result for input i at i*len(exprs) + e.
func tabulate[In, Out uint64 | float64](t *testing.T, e driver.Engine, typ string, exprs []string, x, y, z []In) []Out {
	t.Helper()
	name := strings.NewReplacer("uint64", "ulong", "float64", "double").Replace
	var body strings.Builder
	for n, expr := range exprs {
		fmt.Fprintf(&body, "out[i*%d + %d] = %s;\n", len(exprs), n, expr)
	}
	out := make([]Out, len(x)*len(exprs))
	kerneltest.Build(t, e, fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		typedef %s T;
		kernel void k(global %s *xs, global %[2]s *ys, global %[2]s *zs, global %s *out) {
			size_t i = get_global_id(0);
			T x = xs[i], y = ys[i], z = zs[i];
			%s
		}`, typ, name(fmt.Sprintf("%T", x[0])), name(fmt.Sprintf("%T", out[0])), &body), lang.Options{},
	).Run(len(x), kerneltest.Slice(x), kerneltest.Slice(y), kerneltest.Slice(z), kerneltest.Slice(out))
	return out
}

type integerCase struct {
	expr string
	want func(x, y, z *big.Int) uint64
}

func integerCases(it intType) []integerCase {
	type num = *big.Int
	own := func(x num) uint64 { return it.ownBits(lowWord(x)) }
	order := func(x, y num) (lo, hi num) {
		if x.Cmp(y) < 0 {
			return x, y
		}
		return y, x
	}
	high := func(x, y num) uint64 { return lowWord(fresh().Rsh(fresh().Mul(x, y), it.bits)) }
	cases := []integerCase{
		{"abs(x)", func(x, _, _ num) uint64 { return lowWord(fresh().Abs(x)) }},
		{"abs_diff(x, y)", func(x, y, _ num) uint64 { return lowWord(fresh().Abs(fresh().Sub(x, y))) }},
		{"add_sat(x, y)", func(x, y, _ num) uint64 { return it.saturate(fresh().Add(x, y)) }},
		{"sub_sat(x, y)", func(x, y, _ num) uint64 { return it.saturate(fresh().Sub(x, y)) }},
		{"mad_sat(x, y, z)", func(x, y, z num) uint64 { return it.saturate(fresh().Add(fresh().Mul(x, y), z)) }},
		{"hadd(x, y)", func(x, y, _ num) uint64 { return lowWord(fresh().Rsh(fresh().Add(x, y), 1)) }},
		{"rhadd(x, y)", func(x, y, _ num) uint64 { return lowWord(fresh().Rsh(fresh().Sub(x, fresh().Not(y)), 1)) }},
		{"mul_hi(x, y)", func(x, y, _ num) uint64 { return high(x, y) }},
		{"mad_hi(x, y, z)", func(x, y, z num) uint64 { return it.wrap(high(x, y) + lowWord(z)) }},
		{"min(x, y)", func(x, y, _ num) uint64 { lo, _ := order(x, y); return lowWord(lo) }},
		{"clamp(x, min(y, z), max(y, z))", func(x, y, z num) uint64 {
			lo, hi := order(y, z)
			_, x = order(x, lo)
			x, _ = order(x, hi)
			return lowWord(x)
		}},
		{"clz(x)", func(x, _, _ num) uint64 { return uint64(it.bits) - uint64(bits.Len64(own(x))) }},
		{"ctz(x)", func(x, _, _ num) uint64 { return uint64(min(bits.TrailingZeros64(own(x)), int(it.bits))) }},
		{"popcount(x)", func(x, _, _ num) uint64 { return uint64(bits.OnesCount64(own(x))) }},
		{"rotate(x, y)", func(x, y, _ num) uint64 {
			n := uint(own(y)) % it.bits
			return it.wrap(own(x)<<n | own(x)>>(it.bits-n))
		}},
		{"bitselect(x, y, z)", func(x, y, z num) uint64 { return it.wrap(own(x)&^own(z) | own(y)&own(z)) }},
		{"select(x, y, z)", func(x, y, z num) uint64 { return lowWord([]num{y, x, y}[z.Sign()+1]) }},
		{fmt.Sprintf("select((%s2)x, (%[1]s2)y, (%[1]s2)z).y", it.name), func(x, y, z num) uint64 {
			return lowWord([]num{x, y}[own(z)>>(it.bits-1)])
		}},
	}
	if it.bits < 64 {
		unsigned := "u" + strings.TrimPrefix(it.name, "u")
		cases = append(cases, integerCase{"upsample(x, (" + unsigned + ")y)", func(x, y, _ num) uint64 { return lowWord(x)<<it.bits | own(y) }})
	}
	for _, to := range intTypes {
		cases = append(cases,
			integerCase{"convert_" + to.name + "(x)", func(x, _, _ num) uint64 { return to.wrap(lowWord(x)) }},
			integerCase{"convert_" + to.name + "_sat(x)", func(x, _, _ num) uint64 { return to.saturate(x) }})
	}
	return cases
}

func TestIntegerFunctions(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, it := range intTypes {
			cases, x, y, z := integerCases(it), it.draws(1, 2000), it.draws(2, 2000), it.draws(3, 2000)
			var exprs []string
			for _, c := range cases {
				exprs = append(exprs, c.expr)
			}
			out := tabulate[uint64, uint64](t, e, it.name, exprs, x, y, z)
			for n, c := range cases {
				for i := range x {
					x, y, z := it.value(x[i]), it.value(y[i]), it.value(z[i])
					if got, want := out[i*len(cases)+n], c.want(x, y, z); got != want {
						t.Errorf("%s %s is %#x for %v, %v, %v; want %#x", it.name, c.expr, got, x, y, z, want)
						break
					}
				}
			}
		}
	})
}
