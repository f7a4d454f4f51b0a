package clc_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
)

// run interprets one work-item of a kernel whose parameters are all in memory.
// With checking, reads of uninitialised variables are faults.
func run(t *testing.T, p *clc.Program, k *ast.Func, checking bool, args ...[]byte) error {
	t.Helper()
	f, err := p.Lower(k, clc.LowerOptions{Uninitialised: checking})
	if err == nil {
		err = f.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
	one := [3]int64{1, 1, 1}
	l := &launch.Launch{Grid: launch.Grid{Dims: 1, Global: one, Local: one}}
	for i, r := range f.Regions {
		m := launch.Memory{Number: i, ReadOnly: r.Origin == ir.Literal || r.Space == lang.Constant}
		switch r.Origin {
		case ir.Argument:
			m.Data = args[r.Param]
		case ir.Literal, ir.Static:
			m.Data = make([]byte, r.Size)
			copy(m.Data, r.Init)
		}
		l.Regions = append(l.Regions, m)
	}
	engine := interp.New
	if checking {
		engine = interp.NewChecking
	}
	kernel, err := engine(f)
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	job, err := kernel.Start(t.Context(), l)
	if err != nil {
		t.Fatal(err)
	}
	defer job.Release()
	return job.Run(0, job.Units())
}

// runChecks runs the kernels of a program that is written with check.h.
func runChecks(t *testing.T, name, text string) {
	p := compile(t, name, text, clc.Options{ReadFile: os.ReadFile})
	for _, k := range p.Kernels {
		for _, checking := range []bool{false, true} {
			out := make([]byte, 12)
			err := run(t, p, k, checking, out)
			if line := binary.LittleEndian.Uint32(out); line != 0 {
				t.Errorf("%s:%d: %s", name, line, strings.Split(text, "\n")[line-1])
			} else if err != nil || binary.LittleEndian.Uint32(out[4:]) == 0 {
				t.Errorf("%s did not run its checks: %v", k.Name, err)
			}
		}
	}
}

func TestLanguage(t *testing.T) {
	for _, path := range glob(t, "testdata/run/*.cl") {
		t.Run(filepath.Base(path), func(t *testing.T) { runChecks(t, filepath.ToSlash(path), readFile(t, path)) })
	}
}

// TestFoldingAgreesWithRunning computes random expressions twice: as a constant
// initializer, and from operands that are known only at run time.
func TestFoldingAgreesWithRunning(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(list string) string { words := strings.Fields(list); return words[rng.IntN(len(words))] }
	const integers = "char uchar short ushort int uint long ulong"
	var text strings.Builder
	text.WriteString("#include \"testdata/run/check.h\"\n#pragma OPENCL FP_CONTRACT OFF\n")
	for i := range 1500 {
		a, b, op := pick(integers+" bool"), pick(integers), pick("+ - * / % << >> & | ^ < <= > >= == != && ||")
		x := pick("0 1 -1 127 128 255 -32768 65535 0x7fffffff 0x80000000 0x123456789abcdef1 LONG_MAX")
		y, result := pick("1 3 7 -2 9 33 65 127 -77"), pick(integers+" float double")
		switch i % 3 {
		case 1:
			a, op, result = pick("half float double"), pick("+ - * / < >= == != &&"), pick("half float double")
			b, x = pick(integers+" half float double"), pick("0 0.1 -2.5 1e-6 65504 1e10 16777217 INFINITY")
		case 2:
			a = b + pick("2 3 4 8 16")
			b, result = a, "__typeof__("+strings.NewReplacer("A", a, "@", op).Replace("(A)1 @ (A)1")+")"
		}
		unary := pick("+ - !")
		if i%3 == 2 {
			unary = pick("+ - ~")
		}
		fmt.Fprintf(&text, "constant %[1]s want%[2]d = %[3]s(%[4]s)%[5]s %[6]s (%[7]s)%[8]s; TEST(k%[2]d) {"+
			" volatile %[4]s x = (%[4]s)%[5]s; volatile %[7]s y = (%[7]s)%[8]s; %[1]s got = %[3]sx %[6]s y;",
			result, i, unary, a, x, op, b, y)
		if i%3 == 2 {
			fmt.Fprintf(&text, " SAME(got, want%d); }\n", i)
		} else {
			fmt.Fprintf(&text, " CHECK(got == want%d || got != got && want%[1]d != want%[1]d); }\n", i)
		}
	}
	runChecks(t, "random.cl", text.String())
}

func TestStructParameter(t *testing.T) {
	p := compile(t, "k.cl", `
typedef struct { uchar a[4]; } S;
int at(S s, int i) { return s.a[i]; }
void clear(uchar *p) { *p = 0; }
kernel void reads(global uchar *out, S s) { *out = s.a[*out] + at(s, 2); }
kernel void writes(global uchar *out, S s) { s.a[*out] = 7; *out = s.a[0] + s.a[2]; }
kernel void escapes(global uchar *out, S s) { clear(s.a); *out = s.a[0] + s.a[2]; }`, clc.Options{})
	for name, want := range map[string]struct{ sum, regions int }{"reads": {4, 3}, "writes": {10, 4}, "escapes": {3, 4}} {
		out := []byte{0}
		if err := run(t, p, p.Kernel(name), false, out, []byte{1, 2, 3, 4}); err != nil || int(out[0]) != want.sum {
			t.Errorf("%s gave %d, want %d (%v)", name, out[0], want.sum, err)
		}
		if f, _ := p.Lower(p.Kernel(name), clc.LowerOptions{}); len(f.Regions) != want.regions {
			t.Errorf("%s has %d regions, want %d", name, len(f.Regions), want.regions)
		}
	}
}

func TestFaultsHavePositions(t *testing.T) {
	p := compile(t, "k.cl", `#define AT(i) out[i]
kernel void beyond(global int *out) {
	AT(1) = 0;
}
kernel void unset(global int *out) {
	int x;
	*out = x;
}`, clc.Options{})
	for name, want := range map[string]int{"beyond": 3, "unset": 7} {
		err := run(t, p, p.Kernel(name), true, make([]byte, 4))
		f, _ := p.Lower(p.Kernel(name), clc.LowerOptions{})
		if fault, ok := errors.AsType[*launch.Trap](err); !ok || f.Position(fault.Pos).Line != want {
			t.Errorf("%s: got %+v, want a fault on line %d", name, err, want)
		}
	}
}
