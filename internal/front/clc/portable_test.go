package clc_test

import (
	"strings"
	"testing"
)

// An unportable program builds here, but clang refuses it at a version. Its cured
// form is what the message asks for. One that starts with "@" is a kernel's body.
var unportable = []struct{ std, text, message, cured string }{
	// Declarations.
	{"1.2", "kernel void main() {}", "choose another name", "kernel void entry() {}"},
	{"1.2", "int as_int(float x);", "choose another name", "int as_whole(float x), as_();"},
	{"3.0", "@register int x", "'register'; remove it", "@int x"},
	{"1.2", "void f(auto int x);", "'auto'; remove it", "void f(int x);"},
	{"1.1", "static void f() {}", "'static' before OpenCL C 1.2", "void f() {}"},
	{"1.2", "@static constant int t = 1", "move it to program scope", "static constant int t = 1;"},
	{"1.2", "void f(); static void f() {}", "static the first time", "static void f(); static void f(); void f() {}"},
	{"2.0", "@for (static int j;;) {}", "before the loop", "@static int j"},
	{"1.2", "@extern constant int x = 1", "remove 'extern'", "@constant int x = 1"},
	{"1.2", "struct s { static int a; };", "storage class on a member", "struct s { int a; };"},
	{"1.2", "@inline int x", "'inline' on what is not a function", "inline void f() {}"},
	{"1.2", "void f(kernel int x);", "'kernel' on what is not a function", "kernel void f(int x);"},
	{"1.2", "private int f();", "remove 'private'", "private int *f();"},
	{"1.2", "@int a[const 2]", "within these brackets", "void f(int a[const static 2][3]);"},
	{"1.2", "struct s { int a[]; };", "give it one", "struct s { int n, a[]; };"},
	{"1.2", "@enum e x", "define it first", "@enum e {A} x"},
	{"1.2", "@typeof(i) x", "write '__typeof__'", "@__typeof__(i) x"},
	{"1.2", "__attribute__((reqd_work_group_size(1, 1, 1))) void f() {}", "no kernel", "__attribute__((reqd_work_group_size(1, 1, 1))) kernel void f() {}"},
	{"1.2", "__attribute__((overloadable)) void f(); void f() {}", "repeat it", "__attribute__((overloadable)) void f() {}"},
	{"1.2", "typedef int uint;", "'uint', which is built in", "typedef unsigned uint; void f(int uint) {}"},
	{"1.2", "constant int step = 1;", "'step', which is built in", "constant int ctz = 1; kernel void step(int min) {}"},
	{"2.0", "@int pipe", "'pipe', which is built in", "@int tube"},
	{"1.2", "@int a[(int)(2.0f * 2)]", "integer constants alone", "@int a[(int)2.0f * sizeof(f4.x * 2.0f)]"},
	{"1.2", "constant float x = as_float(1);", "write the value out", "constant float x = 0x1p-149f; float f() { float y = as_float(1); return y; }"},
	{"1.2", "constant float x = NAN;", "__builtin_nanf", `constant float x = __builtin_nanf(""), y = INFINITY;`},

	// A kernel's parameters.
	{"1.2", "typedef struct { bool on; } S; kernel void k(S s) {}", "member 'on'", "typedef struct { bool on; } S; kernel void k(global S *s) {}"},
	{"2.0", "struct s { union { size_t n[2]; } u[2]; }; kernel void k(struct s a) {}", "member 'n'", "struct s { ulong n; }; kernel void k(struct s a) {}"},
	{"1.2", "struct s { global int *p; }; kernel void k(struct s a) {}", "member 'p'", "struct s { global int *p; }; void f(struct s a) {}"},
	{"1.2", "kernel void k(intptr_t n) {}", "use 'long' or 'ulong'", "kernel void k(long n) {}"},
	{"1.2", "typedef size_t T; kernel void k(T n) {}", "use 'long' or 'ulong'", "typedef size_t T; kernel void k(global T *n) {}"},
	{"1.2", "kernel void k(global int *global *p) {}", "store offsets", "void f(global int *global *p) {}"},
	{"2.0", "kernel void k(int *global *p) {}", "write 'global'", "kernel void k(global int *global *p) {}"},

	// Images, samplers and events.
	{"1.2", "kernel void k(read_write image2d_t m) {}", "'read_write' before OpenCL C 2.0", "kernel void k(write_only image2d_t m) {}"},
	{"1.2", "kernel void k(global image2d_t m) {}", "remove 'global'", "kernel void k(image2d_t m) {}"},
	{"1.2", "typedef image2d_t I; void f(write_only I m);", "in the typedef", "typedef write_only image2d_t I; void f(I m);"},
	{"1.2", "sampler_t s = 1;", "'constant sampler_t'", "constant sampler_t s = 1; const sampler_t t = 1;"},
	{"1.2", "@sampler_t s = 1L", "CLK_ constants", "@sampler_t s = CLK_FILTER_NEAREST"},
	{"1.2", "@sampler_t s = (sampler_t)1", "a cast to 'sampler_t'", "@sampler_t s = 1"},
	{"1.2", "sampler_t f(sampler_t s);", "returns a sampler", "void f(sampler_t s);"},
	{"1.2", "@i ? m : m", "use 'if'", "@i ? o : o"},
	{"1.2", "@(m, 1)", "only to functions", "@(i, 1)"},
	{"1.1", "@read_imagef(m, (int2)0)", "before OpenCL C 1.2", "@read_imagef(m, 0, (int2)0)"},
	{"1.2", "@local event_t e", "a private variable", "@event_t e"},
	{"1.2", "@event_t e; e = 0", "the event's declaration", "@event_t e = 0; e = e"},
	{"1.2", "@event_t e = NULL", "write 0", "@event_t e = 0"},

	// Halves.
	{"1.2", "@half x[2]", "cl_khr_fp16", halfOn + "void f() { half x[2]; }"},
	{"2.0", "void f(half x);", "cl_khr_fp16", "void f(half *x, half y[], half4 z);"},
	{"3.0", "@f = h[0]", "cl_khr_fp16", "@f = vload_half(0, &h[0]) + sizeof(*h)"},
	{"1.2", "@h[0] = f", "cl_khr_fp16", "@vstore_half(f, 0, h)"},
	{"1.2", "@f = (half)f", "cl_khr_fp16", halfOn + "float g(float f) { return (half)f; }"},
	{"1.2", halfOn + "#pragma OPENCL EXTENSION all : disable\nconstant float f = 1.0h;", "cl_khr_fp16", halfOn + "constant float f = 1.0h;"},

	// Statements and pragmas.
	{"1.2", "@switch (i) { case 1: int x; }", "write ';' after it", "@switch (i) { case 1:; int x; }"},
	{"1.2", "@{ end: }", "write ';' after it", "@{ end:; }"},
	{"1.2", "@\n#pragma unroll\ni = 1", "straight before 'for'", "@\n#pragma unroll\nwhile (i) {}"},
	{"1.2", "@\n#pragma unroll i\nfor (;;) {}", "'i' in the count", "@const int n = 2;\n#define N 2\n#pragma unroll (N * n + sizeof(i))\nfor (;;) {}"},
	{"1.2", "@\n#pragma unroll N\nfor (;;) {}", "'N' in the count", "@\n#pragma unroll 4\nfor (;;) {}"},
	{"2.0", "@__attribute__((opencl_unroll_hint)) i = 1", "straight before 'for'", "@__attribute__((opencl_unroll_hint(2))) for (;;) {}"},
	{"1.2", "@i = 1;\n#pragma OPENCL FP_CONTRACT OFF\n", "start of one", "void f() {}\n#pragma OPENCL FP_CONTRACT OFF\nvoid g() {\n#pragma OPENCL FP_CONTRACT ON\n}"},

	// Expressions.
	{"1.2", "@float4 v = {0}", "write '(float4)(0)'", "@float4 v = (float4)(0), w[2] = {0}"},
	{"1.2", "@int x = {}", "write 0", "@int x = {0}; float4 v = {}"},
	{"1.2", "@int a[1] = (int[1]){1}", "only its braces", "@int a[1] = {1}"},
	{"1.2", "@(global int){1}", "remove 'global'", "@(int){1}"},
	{"1.2", "@(global int2)(1, 2)", "remove 'global'", "@(int2)(1, 2)"},
	{"1.2", "@f ? 1 : 2", "compare it with 0", "@if (f) f != 0 ? 1 : 2"},
	{"1.1", "@f && i", "compare it with 0", "@f != 0 && i"},
	{"1.1", "@!f4", "compare it with 0", "@f4 == 0"},
	{"1.2", "@'é'", "write its number", "@0xe9"},
	{"1.2", "@f4++", "add or subtract 1", "@f4 += 1; f++"},
	{"1.2", "@f4.xx.x = 1", "the component itself", "@f4.xy.x = 1"},
	{"1.2", "@struct { struct { const int a[1]; } b; } s, t; s = t", "member 'a' is const", "@struct { const int *a; } s, t; s = t"},
	{"1.2", "@l = (global void *)0", "write 0", "@l = 0; l = NULL"},
	{"2.0", "@global int **p; int **q = p", "one address space", "@global int *global *p; global int **q = p"},
	{"1.2", "@(get_global_id)(0)", "remove them", "@(max)(i, 1)"},
	{"1.2", "void f() {} void g() { (f)(); }", "remove them", "void f() {} void g() { f(); }"},

	// What came with a later version.
	{"1.2", "@work_group_reduce_add(f)", "before OpenCL C 2.0", "int work_group_all(int x) { return x; } int f() { return work_group_all(1); }"},
	{"1.2", "@ctz(i)", "'ctz' before OpenCL C 2.0", "@clz(i) + __builtin_ctz(i)"},
	{"1.2", "@get_local_linear_id()", "before OpenCL C 2.0", "@get_local_id(0)"},
	{"1.2", "@sub_group_barrier(1, 1)", "before OpenCL C 2.0", "@sub_group_barrier(1)"},
	{"1.1", "@popcount(i)", "before OpenCL C 1.2", "@clz(i)"},
	{"1.2", "@atomic_int a", "'atomic_int' before OpenCL C 2.0", "typedef int atomic_int; atomic_int f();"},
	{"2.0", "@memory_scope_all_devices", "before OpenCL C 3.0", "@memory_scope_all_svm_devices"},
	{"1.2", "@barrier(CLK_IMAGE_MEM_FENCE)", "before OpenCL C 2.0", "@barrier(CLK_GLOBAL_MEM_FENCE)"},

	// Overloads that OpenCL lacks.
	{"1.2", "@async_work_group_copy(o, o, 1, 0)", "from global memory to local", "@async_work_group_copy(l, o, 1, 0)"},
	{"1.2", "@async_work_group_copy(o, l, 1, i)", "an event or 0", "@async_work_group_copy(o, l, 1, 0)"},
	{"1.2", "@async_work_group_copy((global uint *)o, l, 1, 0)", "to one type", "@async_work_group_copy(o, l, 1, 0)"},
	{"1.2", "@prefetch(l, 1)", "in global memory", "@prefetch(o, 1)"},
	{"1.2", "@char c[1]; printf(c)", "a string literal", `@printf("%p", o)`},
	{"2.0", `@to_global("")`, "not to constant memory", "@to_global(o)"},
	{"1.2", "@vloada_half(0, h)", "use vload_half", "@vloada_half2(0, h)"},
	{"1.2", "@vload4(0, (volatile global int *)o)", "neither volatile", "@vload4(0, o)"},
	{"2.0", "@int *p = o; atomic_add(p, 1)", "'global' or 'local'", "@atomic_add(o, 1); atomic_add(l, 1)"},
	{"1.2", "@atomic_inc((global long *)o)", "with 'atom_'", "@atom_inc((global long *)o)"},
	{"1.2", "@atom_xchg((global float *)o, f)", "use atomic_xchg", "@atomic_xchg((global float *)o, f)"},
	{"2.0", "@atomic_load(o)", "an atomic type", "@atomic_load((global atomic_int *)o)"},
	{"2.0", "@atomic_inc((global atomic_int *)o)", "use atomic_fetch_add", "@atomic_fetch_add((global atomic_int *)o, 1)"},
	{"2.0", "@atomic_int a = 1", "call atomic_init", "global atomic_int a = ATOMIC_VAR_INIT(1);"},
	{"2.0", "@local atomic_int a; i = a + 1", "use atomic_load", "@local atomic_int a; i = atomic_load(&a) + 1"},
	{"2.0", "@local atomic_int a; -a", "use atomic_load", "@local atomic_int a; -atomic_load(&a)"},
	{"2.0", "@local atomic_int a; a = 1", "and atomic_store", "@local atomic_int a; atomic_store(&a, 1)"},
}

