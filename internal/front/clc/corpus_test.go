package clc_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func darktableFiles(t testing.TB) []string {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "darktable"), "usr/share/darktable/kernels/*.cl"))
	if len(files) < 36 {
		t.Fatalf("found %d of darktable's 36 files", len(files))
	}
	return files
}

func TestDarktableCompiles(t *testing.T) {
	for _, path := range darktableFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			lowerAll(t, compile(t, filepath.ToSlash(path), readFile(t, path), clc.Options{ReadFile: os.ReadFile}))
		})
	}
}

// TestPiglitCompiles builds the programs that stand in a file of their own,
// but for those with AMD assembly or a header that the package leaves out.
func TestPiglitCompiles(t *testing.T) {
	options := regexp.MustCompile(`(?m)^build_options: *([^#\n]*)`)
	mustFail := regexp.MustCompile(`(?m)^expect_build_fail: *true`)
	seen := 0
	err := filepath.WalkDir(testenv.Corpus(t, "piglit"), func(path string, _ fs.DirEntry, err error) error {
		if path = filepath.ToSlash(path); err != nil || !strings.HasSuffix(path, ".cl") || !strings.Contains(path, "tests/cl/") {
			return err
		}
		text := readFile(t, path)
		if !strings.Contains(text, "[config]") || strings.Contains(text, "__asm") || strings.Contains(text, "include_test.h") {
			return nil
		}
		seen++
		t.Run(filepath.Base(path), func(t *testing.T) {
			o := clc.Options{ReadFile: os.ReadFile}
			var err error
			if m := options.FindStringSubmatch(text); m != nil {
				err = o.Parse(m[1])
			}
			var p *clc.Program
			if err == nil {
				p, err = clc.Compile(path, text, o)
			}
			if want := mustFail.MatchString(text); (err != nil) != want {
				t.Fatalf("error is %v; want one: %v", err, want)
			}
			if err == nil {
				lowerAll(t, p)
			}
		})
		return nil
	})
	if err != nil || seen < 500 {
		t.Fatalf("saw %d programs: %v", seen, err)
	}
}
