package irtext_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/x86"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// contents lists what the printer might lose without the text showing it.
func contents(f *ir.Func) (list []uint64) {
	for v := range f.Values() {
		for _, x := range append([]*ir.Value{v}, v.Args...) {
			list = append(list, uint64(x.Op), uint64(x.Type), uint64(x.Flags), uint64(x.Promise), x.Aux)
		}
	}
	return list
}

// Real kernels read back as they were printed, from lowering to vector form.
func TestRoundTrip(t *testing.T) {
	steps := map[string]int{}
	check := func(step string, f *ir.Func) {
		if step != "lower" && step != "slots" && step != "legalise" {
			return
		}
		steps[step]++
		text := irtext.Format(f)
		g, err := irtext.Parse(text)
		if err != nil || irtext.Format(g) != text || !slices.Equal(contents(g), contents(f)) {
			t.Errorf("%s changes, after %s (%v)", f.Name, step, err)
		}
	}
	for _, path := range Must(filepath.Glob("../../../bench/kernels/*.cl")) {
		program := Must(clc.Compile(path, string(Must(os.ReadFile(path))), clc.Options{}))
		check("lower", Must(program.Lower(program.Kernels[0], clc.LowerOptions{KeepMath: true})))
		f := Must(program.Lower(program.Kernels[0], clc.LowerOptions{}))
		check("lower", f)
		preview := cpu.Preview{Compiler: jit.Compiler{Target: x86.AVX512, After: check}, Global: []int{1024, 1024}}
		Check(t, Second(preview.Compile(f)))
	}
	if len(steps) != 3 {
		t.Errorf("only these steps were seen: %v", steps)
	}
}

func TestConstants(t *testing.T) {
	f := ir.NewFunc("k")
	f.AddRegion(ir.Region{Name: `a "b" // c`, Space: lang.Constant, Origin: ir.Literal, Size: 3, Init: []byte{0, 255}, Pinned: true})
	b := ir.NewBuilder(f)
	for _, x := range []*ir.Value{
		f.Const(ir.F32, 0xffc00001), f.Const(ir.F32, 1<<31), f.Const(ir.F32, 1), f.Const(ir.F64, 0xfff<<52), b.Float(ir.F32, 0.1),
		f.Const(ir.I64, 1<<63), f.Const(ir.Bool.Vector(), 1), f.Ramp(ir.I32.Vector(), -4), f.Undef(ir.F64), f.Field(ir.I32, 16, 31), f.Frame(),
	} {
		b.Emit(ir.OpKeep, ir.Void, 0, x)
	}
	if g := irtext.Read(t, f.Listing()); g.Listing() != f.Listing() || !slices.Equal(contents(g), contents(f)) {
		t.Errorf("got\n%v\nwant\n%v", g.Listing(), f.Listing())
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "no block",
		"return":                         "line 1",
		"a:\n x:i32 = frob":              `"frob" is no ir.Op`,
		"a:\n x:i31 = arg.0":             `"i31" is no ir.Type`,
		"a:\n x:i32 = abs y":             "no value y",
		"a:\n jump b":                    "no block b",
		"a:\na:":                         "twice",
		"a:\n x:i32 = add 1:i32 1.5:i32": "no integer",
		"a:\n x:i32 = add 1:i32 1:i64":   "wrong types",
		`region 2: global argument "a"`:  "its number",
	} {
		Refused(t, Second(irtext.Parse(text)), want)
	}
}
