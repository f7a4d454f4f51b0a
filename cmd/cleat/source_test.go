package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var (
	goKernels = filepath.FromSlash("testdata/gokernels/kernels.go")
	goHelper  = filepath.FromSlash("testdata/gokernels/add_one.go")
	goRefused = filepath.FromSlash("testdata/gokernels/refused.go")
)

func TestCheckGo(t *testing.T) {
	if r := cleatRun(t, "check", goKernels, goHelper); r != (result{}) {
		t.Errorf("got %+v", r)
	}
	for _, command := range []string{"check", "run", "tune", "disasm", "build"} {
		if r := cleatRun(t, command, goRefused); r.status != 1 || !strings.HasPrefix(r.stderr, goRefused+":7:2: error: ") {
			t.Errorf("%s gave %+v", command, r)
		}
	}
}

func TestFlagsThatGoLacks(t *testing.T) {
	for _, command := range []string{"check", "run", "bench", "tune", "disasm", "build"} {
		cleatRun(t, command, goHelper, "-D", "N=1").fails(t, 2, "use a constant")
		cleatRun(t, command, goHelper, "-I", ".").fails(t, 2, "import the package")
		cleatRun(t, command, goHelper, "--std", "2.0").fails(t, 2, "go.mod")
	}
	cleatRun(t, "tune", goHelper, "--try", "N=1,2").fails(t, 2, "--try is for macros")
	cleatRun(t, "run", goHelper, "--lenient", "-d", "builtin").fails(t, 2, "always panics")
	cleatRun(t, "disasm", goHelper, "--lenient", "--simd", "avx2").fails(t, 2, "always panics")
	cleatRun(t, "run", goHelper, "-d", "go").fails(t, 1, "the go device only calls Go functions")
	contains(t, cleatRun(t, "build", goHelper, "-d", "go", "-o", filepath.Join(t.TempDir(), "k.cleat")).stderr, "the go device takes no binary")
}

// TestRunGo wants the same of a Go file as of all that is built from it.
func TestRunGo(t *testing.T) {
	dir := t.TempDir()
	bundle, module := filepath.Join(dir, "k.cleat"), filepath.Join(dir, "k.spv")
	cleatRun(t, "build", goKernels, "-o", bundle).ok(t)
	cleatRun(t, "build", goKernels, "-o", module).ok(t)
	for _, file := range []string{goKernels, bundle, module} {
		t.Run(filepath.Ext(file), func(t *testing.T) {
			t.Parallel()
			run := func(line string) result {
				return cleatRun(t, append([]string{"run", file, "-d", "builtin"}, strings.Fields(line)...)...)
			}
			for line, want := range map[string]string{
				"Saxpy a=2 x=1,2,3,4:2x2 y=1,1,1,1 -o y=-:2x2":            "3 5 7 9",
				"Sum tile=2 x=1,2,3,4:2x2 --grid 4 --local 2 -o sums=-:2": "3 7",
				"Count in=1,1,0,1 -o bins=-:2":                            "1 3",
				"Rows out=-:3x2 width=out.width":                          "0 0 0 1 1 1",
				"Swap in=1,2,3,4,5,6,7,8 out=-":                           "3 2 1 7 6 5",
				"Größe o=true,4,0.5 turn=1i größe=1+2i,3 keep=false,true h=0 -o größe=- --grid größe.len": "0 1 3 0",
			} {
				if got := strings.Join(strings.Fields(run(line).ok(t)), " "); got != want {
					t.Errorf("%s gave %s, want %s", line, got, want)
				}
			}
			picture := filepath.Join(t.TempDir(), "painted.npy")
			cleatRun(t, "run", file, "-d", "builtin", "Paint", "out="+picture+":2x1:u32").ok(t)
			contains(t, cleatRun(t, "run", file, "-d", "builtin", "Between", "s=linear", "in="+picture, "out=-:1").ok(t), "0.5\n")
			run("Saxpy").fails(t, 2, "needs a value for a (float32), x ([]float32), y ([]float32)\n")
			run("Saxpy a=2 x=1,2,3,4 y=zeros -o y=- --grid 2x2").fails(t, 2, "the same work 2 times")
			run("Sum tile=2 x=1,2,3,4 -o sums=-:2 --grid 2x2").fails(t, 2, "the same work 2 times")
			run("Sum tile=2 x=1,2,3,4 -o sums=-:2").fails(t, 2, "use --grid 4")
			run("Rows out=-:3x2 width=3 --grid 6").fails(t, 2, "asks for its id in dimension 1")
			run("Count in=1,256 -o bins=-:2").fails(t, 2, "uint8 cannot represent 256")
			run("Pick x=1,2 out=- at=2").fails(t, 1, "add_one.go:14", "index out of range [2] with length 2")
		})
	}
	contains(t, cleatRun(t, "inspect", bundle).ok(t), "kernels.go\n", "kernel Größe(", "kernel Sum(tile kern.Local[float32], x []float32, sums []float32)\n")
	contains(t, cleatRun(t, "inspect", module).ok(t), "kernel Saxpy(a float32, x []float32, y []float32)\n")
	cleatRun(t, "disasm", module, "Sum").ok(t)
	for _, file := range []string{bundle, module} {
		contains(t, cleatRun(t, "disasm", file, "Sum", "-d", "builtin", "--simd", "avx2").ok(t), "Sum: avx2", "grid of 1048576\n", "; kernels.go:20\n")
	}
	contains(t, cleatRun(t, "disasm", module, "Saxpy", "-d", "builtin", "--simd", "avx2").ok(t), "; <cleat>:")
	cleatRun(t, "disasm", module, "sum").fails(t, 1, "the kernels are", " Sum")
}

