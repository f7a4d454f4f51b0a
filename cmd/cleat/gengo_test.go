package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// goKernel returns a file of a package with one kernel, after any other declarations.
func goKernel(pkg, declarations, kernel string) []byte {
	return []byte("package " + pkg + "\nimport \"github.com/cleat-go/cleat/kern\"\n" + declarations + "\n//cleat:kernel\nfunc " + kernel + "\n")
}

const setOne = "Set(it kern.Item, x []int32) { x[0] = 1 }"

func TestGenGoFitsItsPackage(t *testing.T) {
	dir := testenv.Module(t)
	t.Chdir(dir)

	// Names that are taken, and types from elsewhere.
	write(t, "lib/kern/kern.go", []byte("package kern\ntype node struct{ N int }\ntype List []node\ntype Of[T any] [2]T\n"))
	write(t, "app/main.go", []byte("package main\ntype context int\nfunc main() { _, _ = NewMandelbrot(nil, nil); _, _ = NewOther(nil, nil) }\n"))
	write(t, "app/mandelbrot.go", goKernel("main", `import lib "example.com/user/lib/kern"`+"\ntype tile = kern.Local[lib.Of[int8]]",
		"Mandelbrot(item kern.Item, it, kern, lib int, Mandelbrot lib.List, _ tile) {}\n//cleat:kernel\nfunc mandelbrot(kern.Item, []context) {}"))
	write(t, "app/other.go", goKernel("main", "", "Close(it kern.Item) {}\n//cleat:kernel\nfunc FFT(it kern.Item) {}"))
	contains(t, generated(t, "app/mandelbrot_cleat.go", "app/mandelbrot.go", "app/other.go"),
		"(*MandelbrotKernels, error)", "Mandelbrot cleat.AnyMem, arg5 cleat.LocalMem[kern_.Of[int8]])", ") Mandelbrot_(ctx context_.Context")
	contains(t, generated(t, "app/other_cleat.go", "app/other.go"), ") Close_(", ") QueueFFT(")
	cleatRun(t, "gen", "--check", "app/other.go", "app/mandelbrot.go").ok(t)

	// Files that only some builds have.
	write(t, "p/k_test.go", goKernel("p_test", "", setOne))
	contains(t, generated(t, "p/k_cleat_test.go", "p/k_test.go"), "package p_test", "func NewKTest(")
	name := "p/only_" + strings.TrimSpace(testenv.Go(t, dir, "env", "GOARCH"))
	write(t, name+".go", append([]byte("//go:build go1.20 || never\n\n"), goKernel("p", "", setOne)...))
	contains(t, generated(t, name+"_cleat.go", name+".go"), "\n//go:build (go1.20 || never) && "+name[len("p/only_"):]+"\n")
	write(t, "p/gpu.go", append([]byte("//go:build gpu && !plan9\n\n"), goKernel("p", "", "Fast(it kern.Item, x []int32) { x[0] = one }")...))
	write(t, "p/one.go", []byte("//go:build gpu\n\npackage p\nconst one = 1\n"))
	contains(t, generated(t, "p/gpu_cleat.go", "p/gpu.go"), "\n//go:build gpu && !plan9\n")

	// Bindings in a package of their own.
	write(t, "q/k.go", goKernel("q", "type Cell struct{ n int8 }", "Set(it kern.Item, x []Cell) { x[0].n = 1 }"))
	contains(t, generated(t, "bound/k.go", "-o", "bound/k.go", "--fast-math", "q/k.go"), "package bound", "cleat.Mem[q.Cell]", "q.Set(it, x)", "cleat.FastMath()")

	// Bindings that no longer compile, and those of a source that Go has replaced.
	write(t, "r/k.cl", []byte("kernel void set(global int *x) {}"))
	generated(t, "r/k_cleat.go", "-o", "r/k_cleat.go", "r/k.cl")
	write(t, "r/k.go", goKernel("r", "", setOne))
	generated(t, "r/k_cleat.go", "r/k.go")
	write(t, "r/k.go", goKernel("r", "", "Put(it kern.Item, x []int64, n int) {}"))
	cleatRun(t, "gen", "--check", "r/k.go").fails(t, 1, "k_cleat.go is stale")
	first := generated(t, "r/k_cleat.go", "r/k.go")
	contains(t, first, "type K struct", ") Put(")

	// As a checkout on Windows has it.
	write(t, "r/k.go", []byte("\ufeff"+strings.ReplaceAll(string(must(os.ReadFile("r/k.go"))), "\n", "\r\n")))
	cleatRun(t, "gen", "--check", must(filepath.Abs("r/k.go"))).ok(t)

	testenv.Go(t, dir, "vet", "./...")
}

func TestGenGoRefuses(t *testing.T) {
	t.Chdir(testenv.Module(t))
	write(t, "k.go", goKernel("p", "func NewTaken() {}", "set(it kern.Item, x []int32) {}"))
	write(t, "k_test.go", goKernel("p", "", setOne))
	for args, want := range map[string]string{
		"-DX k.go":           "are for OpenCL C",
		"--prefix P k.go":    "--prefix is for",
		"--package q k.go":   "belong to its package, p",
		"--name Taken k.go":  "declares NewTaken already",
		"-o sub/b.go k.go":   "set is not exported",
		"-o b.go k_test.go":  "must be a _test.go file",
		"-o k_test.go k.go":  "was not written by cleat gen",
		"--check missing.go": "missing.go: ",
	} {
		cleatRun(t, append([]string{"gen"}, strings.Fields(args)...)...).fails(t, 1, want)
	}
	write(t, "bad.go", goKernel("p", "", "Bad(it kern.Item, m kern.Image[float32]) {\nm.Set(0, 0, m.At(1, 1))\n}"))
	if r := cleatRun(t, "gen", "bad.go"); r.status != 1 || !strings.Contains(r.stderr, "bad.go:6:") || !strings.Contains(r.stderr, "both read and write the image m") {
		t.Errorf("what cannot be translated: %+v", r)
	}
	if made := must(filepath.Glob("*.go")); len(made) != 3 {
		t.Errorf("the folder has %v", made)
	}
}
