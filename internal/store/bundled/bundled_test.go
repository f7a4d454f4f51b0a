package bundled

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/jsondoc"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sample() *Program {
	point := &lang.Type{Kind: lang.Struct, Name: "point", Size: 32, Fields: []lang.Field{
		{Name: "at", Type: lang.VectorOf(lang.Float, 3)},
		{Name: "tags", Offset: 16, Type: &lang.Type{Kind: lang.Array, Size: 6, Len: 3, Elem: lang.Scalar(lang.Short)}},
	}}
	signatures := Signatures{"none": {}, "k": {
		{Name: "points", Type: &lang.Type{Kind: lang.Pointer, Size: 8, Elem: point, Space: lang.Global, Const: true}},
		{Name: "out", Type: &lang.Type{Kind: lang.Image, Shape: lang.Image2DArray, Access: lang.WriteOnly}},
		{Name: "s", Type: &lang.Type{Kind: lang.Sampler}},
		{Name: "odd", Type: &lang.Type{Name: "odd_t"}},
	}}
	return &Program{
		Name: "k.cl", Options: Options{Defines: []lang.Define{{Name: "N", Value: "4"}}, Standard: "CL1.2", FastMath: true}, Signatures: signatures,
		Source: []byte("source"), SPIRV: []byte("module"),
		Binaries: []Binary{
			{Section: "gfx90a", Code: []byte("object"), Kind: AMD, Target: "gfx90a", Version: "2.4"},
			{
				Section: "some-gpu", Code: []byte("ptx"), Kind: Driver, Target: "Some GPU", Platform: "NVIDIA CUDA", Version: "580",
				Signatures: signatures, Usage: map[string]Usage{"k": {1, 2, 3, 4, [3]int{5, 6, 7}, "sm_90"}},
			},
		},
	}
}

func TestGolden(t *testing.T) {
	const path = "testdata/program.cleat"
	data := must(must(sample().Bundle()).Bytes())
	if *update {
		os.WriteFile(path, data, 0o666)
	}
	golden := must(os.ReadFile(path))
	if !bytes.Equal(data, golden) {
		t.Error("the bytes differ from the golden file")
	}
	if got := must(Parse(golden)); !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %+v", got)
	}
}

func TestIncludeMacrosAreRead(t *testing.T) {
	p := sample()
	p.IncludeMacros = map[string]map[string]int{"FILE": {`"a.h"`: 1, "<b.h>": 2}, "FIXED": {}}
	if got := must(Parse(must(p.Bytes()))); !reflect.DeepEqual(got, p) {
		t.Errorf("read %+v", got)
	}
}

func TestNestedStructsAreWrittenOnce(t *testing.T) {
	inner := lang.Scalar(lang.Char)
	for range 25 {
		inner = &lang.Type{Kind: lang.Struct, Size: 2 * inner.Size, Fields: []lang.Field{{Type: inner}, {Offset: inner.Size, Type: inner}}}
	}
	if text := must(json.Marshal(Signatures{"k": {{Type: inner}}})); len(text) > 5000 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestBadSignatures(t *testing.T) {
	deep := `{"kind":"void"}`
	for i := range maxNesting + 1 {
		deep += fmt.Sprintf(`,{"kind":"array","elem":%d}`, i)
	}
	for types, want := range map[string]string{
		``: "no type 0", `{"kind":"quad"}`: "quad", `{"kind":"int"}`: "disagree", `{"kind":"vector"}`: "disagree",
		`{"kind":"pointer","space":"global","elem":0}`: "no earlier type", `{"kind":"image"}`: "not one of", deep: "nested",
		`{"kind":"int","size":4},{"kind":"struct","size":4,"fields":[{"offset":2}]}`: "disagree",
	} {
		err := jsondoc.Read([]byte(`{"signatures":{"types":[`+types+`],"kernels":{"k":[{}]}}}`), new(Program).read)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s: got %v, want %q", types, err, want)
		}
	}
}

func TestFor(t *testing.T) {
	const amd, nvidia = "AMD Accelerated Parallel Processing", "NVIDIA CUDA"
	p := Program{Binaries: []Binary{
		{Section: "any", Kind: AMD, Target: "gfx90a"},
		{Section: "off", Kind: AMD, Target: "gfx90a:xnack-"},
		{Section: "on", Kind: AMD, Target: "gfx90a:xnack+"},
		{Section: "rocm", Kind: Driver, Platform: amd, Target: "gfx90a:sramecc+:xnack-", Version: "1"},
		{Section: "ptx2", Kind: Driver, Platform: nvidia, Target: "H100", Version: "2"},
		{Section: "ptx1", Kind: Driver, Platform: nvidia, Target: "H100", Version: "1"},
		{Section: "cpu", Kind: Driver, Platform: "PoCL", Target: "cpu", Version: "1"},
	}}
	for _, c := range []struct {
		device driver.Info
		want   string
	}{
		{driver.Info{Platform: amd, Name: "gfx90a:sramecc+:xnack-", DriverVersion: "1"}, "rocm off any"},
		{driver.Info{Platform: amd, Name: "gfx90a:sramecc+:xnack+"}, "on any"},
		{driver.Info{Platform: amd, Name: "gfx90c"}, ""},
		{driver.Info{Platform: "rusticl", Name: "gfx90a"}, ""},
		{driver.Info{Platform: nvidia, Name: "H100", DriverVersion: "1"}, "ptx1 ptx2"},
		{driver.Info{Platform: nvidia, Name: "A100", DriverVersion: "1"}, ""},
		{driver.Info{Platform: "PoCL", Name: "cpu", DriverVersion: "1"}, "cpu"},
		{driver.Info{Platform: "PoCL", Name: "cpu", DriverVersion: "2"}, ""},
		{driver.Info{Platform: "PoCL", Name: "cpu", DriverVersion: "1", Kind: driver.Builtin}, ""},
	} {
		var sections []string
		for _, b := range p.For(&c.device) {
			sections = append(sections, b.Section)
		}
		if got := strings.Join(sections, " "); got != c.want {
			t.Errorf("%s %s %s: got %q, want %q", c.device.Platform, c.device.Name, c.device.DriverVersion, got, c.want)
		}
	}
}
