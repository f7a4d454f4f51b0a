package opencl

import (
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestADeviceWithoutDoublesTakesUnsuffixedLiterals(t *testing.T) {
	adapters := Adapters()
	if len(adapters) == 0 {
		testenv.Missing(t, "no driver")
	}
	// With no extensions, the device gets the translation, which checks capabilities.
	adapter := *adapters[0]
	adapter.version, adapter.Info.Extensions = 120, nil
	d, err := adapter.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	text := []byte(`kernel void k(float x) { printf("%f", x * 0.1); }`)
	module, err := spirv.Compile(&lang.Source{Name: "k.cl", Text: text}, &lang.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := d.Build(t.Context(), &lang.Source{Name: "k.spv", Text: module}, &lang.Options{}, driver.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if names := p.(*program).names; !slices.Equal(names, []string{"k"}) {
		t.Errorf("the kernels are %q", names)
	}
}
