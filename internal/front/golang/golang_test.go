package golang

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// What kernels compute is tested in packages gokernels and gogen.

func TestRefusals(t *testing.T) {
	testenv.Tool(t, "go")
	_, err := Translate(t.Context(), "testdata/refused/refused.go")
	refused, ok := errors.AsType[*lang.BuildError](err)
	if !ok {
		t.Fatalf("the error is %v", err)
	}
	wanted := map[lang.Position]string{}
	for _, file := range []string{"refused.go", "helpers/helpers.go"} {
		for i, line := range strings.Split(string(Must(os.ReadFile("testdata/refused/"+file))), "\n") {
			if _, words, ok := strings.Cut(line, "// want "); ok {
				wanted[lang.Position{File: file, Line: i + 1}] = strings.TrimSpace(words)
			}
		}
	}
	found := map[lang.Position]bool{}
	for _, d := range refused.Diagnostics {
		d.Pos.Column = 0
		switch words, ok := wanted[d.Pos]; {
		case d.Severity != "error":
		case !ok:
			t.Errorf("%v is refused: %s", d.Pos, d.Message)
		case strings.Contains(d.Message, words):
			found[d.Pos] = true
		}
	}
	for pos, words := range wanted {
		if !found[pos] {
			t.Errorf("%v is not refused with %q", pos, words)
		}
	}
	for _, chain := range []string{"note: helpers.Count is reached from here, in middle\n", "note: middle is reached from here, in Features\n"} {
		if !strings.Contains(refused.Log, chain) {
			t.Errorf("the log lacks %q", chain)
		}
	}
}

// translate translates declarations that may use math and kern, as a file of that name.
func translate(t *testing.T, dir, name, declarations string) (*Translation, error) {
	file := filepath.Join(dir, name)
	testenv.WriteFile(t, file, "package p\nimport (\"math\"; \"github.com/cleat-go/cleat/kern\")\nvar _ = math.Pi\n"+declarations)
	defer os.Remove(file)
	return Translate(t.Context(), file)
}

// kernelText returns the C of the last kernel.
func kernelText(out *Translation) string {
	return out.Text[strings.LastIndex(out.Text, "kernel void"):]
}

