// Package load reads and type-checks as much Go as the kernels of one file reach.
//
// The go command says where the packages are. Declarations are then chosen by their
// names alone, starting from the kernels, and only those are checked. So loading is
// quick whatever the package imports, and the rest of it need not compile.
package load

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
)

// Sizes lays out data as the Go compiler does on amd64.
var Sizes = types.SizesFor("gc", "amd64")

// A Program is a file of kernels with what they may reach. It is for one goroutine.
type Program struct {
	Fset    *token.FileSet
	Info    *types.Info    // of all packages
	Package *types.Package // the file's, with only what the kernels may reach
	File    *ast.File

	sources  *sources
	view     *view
	reached  map[*decl]bool
	reported map[token.Pos]bool
	named    map[string]string // by Position
	changes  *changes
}

// Load reads a file of kernels. Its syntax errors are a [*lang.BuildError]; other
// errors in the code come from [Program.Reach].
func Load(ctx context.Context, file string) (*Program, error) {
	if _, err := os.Stat(file); err != nil {
		return nil, err
	}
	s, err := findSources(ctx, file, nil)
	if err != nil {
		return nil, err
	}
	p := &Program{Fset: s.fset, sources: s, reached: map[*decl]bool{}, reported: map[token.Pos]bool{}, named: map[string]string{}}
	own := s.kernelFile
	if own.unread != nil {
		return nil, own.unread
	}
	if len(own.broken) > 0 {
		return nil, p.syntaxError(own.broken[0])
	}
	p.File = own.syntax

	// Keep what the kernels name, and so on from there.
	p.view = newView(s, func(d *decl) bool { return !d.file.pkg.opaque() })
	kernels, _ := p.Marked()
	for _, k := range kernels {
		p.view.keep(s.decls[k.Name.Pos()])
	}
	p.view.check()
	p.Info, p.Package = p.view.info, p.view.checkPackage(s.root)
	p.Info.FileVersions[p.File] = p.view.versions[own]
	return p, ctx.Err()
}

func (p *Program) syntaxError(e types.Error) error {
	d := lang.Diagnostic{Pos: p.Position(e.Pos), Severity: "error", Message: e.Msg}
	return &lang.BuildError{
		Source:      filepath.Base(p.sources.kernelFile.path),
		Diagnostics: []lang.Diagnostic{d},
		Log:         fmt.Sprintf("%v: error: %s\n%s\n", d.Pos, d.Message, p.Line(e.Pos)),
	}
}

const mark = "//cleat:kernel"

// nearMark matches comments that were surely meant as the mark.
var nearMark = regexp.MustCompile(`(?i)^//cleat:|^/[/*]\s*cleat\s*:\s*kernels?\s*(\*/)?$`)

// Marked returns the functions and methods of File that are marked as kernels, and
// the marks that are misplaced or misspelt.
func (p *Program) Marked() (kernels []*ast.FuncDecl, stray []token.Pos) {
	documented := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, d := range p.File.Decls {
		if f, ok := d.(*ast.FuncDecl); ok {
			documented[f.Doc] = f
		}
	}
	for _, group := range p.File.Comments {
		f := documented[group]
		for _, c := range group.List {
			switch {
			case f != nil && strings.TrimSpace(c.Text) == mark:
				kernels = append(kernels, f)
			case nearMark.MatchString(c.Text):
				stray = append(stray, c.Pos())
			}
		}
	}
	return slices.Compact(kernels), stray
}

// Func returns the declaration of a function or method, or nil if it has no source.
// That of a package that cannot be translated has no body.
func (p *Program) Func(f *types.Func) *ast.FuncDecl {
	decl, _ := p.view.kept[p.sources.decls[f.Origin().Pos()]].(*ast.FuncDecl)
	return decl
}

// Initializer returns the expression that gives a package-level variable its value,
// or nil. If that has several results, result is the variable's place among them.
// The value holds only if no variable that the expression reads is [Program.Changed].
func (p *Program) Initializer(v *types.Var) (e ast.Expr, result int) {
	d := p.sources.decls[v.Pos()]
	if d == nil {
		return nil, 0
	}
	spec := d.node.(*ast.ValueSpec)
	i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Pos() == v.Pos() })
	switch len(spec.Values) {
	case len(spec.Names):
		return spec.Values[i], 0
	case 1:
		return spec.Values[0], i
	}
	return nil, 0
}

// Position names a file of the kernels' module by its path from their package, and
// any other by its import path, so that the name is the same on every machine.
func (p *Program) Position(pos token.Pos) lang.Position {
	f := p.sources.fileAt(pos)
	if f == nil {
		return lang.Position{}
	}
	at := p.Fset.PositionFor(pos, false)
	name := f.name()
	p.named[name] = f.path
	return lang.Position{File: name, Line: at.Line, Column: at.Column}
}

// Files maps the file names that Position has given to paths.
func (p *Program) Files() map[string]string { return p.named }

// Read returns the paths of all the files that have been read.
func (p *Program) Read() []string {
	var paths []string
	for _, f := range p.sources.files {
		paths = append(paths, f.path)
	}
	return paths
}

// Own reports whether pos lies in the kernels' module.
func (p *Program) Own(pos token.Pos) bool {
	f := p.sources.fileAt(pos)
	return f != nil && f.pkg.own()
}

// Line returns the line of source that holds pos, without its ending.
func (p *Program) Line(pos token.Pos) string {
	f := p.sources.fileAt(pos)
	if f == nil {
		return ""
	}
	at := p.Fset.PositionFor(pos, false)
	line, _, _ := strings.Cut(f.text[at.Offset-at.Column+1:], "\n")
	return line
}
