package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	codeSpan    = regexp.MustCompile("`[^`]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// proseOf returns a page without its fenced blocks.
func proseOf(t *testing.T, page string) string {
	return fence.ReplaceAllString(textOf(t, page), "")
}

// A link leads from a page to a file or folder of the module.
type link struct {
	written      string
	path, anchor string
}

func linksOf(t *testing.T, page string) []link {
	var links []link
	for _, m := range linkTarget.FindAllStringSubmatch(codeSpan.ReplaceAllString(proseOf(t, page), ""), -1) {
		if strings.Contains(m[1], "://") {
			continue
		}
		path, anchor, _ := strings.Cut(m[1], "#")
		if path == "" {
			path = filepath.Base(page)
		}
		links = append(links, link{m[1], filepath.Join(filepath.Dir(page), path), anchor})
	}
	return links
}

// anchorsOf returns the names that GitHub gives a page's headings.
func anchorsOf(t *testing.T, page string) []string {
	var anchors []string
	for _, m := range heading.FindAllStringSubmatch(proseOf(t, page), -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
		// A heading that comes again is numbered.
		anchor := name
		for n := 1; slices.Contains(anchors, anchor); n++ {
			anchor = fmt.Sprintf("%s-%d", name, n)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

func brokenLinks(t *testing.T, page string) []string {
	var broken []string
	for _, l := range linksOf(t, page) {
		_, err := os.Stat(l.path)
		if err != nil || l.anchor != "" && !slices.Contains(anchorsOf(t, l.path), l.anchor) {
			broken = append(broken, l.written)
		}
	}
	return broken
}

func TestLinksResolve(t *testing.T) {
	for _, page := range pages(t) {
		for _, target := range brokenLinks(t, page) {
			t.Errorf("%s: the link to %s leads nowhere", page, target)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	testenv.WriteFile(t, page, "# It's `here`\n## It's here\n```sh\n# comment\n```\n`f[T](n)` [a](#its-here)"+
		" [b](page.md#its-here-1) [c](https://example.com) [d](gone.md) [e](#comment) [`f`](page.md#gone)\n")
	if got, want := brokenLinks(t, page), []string{"gone.md", "#comment", "page.md#gone"}; !slices.Equal(got, want) {
		t.Errorf("the broken links are %q, want %q", got, want)
	}
}

// The index and the search for pages agree, so neither a reader nor a test misses one.
func TestIndexListsEveryPage(t *testing.T) {
	root, all := testenv.Root(t), pages(t)
	index := filepath.Join(root, "docs", "README.md")
	listed := []string{filepath.Join(root, "README.md"), index}
	for _, l := range linksOf(t, index) {
		listed = append(listed, l.path)
		if !slices.Contains(all, l.path) {
			t.Errorf("the index lists %s, which the tests do not read", l.written)
		}
	}
	for _, page := range all {
		// Other files may lie at the root of someone's copy.
		if filepath.Dir(page) != root && !slices.Contains(listed, page) {
			t.Errorf("the index does not list %s", page)
		}
	}
}
