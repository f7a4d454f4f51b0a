package replace

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/cleat-go/cleat/internal/test/expect"
)

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got := string(Must(os.ReadFile(path))); got != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func TestOldFileIsNeverTouched(t *testing.T) {
	t.Chdir(t.TempDir())
	root := Must(os.OpenRoot("."))
	defer root.Close()
	for name, write := range map[string]func(string) error{
		"été 1":                  func(name string) error { return WriteFile(name, []byte("new"), 0o666) },
		strings.Repeat("é", 100): func(name string) error { return WriteFile(name, []byte("new"), 0o666) },
		"in":                     func(name string) error { return WriteIn(root, name, []byte("new"), 0o666) },
	} {
		// A second name for the old file shows any write to it.
		Check(t, os.WriteFile(name, []byte("old"), 0o666))
		Check(t, os.Link(name, name+".old"))
		Check(t, write(name))
		holds(t, name, "new")
		holds(t, name+".old", "old")
	}
	if files := Must(os.ReadDir(".")); len(files) != 6 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestDiscard(t *testing.T) {
	t.Chdir(t.TempDir())
	Check(t, os.WriteFile("a", []byte("old"), 0o666))
	p := Must(Prepare("a", []byte("new"), 0o666))
	holds(t, "a", "old")
	p.Discard()
	holds(t, "a", "old")
	if files := Must(os.ReadDir(".")); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	Check(t, os.WriteFile("kept", []byte("old"), 0o444))
	defer os.Chmod("kept", 0o666)
	Refused(t, WriteFile("kept", nil, 0o666), "kept", "read-only")
	holds(t, "kept", "old")
	Refused(t, WriteFile(".", nil, 0o666), "folder")
	Is(t, WriteFile(filepath.Join("gone", "a"), nil, 0o666), os.ErrNotExist)
}

func TestModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes, and links need a privilege")
	}
	t.Chdir(t.TempDir())
	Check(t, os.MkdirAll("deep/er", 0o777))
	Check(t, os.Symlink("deep/er", "short"))
	Check(t, os.Symlink("../target", "deep/er/link"))
	Check(t, WriteFile("short/link", []byte("first"), 0o600)) // the link dangles
	holds(t, "deep/target", "first")

	Check(t, os.Chmod("deep/target", 0o662))
	Check(t, WriteFile("short/link", []byte("second"), 0o600))
	holds(t, "deep/target", "second")
	if mode := Must(os.Stat("deep/target")).Mode(); mode != 0o662 {
		t.Errorf("the mode is %v", mode)
	}

	Check(t, WriteFile(os.DevNull, []byte("gone"), 0o666))
	holds(t, os.DevNull, "")
}
