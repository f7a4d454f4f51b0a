package opencl

import (
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
)

func TestUniformGroupsFlag(t *testing.T) {
	for _, c := range []struct {
		ragged       bool
		opts         lang.Options
		text, module bool // whether the flag is given
	}{
		{true, lang.Options{}, false, true},
		{true, lang.Options{Standard: "CL1.2"}, false, true},
		{true, lang.Options{Standard: "CL2.0"}, true, true},
		{true, lang.Options{DriverFlags: []string{"-w -cl-std=CL3.0"}}, true, true},
		{true, lang.Options{Standard: "CL2.0", DriverFlags: []string{"-cl-std=CL1.2"}}, false, true},
		{true, lang.Options{NonUniform: true}, false, false},
		{false, lang.Options{Standard: "CL3.0"}, false, false},
	} {
		d := &Device{Adapter: &Adapter{version: 300, ragged: c.ragged}}
		text, err1 := d.buildFlags(&c.opts)
		module, err2 := d.moduleFlags(&c.opts)
		if err1 != nil || err2 != nil || strings.Contains(text, uniformFlag) != c.text || strings.Contains(module, uniformFlag) != c.module {
			t.Errorf("%+v: the flags are %q (%v), and for a module %q (%v)", c, text, err1, module, err2)
		}
	}
}
