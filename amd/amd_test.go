package amd_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, w := range words {
		if err == nil || !strings.Contains(err.Error(), w) {
			t.Errorf("got %v, want %q", err, w)
		}
	}
}

// compiler loads the comgr that a user would get. CLEAT_COMGR_LIBRARY picks another.
func compiler(t *testing.T) *amd.Compiler {
	c, err := amd.Load()
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	return c
}

func compile(t *testing.T, target string, input []byte, from, to amd.Stage, options ...string) []byte {
	t.Helper()
	out, log, err := compiler(t).Compile(target, input, from, to, options...)
	if err != nil {
		t.Fatalf("%v to %v: %v\n%s", from, to, err, log)
	}
	return out
}

func sample() []byte { return must(os.ReadFile("testdata/sample.cl")) }

func TestMissingLibrary(t *testing.T) {
	if !dynlib.Supported {
		t.Skip(dynlib.ErrUnsupported)
	}
	t.Setenv("CLEAT_COMGR_LIBRARY", filepath.Join(t.TempDir(), "libgone.so"))
	_, err := amd.Load()
	refused(t, err, "libgone.so", "libamd-comgr2", "rocm-comgr", "CLEAT_COMGR_LIBRARY")
	_, err = amd.Load("libnot-one.so", "libnot-two.so")
	refused(t, err, "libnot-one.so", "libnot-two.so")
	if _, linux := os.Stat("/proc/self"); linux == nil {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
		_, err = amd.Load("libc.so.6")
		refused(t, err, "libc.so.6: ")
	}
}

func TestTargets(t *testing.T) {
	c := compiler(t)
	list := must(c.Targets())
	i := slices.IndexFunc(list, func(t amd.Target) bool { return t.Name == "gfx90a" })
	if i < 0 || !slices.Equal(list[i].Features, []string{"sramecc", "xnack"}) || list[i].Properties["LocalMemorySize"] != "65536" {
		t.Fatalf("got %v", list)
	}
	for target, want := range map[string]string{
		"gfx9999": "gfx1030, gfx1031", "": "gfx803", "gfx1030:xnack+": "features of gfx1030",
		"gfx90a:xnack": `"sramecc" "xnack"`, "gfx90a:xnack+:xnack-": "once",
	} {
		_, _, err := c.Compile(target, sample(), amd.Source, amd.Executable)
		refused(t, err, "unknown target", want)
	}
	o := must(amd.Parse(compile(t, "gfx90a:xnack-:sramecc+", sample(), amd.Source, amd.Executable)))
	if o.Target != "gfx90a:sramecc+:xnack-" {
		t.Errorf("the target is %s", o.Target)
	}
}

// TestEveryPairOfStages reaches the same code by every route.
func TestEveryPairOfStages(t *testing.T) {
	const target = "gfx1030"
	want := must(amd.Parse(compile(t, target, sample(), amd.Source, amd.Executable)))
	forms := map[amd.Stage][]byte{amd.Source: sample()}
	for from := amd.Source; from < amd.Executable; from++ {
		for to := from + 1; to <= amd.Executable; to++ {
			forms[to] = compile(t, target, forms[from], from, to)
			switch out := forms[to]; to {
			case amd.Bitcode, amd.Assembly:
				if mark := map[amd.Stage]string{amd.Bitcode: "BC\xc0\xde", amd.Assembly: "s_endpgm"}[to]; !bytes.Contains(out, []byte(mark)) {
					t.Errorf("%v to %v lacks %q", from, to, mark)
				}
			default:
				got := must(amd.Parse(out))
				if !reflect.DeepEqual(got.Kernels, want.Kernels) || !bytes.Equal(must(got.Symbol("scale")), must(want.Symbol("scale"))) {
					t.Errorf("%v to %v gives %+v, want %+v", from, to, got.Kernels, want.Kernels)
				}
			}
		}
	}
	_, _, err := compiler(t).Compile(target, sample(), amd.Object, amd.Bitcode)
	refused(t, err, "from object to bitcode")
}

func TestLogAndOptions(t *testing.T) {
	c := compiler(t)
	const text = "\xef\xbb\xbf#warning caf\xe9\r\nkernel void NAME(global int *x) { *x = VALUE; }"
	_, log, err := c.Compile("gfx900", []byte(text), amd.Source, amd.Executable)
	refused(t, err, "source.cl:2:", "VALUE")
	if !errors.Is(err, amd.ErrCompile) || !strings.Contains(log, "source.cl:1:2: warning") {
		t.Errorf("got %v and the log %s", err, log)
	}
	out, log, err := c.Compile("gfx1030", []byte(text), amd.Source, amd.Executable, "-DNAME=named", "-DVALUE=sizeof(\"a 'b\")", "-mwavefrontsize64")
	if k := must(amd.Parse(must(out, err))).Kernels[0]; k.Name != "named" || k.WavefrontSize != 64 || strings.Count(log, "warning:") != 1 {
		t.Errorf("got %+v and the log %s", k, log)
	}
	for _, version := range []string{"1.1", "1.2", "2.0", "3.0"} {
		text := fmt.Sprintf("kernel void k(global float *x) { x[get_global_id(0)] = sin(*x); }\n"+
			"typedef char version[__OPENCL_C_VERSION__ == %c%c0 ? 1 : -1];", version[0], version[2])
		compile(t, "gfx900", []byte(text), amd.Source, amd.Executable, "-cl-std=CL"+version, "-cl-fast-relaxed-math", "-cl-denorms-are-zero")
	}
	_, _, err = c.Compile("gfx900", sample(), amd.Source, amd.Executable, "--no-such-option")
	refused(t, err, "no-such-option")
	_, _, err = c.Compile("gfx900", []byte("void gone(void); kernel void k(void) { gone(); }"), amd.Source, amd.Executable)
	refused(t, err, "gone")
	for from := amd.Bitcode; from < amd.Executable; from++ {
		for _, input := range []string{"", "neither this nor that"} {
			if out, _, err := c.Compile("gfx900", []byte(input), from, amd.Executable); err == nil {
				t.Errorf("%v %q gave %d bytes", from, input, len(out))
			}
		}
	}
}

