package bindgen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

const binarySource = `typedef struct { uchar kind; float3 at; union { int i; float f; } u; } item;
// Moves each item.
kernel void move(global item *items, constant uint *steps, local float *scratch, float2 by) {
    scratch[get_local_id(0)] = by.y * *steps * SCALE;
    items[get_global_id(0)].at.z += scratch[get_local_id(0)];
}
kernel void blank(write_only image2d_t out) { write_imagef(out, (int2)(0), (float4)(0)); }`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Bindings of a module, and of bundles with and without source, compile and run.
func TestBinaries(t *testing.T) {
	options := bundled.Options{Defines: []lang.Define{{Name: "SCALE", Value: "2"}}}
	module := must(spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte(binarySource)}, options.ForBuild()))
	signatures := bundled.Signatures(must(front.Check(&lang.Source{Name: "k.cl", Text: []byte(binarySource)}, options.ForBuild())).Signatures())
	pack := func(source []byte) []byte {
		p := bundled.Program{Name: "k.cl", Options: options, Signatures: signatures, Source: source, SPIRV: module}
		return must(must(p.Bundle()).Bytes())
	}
	dir := testenv.Module(t)
	for _, c := range []struct {
		path string
		data []byte
		want []string
	}{
		{filepath.Join(dir, "sub folder", "module.spv"), module, []string{`//go:embed "sub folder/module.spv"`, "by cleat.Float2"}},
		{filepath.Join(t.TempDir(), "outside.spv"), module, []string{`_OutsideSource = []byte("`}},
		{filepath.Join(dir, "full.cleat"), pack([]byte(binarySource)), []string{"// Moves each item.", "FullScale = 2"}},
		{filepath.Join(dir, "bare.cleat"), pack(nil), []string{"steps cleat.Mem[uint32], scratch cleat.LocalMem[float32]", "out cleat.AnyImage", ") SetF(v float32)"}},
	} {
		testenv.WriteFile(t, c.path, string(c.data))
		text := generate(t, c.path, dir, "user")
		for _, want := range c.want {
			if !strings.Contains(text, want) {
				t.Errorf("%s: %q is not in:\n%.5000s", c.path, want, text)
			}
		}
	}
	testenv.WriteFile(t, filepath.Join(dir, "binary_test.go"), string(must(os.ReadFile("testdata/binary_test.go"))))
	testenv.Go(t, dir, "test", "-vet=all", ".")
}
