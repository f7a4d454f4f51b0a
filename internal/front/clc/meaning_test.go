package clc_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestLayoutFollowsAttributesAndPragmas(t *testing.T) {
	const path = "testdata/layout.cl"
	compile(t, path, readFile(t, path), clc.Options{})
	t.Run("clang", func(t *testing.T) {
		if out, err := exec.Command(testenv.Tool(t, "clang-15"), "-target", "spir64", "-fsyntax-only", path).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}

func TestNothingThatChangesMeaningIsIgnored(t *testing.T) {
	for _, attribute := range []string{
		"mode(QI)", "__mode__(__DI__)", "cleanup(f)", "constructor", "destructor(1)", `alias("g")`, `weakref("g")`, `ifunc("g")`,
		"address_space(1)", "opencl_local", "transparent_union", `scalar_storage_order("big-endian")`, `enable_if(1, "")`,
		"matrix_type(2, 2)", "neon_vector_type(4)", "endian(big)",
	} {
		for _, place := range []string{"@ int f(void);", "typedef int T @;", "void f(void) { @ int x; }", "struct @ S { int x; };"} {
			wantLog(t, "-w", strings.Replace(place, "@", "__attribute__(("+attribute+"))", 1), "error: the a")
		}
		if name, _, _ := strings.Cut(attribute, "("); name != "endian" {
			wantLog(t, "", "#if __has_attribute("+name+")\n#error\n#endif", "")
		}
	}
	for _, pragma := range []string{
		"OPENCL SELECT_ROUNDING_MODE rtz", "STDC FENV_ROUND FE_UPWARD", "clang fp contract(on) eval_method(double)",
		"options align=packed", "align=mac68k", "scalar_storage_order big-endian", "weak f = g", "redefine_extname f g",
		"clang attribute push(__attribute__((overloadable)), apply_to = function)", `GCC error "stop"`,
	} {
		wantLog(t, "-w", "#pragma "+pragma, "k.cl:1:2: error: ")
		wantLog(t, "-w", fmt.Sprintf("_Pragma(%q)", pragma), "error: ")
	}
	for _, pragma := range []string{"float_control(precise, on)", "clang fp reciprocal(off)"} {
		wantLog(t, "", "#pragma "+pragma, "")
		wantLog(t, "-cl-fast-relaxed-math", "#pragma "+pragma, "error: fast math cannot be turned off")
	}
	for _, flags := range []string{"-funsigned-char", "-cl-nv-verbose -fshort-enums", "-fpack-struct=2", "-include a.h", "-cl-std=CLC++", "-D"} {
		wantLog(t, flags, "", "error: ")
	}
}

func TestHintsPass(t *testing.T) {
	wantLog(t, "-cl-nv-verbose -DN=1 -cl-denorms-are-zero", `_Static_assert(N);
#pragma OPENCL SELECT_ROUNDING_MODE rte
#pragma STDC FENV_ACCESS ON
#pragma clang fp reassociate(on) exceptions(strict)
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#pragma GCC diagnostic ignored "-Wall"
#pragma weak f
__attribute__((weak, noinline)) void f(global float *p __attribute__((endian(host)))) {
#pragma clang loop unroll(full)
	for (;;);
}`, "")
	wantLog(t, "", "__attribute__((num_simd_work_items(4))) kernel void k(void) {}", "warning: unknown attribute")
	wantLog(t, "", "typedef struct { char c; int i; } S __attribute__((packed));", "warning: 'packed' has no effect")
}

// compute runs the statements, which may use x and set y.
func compute(t *testing.T, flags, before, statements string, x float32) float32 {
	t.Helper()
	var o clc.Options
	if err := o.Parse(flags); err != nil {
		t.Fatal(err)
	}
	p := compile(t, "k.cl", before+"\nkernel void k(global float *p) { float x = *p, y; {\n"+statements+"\n} *p = y; }", o)
	memory := binary.LittleEndian.AppendUint32(nil, math.Float32bits(x))
	if err := run(t, p, p.Kernel("k"), false, memory); err != nil {
		t.Fatal(err)
	}
	return math.Float32frombits(binary.LittleEndian.Uint32(memory))
}

func TestRoundingFollowsPragmasAndFlags(t *testing.T) {
	const off, square = "#pragma clang fp contract(off)\n", "y = x * x - 1;"
	for _, c := range []struct {
		flags, before, statements string
		fused                     bool
	}{
		{"", "", square, true},
		{"", off, square, false},
		{"", "", off + square, false},
		{"", "", "{\n" + off + "}" + square, true},
		{"", "#pragma STDC FP_CONTRACT OFF", square, false},
		{"", off, "#pragma clang fp reassociate(off) contract(fast)\n" + square, true},
		{"", "#pragma float_control(push)\n" + off + "#pragma float_control(pop)", square, true},
		{"", off + "#pragma float_control(precise, on, push)\n#pragma float_control(pop)", square, false},
		{"-ffp-contract=off", "#pragma OPENCL FP_CONTRACT DEFAULT", square, false},
		{"-cl-fast-relaxed-math", off, square, false},
	} {
		if fused := compute(t, c.flags, c.before, c.statements, 1+0x1p-13) != 0x1p-12; fused != c.fused {
			t.Errorf("%+v: fused is %v", c, fused)
		}
	}
	if got := compute(t, "-cl-fast-relaxed-math -cl-fp32-correctly-rounded-divide-sqrt", "", "y = x / 3;", 5); got != 5.0/3 {
		t.Errorf("5/3 is %v", got)
	}
}

func TestRequiredSubGroupSize(t *testing.T) {
	p := compile(t, "k.cl", `#define NEEDS(n) __attribute__((intel_reqd_sub_group_size(n))) kernel void
int total(int x) { return sub_group_reduce_add(x); }
int missing(void);
NEEDS(12) sees(global int *p) { *p = total(*p); if (0) missing(); }
NEEDS(12) blind(global int *p) { *p = 1; }
NEEDS(1) narrow(global int *p) { *p = total(*p); }`, clc.Options{})
	for _, k := range p.Kernels {
		_, err := p.Lower(k, clc.LowerOptions{})
		if refused := strings.Contains(fmt.Sprint(err), "k.cl:2:27: kernel 'sees' requires sub-groups of 12"); refused != (k.Name == "sees") || !refused && err != nil {
			t.Errorf("%s: got %v", k.Name, err)
		}
	}
}
