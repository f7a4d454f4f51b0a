package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var updateReports = flag.Bool("update-reports", false, "rewrite the golden outputs of inspect")

// inProject moves to a folder with a source, and lets this binary be the child of a build.
func inProject(t *testing.T) {
	t.Setenv("CLEAT_TEST_AS_COMMAND", "1")
	t.Chdir(t.TempDir())
	write(t, "mes noyaux/é.cl", []byte("\xef\xbb\xbf#include \"../near.h\"\r\n#include <far.h>\r\n// caf\xe9\r\n"+
		"kernel void fill(global int *out) { out[get_global_id(0)] = NEAR + FAR + EXTRA; }"))
	write(t, "near.h", []byte("#define NEAR 100"))
	write(t, "include/far.h", []byte("#define FAR 20"))
}

func buildProject(t *testing.T, flags string) result {
	return cleatRun(t, append([]string{"build", "mes noyaux/é.cl", "-I", "include", "-D", `EXTRA=sizeof("a ")`}, strings.Fields(flags)...)...)
}

func needComgr(t *testing.T) {
	if _, err := amd.Load(); err != nil {
		testenv.Missing(t, "%v", err)
	}
}

func TestBuildAndRun(t *testing.T) {
	inProject(t)
	contains(t, buildProject(t, "").stderr, "[1/1] spirv built")
	buildProject(t, "-o k.spv").ok(t)
	contains(t, cleatRun(t, "inspect", "k.spv").ok(t), "kernel fill(global int* out)", "SPIR-V 1.")
	contains(t, cleatRun(t, "disasm", "é.cleat", "fill").ok(t), `OpEntryPoint Kernel`, `"fill"`)
	cleatRun(t, "disasm", "k.spv", "gone").fails(t, 1, `no kernel "gone"`, "fill")
	cleatRun(t, "disasm", "é.cleat", "-t", "gfx900").fails(t, 1, "no gfx900 code", "spirv, source")
	onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
		file, entry := "é.cleat", "spirv"
		if info.Kind != cleat.Builtin {
			file = "binary.cleat"
			buildProject(t, "--no-source -o binary.cleat -d "+device+" -d "+device+",builtin").ok(t)
			entries := must(bundled.Parse(must(os.ReadFile(file)))).Entries()
			if entry = entries[0]; len(entries) != 1 {
				t.Errorf("the entries are %v", entries)
			}
		}
		r := cleatRun(t, "run", "-v", "-d", device, file, "-o", "out=-:2")
		contains(t, r.ok(t), "123")
		contains(t, r.stderr, "entry: "+entry)
	})
}

func TestBuildForAMD(t *testing.T) {
	needComgr(t)
	var bundles [2][]byte
	for i, targets := range []string{"spirv,gfx1030,gfx90a:xnack-", "gfx90a:xnack-,GFX1030,spirv,gfx1030 -j 1"} {
		inProject(t)
		contains(t, buildProject(t, "-o k.cleat -t "+targets).stderr, "[3/3]", "gfx1030 built")
		bundles[i] = must(os.ReadFile("k.cleat"))
	}
	if !bytes.Equal(bundles[0], bundles[1]) {
		t.Error("two builds in different folders differ")
	}
	contains(t, cleatRun(t, "inspect", "k.cleat").ok(t), "gfx90a_xnack-", "100%")
	contains(t, cleatRun(t, "disasm", "k.cleat").ok(t), "==> gfx1030 <==\nfill:\n", "s_endpgm", "==> spirv <==")
	if r := buildProject(t, "-q -t gfx1030 -o k.hsaco"); r.status != 0 || r.stderr != "" {
		t.Fatalf("got %+v", r)
	}
	want := cleatRun(t, "disasm", "k.hsaco").ok(t)
	if contains(t, want, "0x7b"); want != cleatRun(t, "disasm", "k.cleat", "fill", "-t", "gfx1030").ok(t) ||
		want != cleatRun(t, "disasm", "mes noyaux/é.cl", "-I", "include", "-D", "EXTRA=3", "-t", "gfx1030").ok(t) {
		t.Error("the listings differ")
	}
	buildProject(t, "-q -t gfx9999").fails(t, 1, "unknown target", "gfx1030")
	buildProject(t, "-t sm_90").fails(t, 2, "unknown target", "spirv, gfx", "--device")

	r := buildProject(t, "-t gfx900,gfx1030 -D EXTRA=missing -o k.cleat")
	if contains(t, r.stderr, "cleat: gfx900: build failed", "cleat: gfx1030: build failed"); r.status != 1 ||
		strings.Count(r.stderr, "\nmes noyaux/é.cl:4:") != 1 || !bytes.Equal(must(os.ReadFile("k.cleat")), bundles[0]) {
		t.Errorf("got %+v", r)
	}
}

