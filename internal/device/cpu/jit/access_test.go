package jit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir"
)

func lowerBody(typ, body string) *ir.Func {
	program := must(clc.Compile("k.cl", fmt.Sprintf(`typedef %s T; kernel void k(global T *a, global T *b, global ulong *wide) {
		int id = get_global_id(0); bool some = wide[id + 500] & 1; %s }`, typ, body), clc.Options{}))
	return must(program.Lower(program.Kernels[0], clc.LowerOptions{}))
}

// checkBody compares a kernel with the interpreter at each lane count, or
// without -long at one in turn. Its arrays a and b of T hold random bits, and
// all of both are compared, so a stray write shows.
func checkBody(t *testing.T, target jit.Target, turn *int, typ, body string) {
	const items, words = 151, 1 << 12
	f := lowerBody(typ, body)
	start, random := make([]uint64, 3*words), rand.New(rand.NewPCG(7, 8))
	for i := range start {
		start[i] = random.Uint64()
	}
	want := slices.Clone(start)
	must(0, runFunc(interp.New, f, items, slices.Collect(slices.Chunk(want, words))...))
	ways := forms(target)[1:]
	if *turn++; !*long {
		ways = ways[*turn%len(ways):][:1]
	}
	for _, how := range ways {
		got := slices.Clone(start)
		err := runFunc(compiler(target, how.lanes).Load, f, items, slices.Collect(slices.Chunk(got, words))...)
		if err != nil || !slices.Equal(got, want) || slices.Equal(want, start) {
			t.Errorf("%s: %s: wrong with %d lanes (%v)", typ, body, how.lanes, err)
		}
	}
}

func TestAccesses(t *testing.T) {
	types := strings.Fields("char uchar short ushort int long float double uchar4 short2 float2 float3 float4 long2 int8")
	indices := []string{"id", "id + 3", "200 - id", "2 * id", "3 * id + 1", "4 * id", "5 * id", "id * 37 % 256", "id ^ 5", "id / 2 + id % 2 * 100"}
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for _, typ := range types {
			bodies := []string{"a[id] = b[7];", "a[id] = b[id / 4];", "a[id] = b[wide[id] & 7];", "a[id] = b[wide[id] & 31];", "a[id] = (some ? a + 200 : b)[id];"}
			for _, i := range indices {
				bodies = append(bodies, "a[id] = b["+i+"];", "a["+i+"] = b[id];")
				if !strings.ContainsAny(typ, "2348") && typ != "float" && typ != "double" {
					bodies = append(bodies, "wide[id] = b["+i+"];") // shows the sign
				}
			}
			for _, body := range bodies {
				checkBody(t, target, &turn, typ, body)
				checkBody(t, target, &turn, typ, "if (some) "+body)
			}
			turn++
		}
	})
}

func TestAtomics(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for _, typ := range strings.Fields("int uint long ulong") {
			bodies := []string{"b[id] = atom_xchg(a + id, b[id]);", "b[id] = atom_cmpxchg(a + id, a[id] + (id % 3 == 0), b[id]);"}
			for op := range strings.FieldsSeq("add sub and or xor min max") {
				call := "atom_" + op
				bodies = append(bodies, "b[id] = "+call+"(a + id, b[id]);", call+"(a + 1, b[id]);", call+"(a + (wide[id] & 15), b[id]);")
			}
			for _, body := range append(bodies, "atom_inc(a);", "atom_dec(a + id / 8);") {
				checkBody(t, target, &turn, typ, body)
				checkBody(t, target, &turn, typ, "if (some) "+body)
			}
		}
	})
}

// TestTables has sizes on both sides of those that fit in registers.
func TestTables(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for _, typ := range strings.Fields("char ushort int float long") {
			for _, size := range []int{2, 7, 8, 9, 16, 17, 32, 33, 64, 65, 256} {
				var entries []string
				for i := range size {
					entries = append(entries, fmt.Sprintf("(T)%d", 1+(i+1)*40503%65000))
				}
				table := "constant T table[] = {" + strings.Join(entries, ", ") + "}; "
				checkBody(t, target, &turn, typ, fmt.Sprintf("%swide[id] = table[(uint)wide[id] %% %d];", table, size))
				checkBody(t, target, &turn, typ, fmt.Sprintf("%sint i = wide[id] %% %d; if (i < %d) a[id] = table[i];", table, 2*size, size))
			}
		}
	})
}

// TestPrivateArrays has lengths on both sides of those that are visited whole.
func TestPrivateArrays(t *testing.T) {
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for _, typ := range strings.Fields("short int float long double") {
			for _, n := range []int{2, 3, 16, 17} {
				for _, guard := range []string{"", "if (some)"} {
					checkBody(t, target, &turn, typ, fmt.Sprintf(`T v[%d]; for (int i = 0; i < %[1]d; i++) v[i] = id + i;
						%s for (int i = 0; i < 3; i++) v[wide[id + i] %% %[1]d] = v[wide[id + i + 9] %% %[1]d] + 100;
						for (int i = 0; i < %[1]d; i++) a[id * %[1]d + i] = v[i];`, n, guard))
				}
			}
		}
	})
}

// Loads move up and stores down to join their neighbours, but never past each other's bytes.
func TestMixedLoadsAndStores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	onTargets(t, func(t *testing.T, target jit.Target) {
		turn := 0
		for i := range 150 {
			// Narrow stores and unknown indices keep values from being passed on in registers.
			body := "a += 8 * id; int other = wide[id] & 1;"
			element := func() string {
				return fmt.Sprintf("a[%d%s]", random.IntN(6), []string{"", "", "", "", " + other"}[random.IntN(5)])
			}
			for range 8 {
				body += element() + " = " + element() + " + " + element() + ";"
			}
			checkBody(t, target, &turn, []string{"uchar", "ushort", "uint"}[i%3], body)
		}
	})
}
