//go:build linux

package cl_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	_ "github.com/cleat-go/cleat/internal/test/testenv"
)

func TestSetgidProgramIgnoresVariables(t *testing.T) {
	const absent = "/nonexistent/named-by-the-caller"
	if os.Getenv("CL_TEST_CHILD") == t.Name() {
		if os.Getegid() == os.Getgid() {
			t.Skip("the system ignores the setgid bit here")
		}
		for _, a := range cl.Attempts() {
			if strings.Contains(a.Library+a.Source, absent) {
				t.Errorf("tried %+v", a)
			}
		}
		if c, err := cache.Open(""); c != nil || err == nil {
			t.Errorf("the cache is %v", c)
		}
		dev, err := cleat.Open(cleat.Select("builtin")) // it fails if it tries the trace's file
		ok(t, err)
		ok(t, dev.Close())
		return
	}
	if !dynlib.Supported || os.Getuid() != 0 {
		t.Skip("needs libraries, and the right to give a file to another group")
	}
	self, err := os.ReadFile(os.Args[0])
	ok(t, err)
	program := filepath.Join(t.TempDir(), "setgid")
	ok(t, os.WriteFile(program, self, 0o700))
	ok(t, os.Chown(program, 0, os.Getgid()+1))
	ok(t, os.Chmod(program, 0o710|os.ModeSetgid))

	cmd := exec.Command(program, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "CL_TEST_CHILD="+t.Name())
	for _, name := range []string{"CLEAT_OPENCL_LIBRARY", "OCL_ICD_FILENAMES", "OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "CLEAT_CACHE", "CLEAT_TRACE"} {
		cmd.Env = append(cmd.Env, name+"="+absent)
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%s", out)
	}
}
