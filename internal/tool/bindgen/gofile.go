package bindgen

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang"
	"github.com/cleat-go/cleat/internal/lang"
)

// A goFile is a file of kernels in Go, and the place of its bindings.
type goFile struct {
	*golang.Translation
	Constraint string // the //go:build line that the bindings need, or ""
	beside     bool   // the bindings are in the kernels' own package
	output     string
}

// LoadGo translates a file of kernels in Go, for bindings in the file output. What
// cannot be translated is a [*lang.BuildError].
func LoadGo(ctx context.Context, file, output string, o lang.Options) (*Program, error) {
	if len(o.Defines) > 0 || len(o.IncludeDirs) > 0 || o.Standard != "" {
		return nil, fmt.Errorf("%s: -D, -I and --std are for OpenCL C; Go has constants and imports instead", file)
	}
	t, err := golang.Translate(ctx, file)
	if err != nil {
		return nil, err
	}
	from, err1 := filepath.Abs(filepath.Dir(output))
	to, err2 := filepath.Abs(file)
	line, err3 := buildLine(file)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	p := &Program{Options: o, Name: under(from, to)}
	if sameFolder(from, filepath.Dir(to)) {
		p.Name = t.Name
	}
	p.Go = &goFile{Translation: t, Constraint: line, beside: p.Name == t.Name, output: output}
	if err := p.Go.checkPlace(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

func sameFolder(a, b string) bool {
	x, err1 := os.Stat(a)
	y, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(x, y)
}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// checkPlace says why the bindings could not call the kernels, if they could not.
func (f *goFile) checkPlace() error {
	switch {
	case isTest(f.Name) && !(f.beside && isTest(f.output)):
		return errors.New("only tests can see its kernels, so the output must be a _test.go file in its folder")
	case f.beside:
		return nil
	case f.Package.Name() == "main":
		return errors.New("package main cannot be imported, so the output must be in its folder")
	}
	for _, k := range f.Kernels {
		if !k.Func.Exported() {
			return fmt.Errorf("the kernel %s is not exported, so the output must be in its folder", k.Name)
		}
	}
	return nil
}

// PackageName returns the package that the bindings must be in, or "" for any.
func (f *goFile) PackageName() string {
	if f.beside {
		return f.Package.Name()
	}
	return ""
}

// buildLine returns the constraint under which a Go file is built, by its own line
// and by its name, as a //go:build line.
func buildLine(file string) (string, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil {
		return "", err
	}
	var terms []string
	for _, group := range syntax.Comments {
		for _, c := range group.List {
			if constraint.IsGoBuild(c.Text) && c.Pos() < syntax.Package {
				terms = append(terms, "("+strings.TrimPrefix(c.Text, "//go:build")+")")
			}
		}
	}
	// Package build knows which words of a name are platforms: those that it misses.
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	words := strings.Split(stem, "_")
	for _, word := range words {
		others := build.Context{
			BuildTags: slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == word }),
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if ok, _ := others.MatchFile("", filepath.Base(file)); !ok { // that text cannot fail
			terms = append(terms, word)
		}
	}
	if terms == nil {
		return "", nil
	}
	all, err := constraint.Parse("//go:build " + strings.Join(terms, " && "))
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return "//go:build " + all.String(), nil
}

// neighbours returns the names that the bindings' package declares already. Tests and
// the files of every platform count, so that all machines choose the same names. Files
// that do not parse count as far as they do.
func (f *goFile) neighbours(pkg string) map[string]bool {
	names := map[string]bool{}
	dir := filepath.Dir(f.output)
	entries, _ := os.ReadDir(dir) // it may be yet to be made
	for _, e := range entries {
		isGo := filepath.Ext(e.Name()) == ".go" && !strings.ContainsAny(e.Name()[:1], "._")
		if !isGo || e.Name() == filepath.Base(f.output) {
			continue
		}
		syntax, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, e.Name()), nil, parser.SkipObjectResolution)
		if syntax != nil && syntax.Name.Name == pkg {
			addDeclared(names, syntax)
		}
	}
	return names
}

func addDeclared(names map[string]bool, file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if n.Recv == nil {
				names[n.Name.Name] = true
			}
		case *ast.TypeSpec:
			names[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		}
		return false
	})
}
