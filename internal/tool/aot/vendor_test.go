package aot

import (
	"errors"
	"fmt"
	"testing"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func TestAMDKeepsToARequiredSubGroupSize(t *testing.T) {
	if _, err := amd.Load(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	build := func(size int) error {
		text := fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d))) kernel void k(global int *p) { *p = get_max_sub_group_size(); }", size)
		_, _, err := AMD(&bundled.Program{Name: "k.cl", Source: []byte(text), Options: bundled.Options{Standard: "CL2.0"}}, "gfx1030")
		return err
	}
	Check(t, build(32))
	err := build(16)
	Is(t, err, errors.ErrUnsupported)
	Refused(t, err, "sub-groups of 16", "gfx1030 have 32")
}