func TestReproducibleFromManyGoroutines(t *testing.T) {
	c := compiler(t)
	var outs [3][]byte
	var group sync.WaitGroup
	for i := range outs {
		group.Go(func() { outs[i], _, _ = c.Compile("gfx900", sample(), amd.Source, amd.Executable) })
	}
	group.Wait()
	if len(outs[0]) == 0 || !bytes.Equal(outs[0], outs[1]) || !bytes.Equal(outs[0], outs[2]) {
		t.Error("the results differ")
	}
}

// TestBesideDrivers fails by ending the process, if comgr and a driver share an LLVM.
func TestBesideDrivers(t *testing.T) {
	before := compile(t, "gfx900", sample(), amd.Source, amd.Executable)
	if err := cl.Load(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	for i := range 100 {
		t.Setenv(fmt.Sprint("CLEAT_TEST_", i), "moves the environment")
	}
	if !bytes.Equal(before, compile(t, "gfx900", sample(), amd.Source, amd.Executable)) {
		t.Error("the results differ")
	}
}

func TestGoStillHandlesFaults(t *testing.T) {
	compile(t, "gfx900", sample(), amd.Source, amd.Executable)
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	_ = *must((*int)(nil), nil)
}

// TestAgainstLLVM checks the benchmark's kernels with LLVM's own tools.
func TestAgainstLLVM(t *testing.T) {
	files := append(must(filepath.Glob("../bench/kernels/*.cl")), "testdata/sample.cl")
	for _, target := range generations {
		t.Run(target, func(t *testing.T) {
			for _, file := range files {
				compareWithLLVM(t, target, file)
			}
		})
	}
}

// generations are GCN, CDNA and RDNA.
var generations = []string{"gfx803", "gfx90a", "gfx1030"}

var (
	keyLine         = regexp.MustCompile(`(?m)^  (  |- )(\.\w+): +(\S+)$`)
	instructionLine = regexp.MustCompile(`(?m)^\t(.*?) *// ([0-9A-F]+):`)
)

func compareWithLLVM(t *testing.T, target, file string) (kernels, instructions int) {
	readobj, objdump := testenv.Tool(t, "llvm-readobj-15"), testenv.Tool(t, "llvm-objdump-15")
	code := compile(t, target, must(os.ReadFile(file)), amd.Source, amd.Executable, "-I"+must(filepath.Abs(filepath.Dir(file))))
	o, path := must(amd.Parse(code)), filepath.Join(t.TempDir(), "code.hsaco")
	os.WriteFile(path, code, 0o666)

	got, want := map[string][]string{}, map[string][]string{}
	for _, m := range keyLine.FindAllStringSubmatch(string(must(exec.Command(readobj, "--notes", path).Output())), -1) {
		want[m[2]] = append(want[m[2]], m[3])
	}
	for _, k := range o.Kernels {
		for key, value := range map[string]any{
			".name": k.Name, ".sgpr_count": k.ScalarRegisters, ".vgpr_count": k.VectorRegisters, ".sgpr_spill_count": k.ScalarSpills,
			".vgpr_spill_count": k.VectorSpills, ".group_segment_fixed_size": k.LocalMemory, ".wavefront_size": k.WavefrontSize,
			".private_segment_fixed_size": k.ScratchMemory, ".max_flat_workgroup_size": k.MaxGroupSize,
		} {
			got[key] = append(got[key], fmt.Sprint(value))
		}
	}
	for key := range got {
		if !slices.Equal(got[key], want[key]) {
			t.Errorf("%s: %s is %v, want %v", file, key, got[key], want[key])
		}
	}
	if len(o.Kernels) != len(want[".name"]) || o.Target != target {
		t.Errorf("%s: %d kernels for %s, want %v", file, len(o.Kernels), o.Target, want[".name"])
	}

	texts := map[string]string{}
	for _, m := range instructionLine.FindAllStringSubmatch(string(must(exec.Command(objdump, "-dz", "--mcpu="+target, path).Output())), -1) {
		texts[m[2]] = m[1]
	}
	for _, k := range o.Kernels {
		var joined []byte
		for _, in := range must(compiler(t).Disassemble(o, k.Name)) {
			if want := texts[fmt.Sprintf("%012X", in.Address)]; in.Text != want {
				t.Fatalf("%s: at %#x is %q, want %q", file, in.Address, in.Text, want)
			}
			joined, instructions = append(joined, in.Code...), instructions+1
		}
		if len(joined) == 0 || !bytes.Equal(joined, must(o.Symbol(k.Name))) {
			t.Errorf("%s: the instructions of %s are not its bytes", file, k.Name)
		}
	}
	return len(o.Kernels), instructions
}
