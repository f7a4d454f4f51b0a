package jit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir/launch"
)

// rows gives each work-item 208 bytes of a and b, and a length n that fits them.
const rows = "a += id * (208 / sizeof(T)), b += id * (208 / sizeof(T)); int n = (wide[id + 500] >> 8) % (200 / sizeof(T)); "

func spreads(target jit.Target, typ, body string) bool {
	size := [3]int64{4096, 1, 1}
	f := lowerBody(typ, body)
	l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: size, Local: size}, Regions: make([]launch.Memory, len(f.Regions))}
	return must(compiler(target, 0).Compile(f, l)).Spread
}

func TestWhichLoopsAreSpread(t *testing.T) {
	const loop = "for (int i = 0; i < n; i++) "
	cases := map[string]bool{
		loop + "a[i] = b[i] + i;":                                             true,
		loop + "a[i] += b[i + 1];":                                            true,
		loop + "*a++ = *b++;":                                                 true,
		loop + "if (b[i] & 1) a[i] = 0;":                                      true,
		"int i = 0; do a[i] = 1; while (++i < n - 9);":                        true,
		"for (ulong i = 1; i <= n; i += 2) a[i] = b[i];":                      true,
		"for (int i = INT_MAX - n; i < INT_MAX; i++) a[i + n - INT_MAX] = i;": true,
		"T s = 5; " + loop + "s -= b[i]; a[0] = s;":                           true,
		"T s = 0; " + loop + "if (b[i] > s) s = b[i]; a[0] = s;":              true,
		loop + "a[i + 1] = a[i];":                                             false,
		loop + "a[i] = a[0] + 1;":                                             false,
		loop + "a[i / 2] = b[i];":                                             false,
		loop + "{ if (b[i] & 1) break; a[i] = 0; }":                           false,
		loop + "{ a[i] = 0; atomic_inc(b); }":                                 false,
		"T s = 0; " + loop + "a[i] = s += b[i];":                              false,
		"T s = 0; " + loop + "s = b[i] - s; a[0] = s;":                        false,
		"T s = 0; " + loop + "s = (s + b[i]) ^ i; a[0] = s;":                  false,
		"T s = 0; " + loop + "s = b[i] & 1 ? s + b[i] : 0; a[0] = s;":         false,
		"T s = 0; " + loop + "a[i] = s = b[i]; b[0] = s;":                     false,
		"float s = 0; " + loop + "s += b[i]; a[0] = as_int(s);":               false,
		"T v[4] = {0}; " + loop + "v[b[i] & 3] = i; a[0] = v[n & 3];":         false,
	}
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for body, want := range cases {
			if got := spreads(target, "int", rows+body); got != want {
				t.Errorf("%s: spread is %v", body, got)
			}
			for range forms(target) {
				checkBody(t, target, &turn, "int", rows+body)
			}
		}
	})
}

// randomRowLoops returns loops over rows, of which a part can be spread.
func randomRowLoops(random *rand.Rand) string {
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	value := func() string {
		return pick("b[i]", "b[i + 1]", "b[n - i]", "a[i]", "(T)i", "b[b[i] & 7]", "v[i & 3]", "b[2] * b[i]", "(T)n", "a[i + 1]", "s")
	}
	body := "T s = b[0], t = 3, v[4] = {1, b[1], 3, n}; "
	for range 1 + random.IntN(2) {
		body += pick("", "", "if (some) ", "for (int j = 0; j < (n & 3); j++) ") +
			pick("for (int i = 0; i < n; i++) {", "for (uint i = s & 3; i < n; i += 2) {", "for (long i = 1; i <= n - (int)(t & 1); i++) {")
		for range 1 + random.IntN(3) {
			body += pick("", "", "if (b[i] & 4) ", "for (int k = 0; k < (b[i] & 3); k++) ") +
				fmt.Sprintf(pick("a[i] = %s;", "a[i] ^= %s + 1;", "s += %s;", "s -= %s;", "t = min(t, (T)(%s));", "t = max(t, (T)(%s));", "t |= %s & 17;"), value())
		}
		body += "} a[0] += s; "
	}
	return body + "a[1] = t + v[s & 3];"
}

func TestRandomRowLoops(t *testing.T) {
	kernels := 200
	if *long {
		kernels = 5000
	}
	onTargets(t, func(t *testing.T, target jit.Target) {
		random, turn, spread := rand.New(rand.NewPCG(3, 4)), 0, 0
		for i := range kernels {
			typ, body := strings.Fields("int uint long ulong uchar short")[i%6], rows+randomRowLoops(random)
			if checkBody(t, target, &turn, typ, body); spreads(target, typ, body) {
				spread++
			}
		}
		if t.Logf("%d of %d were spread", spread, kernels); spread < kernels/8 {
			t.Fail()
		}
	})
}

func TestFaultInASpreadLoop(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		k := build(t, open(t), `kernel void k(global uchar *a, int n) {
			for (int i = 0; i < n; i++) a[get_global_id(0) * n + i] = i;
		}`)
		err := k.Run(t.Context(), cleat.Grid(50), make([]byte, 49*100+77), 100)
		if f, ok := errors.AsType[*cleat.Fault](err); !ok || f.WorkItem != [3]int{49} || f.Index != 4977 || !f.Write {
			t.Errorf("got %v", err)
		}
	})
}

// Added in order, each 1 is lost beside 2^24. Only FastMath may find some of them, and
// then every launch finds as many.
func TestOnlyFastMathReordersFloats(t *testing.T) {
	const items, n = 64, 4000
	data := slices.Repeat(append([]float32{1 << 24}, slices.Repeat([]float32{1}, n-1)...), items)
	onTargets(t, func(t *testing.T, _ jit.Target) {
		for _, c := range []struct {
			pragma   string
			option   cleat.BuildOption
			reorders bool
		}{{"", nil, false}, {"", cleat.FastMath(), true}, {"#pragma clang fp reassociate(off)\n", cleat.FastMath(), false}} {
			k := must(must(open(t).Compile(t.Context(), cleat.Text(c.pragma+`kernel void k(global float *sums, global const float *a, int n) {
				float s = 0;
				for (int i = 0; i < n; i++) s += a[get_global_id(0) * n + i];
				sums[get_global_id(0)] = s;
			}`), c.option)).Kernel("k"))
			const launches = 20
			sums := make([]float32, launches*items)
			for part := range slices.Chunk(sums, items) {
				must(0, k.Run(t.Context(), cleat.Grid(items), part, data, n))
			}
			if sums = slices.Compact(sums); len(sums) != 1 || (sums[0] > 1<<24) != c.reorders {
				t.Errorf("%+v: the sums are %v", c, sums)
			}
		}
	})
}
