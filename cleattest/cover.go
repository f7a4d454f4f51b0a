package cleattest

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat/internal/sys/replace"
)

// profile adds up all the tests of this process.
var profile = coverage{sources: map[sourceFile]*coveredSource{}}

type coverage struct {
	mu      sync.Mutex
	sources map[sourceFile]*coveredSource
}

type coveredSource struct {
	path   func() string // on disk, or ""
	counts map[place]*atomic.Int64
}

// A place is where a statement starts.
type place struct{ line, column int }

func (c *coverage) counter(in sourceFile, line, column int) *atomic.Int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sources[in]
	if s == nil {
		s = &coveredSource{sync.OnceValue(func() string { return locate(in) }), map[place]*atomic.Int64{}}
		c.sources[in] = s
	}
	at := place{line, column}
	if s.counts[at] == nil {
		s.counts[at] = new(atomic.Int64)
	}
	return s.counts[at]
}

// A coveredFile is the counts of all the sources that came from one file.
type coveredFile struct {
	path   string
	lines  []string
	counts map[place]int64
}

func (f *coveredFile) places() []place {
	return slices.SortedFunc(maps.Keys(f.counts), func(a, b place) int { return cmp.Or(a.line-b.line, a.column-b.column) })
}

// files leaves out the sources that are in no file, which no tool could show.
func (c *coverage) files() []*coveredFile {
	files := map[string]*coveredFile{}
	for in, s := range c.sources {
		path := s.path()
		if path == "" {
			continue
		}
		f := files[path]
		if f == nil {
			f = &coveredFile{path, strings.Split(normal(in.Text), "\n"), map[place]int64{}}
			files[path] = f
		}
		if in.InGo {
			f.addGo(s.counts, in.Text)
			continue
		}
		for at, n := range s.counts {
			if at.line >= 1 && at.line <= len(f.lines) { // #line can say anything
				f.counts[at] += n.Load()
			}
		}
	}
	return slices.SortedFunc(maps.Values(files), func(a, b *coveredFile) int { return strings.Compare(a.path, b.path) })
}

// addGo takes the counts of a Go file's translation, in which a line has many statements
// and columns mean nothing. Each line on which a statement of Go starts gets the greatest.
func (f *coveredFile) addGo(counts map[place]*atomic.Int64, text string) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
	if err != nil {
		return // it is being edited
	}
	starts := map[int]bool{}
	for n := range ast.Preorder(syntax) {
		_, isStatement := n.(ast.Stmt)
		if _, isBlock := n.(*ast.BlockStmt); isStatement && !isBlock {
			starts[fset.PositionFor(n.Pos(), false).Line] = true
		}
	}
	for at, n := range counts {
		if line := (place{at.line, 1}); starts[at.line] {
			f.counts[line] = max(f.counts[line], n.Load())
		}
	}
}

// write replaces the profile with the counts so far. No test knows that it is
// the last, so each does.
func (c *coverage) write(t testing.TB, path string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	var out bytes.Buffer
	format := (*coveredFile).writeLCOV
	if ext := filepath.Ext(path); ext != ".info" && ext != ".lcov" {
		out.WriteString("mode: count\n")
		format = (*coveredFile).writeGo
	}
	ran, all := 0, 0
	for _, f := range c.files() {
		format(f, &out)
		for _, n := range f.counts {
			ran, all = ran+int(min(n, 1)), all+1
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(packageDir, path)
	}
	if err := replace.WriteFile(path, out.Bytes(), 0o666); err != nil {
		t.Errorf("CLEAT_COVERPROFILE: %v", err)
	}
	t.Logf("kernel coverage so far: %d of %d statements", ran, all)
}

// writeGo gives a statement its line, up to the next statement on it.
func (f *coveredFile) writeGo(out *bytes.Buffer) {
	places := f.places()
	for i, at := range places {
		line := f.lines[at.line-1]
		from, to := at.column, len(line)+1
		if i == 0 || places[i-1].line != at.line {
			from = len(line) - len(strings.TrimLeft(line, " \t")) + 1
		}
		if i+1 < len(places) && places[i+1].line == at.line {
			to = places[i+1].column
		}
		fmt.Fprintf(out, "%s:%d.%d,%[2]d.%[4]d 1 %d\n", f.path, at.line, from, max(from, to), f.counts[at])
	}
}

// writeLCOV gives a line the count of its busiest statement.
func (f *coveredFile) writeLCOV(out *bytes.Buffer) {
	lines := map[int]int64{}
	for at, n := range f.counts {
		lines[at.line] = max(lines[at.line], n)
	}
	fmt.Fprintf(out, "SF:%s\n", f.path)
	hit := 0
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		fmt.Fprintf(out, "DA:%d,%d\n", line, lines[line])
		hit += int(min(lines[line], 1))
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", len(lines), hit)
}

// A sourceFile is a file as the compiler read it.
type sourceFile struct {
	Name, Text string
	InGo       bool // the compiler read its translation, and Name is its path
}
