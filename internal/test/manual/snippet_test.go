package manual

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/bindgen"
)

// standard lists the standard packages that a snippet may use unimported. It
// may use cleat's public ones too.
var standard = strings.Fields(`bytes context embed errors fmt image image/draw image/jpeg image/png
	io log log/slog math os slices testing time`)

// A compiler checks Go against the packages that the go command has built.
type compiler struct {
	fset     *token.FileSet
	importer types.Importer
	public   []string // cleat's packages
	imports  string
	prelude  string
}

func newCompiler(t *testing.T) *compiler {
	root, public := testenv.Root(t), []string{}
	for path := range strings.FieldsSeq(testenv.Go(t, root, "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(path, "/internal") && !strings.Contains(path, "/bench/") {
			public = append(public, path)
		}
	}
	paths := slices.Concat(standard, public)
	exports := map[string]string{}
	for line := range strings.Lines(testenv.Go(t, root, append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	prelude, err := os.ReadFile("testdata/prelude.go.txt")
	check(t, err)
	c := &compiler{fset: token.NewFileSet(), public: public, prelude: string(prelude)}
	c.importer = importer.ForCompiler(c.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range paths {
		c.imports += fmt.Sprintf("import %q\n", path)
	}
	return c
}

// parse reads a snippet as a file, as declarations or as statements.
func (c *compiler) parse(page string, b block) (*ast.File, error) {
	head, text := "package main\n"+c.imports, fmt.Sprintf("//line %s:%d\n%s", page, b.line, b.text)
	if strings.HasPrefix(b.text, "package ") {
		return parser.ParseFile(c.fset, "", text, 0)
	}
	if f, err := parser.ParseFile(c.fset, "", head+text, 0); err == nil {
		return f, nil
	}
	return parser.ParseFile(c.fset, "", head+c.prelude+"\nfunc _() error {\n"+text+"return nil\n}", 0)
}

// problems returns a package's errors, but for names that are not used.
func (c *compiler) problems(files []*ast.File) (list []error) {
	config := types.Config{Importer: c.importer, Error: func(err error) {
		if !strings.Contains(err.Error(), "and not used") {
			list = append(list, err)
		}
	}}
	config.Check("main", c.fset, files, nil)
	return list
}

// load reads a named block of kernels.
func (c *compiler) load(t *testing.T, b block) (*bindgen.Program, error) {
	if b.language == "c" {
		return bindgen.Load(b.file, ".", lang.Options{}, func(string) ([]byte, error) { return []byte(b.text), nil })
	}
	dir := testenv.Module(t)
	testenv.WriteFile(t, filepath.Join(dir, b.file), b.text)
	return bindgen.LoadGo(t.Context(), filepath.Join(dir, b.file), filepath.Join(dir, "bindings.go"), lang.Options{})
}

// bindings returns what "cleat gen" writes for a named block of kernels.
func (c *compiler) bindings(t *testing.T, b block) *ast.File {
	p, err := c.load(t, b)
	check(t, err)
	name := bindgen.Exported(strings.TrimSuffix(b.file, filepath.Ext(b.file)))
	text, err := p.Generate(bindgen.Names{Package: "main", Type: name, Prefix: name})
	check(t, err)
	f, err := parser.ParseFile(c.fset, "bindings.go", text, 0)
	check(t, err)
	return f
}

// Each block of Go is compiled with the named files before it on its page, and
// each block that holds a kernel is compiled by the built-in compiler.
func TestSnippetsCompile(t *testing.T) {
	c, count := newCompiler(t), 0
	for _, page := range pages(t) {
		named := map[string]*ast.File{}
		for _, b := range blocksOf(t, page) {
			switch {
			case b.language == "c" && b.file != "":
				named[b.file] = c.bindings(t, b)
			case b.language == "c" && strings.Contains(b.text, "kernel void"):
				if _, err := clc.Compile("snippet.cl", b.text, clc.Options{}); err != nil {
					t.Errorf("%s:%d: %v", page, b.line, err)
				}
			case b.language == "go":
				f, err := c.parse(page, b)
				check(t, err)
				named[b.file] = f
				if strings.Contains(b.text, "//cleat:kernel") && b.file != "" {
					named["bindings of "+b.file] = c.bindings(t, b)
				}
				for _, err := range c.problems(slices.Collect(maps.Values(named))) {
					t.Errorf("%v (testdata/prelude.go.txt declares what snippets take for granted)", err)
				}
				delete(named, "")
			default:
				continue
			}
			count++
		}
	}
	if t.Logf("%d snippets", count); count < 15 {
		t.Error("too few snippets were found")
	}

	wrong, err := c.parse("wrong.md", block{text: "ys.Read(ctx, []int32{})\n", line: 1})
	if check(t, err); len(c.problems([]*ast.File{wrong})) != 1 {
		t.Error("a wrong snippet compiled")
	}
}
