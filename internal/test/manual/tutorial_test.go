package manual

import (
	"bytes"
	"flag"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

var install = flag.Bool("install", false, "also take cleat from a git repository and from a module zip, which builds it afresh")

func shell(t *testing.T, dir, script string) (string, error) {
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"), "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// follow does what the tutorial says in a folder, but for the commands that
// start with one of skip. A block of text is what the commands before it print.
func follow(t *testing.T, dir string, skip ...string) {
	var photo bytes.Buffer
	check(t, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 33, 17)), nil))
	testenv.WriteFile(t, filepath.Join(dir, "photo.jpg"), photo.String())

	blocks := append(blocksOf(t, "../../../docs/start/tutorial.md"), block{})
	for i, b := range blocks {
		if b.file != "" {
			testenv.WriteFile(t, filepath.Join(dir, b.file), b.text)
		}
		if b.language != "sh" {
			continue
		}
		want := ""
		if blocks[i+1].language == "text" {
			want = blocks[i+1].text
		}
		for _, command := range skip {
			b.text = strings.ReplaceAll(b.text, command, "# "+command)
		}
		out, err := shell(t, dir, b.text)
		if (err != nil) != strings.Contains(want, "FAIL") {
			t.Fatalf("line %d: the exit status is %v:\n%s", b.line, err, out)
		}
		for piece := range strings.FieldsFuncSeq(strings.ReplaceAll(want, "...", "\n"), func(r rune) bool { return r == '\n' }) {
			if !strings.Contains(out, strings.TrimSpace(piece)) {
				t.Errorf("line %d: %q is not in:\n%s", b.line, piece, out)
			}
		}
	}

	result, err := os.ReadFile(filepath.Join(dir, "sharp.png"))
	check(t, err)
	if c, err := png.DecodeConfig(bytes.NewReader(result)); err != nil || c.Width != 33 || c.Height != 17 {
		t.Errorf("the result is %+v: %v", c, err)
	}
	if page, _ := os.ReadFile(filepath.Join(dir, "kernels.html")); !bytes.Contains(page, []byte("filters.go (100.0%)")) {
		t.Errorf("the page of coverage is:\n%s", page)
	}
}

// withoutDrivers makes this machine one that has only Go.
func withoutDrivers(t *testing.T) {
	t.Setenv("CLEAT_OPENCL_LIBRARY", "/nonexistent")
	t.Setenv("CLEAT_DEVICE", "")
}

func TestTutorial(t *testing.T) {
	withoutDrivers(t)
	follow(t, testenv.Module(t), "go mod init", "go get")
}

// The tutorial and "go install" work as written, with a module cache of their
// own and no network. Other modules come from this machine's module cache.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("needs -install")
	}
	withoutDrivers(t)
	root, work := testenv.Root(t), t.TempDir()
	run := func(t *testing.T, dir, script string) string {
		out, err := shell(t, dir, script)
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
		return out
	}
	url := func(path string) string { return "file://" + filepath.ToSlash(path) }
	testenv.Go(t, root, "mod", "download")
	others := url(filepath.Join(strings.TrimSpace(testenv.Go(t, root, "env", "GOMODCACHE")), "cache", "download"))
	for name, value := range map[string]string{
		"WORK": work, "GOMODCACHE": filepath.Join(work, "modules"), "GOBIN": filepath.Join(work, "bin"),
		"GOFLAGS": "-modcacherw", "GOSUMDB": "off", "GOPROXY": others,
		"GIT_CONFIG_GLOBAL": filepath.Join(work, "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
	testenv.WriteFile(t, filepath.Join(work, "gitconfig"), "[user]\nname = test\nemail = test@example.com\n"+
		"[url \""+url(filepath.Join(work, "cleat"))+"\"]\ninsteadOf = https://github.com/cleat-go/cleat\n")
	run(t, root, `git init -q "$WORK/cleat"; export GIT_DIR="$WORK/cleat/.git" GIT_WORK_TREE=.
		git add -A; git commit -qm release; git tag v0.1.0`)

	try := func(t *testing.T) {
		follow(t, t.TempDir())
		out := run(t, t.TempDir(), `go install github.com/cleat-go/cleat/cmd/cleat@latest; "$GOBIN/cleat" --version; "$GOBIN/cleat" devices`)
		if !strings.Contains(out, "v0.1.0") || !strings.Contains(out, "builtin") {
			t.Errorf("the installed command prints:\n%s", out)
		}
	}
	t.Run("git", func(t *testing.T) {
		t.Setenv("GOPRIVATE", "github.com/cleat-go/cleat")
		t.Setenv("GIT_ALLOW_PROTOCOL", "file")
		try(t)
	})
	t.Run("zip", func(t *testing.T) {
		// The go command has made the module's zip from the repository.
		run(t, work, `mkdir -p proxy/github.com; mv modules/cache/download/github.com/cleat-go proxy/github.com; rm -rf modules bin cleat`)
		t.Setenv("GOPROXY", url(filepath.Join(work, "proxy"))+","+others)
		try(t)
	})
}
