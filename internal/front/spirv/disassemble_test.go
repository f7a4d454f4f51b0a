package spirv_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestDisassemblyAssemblesBack(t *testing.T) {
	const numbers = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
constant half h[] = {1.5h, -0x1p-24h, 0, INFINITY}; constant float f[] = {0.1f, -0.0f, 0x1p-149f, NAN, -INFINITY, 3e38f};
constant double d[] = {0.1, 0x1p-1074, INFINITY};
kernel void k(global double *p, long n) { switch (n) { case -1L << 40: *p = h[n] + f[n] + d[n]; } }`
	modules := append(seeds(t), compile(t, `"é\.cl`, numbers), assemble(t, string(must(os.ReadFile("testdata/constants.spvasm")))))
	for _, module := range modules {
		const header = 20
		text := must(spirv.Disassemble(module))
		if again := assemble(t, text, "--preserve-numeric-ids"); !bytes.Equal(again[header:], module[header:]) {
			t.Errorf("the text does not give the module back:\n%.2000s", text)
		}
	}
}

func TestTablesAreCurrent(t *testing.T) {
	const headers = "/usr/include/spirv/unified1"
	if _, err := os.Stat(headers); err != nil {
		testenv.Missing(t, "%v", err)
	}
	path := filepath.Join(t.TempDir(), "tables.go")
	if out, err := exec.Command(testenv.Tool(t, "go"), "run", "../../spv/gen", headers, path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	got, want := must(os.ReadFile("../../spv/tables.go")), must(os.ReadFile(path))
	revision := func(text []byte) []byte { return text[:bytes.IndexByte(text, '\n')] }
	if !bytes.Equal(revision(got), revision(want)) {
		t.Skipf("the installed grammar is another one: %s", revision(want))
	}
	if !bytes.Equal(got, want) {
		t.Error("spv/tables.go is stale; run go generate")
	}
}
