//go:build linux

package acl

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func second[T any](_ T, err error) error { return err }

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func text[T string | []byte](t *testing.T, got T, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func fixture(t *testing.T, flags ...string) string {
	if !dynlib.Supported {
		t.Skip(dynlib.ErrUnsupported)
	}
	path := filepath.Join(t.TempDir(), "libamdoclcl64.so")
	flags = append(flags, "-shared", "-fPIC", "-Wl,--version-script=testdata/versions.map", "-o", path, "testdata/acl.c")
	if out, err := exec.Command(testenv.Tool(t, "cc"), flags...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// start loads the fixture, and checks at the end that nothing is left.
func start(t *testing.T) (*Compiler, *Binary) {
	is(t, Load(fixture(t)), nil)
	cl := must(CompilerInit(&CompilerOptions{ShaderCompiler: "libsc.so"}))
	b := must(BinaryInit(must(GetTargetInfo("amdil64", "Tahiti")), BinaryOptions{KernelArgAlign: 16}))
	t.Cleanup(func() { is(t, errors.Join(BinaryFini(b), CompilerFini(cl), Unload()), nil) })
	return cl, b
}

func TestLoadAndUnload(t *testing.T) {
	good, later := fixture(t), fixture(t, "-DONLY_NEW")
	is(t, second(CompilerInit(nil)), ErrNotLoaded)
	if err := Load(later); IsLoaded() || !strings.Contains(fmt.Sprint(err), "no aclGetTargetInfo@ACL_0.8") {
		t.Fatalf("got %v", err)
	}
	for range 2 {
		is(t, Load("libgone.so", later, good), nil)
		cl := must(CompilerInit(nil))
		if Unload() == nil || !IsLoaded() {
			t.Fatal("it was unloaded under a compiler")
		}
		is(t, CompilerFini(cl), nil)
		is(t, CompilerFini(cl), errCompiler)
		is(t, errors.Join(Unload(), Unload()), nil)
		if IsLoaded() || strings.Contains(string(must(os.ReadFile("/proc/self/maps"))), good) {
			t.Fatal("it is still loaded")
		}
	}
}

func TestDefaultNames(t *testing.T) {
	if os.Getenv("ACL_TEST_CHILD") != "" {
		is(t, Load(), nil)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^TestDefaultNames$")
	cmd.Env = append(os.Environ(), "ACL_TEST_CHILD=1", "LD_LIBRARY_PATH="+filepath.Dir(fixture(t)))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	defer Unload()
	if err := Load(); err != nil {
		rest := err.Error()
		for _, name := range []string{"libamdocl12cl64.so", "libamdoclcl64.so", "libamdhsacl64.so", "libamdocl64.so", "libamdocl-orca64.so", "Catalyst"} {
			var ok bool
			if _, rest, ok = strings.Cut(rest, name); !ok {
				t.Fatalf("%s is not in its place in: %v", name, err)
			}
		}
	}
}

func TestStructLayouts(t *testing.T) {
	cl, b := start(t)
	text(t, must(QueryInfo(cl, b, QueryKernelNames, "")), "all 6 80000011 2 16 libsc.so")
	text(t, must(QueryInfo(cl, b, QueryKernelNames, "k"))[:2], "k ")
	is(t, second(QueryInfo(cl, b, QueryMemSizes, "k")), Error(15))
	text(t, second(GetTargetInfo("amdil64", "Atlantis")).Error(), "aclGetTargetInfo: ACL_INVALID_TARGET")
}

func TestSectionsSymbolsAndFiles(t *testing.T) {
	cl, b := start(t)
	path := filepath.Join(t.TempDir(), "un binaire à part")
	is(t, errors.Join(
		InsertSection(cl, b, []byte("a\x00b"), SectionComment), InsertSymbol(cl, b, []byte("data"), SectionText, "f"),
		DbgAddArgument(cl, b, "k", "x", true), WriteToFile(b, path),
	), nil)
	for _, again := range []*Binary{must(ReadFromMem(must(WriteToMem(b)))), must(ReadFromFile(path))} {
		text(t, must(ExtractSection(cl, again, SectionComment)), "a\x00b")
		text(t, must(ExtractSymbol(cl, again, SectionText, "f")), "data")
		text(t, must(ExtractSymbol(cl, again, SectionROData, "k")), "x 1")
		is(t, errors.Join(RemoveSection(cl, again, SectionComment), RemoveSymbol(cl, again, SectionText, "f")), nil)
		is(t, second(ExtractSection(cl, again, SectionComment)), Error(13))
		is(t, second(ExtractSymbol(cl, again, SectionText, "f")), Error(14))
		is(t, BinaryFini(again), nil)
		is(t, second(WriteToMem(again)), errBinary)
	}
	is(t, second(ReadFromMem(nil)), errBinary)
	is(t, second(ReadFromFile(path+"?")), Error(7))
	is(t, WriteToFile(b, path+"\x00more"), errArgument)
	is(t, RemoveSection(nil, b, SectionText), errCompiler)
}

func TestCompile(t *testing.T) {
	cl, b := start(t)
	log, err := Compile(cl, b, "-O1", TypeOpenCL, TypeISA)
	is(t, err, Error(16))
	text(t, log, "options: -O1")
	is(t, InsertSection(cl, b, []byte("some source"), SectionSource), nil)
	text(t, must(Compile(cl, b, "-O2", TypeOpenCL, TypeISA)), "options: -O2")
	text(t, must(Disassemble(cl, b, "k")), "some source")

	// The fixture's handler would end the process here.
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	_ = *must((*int)(nil), nil)
}
