package cleattest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// packageDir is where "go test" starts a test, whatever folder it moves to.
var packageDir, _ = os.Getwd()

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// normal returns a source as "cleat gen" embeds it.
func normal(text string) string { return lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")) }

// findAbove returns the nearest folder, from dir up to its module's root, under
// which a path exists.
func findAbove(dir, name string) (string, bool) {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for ; !exists(name); dir = filepath.Dir(dir) {
		if exists("go.mod") || dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// locate returns the file on disk that a source came from, or "". A source's
// name is relative to a file system that is not known here, or is made up, so
// the content decides.
func locate(source sourceFile) (found string) {
	if source.InGo {
		return source.Name
	}
	want := normal(source.Text)
	if want == "" { // only a #line directive named it
		return ""
	}
	holds := func(path string) bool {
		data, err := os.ReadFile(path)
		return err == nil && normal(string(data)) == want
	}
	if dir, ok := findAbove(packageDir, source.Name); ok && holds(filepath.Join(dir, source.Name)) {
		return filepath.Join(dir, source.Name)
	}
	root, ok := findAbove(packageDir, "go.mod")
	if !ok {
		root = packageDir
	}
	for _, root := range slices.Compact([]string{packageDir, root}) {
		_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case found != "":
				return fs.SkipAll
			case err != nil:
			case entry.IsDir() && file != root && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.Type().IsRegular() && (entry.Name() == path.Base(source.Name) || filepath.Ext(file) == ".cl") && holds(file):
				found = file
			}
			return nil
		})
	}
	return found
}