const halfOn = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"

// whole makes a program of a text in the table.
func whole(text string) string {
	if body, ok := strings.CutPrefix(text, "@"); ok {
		return "kernel void k(global int *o, local int *l, global half *h, int i, float f, float4 f4, image2d_t m) {" + body + "; }"
	}
	return text
}

func TestWhatDriversRefuseIsAWarning(t *testing.T) {
	for _, c := range unportable {
		std := "-cl-std=CL" + c.std
		wantLog(t, std+" -Werror", whole(c.text), "warning: drivers may refuse")
		wantLog(t, std+" -w", whole(c.text), "")
		wantLog(t, std, whole(c.cured), "")
		if got := firstError(std+" -pedantic-errors", whole(c.text)); !strings.Contains(got, c.message) {
			t.Errorf("%s %s\ngot %q, want %q", std, c.text, got, c.message)
		}
	}
}

func TestClangRefusesWhatTheWarningsSay(t *testing.T) {
	for _, std := range []string{"1.1", "1.2", "2.0", "3.0"} {
		var texts []string
		for _, c := range unportable {
			if c.std == std {
				texts = append(texts, whole(c.text), whole(c.cured))
			}
		}
		for i, got := range clangErrors(t, std, texts) {
			if isCured := i%2 == 1; isCured != (got == "") {
				t.Errorf("at %s, clang says %q of %s", std, got, texts[i])
			}
		}
	}
}
