package main

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

func inLinkedPackage(t *testing.T) {
	inPackage(t, "linked")
	write(t, "n.h", []byte("#define N 3\nstatic constant int M = 2;\nenum Mode { FAST };\ntypedef struct { int x; } Box;\nvoid put(global int *to, Box b);\n"))
	write(t, "k.cl", []byte("#include \"n.h\"\nkernel void k(global int *out) { Box b = {N}; put(out, b); }\nkernel void one(global Box *b) {}\n"))
	write(t, "my lib/put.cl", []byte("#include \"../n.h\"\nvoid put(global int *to, Box b) { *to = M * b.x + AT; }\nkernel void two(global Box *b) {}\n"))
}

func TestLinkFlag(t *testing.T) {
	inLinkedPackage(t)
	with := func(args ...string) result {
		return cleatRun(t, append(args, "--link", "my lib/put.cl", "-D", "AT=1")...)
	}
	with("check", "k.cl").ok(t)
	with("disasm", "k.cl").ok(t)
	with("build", "k.cl", "-q").ok(t)
	onEveryDevice(t, func(t *testing.T, device string, _ cleat.DeviceInfo) {
		contains(t, with("run", "-d", device, "k.cl", "k", "out=-:1").stdout, "7")
		contains(t, cleatRun(t, "run", "-d", device, "k.cleat", "k", "out=-:1").stdout, "7")
	})

	contains(t, cleatRun(t, "check", "k.cl", "my lib/put.cl", "-D", "AT=1").stderr, "'put' is declared but never defined", "link that file")
	for _, verb := range []string{"check", "run", "build", "gen"} {
		contains(t, cleatRun(t, verb, "k.cl", "--link", "my lib/put.cl").stderr, "my lib/put.cl:2:51: error")
		contains(t, cleatRun(t, verb, "k.cl", "--link", "gone.cl").stderr, "gone.cl")
		contains(t, cleatRun(t, verb, "k.cl", "--link", "k.cleat").stderr, "cannot link")
	}
	contains(t, with("build", "k.cl", "-o", "my lib/put.cl").stderr, "put.cl")
	with("check", "k.cl").ok(t)
}

func TestLinkedBindingsHaveEachTypeOnce(t *testing.T) {
	inLinkedPackage(t)
	text := generated(t, "k_cleat.go", "k.cl", "--link", "my lib/put.cl", "-D", "AT=1")
	contains(t, text, "cleat.Link(", `cleat.Files(_KSource, "my lib/put.cl")`, "func (p *K) Two(")
	if n := strings.Count(text, "cleat.Mem[KBox]"); n != 4 {
		t.Errorf("%d parameters have the one type for Box, want 4", n)
	}
	for _, second := range []string{"KBox_", "KN_", "KM_", "KMode_"} {
		if strings.Contains(text, second) {
			t.Errorf("the bindings have %s", second)
		}
	}
}

func TestBindingsOfALinkedBundleBringTheLinker(t *testing.T) {
	inLinkedPackage(t)
	cleatRun(t, "build", "k.cl", "-q", "--link", "my lib/put.cl", "-D", "AT=1").ok(t)
	contains(t, generated(t, "k_cleat.go", "k.cleat"), `cleat.Link(cleat.Bytes("k.cleat"`)
}
