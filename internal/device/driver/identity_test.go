package driver

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/spirv"
)

func TestIdentity(t *testing.T) {
	a, b := Define{"A", "1"}, Define{"B", "2"}
	if x, y := (Options{Defines: []Define{a, b}, Output: io.Discard}), (Options{Defines: []Define{b, a}}); x.Identity() != y.Identity() {
		t.Errorf("%s is not %s", x.Identity(), y.Identity())
	}
	distinct := []Options{
		{}, {Defines: []Define{a}}, {Defines: []Define{{"A", "2"}}}, {Defines: []Define{{"A", "\xff"}}}, {Defines: []Define{{"A", "\xfe"}}},
		{Constants: []spirv.Setting{{Value: 0.1}}}, {Constants: []spirv.Setting{{Value: float32(0.1)}}}, {Constants: []spirv.Setting{{ID: 1, Value: 0.1}}},
		{IncludeDirs: []string{"a", "b"}}, {IncludeDirs: []string{"b", "a"}}, {IncludeDirs: []string{"a b"}},
		{Standard: "CL2.0"}, {FastMath: true}, {NonUniform: true}, {DriverFlags: []string{"-w"}}, {Lenient: true}, {Check: true},
	}
	seen := map[string]bool{}
	for _, o := range distinct {
		if seen[o.Identity()] {
			t.Errorf("two configurations are %s", o.Identity())
		}
		seen[o.Identity()] = true
	}
	// An address would differ between processes, and stay when its value changes.
	for f := range reflect.TypeFor[Options]().Fields() {
		if strings.Contains(f.Type.String(), "*") || f.Type.Kind() == reflect.Func {
			t.Errorf("Identity cannot describe the field %s", f.Name)
		}
	}
}
