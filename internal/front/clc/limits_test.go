package clc_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
)

// chain joins n copies of a format, given i+1 and i.
func chain(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1, i)
	}
	return b.String()
}

func inKernel(body string) string { return "kernel void k(global int *p) { int x = *p; " + body + " }" }

type excess struct{ name, text, limit string }

func excesses() []excess {
	const deep = 100_000
	r := strings.Repeat
	doubling := func(seed, glue string) string {
		return "#define A0 " + seed + "\n" + chain("#define A%d A%d"+glue+"A%[2]d\n", 60)
	}
	return []excess{
		{"include cycle", `#include "self.h"`, "200 levels"},
		{"include tree", `#include "tree.h"`, "20000 includes"},
		{"empty expansion", doubling("", " ") + "A60", "tokens"},
		{"statements", doubling("x++;", " ") + inKernel("A60"), "operations"},
		{"initializers", doubling("1", ",") + "constant int a[] = {A60};", "limit"},
		{"declarations", doubling("{int a, b, c;}", " ") + inKernel("A60"), "operations"},
		{"calls", doubling("max(x, x);", " ") + inKernel("A60"), "operations"},
		{"members", doubling("struct {struct {int a;} a;};", " ") + "A60", "operations"},
		{"strings", doubling(`"`+r("s", 200)+`"`, " ") + "constant char s[] = A60;", "operations"},
		{"long token", doubling(r("0", deep), ",") + "constant int a[] = {A60};", "tokens"},
		{"argument", doubling("1", " ") + "#define F(x) x\nF(A60)", "tokens"},
		{"doubled argument", "#define F(x) x x\n" + r("F(", 60) + "1" + r(")", 60), "tokens"},
		{"pasting", "#define P(x) x##x\n#define F(x) P(x)\n" + r("F(", 60) + "a" + r(")", 60), "tokens"},
		{"quoting", "#define S(x) #x\n#define F(x) S(x)\n" + r("F(", 60) + "a" + r(")", 60), "tokens"},
		{"condition", doubling("1", "+") + "#if A60\n#endif", "tokens"},
		{"pragmas", doubling(`_Pragma("unroll")`, " ") + "A60", "tokens"},
		{"nested arguments", "#define F(x) x\n" + r("F(", deep) + "1" + r(")", deep), "limit"},
		{"macro chain", chain("#define A%d A%d\n", 5000) + "A5000", "1000 levels"},
		{"nested condition", "#if " + r("(", deep), "1000 levels"},
		{"parentheses", inKernel(r("(", deep)), "1024 levels"},
		{"blocks", inKernel(r("{", deep)), "1024 levels"},
		{"prefixes", inKernel(r("!", deep)), "1024 levels"},
		{"casts", inKernel(r("(int)", deep)), "1024 levels"},
		{"ifs", inKernel(r("if (x) ", deep)), "1024 levels"},
		{"assignments", inKernel(r("x = ", deep)), "1024 levels"},
		{"attributes", r("int __attribute__((aligned(sizeof(", deep), "1024 levels"},
		{"braces", "constant int a = " + r("{", deep), "1024 levels"},
		{"structs", r("struct {", deep), "1024 levels"},
		{"declarators", "int " + r("(", deep), "1024 levels"},
		{"pointers", "int " + r("*", deep), "128 levels"},
		{"typedefs", "typedef int T0;" + chain("typedef T%[2]d T%[1]d[1];", 200), "128 levels"},
		{"struct chain", "typedef int T0;" + chain("typedef struct { T%[2]d a; } T%[1]d;", 200), "128 levels"},
		{"sum", inKernel("x" + r("+x", deep) + ";"), "20000 chained"},
		{"range", "constant char a[] = {[0 ... 1000000000] = 1};", "operations"},
		{"recursion", "void f(void) { f(); }" + inKernel("f();"), "recursion"},
		{"call chain", "void f0(void) {}" + chain("void f%d(void) { f%d(); }", 1000) + inKernel("f1000();"), "256 levels"},
		{"call tree", "void f0(void) {}" + chain("__attribute__((always_inline)) void f%d(void) { f%d(); f%[2]d(); }", 60) + inKernel("f60();"), "operations"},
		{"instructions", "long16 f0(long16 x) { barrier(0); return x * x; }" + chain("long16 f%d(long16 x) { return f%d(f%[2]d(x)); }", 16) +
			inKernel("*p = f16(x).x;"), "instructions"},
		{"private array", inKernel("int a[1 << 30];"), "1048576 for a private"},
		{"private arrays", inKernel(chain("char a%d[1 << 20]; a%[1]d[%d] = 0;", 8)), "bytes of private"},
		{"local array", inKernel("local int a[1 << 30];"), "for a local"},
		{"array type", "typedef int T[1L << 39][1L << 39];", "limit"},
	}
}

// build compiles and lowers a program that may include two endless headers.
func build(text string) error {
	p, err := clc.Compile("k.cl", text, clc.Options{ReadFile: files(map[string]string{
		"self.h": `#include "self.h"`,
		"tree.h": "#if __INCLUDE_LEVEL__ < 60\n#include \"tree.h\"\n#include \"tree.h\"\n#endif",
	})})
	for i := 0; err == nil && i < len(p.Kernels); i++ {
		_, err = p.Lower(p.Kernels[i], clc.LowerOptions{})
	}
	return err
}

func TestLimits(t *testing.T) {
	for _, c := range excesses() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := build(c.text)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.limit) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.limit)
		}
		if mb := (after.TotalAlloc - before.TotalAlloc) >> 20; mb > 256 {
			t.Errorf("%s: allocated %d MB in all", c.name, mb)
		}
	}
}

// TestLongButFlat checks that length alone meets no limit on nesting.
func TestLongButFlat(t *testing.T) {
	for _, body := range []string{
		chain("if (x == %d) *p = %d; else ", 5000) + ";",
		"switch (x) {" + chain("case %d: case -%d: ", 1) + chain("case 1%04d: /* %d */", 5000) + "*p = 1; }",
		"*p = x" + strings.Repeat(" + x * x", 5000) + ";",
	} {
		lowerAll(t, compile(t, "k.cl", inKernel(body), clc.Options{}))
	}
}

func BenchmarkLimits(b *testing.B) {
	for _, c := range excesses() {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if build(c.text) == nil {
					b.Fatal("accepted")
				}
			}
		})
	}
}
