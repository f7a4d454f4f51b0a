package cleat_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/testenv"
)

const module = "github.com/cleat-go/cleat"

// layers lists folders from the top down. A package imports only from its own
// layer and those below it.
var layers = [][]string{
	{"cmd", "examples", "bench", "algo", "cleattest", "internal/bindgen", "internal/manual", "internal/piglit", "internal/faulty", "internal/kernelgen", "internal/aot", "internal/kerneltest", "internal/benchcase"},
	{"."},
	{"internal/opencl", "internal/cpu", "internal/host"},
	{"internal/driver", "internal/bundled"},
	{"cl", "amd"},
	{"internal/clc", "internal/spirv"},
	{"internal/interp", "internal/jit", "internal/x86", "internal/arm64", "internal/sched"},
	{"internal/opt", "internal/spmd", "internal/legal", "internal/isel", "internal/regalloc", "internal/launch", "internal/mathgen", "internal/texel", "internal/printf"},
	{"internal/ir"},
	{"internal/dynlib", "internal/clock", "internal/cache", "internal/trace", "bundle", "internal/testenv", "internal/testhook"},
}

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(f string) bool { return pkg == f || strings.HasPrefix(pkg, f+"/") })
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(folders []string) bool { return within(pkg, folders...) })
}

// folderOf returns where a package of this module lives.
func folderOf(path string) (string, bool) {
	if path == module {
		return ".", true
	}
	return strings.CutPrefix(path, module+"/")
}

func goList(t *testing.T, args ...string) string {
	out, err := exec.Command(testenv.Tool(t, "go"), append([]string{"list"}, args...)...).Output()
	check(t, err)
	return string(out)
}

func TestImportsPointDown(t *testing.T) {
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		pkg, _ := folderOf(paths[0])
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer: add it to the table in layers_test.go", pkg)
			continue
		}
		for _, path := range paths[1:] {
			dep, ours := folderOf(path)
			switch {
			case !ours || layerOf(dep) < 0:
			case layerOf(dep) < layerOf(pkg):
				t.Errorf("%s imports %s, which is above it", pkg, dep)
			case layerOf(pkg) == layerOf("internal/cpu") && layerOf(dep) == layerOf(pkg) && !within(dep, pkg) && !within(pkg, dep):
				t.Errorf("the back end %s imports the back end %s", pkg, dep)
			case pkg == "cleattest" && dep == "internal/testhook":
			case within(pkg, "examples", "algo", "cleattest") && within(dep, "internal"),
				within(pkg, "cmd") && within(dep, "internal/driver", "internal/opencl", "internal/host"):
				t.Errorf("%s imports %s, and should use the public API", pkg, dep)
			}
		}
	}
}

func TestLibraryDependencies(t *testing.T) {
	allowed := []string{module, "github.com/ebitengine/purego", "github.com/pbnjay/memory", "golang.org/x/sys", "golang.org/x/arch", "github.com/google/renameio/v2"}
	for path := range strings.FieldsSeq(goList(t, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".")) {
		if !slices.Contains(allowed, path) {
			t.Errorf("importing cleat links %s", path)
		}
	}
}

func TestTestsKeepOutOfTheUsersCache(t *testing.T) {
	for line := range strings.Lines(goList(t, "-test", "-f", `{{.ImportPath}}|{{join .Deps "|"}}`, "./...")) {
		paths := strings.Split(strings.TrimSpace(line), "|")
		links := func(pkg string) bool {
			return slices.ContainsFunc(paths, func(p string) bool { return p == pkg || strings.HasPrefix(p, pkg+" [") })
		}
		if strings.HasSuffix(paths[0], ".test") && links(module) && !links(module+"/internal/testenv") {
			t.Errorf("%s can open a device, so it must import internal/testenv, which turns the cache off", paths[0])
		}
	}
}
