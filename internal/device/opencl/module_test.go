package opencl

import (
	"slices"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestModulesGoToTheDriverIfItTakesThem(t *testing.T) {
	t.Setenv("CLEAT_CACHE", "off")
	adapters := Adapters()
	i := slices.IndexFunc(adapters, func(a *Adapter) bool {
		return a.version >= 210 && slices.Contains(a.Info.Extensions, "cl_khr_il_program") && (&Device{Adapter: a}).takesIL(140)
	})
	if i < 0 {
		testenv.Missing(t, "no driver takes SPIR-V 1.4")
	}
	for _, c := range []struct {
		name          string
		openCL, minor int
		native        bool
	}{{"core", 210, 4, true}, {"extension", 120, 4, true}, {"newer module", 210, 6, false}} {
		t.Run(c.name, func(t *testing.T) {
			adapter := *adapters[i]
			if adapter.version = c.openCL; !c.native && (&Device{Adapter: &adapter}).takesIL(160) {
				t.Skip("the driver takes every version")
			}
			d, err := adapter.Open()
			if err != nil {
				t.Fatal(err)
			}
			defer d.Close()
			module, err := spirv.Compile(&lang.Source{Name: "k.cl", Text: []byte("kernel void k(void) {}")}, &lang.Options{})
			if err != nil {
				t.Fatal(err)
			}
			module[5] = byte(c.minor)
			p, err := d.Build(t.Context(), &lang.Source{Name: "k.spv", Text: module}, &lang.Options{}, driver.Settings{})
			if err != nil {
				t.Fatal(err)
			}
			defer p.Close()
			if _, err := p.Kernel("k"); err != nil || (p.(*program).translated == nil) != c.native {
				t.Errorf("got %v with the log %q; want native to be %v", err, p.Log(), c.native)
			}
		})
	}
}
