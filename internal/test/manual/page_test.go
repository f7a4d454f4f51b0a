package manual

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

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
	data, err := os.ReadFile(page)
	check(t, err)
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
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
