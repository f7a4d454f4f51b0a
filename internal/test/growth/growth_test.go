package growth

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/x86"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// compile takes a kernel from its text to machine code.
func compile(text string) (*jit.Compiled, error) {
	program, err := front.CheckToRun(&lang.Source{Name: "k.cl", Text: []byte(text)}, new(lang.Options))
	if err != nil {
		return nil, err
	}
	names := program.KernelNames()
	f, err := program.Lower(names[len(names)-1], front.LowerOptions{})
	if err != nil {
		return nil, err
	}
	preview := cpu.Preview{Compiler: jit.Compiler{Target: x86.AVX512}, Global: []int{1 << 16}, Local: []int{groupSize}}
	return preview.Compile(f)
}

func allocatedBy(work func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestTenTimesTheKernelCostsAtMostThirteenTimes(t *testing.T) {
	const n = 16
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			var allocated, code [2]float64
			for i, text := range []string{s.source(t, n), s.source(t, 10*n)} {
				allocated[i] = allocatedBy(func() { code[i] = float64(len(Must(compile(text)).Bytes)) })
			}
			if allocated[1] > 13*allocated[0] {
				t.Errorf("it allocates %.1f times as much", allocated[1]/allocated[0])
			}
			// Code takes longer encodings and more spills at first, but not a square's 100 times.
			if code[1] > 30*code[0] {
				t.Errorf("the code is %.1f times as long", code[1]/code[0])
			}
		})
	}
}

// run returns what a kernel with n repetitions writes, for inputs that are small or not.
func run(t *testing.T, dev *cleat.Device, text string, n int) (all []uint32, err error) {
	program := Must(dev.Compile(t.Context(), cleat.Text(text)))
	k := Must(program.Kernel(program.KernelNames()[0]))
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []uint32{uint32(n), 1 << 31} {
		in, out := make([]uint32, 2*groupSize+n+8), make([]uint32, 2*groupSize)
		for i := range in {
			in[i] = random.Uint32N(limit)
		}
		if err := k.Run(t.Context(), cleat.Grid(len(out)).Local(groupSize), out, in, int32(5)); err != nil {
			return nil, err
		}
		all = append(all, out...)
	}
	return all, nil
}

// engines opens the interpreter, and this processor's compiler with so many lanes.
func engines(t *testing.T, lanes int) (reference, compiled *cleat.Device) {
	choose := func(_ *ir.Func, way *spmd.Machine) { way.Lanes, way.Spread = lanes, true }
	compiled = Must(cleat.Open(cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{Choose: choose})))
	t.Setenv("CLEAT_SIMD", "off")
	reference = Must(cleat.Open(cleat.Select("builtin")))
	t.Cleanup(func() { reference.Close(); compiled.Close() })
	return reference, compiled
}

// Large kernels take ways through the compiler that random ones are too small for.
func TestLargeKernelsGiveTheInterpretersResults(t *testing.T) {
	for i, s := range shapes {
		n := 40
		if strings.HasPrefix(s.name, "live") {
			n = 600
		}
		if strings.Contains(s.name, "ahead") || strings.Contains(s.name, "fall through") {
			n = 120 // enough for relays
		}
		t.Run(s.name, func(t *testing.T) {
			reference, compiled := engines(t, [...]int{16, 1, 32}[i%3])
			text := s.source(t, n)
			Equal(t, Must(run(t, compiled, text, n)), Must(run(t, reference, text, n))...)
		})
	}
}

func TestManyAccessesThatGoByItemStartAsScalarCode(t *testing.T) {
	s := shape{body: `uint own[8] = {s}, *p = s & 1 ? (uint *)own : (uint *)(out + 8 * id); «p[(s + #) & 7] += u;» s = own[n];`}
	few, many := Must(compile(s.source(t, 8))), Must(compile(s.source(t, 80)))
	if few.Lanes == 1 || many.Lanes != 1 || many.MostLanes == 1 {
		t.Errorf("few have %d lanes, and many %d of at most %d", few.Lanes, many.Lanes, many.MostLanes)
	}
}

func TestAFunctionFarPastTheLimitIsNotReadWhole(t *testing.T) {
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	text := func(lines int) cleat.Source {
		return cleat.Text("void huge(uint *s) { for (;;) {" + strings.Repeat("*s = ~~~~~~~~~~~~*s;\n", lines) + `} }
			kernel void large(global uint *out) { uint s = *out; huge(&s); *out = s; }
			kernel void small(global uint *out) { *out = 7; }`)
	}
	const limit = "'huge' exceeds the limit of 1048576 operations in a function"

	program := Must(dev.Compile(t.Context(), text(70_000)))
	out := []uint32{0}
	Refused(t, Must(program.Kernel("large")).Run(t.Context(), cleat.Grid(1), out), limit)
	Check(t, Must(program.Kernel("small")).Run(t.Context(), cleat.Grid(1), out))
	Equal(t, out, 7)

	far := text(1_000_000)
	if n := allocatedBy(func() { Refused(t, Second(dev.Compile(t.Context(), far)), limit) }); n > 200<<20 {
		t.Errorf("refusing it allocates %.0f bytes", n)
	}
}

func TestABarrierThatSomeSkipIsFoundAmongMany(t *testing.T) {
	for _, some := range []string{"l < 32", "l != 3"} {
		_, compiled := engines(t, 16)
		s := shape{body: tile + `«if (# != 33 || ` + some + `) if (n > # % 7 || # == 33) { ` + stage + ` }»`}
		err := Second(run(t, compiled, s.source(t, 40), 40))
		fault, ok := errors.AsType[*cleat.Fault](err)
		if !ok || fault.Kind != cleat.DivergentBarrier {
			t.Fatalf("with %s: got %v", some, err)
		}
		// Some wait at the barrier of repetition 33, and the rest at that of 35.
		if text := err.Error(); !strings.Contains(text, ":37:") && !strings.Contains(text, ":39:") {
			t.Errorf("with %s, the wrong barrier is named: %v", some, err)
		}
	}
}
