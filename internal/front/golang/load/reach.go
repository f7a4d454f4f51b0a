package load

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"slices"
	"strings"
)

// Reach notes that the declaration of obj is used, with the types and constants that
// it names, and returns their errors. No error is returned twice.
func (p *Program) Reach(obj types.Object) []types.Error {
	var fresh []types.Error
	for _, e := range p.reach(obj) {
		if !p.reported[e.Pos] {
			p.reported[e.Pos] = true
			fresh = append(fresh, e)
		}
	}
	return fresh
}

func (p *Program) reach(obj types.Object) []types.Error {
	d := p.sources.decls[obj.Pos()]
	if p.view.kept[d] == nil || p.reached[d] {
		return nil
	}
	p.reached[d] = true
	errs := p.errorsOf(d, obj.Name())
	for n := range ast.Preorder(p.view.kept[d]) {
		name, _ := n.(*ast.Ident)
		switch used := p.Info.Uses[name].(type) {
		case *types.TypeName, *types.Const:
			errs = append(errs, p.reach(used)...)
		case *types.Func, *types.Var:
			// The checker is silent about uses of a name whose own type is in error.
			if p.sources.decls[used.Pos()] != nil && strings.Contains(used.Type().String(), "invalid type") {
				errs = append(errs, p.reach(used)...)
			}
		case *types.PkgName:
			errs = append(errs, p.importErrors(d.file, used.Imported().Path())...)
		}
	}
	return errs
}

// errorsOf returns the errors in a declaration, and what may have caused them.
func (p *Program) errorsOf(d *decl, name string) []types.Error {
	var errs []types.Error
	if i := slices.IndexFunc(d.file.broken, func(e types.Error) bool { return d.holds(e.Pos) }); i >= 0 {
		return d.file.broken[i : i+1]
	}

	// That a name is declared twice is reported at the second place.
	rivals := d.file.pkg.names[name]
	if d.receiver != "" {
		rivals = d.file.pkg.methods[name]
	}
	for _, rival := range append([]*decl{d}, rivals...) {
		for _, e := range p.view.errors[rival.file] {
			if rival.receiver == d.receiver && rival.holds(e.Pos) {
				errs = append(errs, e)
			}
		}
	}

	// A name may be missing since a file does not parse, or an import is not there.
	if slices.ContainsFunc(errs, func(e types.Error) bool { return strings.Contains(e.Msg, "undefined") }) {
		for _, f := range d.file.pkg.files {
			if len(f.broken) > 0 && !f.excluded {
				errs = append(errs, f.broken[0])
			}
		}
		errs = append(errs, p.importErrors(d.file, "")...)
	}
	return errs
}

// importErrors returns the failures of a file's import of path, or of all if path is empty.
func (p *Program) importErrors(f *file, path string) []types.Error {
	var errs []types.Error
	for _, e := range p.view.errors[f] {
		if strings.HasPrefix(e.Msg, "could not import "+path+" ") || path == "" && strings.HasPrefix(e.Msg, "could not import ") {
			errs = append(errs, e)
		}
	}
	return errs
}

// Digest identifies all that Reach has noted outside the standard library. It is the
// same on every machine, whatever the files' line endings.
func (p *Program) Digest() string {
	var entries []string
	for d := range p.reached {
		// A new version of cleat changes the insides of kern, which mean nothing to a kernel.
		if !d.file.pkg.Standard && !d.file.pkg.opaque() {
			entries = append(entries, p.describe(d))
		}
	}
	slices.Sort(entries)
	sum := sha256.Sum256([]byte(strings.Join(entries, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// describe returns a declaration's place and text, and what else gives the text its meaning.
func (p *Program) describe(d *decl) string {
	start, end := p.Fset.PositionFor(d.node.Pos(), false), p.Fset.PositionFor(d.node.End(), false)
	var b strings.Builder
	sharedLoopVariables := version.Compare(p.view.versions[d.file], "go1.22") < 0
	fmt.Fprintln(&b, d.file.name(), start.Line, sharedLoopVariables)
	b.WriteString(d.file.text[start.Offset:max(start.Offset, end.Offset)])
	for n := range ast.Preorder(d.node) {
		name, _ := n.(*ast.Ident)
		if imported, ok := p.Info.Uses[name].(*types.PkgName); ok {
			fmt.Fprintln(&b, imported.Imported().Path())
		}
	}
	return b.String()
}
