package spirv_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/test/expect"
)

func needsFloat64(module []byte) bool {
	return slices.Contains(must(spirv.Parse(module)).Capabilities, "Float64")
}

// singleForm returns a module as another tool might leave it, which has only the
// form for devices without doubles.
func singleForm(module []byte) []byte {
	b := must(spv.Decode(module))
	b.Instructions = slices.DeleteFunc(b.Instructions, func(in spv.Instruction) bool { return in.Op == spv.OpLine })
	return b.Encode()
}

func TestUnsuffixedLiteralsNeedNoFloat64(t *testing.T) {
	// With x = 0.1f and n = 2^24 + 1, on a device with doubles and on one without.
	cases := []struct {
		expression     string
		double, single float32
	}{
		{"x * 0.5", 0.05, 0.05},
		{"x - 0.1", 0.100000001490116119384765625 - 0.1, 0},
		{"x > 0.1", 1, 0},
		{"(int)(n * 1.0) & 1", 1, 0},
		{"(float)(16777217.0 - 16777216.0)", 1, 0},
		{"(n ? 0.1 : x) == x", 0, 1},
		{"sqrt(4.0) + pow(x * 0 + 3, 2.0) > 10.5", 1, 1},
		{"fmax(n, 0.5) - 16777216", 1, 0},
		{"M_PI * (n & 1) - M_PI_F", math.Pi - 3.1415927410125732421875, 0},
		{"x < HUGE_VAL", 1, 1},
		{"table[n & 1]", 0.2, 0.2},
		{"((float2)(0.1, x + 1.0) * 2.0f).x", 0.2, 0.2},
		{"(y = x, y -= 0.1, y)", 0.100000001490116119384765625 - 0.1, 0},
		{"sizeof(real) + (real)x * 0", 8, 4},
	}
	text := `
		#ifdef cl_khr_fp64
		#pragma OPENCL EXTENSION cl_khr_fp64 : enable
		typedef double real;
		#else
		typedef float real;
		#endif
		typedef struct { double d; } unused;
		double unreached(double d) { return d / 3; }
		constant float table[] = {0.1, 0.2};
		kernel void k(global float *out, float x, int n) { float y;`
	var double, single []float32
	for i, c := range cases {
		text += fmt.Sprintf("\nout[%d] = %s;", i, c.expression)
		double, single = append(double, c.double), append(single, c.single)
	}
	text += "}"
	module := compile(t, "k.cl", text)
	if validate(t, module); needsFloat64(module) {
		t.Fatal("the module needs Float64")
	}

	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		run := func(program []byte) []float32 {
			out := make([]float32, len(cases))
			expect.Check(t, launch(t, load(t, dev, program), "k", cleat.Grid(1), out, float32(0.1), 1<<24+1))
			return out
		}
		expect.Equal(t, run(singleForm(module)), single...)
		if dev.Info().Has("cl_khr_fp64") {
			expect.Equal(t, run(module), double...)
		} else {
			expect.Equal(t, run(module), single...)
		}
	})
}

func TestPrintfNeedsNoFloat64(t *testing.T) {
	module := compile(t, "k.cl", `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		kernel void k(float x) { printf("%g %g %.9f %v2hlg %v2hg", x, (half)x, 0.1, (float2)x, (half2)(half)x); }`)
	if validate(t, module); needsFloat64(module) {
		t.Fatal("the module needs Float64")
	}
	for tenth, form := range map[string][]byte{"0.100000000": module, "0.100000001": singleForm(module)} {
		var out bytes.Buffer
		expect.Check(t, launch(t, load(t, open(t, "builtin", cleat.Output(&out)), form), "k", cleat.Grid(1), 1.5))
		expect.Equal(t, []string{out.String()}, "1.5 1.5 "+tenth+" 1.5,1.5 1.5,1.5")
	}
}

func TestSourcesThatUseDoubleNeedFloat64(t *testing.T) {
	for _, text := range []string{
		"kernel void k(global double *p) {}",
		"kernel void k(global float *p) { *p = (double)*p * 0.1; }",
		"kernel void k(global long *p) { *p = as_long(*p * 0.1); }",
		"kernel void k(global float *p) { *p += DBL_EPSILON; }",
		"#ifndef cl_khr_fp64\n#error no doubles\n#endif\nkernel void k(global float *p) { *p *= 0.1; }",
		"#ifdef cl_khr_fp64\n#define T double\n#else\n#define T float\n#endif\nkernel void k(global T *p) {}",
	} {
		if !needsFloat64(compile(t, "k.cl", text)) {
			t.Errorf("no Float64 for %s", text)
		}
	}
}

func TestModulesCarryASecondFormOnlyIfItDiffers(t *testing.T) {
	module := compile(t, "k.cl", "kernel void k(global float *p) { *p = *p * 0.1f + (float)0.5; }")
	if !bytes.Equal(must(spv.WithDoubles(module)), module) {
		t.Error("the module has two forms")
	}
}

func TestASecondFormMaySpanStrings(t *testing.T) {
	var table strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		fmt.Fprintf(&table, "%d,", random.Int32())
	}
	module := compile(t, "k.cl", "constant int table[] = {"+table.String()+"}; kernel void k(global int *p) { *p = table[*p] * 0.1; }")
	validate(t, module)
	if n := bytes.Count(module, []byte("cleat.with_doubles.")); n < 2 || !needsFloat64(must(spv.WithDoubles(module))) {
		t.Errorf("the form with doubles did not come back from %d strings", n)
	}
}
