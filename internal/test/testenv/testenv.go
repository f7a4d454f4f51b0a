// Package testenv finds what tests need from outside the repository.
//
// A test whose outside thing is missing is skipped, so that the suite passes
// with only Go installed. With CLEAT_REQUIRE_ALL=1 it fails instead, so that
// CI cannot pass by skipping.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// RequireAll reports whether a missing outside thing is a failure.
func RequireAll() bool { return os.Getenv("CLEAT_REQUIRE_ALL") == "1" }

// Missing ends a test that cannot run: it skips, or fails under RequireAll.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if RequireAll() {
		t.Fatalf(format+" (CLEAT_REQUIRE_ALL=1)", args...)
	}
	t.Skipf(format, args...)
}

// Corpus returns $CLEAT_CORPUS/name, the folder of an unpacked package of
// outside kernels such as "piglit" or "darktable".
func Corpus(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("CLEAT_CORPUS")
	if root == "" {
		Missing(t, "CLEAT_CORPUS is not set, so there is no %s corpus", name)
	}
	dir := filepath.Join(root, name)
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "no %s corpus: %v", name, err)
	}
	return dir
}

// Tool returns the path of a program on PATH.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%v", err)
	}
	return path
}
