package load

import (
	"go/build"
	"go/build/constraint"
	"io"
	"os"
	"slices"
	"strings"
)

// wantedTags returns the tags of the user's own that a file's //go:build line asks for.
func wantedTags(path string) []string {
	text, _ := os.ReadFile(path) // a file that cannot be read asks for none
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if e, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			return slices.DeleteFunc(positiveTags(e), isReserved)
		}
	}
	return nil
}

func positiveTags(e constraint.Expr) []string {
	switch e := e.(type) {
	case *constraint.TagExpr:
		return []string{e.Tag}
	case *constraint.AndExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	case *constraint.OrExpr:
		return append(positiveTags(e.X), positiveTags(e.Y)...)
	}
	return nil
}

// isReserved reports whether a tag is the go command's to set, or nobody's.
func isReserved(tag string) bool {
	return isPlatform(tag) || strings.Contains(tag, ".") || slices.Contains([]string{"ignore", "unix", "cgo", "gc", "gccgo"}, tag)
}

// isPlatform reports whether a word names a system or a processor. Package build keeps
// its lists to itself, but leaves out a file whose name ends in such a word.
func isPlatform(word string) bool {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	built, _ := nowhere.MatchFile("", "p_"+word+".go") // that text cannot fail
	return !built && !strings.Contains(word, "_")
}