func TestText(t *testing.T) {
	dir := testenv.Module(t)
	for _, c := range []struct{ name, body, has, lacks string }{
		{"floats need no double", `
			x[0] = float32(math.Sqrt(float64(x[1]))) + float32(math.Pow(math.Abs(float64(x[2])), 2.2)) + float32(math.Inf(1))
			if d := float64(x[0]); math.IsNaN(d) || d > 0.5 { y[0] = int(math.Floor(-d)) }
			x[1] = float32(math.Exp(-float64(uint8(y[0])))) * half[float32]()`, "pow(", "double"},
		{"doubles stay doubles", `x[0] = float32(1 / math.Sqrt(float64(x[1])))`, "go_sqrt_double", "go_sqrt_float"},
		{"a product is fused", `x[0] -= x[1] * x[2]`, "fma(-", ""},
		{"a conversion stops that", `x[0] -= float32(x[1] * x[2])`, "", "fma"},
		{"what is only read is const", `s := y[1:]; p := &s[0]; x[0] = float32(*p)`, "global float *g_x, long len_x, global const long *g_y", ""},
		{"a write through a pointer is not", `var p *int; for i := range y { p = &y[i] }; *p = 1`, "global const float *g_x, long len_x, global long *g_y", ""},
		{"a range needs no check", `for i := range x { x[i] = 0 }`, "", "GO_INDEX"},
		{"a loop has a copy without checks", `for i, n := 0, y[0]; i < n; i++ { for j := range 4 { x[i*4+j] = 0 } }`, "if (proved_", ""},
		{"equal products cancel", `x[0] = x[1]*x[2] - x[2]*x[1]`, "", "fma"},
		{"but not within a longer sum", `x[0] = x[1]*x[1] - x[2]*x[2] + x[3]`, "fma(", ""},
		{"unless they are converted", `x[0] = float32(x[1]*x[1]-x[2]*x[2]) + x[3]`, "", "fma"},
		{"barriers that all reach stay", `
			if it.Group(0) >= y[it.Group(0)] { return }
			for n := len(x); n > 0; n /= 2 { if it.Local(0) < n { x[n] = 1; continue }; x[0] = 2 }
			for n := len(x); n > 0; n /= 2 { it.Barrier(); if it.Local(0) >= n { continue }; x[n] = 1 }`, "GO_ON_POCL(GO_BARRIER_AT(1), GO_WAIT)", " GO_BARRIER_AT"},
		{"others meet on every driver", `if it.Local(0) < y[0] { it.Barrier() }`, " GO_BARRIER_AT(1)", "GO_ON_POCL"},
		{"a loop that halves its counter ends by itself", `for n := y[0]; n >= 1; n >>= 1 { it.Barrier(); x[n] = 1 }`, "GO_WAIT", "GO_LOOP_BARRIER"},
		{"unless its body changes that", `for n := y[0]; n > 0; n /= 2 { it.Barrier(); x[n] = 1; n += 9 }`, "GO_LOOP_BARRIER", ""},
		{"or 0 does not end it", `for n := y[0]; n >= 0; n /= 2 { it.Barrier(); x[n] = 1 }`, "GO_LOOP_BARRIER", ""},
		{"one branch settles a line's checks", `x[0] = x[y[0]]`, "GO_SETTLE(go_ok0 & go_ok1 & go_ok2,", "GO_SETTLE(go_ok0,"},
		{"a proved index is an int", `for i := range y[0] { x[min(i+1, 7)] = 0 }`, "min(((int)i_", ""},
		{"a counter needs no fence", `kern.AtomicAdd(&x[0], 1)`, "", "go_fence"},
		{"a ticket does", `x[1] = kern.AtomicAdd(&x[0], 1)`, "go_fence", ""},
	} {
		out, err := translate(t, dir, "k.go", "func half[T ~float32]() T { return T(0.1) * 5 }\n//cleat:kernel\nfunc K(it kern.Item, x []float32, y []int) {\n"+c.body+"\n}")
		if err != nil {
			t.Fatalf("%s: %+v", c.name, err)
		}
		if text := kernelText(out); !strings.Contains(text, c.has) || c.lacks != "" && strings.Contains(text, c.lacks) {
			t.Errorf("%s: the text must have %q and not %q:\n%s", c.name, c.has, c.lacks, text)
		}
	}
}

// Names that mean something in C, or that it cannot spell, are only names.
func TestNames(t *testing.T) {
	const file = "añ b (1).go"
	out, err := translate(t, testenv.Module(t), file, `
type float struct{ int, global, größe float32; _ [0]int64 }
//cleat:kernel
func kernel(_ kern.Item, half []float, _ int, arg2 bool, M_PI, fault uint8) {
	var local, ñ string
	if arg2 { ñ = ñ[:0] }
	for range local { goto do }
	half[M_PI].größe = half[fault].int
do:
	if local == ñ { panic("*/ \\\n#error") }
}`)
	if err != nil {
		t.Fatalf("%+v", err)
	}
	checked, err := front.Check(&lang.Source{Name: "k.cl", Text: []byte(out.Text)}, &lang.Options{Standard: "CL1.2", DriverFlags: []string{"-pedantic-errors", "-Werror"}})
	if err != nil {
		t.Fatalf("%+v", err)
	}
	f := Must(checked.Lower(checked.KernelNames()[0], front.LowerOptions{}))
	var files []string
	for v := range f.Values() {
		files = append(files, f.Position(v.Pos).File)
	}
	if !slices.Contains(files, file) {
		t.Errorf("the kernel's lines are in %q", slices.Compact(files))
	}
}

// Each function calls the next twice, so the kernel would have 2^60 statements.
func TestSizeLimit(t *testing.T) {
	var b strings.Builder
	for i := range 60 {
		fmt.Fprintf(&b, "func f%d() { f%d(); f%[2]d() }\n", i, i+1)
	}
	_, err := translate(t, testenv.Module(t), "k.go", b.String()+"func f60() {}\n//cleat:kernel\nfunc K(kern.Item) { f0() }")
	Refused(t, err, "k.go:", "over 200000 statements")
}
