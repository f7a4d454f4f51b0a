package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the folder of this module.
func Root(t testing.TB) string {
	t.Helper()
	return filepath.Dir(strings.TrimSpace(Go(t, ".", "env", "GOMOD")))
}

// Module returns a new folder with a user's module, example.com/user, which
// takes cleat from this checkout. Building in it reuses the build cache.
func Module(t testing.TB) string {
	t.Helper()
	root, dir := Root(t), t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		WriteFile(t, filepath.Join(dir, name), string(data))
	}
	const cleat = "github.com/cleat-go/cleat"
	Go(t, dir, "mod", "edit", "-module=example.com/user", "-require="+cleat+"@v0.0.0", "-replace="+cleat+"="+root, "-tool="+cleat+"/cmd/cleat")
	return dir
}

// Go runs the go command in a folder, and returns its standard output.
func Go(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), Tool(t, "go"), args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

// WriteFile writes a file, and makes its folder.
func WriteFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
