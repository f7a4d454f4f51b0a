package lang

import (
	"reflect"
	"testing"
)

func TestKey(t *testing.T) {
	a, b := Define{Name: "A", Value: "1"}, Define{Name: "B", Value: "2"}
	if x, y := (Options{Defines: []Define{a, b}}), (Options{Defines: []Define{b, a}}); x.Key() != y.Key() {
		t.Errorf("%v is not %v", x.Key(), y.Key())
	}
	define := func(value string) Options { return Options{Defines: []Define{{Name: "A", Value: value}}} }
	constant := func(id uint32, n Number) Options { return Options{Constants: []SpecConstant{{id, n}}} }
	seen := map[Key]bool{}
	for _, o := range []Options{
		{}, define("1"), define("2"), define("\xff"), define("\xfe"),
		constant(0, NumberOf(Int, 1)), constant(1, NumberOf(Int, 1)), constant(0, NumberOf(Double, 1)), constant(0, BoolNumber(true)),
		{IncludeDirs: []string{"a", "b"}}, {IncludeDirs: []string{"b", "a"}}, {IncludeDirs: []string{"a b"}},
		{Standard: "CL2.0"}, {FastMath: true}, {NonUniform: true}, {DriverFlags: []string{"-w"}},
	} {
		if seen[o.Key()] {
			t.Errorf("two configurations are %v", o.Key())
		}
		seen[o.Key()] = true
	}
	for f := range reflect.TypeFor[Options]().Fields() {
		if _, ok := reflect.TypeFor[Key]().FieldByName(f.Name); !ok {
			t.Errorf("the key lacks the field %s", f.Name)
		}
	}
}

func TestOpenCLVersion(t *testing.T) {
	for text, want := range map[string]int{
		"OpenCL 1.2": 120, "OpenCL 3.0 CUDA 13.0.97": 300, "OpenCL 2.1 AMD-APP (3602.0)": 210, "OpenCL 1.2(Sep 5 2024)": 120,
		"": 0, "OpenCL": 0, "OpenCL 3": 0, "OpenCL C 1.2": 0, "Vulkan 1.4": 0,
	} {
		if got := OpenCLVersion(text); got != want {
			t.Errorf("%q gives %d, not %d", text, got, want)
		}
	}
}
