package load

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A view is a part of the sources that can be type-checked by itself. It goes by
// names and not by what they mean, so it may hold more than it must.
type view struct {
	sources  *sources
	withBody func(*decl) bool

	kept      map[*decl]ast.Node // as it is checked
	queue     []*decl            // kept, and not yet followed
	entered   []*pkg             // those with something kept
	mentioned map[string]bool    // names that may be those of methods

	info     *types.Info
	checked  map[*pkg]*types.Package
	versions map[*file]string
	errors   map[*file][]types.Error
}

func newView(s *sources, withBody func(*decl) bool) *view {
	return &view{
		sources: s, withBody: withBody,
		kept:      map[*decl]ast.Node{},
		mentioned: map[string]bool{"Error": true}, // by the predeclared interface
		info: &types.Info{
			Types:        map[ast.Expr]types.TypeAndValue{},
			Defs:         map[*ast.Ident]types.Object{},
			Uses:         map[*ast.Ident]types.Object{},
			Implicits:    map[ast.Node]types.Object{},
			Selections:   map[*ast.SelectorExpr]*types.Selection{},
			Instances:    map[*ast.Ident]types.Instance{},
			FileVersions: map[*ast.File]string{},
		},
		checked: map[*pkg]*types.Package{}, versions: map[*file]string{}, errors: map[*file][]types.Error{},
	}
}

func (v *view) keep(d *decl) {
	if d == nil || v.kept[d] != nil {
		return
	}
	v.kept[d] = d.node
	if f, ok := d.node.(*ast.FuncDecl); ok && !v.withBody(d) {
		bare := *f
		bare.Body = nil
		v.kept[d] = &bare
	}
	v.queue = append(v.queue, d)
	if !slices.Contains(v.entered, d.file.pkg) {
		v.entered = append(v.entered, d.file.pkg)
	}
}

func (v *view) keepName(p *pkg, name string) {
	p.parse()
	for _, d := range p.names[name] {
		v.keep(d)
	}
}

// follow keeps what a kept declaration names.
func (v *view) follow(d *decl) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			v.keepName(d.file.pkg, n.Name)
			for _, p := range d.file.imports["."] {
				if n.IsExported() {
					v.keepName(p, n.Name)
				}
			}
		case *ast.SelectorExpr:
			v.mentioned[n.Sel.Name] = true
			if x, ok := n.X.(*ast.Ident); ok {
				for _, p := range d.file.imports[x.Name] {
					v.keepName(p, n.Sel.Name)
				}
			}
			ast.Inspect(n.X, visit)
			return false
		case *ast.InterfaceType:
			for _, method := range n.Methods.List {
				for _, name := range method.Names {
					v.mentioned[name.Name] = true
				}
			}
		case *ast.Field:
			// Its names declare, and do not refer.
			ast.Inspect(n.Type, visit)
			return false
		}
		return true
	}
	ast.Inspect(v.kept[d], visit)
}

// keepMethods keeps the methods of kept types whose names are mentioned.
func (v *view) keepMethods() {
	for _, p := range v.entered {
		for _, f := range p.files {
			for _, d := range f.decls {
				wanted := d.receiver != "" && !f.excluded && v.mentioned[d.names[0].Name]
				if wanted && slices.ContainsFunc(p.names[d.receiver], v.mayBeKeptType) {
					v.keep(d)
				}
			}
		}
	}
}

func (v *view) mayBeKeptType(d *decl) bool {
	spec, ok := d.node.(*ast.TypeSpec)
	return ok && (v.kept[d] != nil || spec.Assign.IsValid())
}

// check keeps all that the kept declarations need, and type-checks it.
func (v *view) check() {
	for len(v.queue) > 0 {
		d := v.queue[0]
		v.queue = v.queue[1:]
		v.follow(d)
		if len(v.queue) == 0 {
			v.keepMethods()
		}
	}
	for _, p := range v.entered {
		v.checkPackage(p)
	}
}

// checkPackage returns nil while the package is being checked.
func (v *view) checkPackage(p *pkg) *types.Package {
	if checked, begun := v.checked[p]; begun {
		return checked
	}
	v.checked[p] = nil
	pruned := map[*file]*ast.File{}
	var files []*ast.File
	for _, f := range p.files {
		if pruned[f] = v.prune(f); pruned[f] != nil {
			files = append(files, pruned[f])
		}
	}
	config := types.Config{GoVersion: p.goVersion(), Sizes: Sizes, Importer: importer{v, p}, Error: v.noteError}
	checked := types.NewPackage(p.path(), p.Name)
	_ = types.NewChecker(&config, v.sources.fset, checked, v.info).Files(files) // noteError has had each error
	for f, syntax := range pruned {
		v.versions[f] = v.info.FileVersions[syntax]
	}
	v.checked[p] = checked
	return checked
}

func (v *view) noteError(err error) {
	e, _ := errors.AsType[types.Error](err)
	// An indented message continues the one before. A body may be missing since it was dropped.
	if !strings.HasPrefix(e.Msg, "\t") && !strings.HasSuffix(e.Msg, "missing function body") {
		f := v.sources.fileAt(e.Pos)
		v.errors[f] = append(v.errors[f], e)
	}
}

// prune returns a file with its imports and kept declarations, or nil if none is kept.
func (v *view) prune(f *file) *ast.File {
	var decls []ast.Decl
	for _, d := range f.decls {
		switch node := v.kept[d].(type) {
		case ast.Decl:
			decls = append(decls, node)
		case ast.Spec:
			decls = append(decls, &ast.GenDecl{TokPos: node.Pos(), Tok: d.group.Tok, Specs: []ast.Spec{node}})
		}
	}
	if decls == nil {
		return nil
	}
	pruned := *f.syntax
	pruned.Decls = nil
	for _, spec := range f.syntax.Imports {
		pruned.Decls = append(pruned.Decls, &ast.GenDecl{TokPos: spec.Pos(), Tok: token.IMPORT, Specs: []ast.Spec{spec}})
	}
	pruned.Decls = append(pruned.Decls, decls...)
	return &pruned
}

type importer struct {
	view *view
	from *pkg
}

func (i importer) Import(path string) (*types.Package, error) {
	p := i.from.imported(path)
	switch {
	case path == "unsafe":
		return types.Unsafe, nil
	case path == "C":
		return nil, errors.New("a kernel cannot use cgo")
	case p == nil:
		return nil, fmt.Errorf("to add it: go get %s", path)
	case p.Name == "" && p.Error != nil:
		return nil, errors.New(oneLine(p.Error.Err))
	}
	if checked := i.view.checkPackage(p); checked != nil {
		return checked, nil
	}
	return nil, errors.New("import cycle")
}
