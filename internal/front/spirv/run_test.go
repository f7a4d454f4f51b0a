package spirv_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	emit "github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/kernelgen"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	all       = flag.Bool("all", false, "compile all of darktable's files with clang, and build them on every device")
	kernels   = flag.Int("kernels", 40, "the number of random kernels")
	mutations = flag.Int("mutations", 300, "the number of damaged copies of each module")
)

// runChecks runs kernels that leave the line of their first failed check in
// out[0], and the number of checks in out[1].
func runChecks(t *testing.T, p *cleat.Program, text string, grid cleat.Range) {
	for _, name := range p.KernelNames() {
		out := make([]int32, 4+1024)
		if err := launch(t, p, name, grid, out); err != nil || out[1] == 0 {
			t.Errorf("%s did not run its checks: %v", name, err)
		} else if out[0] != 0 {
			t.Errorf("%s: line %d: %s", name, out[0], strings.Split(text, "\n")[out[0]-1])
		}
	}
}

// The front end's own tests cover the language.
func TestLanguage(t *testing.T) {
	for _, path := range must(filepath.Glob("../clc/testdata/run/*.cl")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := string(must(os.ReadFile(path)))
			module := compile(t, filepath.ToSlash(path), text)
			runChecks(t, load(t, open(t, "builtin"), module), text, cleat.Grid(1))
			validate(t, module)
		})
	}
}

// libraryKernel returns one of the library's own tests, which runs on libraryGrid.
func libraryKernel(path string) string {
	const prelude = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" +
		"#define CHECK(...) if (atomic_inc(out + 1), !(__VA_ARGS__)) atomic_xchg(out, __LINE__)\n" +
		"kernel void k(global int *out) { global int *memory = out + 4; const int zero = out[2], id = get_local_linear_id();\n"
	return prelude + string(must(os.ReadFile(path))) + "}"
}

var libraryGrid = cleat.Grid(10, 3).Local(5, 3).Offset(100, 200)

// The library's own tests cover what only the built-in device is sure to have.
func TestLibrary(t *testing.T) {
	for _, path := range must(filepath.Glob("../clc/lib/testdata/*.cl")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := libraryKernel(path)
			module, err := emit.Compile(&lang.Source{Name: path, Text: []byte(text)}, &lang.Options{Standard: "CL3.0"})
			if err != nil {
				t.Fatal(err)
			}
			runChecks(t, load(t, open(t, "builtin"), module), text, libraryGrid)
			validate(t, module)
		})
	}
}

func TestOnEveryDevice(t *testing.T) {
	for name, standard := range map[string]string{"portable.cl": "CL1.2", "generic.cl": "CL2.0"} {
		t.Run(name, func(t *testing.T) {
			path := "testdata/" + name
			text := string(must(os.ReadFile(path)))
			withEachCompiler(t, path, text, standard, func(t *testing.T, module []byte) {
				onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
					runChecks(t, load(t, dev, module), text, cleat.Grid(4).Local(4))
				})
			})
		})
	}
}

// agree runs a random kernel from a module and from its source.
func agree(t *testing.T, dev *cleat.Device, seed uint64, c *kernelgen.Case, module []byte) {
	got, err := c.RunFrom(t.Context(), dev, cleat.Bytes("k.spv", module), 1)
	if err == nil {
		err = c.Compare(got[0], must(c.Run(t.Context(), dev, 1))[0])
	}
	if err != nil {
		t.Errorf("seed %d: %+v", seed, err)
	}
}

func TestRandomKernels(t *testing.T) {
	dev := open(t, "builtin")
	for seed := range uint64(*kernels) {
		c := kernelgen.New(seed, kernelgen.Options{Builtin: true})
		o := &lang.Options{}
		if c.Modern {
			o.Standard = "CL2.0"
		}
		agree(t, dev, seed, c, must(emit.Compile(&lang.Source{Name: "k.cl", Text: []byte(c.Source())}, o)))
	}
}

func TestRandomKernelsFromClang(t *testing.T) {
	dev, translated := open(t, "builtin"), 0
	for seed := range uint64(*kernels / 4) {
		c := kernelgen.New(seed, kernelgen.Options{})
		for _, level := range []string{"-O0", "-O2"} {
			// LLVM's translator refuses some of what its optimiser makes.
			if module, err := clang(t, c.Source(), level, "-fno-slp-vectorize", "-cl-std=CL1.2"); err == nil {
				translated++
				agree(t, dev, seed, c, module)
			}
		}
	}
	if t.Logf("%d modules", translated); translated < *kernels/4 {
		t.Error("too few kernels became modules")
	}
}

func darktableFiles(t *testing.T) []string {
	return must(filepath.Glob(filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels/*.cl")))
}

// loadAll returns the numbers of kernels that load, and that cannot because
// the module lacks a function.
func loadAll(t *testing.T, dev *cleat.Device, module []byte) (loaded, incomplete int) {
	p := load(t, dev, module)
	defer p.Close()
	for _, name := range p.KernelNames() {
		switch _, err := p.Kernel(name); {
		case err == nil:
			loaded++
		case strings.Contains(err.Error(), "which the module does not define"):
			incomplete++
		default:
			t.Errorf("%v", err)
		}
	}
	return loaded, incomplete
}

func TestDarktableFromCleat(t *testing.T) {
	dev, total := open(t, "builtin"), 0
	for _, path := range darktableFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			module := compile(t, path, string(must(os.ReadFile(path))))
			loaded, _ := loadAll(t, dev, module)
			total += loaded
			validate(t, module)
		})
	}
	t.Logf("%d kernels load", total)
}

func TestDarktableFromClang(t *testing.T) {
	files := darktableFiles(t)
	if !*all {
		files = files[:3]
	}
	for _, level := range []string{"-O0", "-O2"} {
		var modules [][]byte
		for _, path := range files {
			if module, err := clang(t, string(must(os.ReadFile(path))), level, "-cl-std=CL1.2", "-I", filepath.Dir(path)); err == nil {
				modules = append(modules, module)
			} else if level == "-O0" {
				t.Error(err)
			}
		}
		onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
			if !*all && dev.Info().Kind != cleat.Builtin {
				t.Skip("slow without -all")
			}
			var total, left int
			for _, module := range modules {
				loaded, incomplete := loadAll(t, dev, module)
				total, left = total+loaded, left+incomplete
			}
			t.Logf("%s: %d of %d files become modules; %d kernels load, and %d call a missing function", level, len(modules), len(files), total, left)
		})
	}
}

func TestSourceWithDeadCode(t *testing.T) {
	module := compile(t, "k.cl", `struct S { int a, b; };
int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
int wide(void); extern constant int table[], one; extern constant struct Hidden hidden;
int maybe(int n) { return n ? wide() + gcd(n, 4) + table[n] + one + *(constant int *)&hidden : 40; }
struct S made(struct S);
kernel void k(global int *o) {
	*o = maybe(0) + 2;
	if (sizeof(int) == 8) *o = made((struct S){1, 2}).b;
	return;
	*o = gcd(*o, 6);
}`)
	validate(t, module)
	onEveryDevice(t, func(t *testing.T, dev *cleat.Device) {
		out := []int32{0}
		if err := launch(t, load(t, dev, module), "k", cleat.Grid(1), out); err != nil || out[0] != 42 {
			t.Errorf("got %d and %v, want 42", out[0], err)
		}
	})
}
