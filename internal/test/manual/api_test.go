package manual

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new exports to testdata/api.txt")

// Programs rely on every line of the record, so it only grows.
func TestAPIKeepsItsRecord(t *testing.T) {
	const path = "testdata/api.txt"
	c := newCompiler(t)
	var now []string
	for _, name := range c.public {
		pkg, err := c.importer.Import(name)
		check(t, err)
		for _, name := range pkg.Scope().Names() {
			for _, line := range describe(pkg.Scope().Lookup(name)) {
				now = append(now, pkg.Name()+": "+line)
			}
		}
	}
	text, err := os.ReadFile(path)
	check(t, err)
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, now))))
	for _, line := range all {
		if !slices.Contains(now, line) {
			t.Errorf("gone or changed: %s", line)
		} else if !slices.Contains(recorded, line) && !*update {
			t.Errorf("new, and kept for good once -update records it: %s", line)
		}
	}
	if *update {
		check(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666))
	}
}

// describe returns a line for each thing about a name that a program can use.
func describe(obj types.Object) (lines []string) {
	if !obj.Exported() {
		return nil
	}
	short := func(p *types.Package) string {
		// Users meet an internal type under the alias that has its name.
		if p == obj.Pkg() || strings.Contains(p.Path(), "/internal/") {
			return ""
		}
		return p.Name()
	}
	text := func(t types.Type) string {
		s := types.TypeString(t, short)
		if obj.Pkg().Name() == "cleat" { // it has an alias for each type of kern that it uses
			s = strings.ReplaceAll(s, "kern.", "")
		}
		return s
	}
	switch obj := obj.(type) {
	case *types.Const:
		if obj.Pkg().Name() == "cl" {
			return nil // the registry fixes these, and TestAgainstHeaders checks them
		}
		return []string{fmt.Sprintf("const %s %s = %s", obj.Name(), text(obj.Type()), obj.Val())}
	case *types.Func:
		return []string{"func " + obj.Name() + signature(obj, text)}
	case *types.Var:
		return []string{"var " + obj.Name() + " " + text(obj.Type())}
	}
	name, form := obj.Name(), text(obj.Type().Underlying())
	switch t := obj.Type().Underlying().(type) {
	case *types.Struct:
		form = "struct"
		for f := range t.Fields() {
			if f.Exported() {
				lines = append(lines, fmt.Sprintf("field %s.%s %s", name, f.Name(), text(f.Type())))
			}
		}
	case *types.Interface:
		if t.IsMethodSet() {
			form = "interface"
		}
	}
	holder := obj.Type()
	if !types.IsInterface(holder) {
		holder = types.NewPointer(holder)
	}
	for m := range types.NewMethodSet(holder).Methods() {
		if m.Obj().Exported() {
			lines = append(lines, fmt.Sprintf("method %s.%s%s", name, m.Obj().Name(), signature(m.Obj().(*types.Func), text)))
		}
	}
	return append(lines, fmt.Sprintf("type %s %s", text(obj.Type()), form))
}

// signature leaves out the names of parameters, which are free to change.
func signature(f *types.Func, text func(types.Type) string) string {
	s, generic := f.Signature(), ""
	for p := range s.TypeParams().TypeParams() {
		generic += fmt.Sprintf("[%s %s]", p, text(p.Constraint()))
	}
	unnamed := func(t *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range t.Variables() {
			vars = append(vars, types.NewParam(0, nil, "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	return generic + strings.TrimPrefix(text(types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())), "func")
}
