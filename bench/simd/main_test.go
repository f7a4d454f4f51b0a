package main

import (
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// The report fails unless the sums of the C and of the kernel agree.
func TestReport(t *testing.T) {
	if runtime.GOOS != "linux" || !levels[0].present {
		t.Skip("the C is for Linux and AVX2")
	}
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	t.Setenv("CLEAT_SIMD", "") // so that it is put back
	var out strings.Builder
	o := options{dir: ".", levels: "avx2", run: regexp.MustCompile("^hamming$"), cores: 2, part: 8, rounds: 1}
	if err := o.report(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	if row := regexp.MustCompile(`(?m)^\| hamming \| avx2 (\| [\d.]+×? ){5}\|$`); !row.MatchString(out.String()) {
		t.Errorf("no row for hamming in\n%s", &out)
	}
	o.part = 1 << 20
	if err := o.report(t.Context(), &out); err == nil {
		t.Error("no item is left, and that is no error")
	}
}
