package bindgen

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
)

// loadSource loads a program's translation units. The first one's text is given.
func (p *Program) loadSource(files []string, dir string, text []byte, read func(string) ([]byte, error)) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	c := collector{cwd: cwd, texts: map[string]string{}}
	for _, dir := range p.IncludeDirs {
		c.dirs = append(c.dirs, c.abs(dir))
	}
	collect := func(path string) ([]byte, error) {
		data, err := read(path)
		if err == nil {
			c.texts[c.abs(path)] = normal(string(data))
		}
		return data, err
	}
	file := files[0]
	c.texts[c.abs(file)] = normal(string(text))
	units := []*lang.Source{{Name: filepath.ToSlash(file), Text: text, Read: collect}}
	for _, other := range files[1:] {
		text, err := collect(other)
		if err != nil {
			return err
		}
		units = append(units, &lang.Source{Name: filepath.ToSlash(other), Text: text, Read: collect})
	}

	// Linking also reads the headers behind conditions that are false here, which a
	// driver or another define may make true.
	src := units[0]
	linked, linkErr := front.Link(units, &p.Options, nil)
	if len(units) > 1 && linkErr != nil {
		return linkErr
	} else if len(units) > 1 {
		src = linked.Source
	}
	checked, err := front.CheckWithMacros(src, &p.Options)
	if err := cmp.Or(err, linkErr); err != nil {
		return err
	}
	p.unit, p.Warnings = checked.Unit, checked.Warnings

	root := c.root(c.abs(dir), !filepath.IsAbs(file))
	p.Name, p.Files, p.IncludeDirs = under(root, c.abs(file)), map[string]string{}, nil
	for _, other := range files[1:] {
		p.Linked = append(p.Linked, under(root, c.abs(other)))
	}
	for path, text := range c.texts {
		p.Files[under(root, path)] = text
	}
	for _, dir := range c.dirs {
		p.IncludeDirs = append(p.IncludeDirs, under(root, dir))
	}
	return nil
}

// A collector gathers the files of a source, by absolute path.
type collector struct {
	cwd   string
	dirs  []string
	texts map[string]string
}

func (c *collector) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.cwd, path)
}

// root returns the folder that embedded names start from: the package's if it
// holds everything, or else the nearest that does. A source that was named by
// an absolute path is not tied to the package, whose place must not show.
func (c *collector) root(pkg string, tied bool) string {
	paths := slices.Sorted(maps.Keys(c.texts))
	c.dirs = slices.DeleteFunc(c.dirs, func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
	holdsAll := func(dir string) bool {
		return !slices.ContainsFunc(append(paths, c.dirs...), func(path string) bool { return !filepath.IsLocal(under(dir, path)) })
	}
	root := pkg
	if !tied && !holdsAll(root) {
		root = filepath.Dir(paths[0])
	}
	for !holdsAll(root) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	return root
}

// under returns the slash-separated way from a folder to a path, or "".
func under(dir, path string) string {
	rel, _ := filepath.Rel(dir, path) // fails between volumes
	return filepath.ToSlash(rel)
}