func TestBuildRefuses(t *testing.T) {
	inProject(t)
	for flags, want := range map[string]string{
		"-t spirv,gfx900 -o k.spv": "one spirv target", "-o k.hsaco": "one amd target", "-j -1": "--jobs", "--std 7": "version",
		"-D 1x": "identifier", "-D X=/*": "comment", "-d ,": "needs a device", "-t metal": "unknown target",
	} {
		buildProject(t, flags).fails(t, 2, want)
	}
	buildProject(t, "-o gone/k.cleat").fails(t, 1, "gone/k.cleat")
	buildProject(t, "-q -d builtin").fails(t, 1, "takes no binary")
	cleatRun(t, "build", "near.h", "-o", "./near.h").fails(t, 2, "is also the source")
	cleatRun(t, "build").fails(t, 2, "name a file")
	cleatRun(t, "inspect", "near.h").fails(t, 1, "near.h: not a bundle")
	if left := must(filepath.Glob("*.cleat")); len(left) > 0 {
		t.Errorf("%v was written", left)
	}
	buildProject(t, "-o k.cleat").ok(t)
	cleatRun(t, "build", "k.cleat", "-o", "again.cleat").fails(t, 1, "compiled already")
	write(t, "k.cleat", must(os.ReadFile("k.cleat"))[:500])
	for _, command := range []string{"inspect", "disasm", "run"} {
		cleatRun(t, command, "k.cleat").fails(t, 1, "k.cleat", "truncated")
	}
}

func TestBuildSurvivesItsCompiler(t *testing.T) {
	if _, err := os.Stat("/proc/self"); err != nil || !dynlib.Supported {
		t.Skip("the fixture is for Linux")
	}
	cc := testenv.Tool(t, "cc")
	inProject(t)
	library, scratch := must(filepath.Abs("libfragile.so")), t.TempDir()
	t.Setenv("CLEAT_COMGR_LIBRARY", library)
	t.Setenv("TMPDIR", scratch)
	contains(t, buildProject(t, "-t gfx900").stderr, "libfragile.so: not found", "libamd-comgr2")
	for _, end := range []string{"*(volatile int *)0 = 0", "abort()", "exit(0)"} {
		write(t, "fragile.c", []byte("#include <stdio.h>\n#include <stdlib.h>\n"+
			`__attribute__((constructor)) static void start(void) { fputs("last words\n", stderr); `+end+"; }"))
		if out, err := exec.Command(cc, "-shared", "-fPIC", "-o", library, "fragile.c").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		r := buildProject(t, "-t gfx900,spirv -o k.cleat")
		contains(t, r.stderr, "last words", "cleat: gfx900: the compiler crashed", "spirv built")
		if _, err := os.Stat("k.cleat"); r.status != 1 || err == nil || len(must(os.ReadDir(scratch))) > 0 {
			t.Errorf("%s: got %+v, or a file was left", end, r)
		}
	}
}

// TestInspect needs no library: its bundle is made of stored parts.
func TestInspect(t *testing.T) {
	const object, ptx = "../../amd/testdata/sample.hsaco", ".version 8.0\n.entry a(\n)\n{\n\tret;\n}\n.entry b(\n)\n{\n}\n\x00"
	p := bundled.Program{
		Name: "sample.cl", Options: bundled.Options{Defines: []lang.Define{{Name: "N", Value: "4"}}, Standard: "CL1.2", FastMath: true},
		Source: []byte("// source"),
		Binaries: []bundled.Binary{
			{Section: "gfx1030", Kind: bundled.AMD, Target: "gfx1030", Version: "2.4", Code: must(os.ReadFile(object))},
			{Section: "nvidia-gpu", Kind: bundled.Driver, Target: "GPU", Platform: "NVIDIA CUDA", Version: "580", Code: []byte(ptx),
				Usage: map[string]bundled.Usage{"scale": {Registers: 40, SpillBytes: 8, ScratchMemory: 16, Architecture: "sm_90"}}},
			{Section: "pocl-cpu", Kind: bundled.Driver, Target: "cpu", Platform: "PoCL", Version: "3", Code: []byte("opaque"),
				Usage: map[string]bundled.Usage{"mirror": {LocalMemory: 16384}}},
		},
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "k.cleat")
	write(t, file, must(p.Bytes()))
	for golden, args := range map[string][]string{"inspect.txt": {"inspect", file}, "inspect.json": {"inspect", file, "--json"}} {
		got := cleatRun(t, args...).ok(t)
		if *updateReports {
			write(t, "testdata/"+golden, []byte(got))
		}
		if got != string(must(os.ReadFile("testdata/"+golden))) {
			t.Errorf("it differs from %s:\n%s", golden, got)
		}
	}
	contains(t, cleatRun(t, "inspect", object, "--json").ok(t), `"format": "amd"`, `"name": "mirror.kd"`, `"occupancy": 0.25`)
	cleatRun(t, "inspect", file, "--extract", dir).ok(t)
	contains(t, string(must(os.ReadFile(filepath.Join(dir, "source", "source.cl")))), "// source")
	if got := cleatRun(t, "disasm", file, "a", "-t", "ptx").ok(t); got != ".entry a(\n)\n{\n\tret;\n}\n" {
		t.Errorf("got %q", got)
	}
	cleatRun(t, "disasm", file, "-t", "pocl-cpu").fails(t, 1, "no disassembler", "PoCL")
}
