package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Every go:generate line in the repository that runs gen is up to date. Those
// of internal/tool/bindgen/sample are the golden files.
func TestGeneratedFilesAreFresh(t *testing.T) {
	root, lines := must(filepath.Abs("../..")), 0
	filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) != ".go" {
			return nil
		}
		for line := range strings.Lines(string(must(os.ReadFile(path)))) {
			if _, args, ok := strings.Cut(line, "cleat gen "); ok && strings.HasPrefix(line, "//go:generate") {
				t.Chdir(filepath.Dir(path))
				cleatRun(t, append([]string{"gen", "--check"}, strings.Fields(args)...)...).ok(t)
				lines++
			}
		}
		return nil
	})
	if lines < 2 {
		t.Errorf("found only %d lines", lines)
	}
}

const genSource = "#include \"n.h\"\n// Sets v.\nkernel void set(global int *v) { *v = N; }\n"

// inPackage moves to a new folder with a kernel and its header.
func inPackage(t *testing.T, folder string) {
	dir := filepath.Join(t.TempDir(), folder)
	write(t, filepath.Join(dir, "k.cl"), []byte(genSource))
	write(t, filepath.Join(dir, "n.h"), []byte("#define N 1\n"))
	t.Chdir(dir)
	t.Setenv("GOPACKAGE", "")
}

func generated(t *testing.T, output string, args ...string) string {
	t.Helper()
	cleatRun(t, append([]string{"gen"}, args...)...).ok(t)
	return string(must(os.ReadFile(output)))
}

func TestGenCheck(t *testing.T) {
	inPackage(t, "filters")
	cleatRun(t, "gen", "--check", "k.cl").fails(t, 1, "k_cleat.go is missing")
	first := generated(t, "k_cleat.go", "k.cl")
	cleatRun(t, "gen", "--check", "k.cl").ok(t)
	cleatRun(t, "gen", "--check", "-DX", "k.cl").fails(t, 1, "k_cleat.go is stale")
	write(t, "n.h", []byte("#define N 1 // one\n"))
	cleatRun(t, "gen", "--check", "k.cl").fails(t, 1, "k_cleat.go is stale")
	if string(must(os.ReadFile("k_cleat.go"))) != first {
		t.Error("--check wrote the file")
	}

	// As a checkout on Windows has them, in another place.
	inPackage(t, "où est/filters")
	write(t, "k.cl", []byte("\ufeff"+strings.ReplaceAll(genSource, "\n", "\r\n")))
	write(t, "k_cleat.go", []byte(strings.ReplaceAll(first, "\n", "\r\n")))
	cleatRun(t, "gen", "--check", "k.cl").ok(t)
	cleatRun(t, "gen", "--check", must(filepath.Abs("k.cl"))).ok(t)
}

func TestGenNamesAndPlaces(t *testing.T) {
	inPackage(t, "my-app")
	contains(t, generated(t, "k_cleat.go", "k.cl"), "package myapp", "func NewK(", "// Sets v.")
	contains(t, generated(t, "go/b.go", "-o", "go/b.go", "k.cl"), "package kernels", `cleat.Files(_KSource, "k.cl")`)
	write(t, "lib/lib.go", []byte("package library\n"))
	contains(t, generated(t, "lib/k.go", "-o", "lib/k.go", "k.cl"), "package library")
	contains(t, generated(t, "o/k.go", "-o", "o/k.go", "--package", "p", "--name", "Ops", "--prefix", "Op", "--fast-math", "k.cl"),
		"package p\n", "func NewOps(", "OpN = 1", "cleat.FastMath()")

	write(t, "../shared/n.h", []byte("#define N 2 // caf\xe9\n"))
	write(t, "cl/_3d \"lut\"_amd64.v2.cl", []byte(genSource))
	contains(t, generated(t, "3d_lut_amd64_v2_cleat.go", "-I", "../shared", "-I", "missing", "cl/_3d \"lut\"_amd64.v2.cl"),
		"type X3dLutAmd64V2 struct", `cleat.IncludeDir("shared"),`, `"my-app/cl/_3d \"lut\"_amd64.v2.cl"`, "caf` + \"\\xe9\" + `")
}

func TestGenRefuses(t *testing.T) {
	inPackage(t, "p")
	write(t, "mine.go", []byte("package p\n"))
	write(t, "empty.cl", nil)
	write(t, "cut.spv", []byte("\x03\x02\x23\x07\x00"))
	write(t, "cut.cleat", []byte("PK\x03\x04"))
	write(t, "absolute.cl", []byte(`#include "`+filepath.ToSlash(must(filepath.Abs("k.cl")))+`"`))
	for _, c := range []struct {
		status     int
		args, want string
	}{
		{2, "", "name a file"},
		{2, "-o a.go k.cl empty.cl", "for one file"},
		{2, "k.cl sub/k.cl", "would both give k_cleat.go"},
		{2, "-o k.cl k.cl", "must name a .go file"},
		{2, "--std 9 k.cl", "--std must be"},
		{1, "missing.cl", "missing.cl: "},
		{1, "empty.cl", "empty.cl: it has no kernels"},
		{1, "cut.spv", "cut.spv: "},
		{1, "cut.cleat", "cut.cleat: "},
		{1, "-DX cut.spv", "are for source"},
		{1, "absolute.cl", "does not build once embedded"},
		{2, "-DF(x=x k.cl", "not an identifier"},
		{1, "-o mine.go k.cl", "mine.go was not written by cleat gen"},
		{1, "--name error k.cl", `"error" cannot be`},
		{1, "--package a;b k.cl", `"a;b" cannot be`},
		{1, "--prefix 1 k.cl", `"1" cannot start`},
	} {
		cleatRun(t, append([]string{"gen"}, strings.Fields(c.args)...)...).fails(t, c.status, c.want)
	}
	write(t, "bad.cl", []byte("kernel void k(global int *v) {\n  *v = m;\n}\n"))
	if r := cleatRun(t, "gen", "bad.cl"); r.status != 1 || !strings.Contains(r.stderr, "bad.cl:2:8: error") {
		t.Errorf("a faulty source: %+v", r)
	}
	if made := must(filepath.Glob("*.go")); len(made) != 1 {
		t.Errorf("the folder has %v", made)
	}
}
