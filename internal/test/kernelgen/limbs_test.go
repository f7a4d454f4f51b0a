package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// limbSteps are the steps of ciphers and of multi-word arithmetic. Each A to D is one of many
// longs, each P to S one of many ints, and N and M are counts of bits.
var limbSteps = []string{
	"{ ulong t = (ulong)P * Q + R + S; R = t; S = t >> 32; }",
	"{ ulong t = (ulong)P * (Q * 0x9e3779b9u) + (R >> M) + (S << M); P = t; Q = (t >> 32) + (uint)t; }",
	"{ ulong t = ((ulong)P << 32 | Q) + (ulong)R * S; P = t >> 32; Q = t; }",
	"{ long t = (long)(int)P * (int)Q; A += t >> N; R = t; }",
	"{ uint lo = P * Q, hi = mul_hi(P, Q); R += lo; S += hi + (R < lo); }",
	"{ ulong lo = A * B + C; D = mad_hi(B, A, (ulong)(lo < C)); A = lo; }",
	"{ ulong lo = A * B; C ^= mul_hi((long)A, (long)B); D += lo; }",
	"{ ulong s = A + B, c = s < A; s += C & 1; D -= c | (s < (C & 1)); A = s; }",
	"{ ulong s = A + B; A = s < A || s >= C ? s - C : s; }",
	"if (A <= B && C != D) A -= B;", "if (P < Q) R ^= S; else R += 1;", "if (!(P <= Q)) A += B;", "P = Q > R ? P : min(P, S);",
	"A ^= ~B & C;", "A = (A & B) | (C & (A | B));", "P = ~(Q ^ R) | (P & ~S) ^ Q;", "A += rotate(B ^ C, (ulong)N) ^ D;",
	"P += Q << M | R >> (32 - M);", "A ^= B << N ^ C >> (64 - N);",
	"A += as_ulong(as_uchar8(B).s76543210);", "P += as_uint(as_uchar4(Q).wzyx);", "P ^= as_uint(as_uchar8(A).s6745);",
	"A += as_ulong(as_uchar8(B).s10325476) & 0xffff00ffffffff00UL | B >> 56;",
	"{ uint2 v = as_uint2(A ^ B); A = as_ulong(v >> M | v.yx << (32 - M)); }",
	"P += Q << 24 | (Q & 0xff00) << 8 | Q >> 8 & 0xff00 | Q >> M;",
	"A += B % (C >> N | 1) + D / (P | 1);", "A ^= (long)B / (long)(C >> N | 2) + (long)D % (long)(C << 1 | 4);", "P += Q / (R >> M | 1);",
	"A += as_ulong((double)B) + as_ulong((double)(long)C) + as_uint((float)D);",
	"{ uint i = P & 63; for (int n = 0; n < 5 && (in[i] & 3); n++) i = in[i] >> N & 63; P += i; }",
	"{ uint i = P & 63; int n = 0; do { A += in[i]; i = (in[i] ^ Q) & 63; } while (in[i] % 3 && ++n < 4); }",
	"for (uint i = Q & 31, end = i + in[P & 63] % 9; i < end; i++) A += in[i + N / 2];",
	"P = Q & 4 ? R + S : P;", "A = (B & C & 5) == 0 ? C - D : B;", "A += (long)B >> (P & 63);",
	"A += in[r + N];", "P += in[(Q & 63) + r];", "{ ulong t = A; A = B; B = C; C = t; }",
	"atomic_max(marks + (P & 63), Q);", "atomic_or(marks + 64 + (P & 63), 1u << (Q & 31));",
	"P += atomic_xchg(marks + 128 + id, Q & 1);", "P += atomic_cmpxchg(marks + 128 + id, Q & 1, R & 1);", "if (P % 64 == 0) marks[127] = ~0u;",
}

// limbCase returns a loop of such steps, over a state that may far outgrow the registers.
func limbCase(seed uint64) *Case {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x6c696d6273)), c: new(Case)}
	items, state := g.between(1, 100), pick(g, 3, 6, 12, 25)
	length := items + 2*state + 70
	if seed%8 == 7 {
		length = g.between(60, 68) // which some steps overrun
	}
	g.c.Global = []int{items}
	g.c.Args = []Arg{
		{Name: "in", Data: g.data(tUlong, length)}, {Name: "out", Data: make([]byte, 8*items*state)}, {Name: "marks", Data: make([]byte, 4*(128+items))},
	}
	var text, results strings.Builder
	text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	text.WriteString("kernel void k(global const ulong *in, global ulong *out, global uint *marks) {\nint id = get_global_id(0);\n")
	for i := range state {
		fmt.Fprintf(&text, "ulong a%d = in[id + %[1]d];\nuint p%[1]d = in[id + %d];\n", i, state+i)
		fmt.Fprintf(&results, "out[%d + id] = a%d ^ p%[2]d;\n", i*items, i)
	}
	fmt.Fprintf(&text, "for (int r = 0; r < %s; r++) {\n", pick(g, "in[0] % 5", "in[1] % 3 + 1", "id % 4", "1"))

	// A few kinds of step, so that some loops have no branch or store.
	kinds := make([]string, g.between(2, 8))
	for i := range kinds {
		kinds[i] = pick(g, limbSteps...)
	}
	for range g.between(state, 2*state) {
		pairs := []string{"UL", "UL", "N", fmt.Sprint(g.between(1, 63)), "M", fmt.Sprint(pick(g, 8, 16, 24, g.between(1, 31)))}
		for i := range 4 {
			pairs = append(pairs, "ABCD"[i:i+1], fmt.Sprint("a", g.IntN(state)), "PQRS"[i:i+1], fmt.Sprint("p", g.IntN(state)))
		}
		text.WriteString(optional(strings.NewReplacer(pairs...).Replace(pick(g, kinds...)) + "\n"))
	}
	g.c.marked = text.String() + "}\n" + results.String() + "}\n"
	return g.c
}

func TestLimbsAgainstInterpreter(t *testing.T) {
	for _, level := range []string{"neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			var picks, kept atomic.Int64
			t.Setenv("CLEAT_SIMD", level)
			dev, err := cleat.Open(cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{Choose: anyWay, After: func(pass string, f *ir.Func) {
				for v := range f.Values() {
					if pass == "moves" && v.IsPacked(ir.PackedPick) {
						picks.Add(1)
					}
					if pass == "limbs" && v.Op == ir.OpTrunc && v.Aux == ir.Unfolded {
						kept.Add(1)
					}
				}
			}}))
			if err != nil {
				t.Fatal(err)
			}
			defer dev.Close()
			if engine := dev.Info().Engine; engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			reference := open(t, "off")
			for seed := *firstSeed; seed < *firstSeed+max(*count, 40); seed++ {
				c := limbCase(seed)
				if invalid, difference := compare(c, dev, reference); invalid != nil || difference != nil {
					c = c.Shrink(func(c *Case) bool { _, err := compare(c, dev, reference); return err != nil })
					t.Fatalf("seed %d: %v, %v\n%v", seed, invalid, difference, c)
				}
			}
			t.Logf("%d picks of bytes, %d sums that stayed in longs", picks.Load(), kept.Load())
			if picks.Load() == 0 || kept.Load() == 0 {
				t.Error("a pass was never reached")
			}
		})
	}
}
