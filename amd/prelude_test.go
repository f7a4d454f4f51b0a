package amd_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/amd"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// TestPreludeAgainstClang stores the value and the size of every constant that
// clang's own header has. The code must be the same with that header as with ours.
func TestPreludeAgainstClang(t *testing.T) {
	clang := testenv.Tool(t, "clang-15")
	resources := strings.TrimSpace(string(must(exec.Command(clang, "-print-resource-dir").Output())))
	header := filepath.Join(resources, "include", "opencl-c-base.h")
	constant := regexp.MustCompile(`(?m)^#define ([A-Z]\w+) +\S`)
	for _, standard := range []string{"-cl-std=CL1.2", "-cl-std=CL2.0"} {
		macros := must(exec.Command(clang, "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-nogpulib", standard, "-E", "-dM", os.DevNull).Output())
		var text strings.Builder
		text.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global double *x) {\n")
		for _, m := range constant.FindAllStringSubmatch(string(macros), -1) {
			if name := m[1]; !strings.Contains(name, "NULL") && !strings.HasPrefix(name, "FP_FAST") {
				fmt.Fprintf(&text, "*x++ = %s; *x++ = sizeof(%[1]s);\n", name)
			}
		}
		if standard == "-cl-std=CL2.0" {
			for name := range strings.FieldsSeq("order_relaxed order_acquire order_release order_acq_rel order_seq_cst " +
				"scope_work_item scope_work_group scope_device scope_all_svm_devices scope_sub_group") {
				fmt.Fprintf(&text, "*x++ = memory_%s;\n", name)
			}
			text.WriteString("*x++ = sizeof(ndrange_t) + work_group_reduce_add(atomic_fetch_add_explicit((global atomic_int *)x, 1, memory_order_release));\n")
		}
		text.WriteString(`printf("%f", as_double(as_uint2(*x).yx)); }`)
		code := func(options ...string) []byte {
			return must(must(amd.Parse(compile(t, "gfx900", []byte(text.String()), amd.Source, amd.Executable, options...))).Symbol("k"))
		}
		if n := strings.Count(text.String(), "\n"); n < 130 || !bytes.Equal(code(standard), code(standard, "-include", header)) {
			t.Errorf("%s: the code for %d constants differs", standard, n)
		}
	}
}
