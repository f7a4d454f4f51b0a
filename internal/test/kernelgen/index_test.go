package kernelgen

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
)

// indexer writes index expressions that are nearly linear and sit at the edges
// of their types, where the JIT's reasoning about shapes and ranges must be exact.
type indexer struct{ *rand.Rand }

func (x indexer) oneOf(options ...string) string { return options[x.IntN(len(options))] }

func (x indexer) number() string {
	if x.IntN(6) == 0 {
		return x.oneOf("0x7fffffffu", "0x80000000u", "0xffffffffu", "0xfffffff0u", "0x7ffffff0u", "0x40000000u", "1000000u", "0x100000000ul", "-1ul")
	}
	return x.oneOf("1u", "2u", "3u", "4u", "5u", "7u", "8u", "15u", "16u", "31u", "32u", "63u", "64u", "100u", "u", "v")
}

// expr is unsigned, so that it may wrap, but passes through signed types.
func (x indexer) expr(depth int) string {
	if depth == 0 {
		return x.oneOf("id", "id", "id", "get_global_id(0)", "lid", "lid", "j", "data[id]", "(uint)get_group_id(0)")
	}
	a, n := x.expr(depth-1), x.number()
	switch x.IntN(12) {
	case 0:
		return fmt.Sprintf("(%s %s %s)", a, x.oneOf("+", "-"), x.expr(x.IntN(depth)))
	case 1:
		return fmt.Sprintf("(%s - %s)", n, a)
	case 2:
		t := x.oneOf("int", "uint", "long", "ulong")
		return fmt.Sprintf("(%s)%s((%s)%s, (%s)%s)", x.oneOf("uint", "ulong"), x.oneOf("min", "max"), t, a, t, n)
	case 3:
		t := x.oneOf("int", "uint", "long")
		return fmt.Sprintf("((%s)%s %s (%s)%s ? %s : %s)", t, a, x.oneOf("<", "<=", ">", "=="), t, n, a, x.expr(x.IntN(depth)))
	case 4:
		return fmt.Sprintf("(%s)(%s)%s", x.oneOf("uint", "ulong"), x.oneOf("int", "uint", "char", "ushort"), a)
	case 5:
		return fmt.Sprintf("(uint)((int)%s %s)", a, x.oneOf("/ 3", "/ 64", "% 48", "% 64", ">> 1", ">> 6", "/ -40", "% (int)(u | 64)"))
	case 6:
		return fmt.Sprintf("(%s %s)", a, x.oneOf("<< 1", "<< 2", ">> 1", ">> 5", ">> (u & 7)", "<< 30"))
	}
	return fmt.Sprintf("(%s %s %s)", a, x.oneOf("+", "+", "-", "-", "*", "&", "&", "|", "^", "/", "%"), n)
}

func (x indexer) index() string {
	e := x.expr(x.IntN(4))
	return x.oneOf(e, e, "(int)"+e, e+" & 63", "clamp((int)"+e+", 0, 63)", "min((uint)"+e+", 63u)", e+" % 60")
}

func (x indexer) kernel() string {
	t := x.oneOf("uchar", "ushort", "uint", "ulong", "uint2", "uint4", "uchar4")
	guard := x.oneOf("1", "1", "id >= 5", "lid < 40", "data[id] & 1", fmt.Sprintf("(int)%s < (int)%s", x.expr(1), x.number()), x.expr(2)+" < 64")
	array := func() string { return x.oneOf("in", "in", "near", "own", "table", "(in + v)") }
	return fmt.Sprintf(`typedef %s T;
constant T table[64] = {(T)(1), (T)(2), (T)(3), [40] = (T)(4), [63] = (T)(5)};
kernel void k(global const ulong *bytes, global const uint *data, global ulong *sums, global ulong *marks, uint u, uint v) {
	global const T *in = (global const T *)bytes;
	uint id = get_global_id(0), lid = get_local_id(0);
	local T near[64];
	T own[64], sum = 0;
	for (int i = 0; i < 64; i++) own[i] = in[i] + (T)(lid);
	for (int i = lid; i < 64; i += get_local_size(0)) near[i] = in[i + 1];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint j = %s; j < %s; j++)
		if (%s) {
			own[%s] = sum;
			sum += %s[%s] ^ %s[%s];
			((global T *)marks)[%s] = (T)(1);
		}
	((global T *)sums)[id] = sum;
}`, t, x.oneOf("0", "lid & 3", "u & 3"), x.oneOf("1", "4", "9", "v & 15"), guard, x.index(), array(), x.index(), array(), x.index(), x.index())
}

// A lenient launch must give the interpreter's results, and a strict one must
// fault if and only if it does.
func TestIndicesAtTheEdges(t *testing.T) {
	subject, reference := open(t, ""), open(t, "off")
	kernels := max(*count, 80)
	for seed := *firstSeed; seed < *firstSeed+kernels; seed++ {
		x := indexer{rand.New(rand.NewPCG(seed, 1))}
		source := x.kernel()
		grid := cleat.Grid(192).Local([]int{64, 64, 96, 16, 24}[x.IntN(5)])
		bytes, data := make([]uint64, 600), make([]uint32, 192)
		for i := range bytes {
			bytes[i], data[i%192] = x.Uint64(), x.Uint32()>>x.IntN(32)
		}
		u, v := []uint32{1, 3, 32, 63, 200}[x.IntN(5)], []uint32{1, 4, 17, 64}[x.IntN(4)]
		run := func(dev *cleat.Device, options ...cleat.BuildOption) []uint64 {
			program, err := dev.Compile(t.Context(), cleat.Text(source), options...)
			if err != nil {
				t.Fatalf("%+v\n%s", err, source)
			}
			defer program.Close()
			k, _ := program.Kernel("k")
			sums, marks := make([]uint64, 384), make([]uint64, 500)
			if err = k.Run(t.Context(), grid, bytes, data, sums, marks, u, v); err == nil {
				return append(sums, marks...)
			}
			if fault, ok := errors.AsType[*cleat.Fault](err); !ok || fault.Kind != cleat.OutOfBounds {
				t.Fatalf("seed %d: %v\n%s", seed, err, source)
			}
			return nil
		}
		for _, options := range [][]cleat.BuildOption{nil, {cleat.LenientBounds()}} {
			if got, want := run(subject, options...), run(reference, options...); !slices.Equal(got, want) {
				t.Fatalf("seed %d, lenient %v, u %d, v %d, %v: the results differ; faults: %v, want %v\n%s",
					seed, options != nil, u, v, grid, got == nil, want == nil, source)
			}
		}
	}
}
