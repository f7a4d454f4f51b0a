package main

import (
	"regexp"
	"strings"
	"testing"
)

const slowKernels = "\uFEFF#include \"pick.h\"\r\n" + `kernel void slow(global float *out, global const float *in, global const int *at) {
	int id = get_global_id(0);
	float x = pick(in, at[id]); // caf` + "\xe9" + `
	while (x < 100) x = x * x + 2;
	out[at[id]] = x;
}
kernel void fast(global uint *p, uint n, local uint *spare) {
	p[get_global_id(1) * 1024 + get_global_id(0)] /= n;
}
`

func writeSlowKernels(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(slowKernels))
	write(t, "pick.h", []byte("float pick(global const float *p, int i) {\n\treturn p[i];\n}\n"))
}

func matches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, p := range patterns {
		if !regexp.MustCompile(p).MatchString(text) {
			t.Errorf("nothing matches %q in:\n%s", p, text)
		}
	}
}

func TestDisasmBuiltin(t *testing.T) {
	writeSlowKernels(t)
	disasm := func(line string) string { return cleatRun(t, words("disasm --device builtin k.cl "+line)...).ok(t) }
	all := disasm("--simd avx512")
	matches(t, all, `^slow: avx512, \d+ work-items at once, for a grid of 1048576\n`, `\n\nfast: avx512, .* 1024x1024\n\nhot:\n`,
		`(?s)\nhot:\n.*; k.cl:5  while \(x < 100\) x = x \* x \+ 2;\n.*\ncold:\n.* ret\n\nfast`,
		`; pick.h:2  return p\[i\];\n;   remark: gather`, `vfmadd\d+ps zmm`, "caf\uFFFD\n")
	if avx2 := disasm("slow --simd avx2"); strings.Contains(avx2, "zmm") || strings.Contains(avx2, "fast") || !strings.Contains(avx2, "ymm") {
		t.Errorf("got:\n%s", avx2)
	}
	matches(t, disasm("--simd avx2 --remarks"), `^k.cl:5:\d+: remark: divergent loop.*\nk.cl:6:\d+: remark: scatter.*\npick.h:2:\d+: remark: gather.*\n$`)
	matches(t, disasm("fast --simd avx2 --local 24x2 --arg n=32,spare=64"), `a grid of 1032x1024\n`, `vpsrld ymm\d+, ymm\d+, 0x5\n`)
	if disasm("fast --simd avx2 --grid 64x8 --lenient") == disasm("fast --simd avx2 --grid 64x8") {
		t.Error("--lenient changed nothing")
	}
}

func TestOneKernelPastALimit(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(`__attribute__((noinline)) int twice(int x) {
			return 2 * x; }
		kernel void large(global int *p) { local int a[1 << 24], b[1 << 24], c[1 << 24]; *p = a[*p] + b[*p] + c[*p]; }
		kernel void small(global int *p, int n) { *p = twice(n); }`))
	cleatRun(t, words("check k.cl")...).ok(t)
	cleatRun(t, words("build k.cl -t spirv -o k.spv")...).ok(t)
	contains(t, cleatRun(t, words("run -d builtin k.cl small p=- n=21 -g 1")...).ok(t), "42")
	all := cleatRun(t, words("disasm k.cl --simd avx2")...)
	contains(t, all.stdout, "small: avx2", "k.cl:2  return 2 * x;")
	if all.status != 1 || !strings.Contains(all.stderr, "'large' exceeds the limit") {
		t.Errorf("got status %d and %q", all.status, all.stderr)
	}
}

func TestLentStructIsWholeVectors(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.cl", []byte(`typedef struct { long sum; char tag; int n; } S;
		__attribute__((noinline)) void add(S *s, int x) { s->sum += x; s->tag ^= 1; s->n++; }
		kernel void k(global long *p) { size_t i = get_global_id(0); S a = {0}, b = {0}; add(&a, p[i]); add(&b, 2); p[i] = a.sum + b.tag; }`))
	if remarks := cleatRun(t, words("disasm k.cl --simd avx2 --remarks")...).ok(t); strings.Contains(remarks, "remark:") {
		t.Errorf("got:\n%s", remarks)
	}
}

func TestDisasmBuiltinFromCompiled(t *testing.T) {
	writeSlowKernels(t)
	cleatRun(t, words("build k.cl -t spirv -o k.spv")...).ok(t)
	matches(t, cleatRun(t, words("disasm k.spv slow -d builtin --simd avx2")...).ok(t), `^slow: avx2`, `remark: scatter`, `ps ymm`)
}

func TestDisasmBuiltinRefuses(t *testing.T) {
	writeSlowKernels(t)
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"--simd sse", 2, "avx2"},
		{"--simd avx2 quick", 1, "the kernels are slow, fast"},
		{"--simd avx2 --grid 100 --local 64", 2, "no multiple"},
		{"--simd avx2 --grid 0", 2, "no zero"},
		{"--simd avx2 --grid 8x8 --local 8", 2, "dimensions"},
		{"--simd avx2 --local 1x1x1x1", 2, "dimensions"},
		{"--simd avx2 --local 4096", 1, "at most 1024"},
		{"--simd avx2 --arg p=1", 2, `"p"`},
		{"--simd avx2 --arg spare=-1", 1, "spare"},
		{"--target spirv --grid 8", 2, "--grid is for the built-in"},
	} {
		cleatRun(t, words("disasm k.cl "+c.line)...).fails(t, c.status, c.want)
	}
}
