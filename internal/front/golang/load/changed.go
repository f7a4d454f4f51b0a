package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// changes finds what changes package-level variables. That takes code which no kernel
// reaches, so it has a view of its own. The view has only the bodies that a search
// has asked for, and a search that missed one is repeated with a larger view.
type changes struct {
	sources  *sources
	view     *view
	wanted   map[*decl]bool
	order    []*decl // wanted's keys
	stale    bool    // the view lacks something that is wanted
	expected map[*pkg]bool
	words    map[*decl]map[string]bool
	found    map[*types.Var]token.Pos
}

// Changed returns a place that changes, or may change, a package-level variable or
// what it points to. It returns NoPos if there is none.
func (p *Program) Changed(v *types.Var) token.Pos {
	if p.changes == nil {
		p.changes = &changes{
			sources: p.sources, wanted: map[*decl]bool{}, expected: map[*pkg]bool{},
			words: map[*decl]map[string]bool{}, found: map[*types.Var]token.Pos{},
		}
	}
	c := p.changes
	pos, known := c.found[v]
	if !known {
		pos = c.find(v)
		c.found[v] = pos
	}
	return pos
}

// expect asks for the uses of all of a package's variables that the kernels may reach,
// so that one view serves them all.
func (c *changes) expect(p *pkg, reached *types.Scope) {
	if c.expected[p] {
		return
	}
	c.expected[p] = true
	for _, name := range reached.Names() {
		if _, ok := reached.Lookup(name).(*types.Var); ok {
			for _, d := range c.mentions(p, name) {
				c.have(d)
			}
		}
	}
}

func (c *changes) find(v *types.Var) token.Pos {
	d := c.sources.decls[v.Pos()]
	if d == nil || d.file.pkg.opaque() {
		return v.Pos()
	}
	if v.Type().Underlying() != types.Typ[types.Invalid] && Sizes.Sizeof(v.Type()) == 0 {
		return token.NoPos
	}
	if pos := d.setByLinker(v.Name()); pos.IsValid() {
		return pos
	}
	if d.sharesResults(v) {
		return v.Pos()
	}
	c.expect(d.file.pkg, v.Pkg().Scope())
	for {
		t := &tracker{changes: c, seen: map[visit]bool{}, calls: map[ast.Node]*call{}}
		t.global(d, v.Name(), hold{})
		if t.change.IsValid() || !c.stale {
			return t.change
		}
		c.view = newView(c.sources, func(d *decl) bool { return c.wanted[d] })
		for _, d := range c.order {
			c.view.keep(d)
		}
		c.view.check()
		c.stale = false
	}
}

// setByLinker returns the directive, if any, that gives a variable a value from outside its package's code.
func (d *decl) setByLinker(name string) token.Pos {
	for _, f := range d.file.pkg.files {
		for _, group := range f.syntax.Comments {
			documents := group == d.group.Doc || group == d.node.(*ast.ValueSpec).Doc
			for _, c := range group.List {
				words := append(strings.Fields(c.Text), "")
				if documents && words[0] == "//go:embed" || words[0] == "//go:linkname" && words[1] == name {
					return c.Pos()
				}
			}
		}
	}
	return token.NoPos
}

// sharesResults reports whether v is one of several results of a call, and another may
// lead to the same memory.
func (d *decl) sharesResults(v *types.Var) bool {
	spec := d.node.(*ast.ValueSpec)
	if len(spec.Values) != 1 || plain(v.Type()) {
		return false
	}
	return slices.ContainsFunc(spec.Names, func(name *ast.Ident) bool {
		other := v.Pkg().Scope().Lookup(name.Name)
		if other == nil || other == v {
			return false
		}
		_, closure := other.Type().Underlying().(*types.Signature)
		return closure || !plain(other.Type())
	})
}

// have reports whether the view has a declaration whole. If not, the next one will.
func (c *changes) have(d *decl) bool {
	if !c.wanted[d] {
		c.wanted[d] = true
		c.order = append(c.order, d)
		c.stale = true
	}
	return c.view != nil && c.view.kept[d] == d.node
}

// users returns the packages that could use a name which d declares.
func (c *changes) users(d *decl, name string) ([]*pkg, error) {
	home := d.file.pkg
	users := []*pkg{home}
	if !token.IsExported(name) || home.Name == "main" && home.ImportPath == home.path() {
		return users, nil
	}
	err := c.sources.listWork()
	for _, path := range slices.Sorted(maps.Keys(c.sources.packages)) {
		p := c.sources.packages[path]
		imports := slices.ContainsFunc(p.Imports, func(i string) bool { return i == home.ImportPath || i == home.path() })
		// A method can be called without an import of its package.
		if p != home && !p.Standard && (imports || d.receiver != "" && p.own()) {
			users = append(users, p)
		}
	}
	return users, err
}

// mentions returns the declarations of a package that have an identifier with the name.
func (c *changes) mentions(p *pkg, name string) []*decl {
	p.parse()
	var found []*decl
	for _, f := range p.files {
		if !strings.Contains(f.text, name) {
			continue
		}
		for _, d := range f.decls {
			if c.words[d] == nil {
				c.words[d] = identifiers(d.node)
			}
			if c.words[d][name] {
				found = append(found, d)
			}
		}
	}
	return found
}

func identifiers(root ast.Node) map[string]bool {
	names := map[string]bool{}
	for n := range ast.Preorder(root) {
		if name, ok := n.(*ast.Ident); ok {
			names[name.Name] = true
		}
	}
	return names
}

// plain reports whether a copy of a value gives no way to change the original.
func plain(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.Invalid && t.Kind() != types.UnsafePointer
	case *types.Signature:
		return true
	case *types.Array:
		return plain(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !plain(field.Type()) {
				return false
			}
		}
		return true
	case *types.Interface:
		return onlyBasic(t)
	}
	return false
}

// onlyBasic reports whether a constraint, or a part of one, admits only plain basic types.
// It does not look into arrays and structs, which could name the type parameter again.
func onlyBasic(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return plain(t)
	case *types.Interface: // it admits only what all of its parts do
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), onlyBasic)
	case *types.Union:
		for term := range t.Terms() {
			if !onlyBasic(term.Type()) {
				return false
			}
		}
		return true
	}
	return false
}
