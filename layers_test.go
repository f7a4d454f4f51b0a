package cleat_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

const module = "github.com/cleat-go/cleat"

// layers lists folders from the top down. A package imports only from its own
// layer and those below it.
var layers = [][]string{
	{"cmd", "examples", "bench", "algo", "cleattest", "picture", "internal/tool", "internal/test"},
	{"."},
	{"internal/pool/tiles"},
	{"internal/pool"},
	{"internal/device/opencl", "internal/device/cpu", "internal/device/host", "internal/device/gofunc"},
	{"internal/device", "internal/store/bundled", "internal/tool/tune"},
	{"cl", "amd"},
	{"internal/front", "internal/target/spirv", "internal/spv"},
	{"internal/device/cpu/interp", "internal/device/cpu/jit", "internal/device/cpu/sched", "internal/device/cpu/turns"},
	{"internal/target/native"},
	{"internal/ir/opt", "internal/ir/specialise", "internal/ir/launch", "internal/ir/builtin"},
	{"internal/ir"},
	{"internal/sys", "internal/store/cache", "bundle", "internal/test/testenv", "internal/lang"},
	{"kern"},
}

// The compiler's folders, and those that may look behind its front door at trees and
// modules. No one else makes a compiler's options or parses a source.
var (
	compiler     = []string{"internal/front", "internal/ir", "internal/target", "internal/spv"}
	mayReadTrees = []string{"internal/front", "internal/target/spirv", "internal/spv", "internal/tool/bindgen", "internal/tool/aot", "internal/test", "cmd/cleat"}
)

func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(f string) bool { return pkg == f || strings.HasPrefix(pkg, f+"/") })
}

// layerOf returns the layer of the deepest listed folder that holds pkg, or -1.
func layerOf(pkg string) int {
	layer, deepest := -1, ""
	for i, folders := range layers {
		for _, folder := range folders {
			if within(pkg, folder) && len(folder) > len(deepest) {
				layer, deepest = i, folder
			}
		}
	}
	return layer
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
	Check(t, err)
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
			case layerOf(pkg) == layerOf("internal/device/cpu") && layerOf(dep) == layerOf(pkg) && !within(dep, pkg) && !within(pkg, dep):
				t.Errorf("the back end %s imports the back end %s", pkg, dep)
			case within(pkg, "internal/device/driver") && within(dep, compiler...):
				t.Errorf("the seam imports %s, a part of the compiler", dep)
			case pkg == "cleattest" && within(dep, "internal/device/setup", "internal/device/traits", "internal/lang", "internal/sys/replace", "internal/front/golang"):
			case pkg == "bench/ingo" && dep == "internal/front/golang":
			case within(dep, "internal/front") && dep != "internal/front" && !within(pkg, mayReadTrees...):
				t.Errorf("%s imports %s, and should go through package front", pkg, dep)
			case pkg == "." && within(dep, compiler...) && dep != "internal/front":
				t.Errorf("the root imports %s, a part of the compiler", dep)
			case within(pkg, "examples", "algo", "cleattest") && within(dep, "internal"),
				within(pkg, "cmd") && within(dep, "internal/device/driver", "internal/device/opencl", "internal/device/host"):
				t.Errorf("%s imports %s, and should use the public API", pkg, dep)
			}
		}
	}
}

func TestLibraryDependencies(t *testing.T) {
	allowed := []string{module, "github.com/ebitengine/purego", "github.com/pbnjay/memory", "github.com/KimMachineGun/automemlimit", "github.com/gofrs/flock", "github.com/go-json-experiment/json", "golang.org/x/sys", "golang.org/x/arch"}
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
		if strings.HasSuffix(paths[0], ".test") && links(module) && !links(module+"/internal/test/testenv") {
			t.Errorf("%s can open a device, so it must import internal/test/testenv, which turns the cache off", paths[0])
		}
	}
}
