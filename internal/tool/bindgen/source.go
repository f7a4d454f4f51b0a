package bindgen

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/lang"
)

func (p *Program) loadSource(file, dir, text string, read func(string) ([]byte, error)) error {
	checked, err := front.CheckWithMacros(&lang.Source{Name: filepath.ToSlash(file), Text: []byte(text), Read: read}, &p.Options)
	if err != nil {
		return err
	}
	p.unit, p.Warnings = checked.Unit, checked.Warnings

	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	c := collector{cwd: cwd, read: read, texts: map[string]string{}}
	for _, dir := range p.IncludeDirs {
		c.dirs = append(c.dirs, c.abs(dir))
	}
	c.add(c.abs(file), text)
	for _, in := range checked.Text.Included {
		c.add(c.abs(in.Path), in.Text)
	}
	if err := c.followIncludes(); err != nil {
		return err
	}

	root := c.root(c.abs(dir), !filepath.IsAbs(file))
	p.Name, p.Files, p.IncludeDirs = under(root, c.abs(file)), map[string]string{}, nil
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
	read  func(string) ([]byte, error)
	texts map[string]string
	queue []string // files whose includes are still to be followed
	bytes int
}

func (c *collector) abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.cwd, path)
}

func (c *collector) add(path, text string) {
	if _, known := c.texts[path]; !known {
		c.texts[path], c.queue, c.bytes = normal(text), append(c.queue, path), c.bytes+len(text)
	}
}

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]`)

// followIncludes adds the headers behind conditions that are false here, since
// a driver or another define may make them true.
func (c *collector) followIncludes() error {
	for ; len(c.queue) > 0; c.queue = c.queue[1:] {
		from := c.queue[0]
		for _, match := range includeLine.FindAllStringSubmatch(c.texts[from], -1) {
			for _, dir := range append([]string{filepath.Dir(from)}, c.dirs...) {
				path := filepath.Join(dir, strings.ReplaceAll(match[1], `\`, "/"))
				if _, known := c.texts[path]; known {
					break
				}
				if data, err := c.read(path); err == nil {
					c.add(path, string(data))
					break
				}
			}
			if c.bytes > pp.MaxSourceBytes {
				return fmt.Errorf("with its includes it exceeds the limit of %d bytes of source", pp.MaxSourceBytes)
			}
		}
	}
	return nil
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
