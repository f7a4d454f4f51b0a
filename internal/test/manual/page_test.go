package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

// pages returns the Markdown files at the module's root, in bench, and in every
// folder of docs.
func pages(t *testing.T) []string {
	root := testenv.Root(t)
	var found []string
	check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hasPages := path == "." || path == "bench" || strings.HasPrefix(path+"/", "docs/")
		if entry.IsDir() && !hasPages {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".md" {
			found = append(found, filepath.Join(root, path))
		}
		return nil
	}))
	return found
}

func textOf(t *testing.T, page string) string {
	data, err := os.ReadFile(page)
	check(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// A block is a fenced block of a page.
type block struct {
	language, text string
	line           int    // of its first line of text
	file           string // the name that ends the paragraph before it, as in "as `main.go`:"
}

var (
	fence    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileName = regexp.MustCompile("`(\\w+\\.(?:go|cl))`:\n\n$")
)

func blocksOf(t *testing.T, page string) []block {
	text := textOf(t, page)
	var blocks []block
	for _, m := range fence.FindAllStringSubmatchIndex(text, -1) {
		b := block{language: text[m[2]:m[3]], text: text[m[4]:m[5]], line: 1 + strings.Count(text[:m[4]], "\n")}
		if name := fileName.FindStringSubmatch(text[:m[0]]); name != nil {
			b.file = name[1]
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