func TestRunKnowsGoTypes(t *testing.T) {
	run := func(more ...string) result {
		return cleatRun(t, append([]string{"run", goKernels, "-d", "builtin", "Größe", "turn=1,0", "größe=0i", "-o", "größe=-"}, more...)...)
	}
	contains(t, run("o=false,0,0", "keep=true,", "h=1.5").ok(t), "0 1.5")
	run("o=2,0,0", "keep=true,", "h=0").fails(t, 1, "o (Options)", "a bool is 0 or 1")
	run("o=0,0.5,0", "keep=true,", "h=0").fails(t, 2, "int cannot represent 0.5")
	run("o=0,0", "keep=true,", "h=0").fails(t, 2, "needs 3 numbers")
	run("o=0,0,0", "keep=2,", "h=0").fails(t, 1, "keep ([]bool)", "a bool is 0 or 1")
	cleatRun(t, "run", goKernels, "-d", "builtin", "Pick", "x=1,2", "out=-", "at=2").fails(t, 1, goHelper+":14")
}

func TestGoFilesAreNotReplaced(t *testing.T) {
	// The package is a copy, and lies in this module so that it finds kern.
	dir := must(os.MkdirTemp("testdata", "copy"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	kernel, other := filepath.Join(dir, "add_one.go"), filepath.Join(dir, "other.go")
	write(t, kernel, must(os.ReadFile(goHelper)))
	write(t, other, []byte("package gokernels\n"))
	for _, file := range []string{kernel, other} {
		cleatRun(t, "run", kernel, "-d", "builtin", "x=1,2", "n=1", "-o", "y="+file+":raw").fails(t, 2, "is also a Go file")
		cleatRun(t, "build", kernel, "-o", file).fails(t, 2, "is also a Go file")
		cleatRun(t, "gen", kernel, "-o", file).fails(t, 1, "was not written by cleat gen")
	}
}

func TestBenchAndTuneGo(t *testing.T) {
	// The sum of (i+1) * (i+1) for 64 elements.
	contains(t, cleatProcess(t, nil, "bench", goHelper, "-d", "builtin").ok(t), "add_one ", " 89440\n")
	r := cleatProcess(t, []string{"CLEAT_CACHE=off"}, "tune", goKernels, "Saxpy", "-d", "builtin", "a=2", "x=zeros:64", "y=zeros:64", "--grid", "64", "--local", "32")
	contains(t, r.ok(t), "--local 32")
}

func TestDisasmGo(t *testing.T) {
	listing := cleatRun(t, "disasm", goKernels, "Pick", "--simd", "avx2", "--arg", "at=1").ok(t)
	contains(t, listing, "Pick: avx2", "; "+goHelper+":14  return x[i]\n")
	if strings.Contains(listing, "g_") || strings.Contains(listing, "cleat_go") {
		t.Errorf("the listing has names that are not Go's:\n%s", listing)
	}
	cleatRun(t, "disasm", goKernels, "Pick", "--simd", "avx2", "--arg", "len_x=1").fails(t, 2, `"len_x"`)
}
