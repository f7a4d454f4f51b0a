package cl

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// TestAgainstHeaders has a C compiler compare slots, layouts and integer
// constants with the Khronos headers, and checks that no function is missing.
func TestAgainstHeaders(t *testing.T) {
	header, err := os.ReadFile("/usr/include/CL/cl.h")
	if err != nil || unsafe.Sizeof(uint(0)) != 8 {
		testenv.Missing(t, "no 64-bit OpenCL headers: %v", err)
	}
	var c strings.Builder
	c.WriteString("#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_icd.h>\n#include <stddef.h>\n")
	assert := func(expr string, want any) { fmt.Fprintf(&c, "_Static_assert((%s) == (%v), %[1]q);\n", expr, want) }
	have := map[string]bool{}
	for slot, fn := range functions {
		if have[fn.name] = true; fn.name != "" {
			assert("offsetof(cl_icd_dispatch, "+fn.name+")", 8*slot)
		}
	}
	for _, m := range regexp.MustCompile(`(?m)^\s*(cl[A-Z]\w+)\(`).FindAllSubmatch(header, -1) {
		if !have[string(m[1])] && string(m[1]) != "clGetKernelSuggestedLocalWorkSize" { // OpenCL 3.1
			t.Errorf("%s is missing", m[1])
		}
	}
	assert("sizeof(cl_image_desc)", unsafe.Sizeof(ImageDesc{}))
	assert("offsetof(cl_image_desc, buffer)", unsafe.Offsetof(ImageDesc{}.MemObject))
	assert("sizeof(cl_image_format)", unsafe.Sizeof(ImageFormat{}))
	assert("sizeof(cl_name_version)", unsafe.Sizeof(NameVersion{}))

	constants, err := os.ReadFile("constants.go")
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^\t(\w+) +(?:Error )?= (.*)$`).FindAllStringSubmatch(string(constants), -1) {
		values[m[1]] = m[2]
	}
	for _, m := range regexp.MustCompile(`(?m)^#define CL_(\w+) +[-(\d]`).FindAllStringSubmatch(string(header), -1) {
		if v, ok := values[m[1]]; ok {
			assert("CL_"+m[1], v)
		} else if !strings.HasSuffix(m[1], "_MASK") {
			t.Errorf("CL_%s is missing", m[1])
		}
	}
	cc := exec.Command(testenv.Tool(t, "cc"), "-fsyntax-only", "-xc", "-")
	cc.Stdin = strings.NewReader(c.String())
	if out, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
