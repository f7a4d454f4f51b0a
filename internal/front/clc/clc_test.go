package clc_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/lang"
)

func compile(t testing.TB, name, text string, o clc.Options) *clc.Program {
	t.Helper()
	p, err := clc.Compile(name, text, o)
	if failed, ok := errors.AsType[*lang.BuildError](err); ok {
		t.Fatal("\n" + failed.Log)
	}
	return p
}

func lowerAll(t testing.TB, p *clc.Program) {
	t.Helper()
	for _, k := range p.Kernels {
		f, err := p.Lower(k, clc.LowerOptions{})
		if err == nil {
			err = f.Verify()
		}
		if err != nil {
			t.Errorf("%s: %v", k.Name, err)
		}
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func files(m map[string]string) func(string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if text, ok := m[path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

// logOf returns all that a build prints.
func logOf(text string, o clc.Options) string {
	p, err := clc.Compile("k.cl", text, o)
	if failed, ok := errors.AsType[*lang.BuildError](err); ok {
		return failed.Log
	}
	return p.Warnings
}

// TestErrors matches each error with a marker that follows it on its line.
func TestErrors(t *testing.T) {
	marker := regexp.MustCompile(`/\* ERROR "([^"]*)" \*/`)
	for _, path := range glob(t, "testdata/errors/*.cl") {
		text := readFile(t, path)
		_, err := clc.Compile(path, text, clc.Options{NoWarnings: true})
		failed, ok := errors.AsType[*lang.BuildError](err)
		if !ok {
			t.Fatalf("%s compiled", path)
		}
		left := slices.DeleteFunc(failed.Diagnostics, func(d lang.Diagnostic) bool { return d.Severity == "note" })
		for n, line := range strings.Split(text, "\n") {
			for _, m := range marker.FindAllStringSubmatchIndex(line, -1) {
				want := line[m[2]:m[3]]
				i := slices.IndexFunc(left, func(d lang.Diagnostic) bool {
					return d.Pos.Line == n+1 && d.Pos.Column <= m[0] && strings.Contains(d.Message, want)
				})
				if i < 0 {
					t.Errorf("%s:%d: no error with %q", path, n+1, want)
					continue
				}
				left = slices.Delete(left, i, i+1)
			}
		}
		if len(left) > 0 {
			t.Errorf("unexpected: %v", left)
		}
	}
}

func TestDiagnosticChains(t *testing.T) {
	got := logOf("// main\n#include \"lib/a.h\"\n", clc.Options{ReadFile: files(map[string]string{
		"lib/a.h": "#define INNER(x) \\\n  (x + é)\n#define OUTER INNER(1)\n#include \"b.h\"\n",
		"lib/b.h": "/* ñ */\tconstant int c = OUTER;\n",
	})})
	const want = `In file included from k.cl:2:
In file included from lib/a.h:4:
lib/b.h:1:27: error: use of undeclared identifier 'é'
/* ñ */	constant int c = OUTER;
       	                 ^
lib/a.h:3:15: note: expanded from macro 'OUTER'
#define OUTER INNER(1)
              ^
lib/a.h:2:8: note: expanded from macro 'INNER'
  (x + é)
       ^
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestTextVariants(t *testing.T) {
	const clean = "#define ONE \\\n 1 // one\nconstant int a = ONE;\nconstant int b = c;\n"
	want := logOf(clean, clc.Options{})
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline": strings.TrimSpace(clean), "Latin-1": strings.Replace(clean, "one", "caf\xe9", 1),
		"NUL": clean + "\x00", "space after backslash": strings.Replace(clean, "\\", "\\ ", 1),
		"no-break space": strings.Replace(clean, "int a", "int\u00a0a", 1),
	} {
		if got := logOf(text, clc.Options{}); got != want || !strings.HasPrefix(got, "k.cl:4:18: ") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
	for _, text := range []string{"\xff\xfei\x00n\x00t\x00", "i\x00n\x00t\x00"} {
		if got := logOf(text, clc.Options{}); !strings.Contains(got, "UTF-16") {
			t.Errorf("got %s", got)
		}
	}
}

func TestOptions(t *testing.T) {
	const generic = "void f(global int *g) { int *p = g; }"
	const private = "void f(int *p) { private int *q = p; }"
	for _, c := range []struct{ flags, text, want string }{
		{"", generic + strings.Replace(private, "f(", "g(", 1), ""},
		{"-cl-std=CL1.2", generic, "address space"},
		{"-cl-std=CL1.2", private + "_Static_assert(__OPENCL_C_VERSION__ == 120);", ""},
		{"-cl-std=CL2.0", private, "address space"},
		{`-D A -DB=2 -D "F(x)=x + x" -DC -U C`, "_Static_assert(A + F(B) == 5);\n#ifdef C\n#error\n#endif", ""},
		{"-cl-single-precision-constant", "_Static_assert(sizeof(1.0) == 4);", ""},
		{"-cl-fast-relaxed-math -cl-mad-enable", "_Static_assert(__FAST_RELAXED_MATH__);", ""},
		{"", "#pragma OPENCL EXTENSION cl_made_up : enable", "warning: unknown OpenCL extension"},
		{"", "int f(int x) { if (x) return 1; }", "warning: non-void function 'f'"},
		{"", "int f(int x) { if (x) return 1; else for (;;); }", ""},
		{"", "int f(int width) { return widht; }", "did you mean 'width'?"},
		{"-Werror", "#warning w", "error: w"},
		{"-w -Werror", "#warning w", ""},
	} {
		var o clc.Options
		if err := o.Parse(c.flags); err != nil {
			t.Fatal(err)
		}
		if got := logOf(c.text, o); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.flags, got, c.want)
		}
	}
	for _, flags := range []string{"-D", "-cl-std=x.1", "-bogus", `-I "open`} {
		if new(clc.Options).Parse(flags) == nil {
			t.Errorf("%s was accepted", flags)
		}
	}
}

func TestDeclarationsAreKept(t *testing.T) {
	p := compile(t, "k.cl", `#include <n.h>
// Half a turn.
#define HALF (M_PI_F * N / N)
#define BROKEN (1 +
#define NAME k
/** A mode. */
typedef enum { OFF, ON = 4 } mode;
/*
 * A body.
 */
typedef struct { float3 at; mode m; } body;
int x; // not about the kernel
// Moves bodies.
// Twice.
__attribute__((reqd_work_group_size(N, 1, 1)))
kernel void NAME(global const body *restrict bodies, write_only image2d_t out, local float (*rows)[N]) {}
`, clc.Options{Macros: true, IncludeDirs: []string{"inc"}, ReadFile: files(map[string]string{"inc/n.h": "#define N 8"})})
	k, r, e := p.Kernel("k"), p.Records[0], p.Enums[0]
	got := fmt.Sprintln(k.Doc, k.WorkGroupSize, p.Position(k.Pos), p.Included, r.Typedef, r.Doc, r.Size, e.Typedef, e.Doc, e.Values)
	for _, v := range k.Params {
		got += fmt.Sprintln(v.Name, v.Type)
	}
	for _, c := range p.Constants {
		got += fmt.Sprintf("%s %v %#x %q\n", c.Name, c.Value.Type, c.Value.Val, c.Doc)
	}
	const want = `Moves bodies.
Twice. [8 1 1] k.cl:16:13 [{inc/n.h #define N 8}] body A body. 32 mode A mode. [{OFF 0} {ON 4}]
bodies global const body *restrict
out write_only image2d_t
rows local float (*)[8]
N int 0x8 ""
HALF float 0x400921fb60000000 "Half a turn."
`
	if got != want || len(p.Warnings) > 0 {
		t.Errorf("got\n%s%s", got, p.Warnings)
	}
}

func TestStaticsHaveOneNumbering(t *testing.T) {
	p := compile(t, "k.cl", `global int a, b = 2; constant char *global s = "x";
kernel void first(global int *p) { *p = b; }
kernel void second(void) { int t[2]; t[a] = a; }`, clc.Options{})
	var seen []string
	for _, k := range p.Kernels {
		f, _ := p.Lower(k, clc.LowerOptions{})
		seen = append(seen, fmt.Sprint(f.Regions[:5]))
	}
	if seen[0] != seen[1] {
		t.Errorf("regions differ:\n%s\n%s", seen[0], seen[1])
	}
}
