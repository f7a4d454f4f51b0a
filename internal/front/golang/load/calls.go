package load

import (
	"go/ast"
	"go/types"
	"slices"
)

// readers only read their arguments and keep none, in ways that a tracker cannot
// follow. Methods are listed as functions are, by package and name.
var readers = map[string][]string{
	cleatPath:         {"In", "Upload", "UploadImage", "Write"},
	"fmt":             {"Print", "Printf", "Println", "Sprint", "Sprintf", "Sprintln", "Fprint", "Fprintf", "Fprintln", "Errorf"},
	"log":             {"Print", "Printf", "Println", "Fatal", "Fatalf", "Fatalln"},
	"testing":         {"Log", "Logf", "Error", "Errorf", "Fatal", "Fatalf"},
	"reflect":         {"DeepEqual"},
	"encoding/binary": {"Write", "Size"},
	"encoding/json":   {"Marshal", "MarshalIndent", "Encode"},
}

func onlyReads(f *types.Func, param *types.Var) bool {
	listed := f.Pkg() != nil && slices.Contains(readers[f.Pkg().Path()], f.Name())
	return listed && param.Type().String() != "io.Writer"
}

// callee returns what a call names, if it names anything.
func (t *tracker) callee(fun ast.Expr) types.Object {
	switch e := ast.Unparen(fun).(type) {
	case *ast.Ident:
		return t.view.info.Uses[e]
	case *ast.SelectorExpr:
		// In a method expression, the arguments do not line up with the parameters.
		if selection := t.view.info.Selections[e]; selection == nil || selection.Kind() != types.MethodExpr {
			return t.view.info.Uses[e.Sel]
		}
	case *ast.IndexExpr:
		return t.callee(e.X)
	case *ast.IndexListExpr:
		return t.callee(e.X)
	}
	return nil
}

// argument follows the i'th argument of a call.
func (t *tracker) argument(s site, i int, h hold) {
	e := s.node().(*ast.CallExpr)
	if i < 0 {
		return // it is the function
	}
	if t.view.info.Types[e.Fun].IsType() {
		t.converted(s, h)
		return
	}
	if h.steps == 1 && plain(elementType(t.typeOf(e.Args[i]))) {
		h.flat = true
	}
	switch callee := t.callee(e.Fun).(type) {
	case *types.Builtin:
		t.builtin(s, callee.Name(), i, h)
	case *types.Func:
		// The last arguments of a variadic function are put in a slice.
		params := callee.Origin().Signature().Params()
		last := params.Len() - 1
		if callee.Signature().Variadic() && i >= last && !e.Ellipsis.IsValid() {
			i, h = last, h.address()
		}
		switch {
		case i > last:
			t.lose(e)
		case !onlyReads(callee, params.At(i)):
			t.enter(s, callee, params.At(i), h)
		}
	default:
		t.lose(e.Args[i])
	}
}

// elementType returns what a slice or a pointer points to, or nil.
func elementType(typ types.Type) types.Type {
	switch typ := typ.(type) {
	case *types.Slice:
		return typ.Elem()
	case *types.Pointer:
		return typ.Elem()
	}
	return nil
}

// converted follows a conversion.
func (t *tracker) converted(s site, h hold) {
	e := s.node().(*ast.CallExpr)
	_, toArray := t.typeOf(e).(*types.Array)
	switch {
	case t.typeOf(e) == types.Typ[types.UnsafePointer]:
		t.lose(e)
	case toArray:
		if h, leads := copied(t.typeOf(e), t.elementOf(e.Args[0], h)); leads {
			t.follow(s, h)
		}
	default:
		t.follow(s, h)
	}
}

// builtin follows the i'th argument of a built-in function.
func (t *tracker) builtin(s site, name string, i int, h hold) {
	e := s.node().(*ast.CallExpr)
	switch name {
	case "len", "cap", "min", "max", "print", "println", "Sizeof", "Alignof", "Offsetof":
		return
	case "append", "copy", "clear", "delete":
		if i == 0 && h.steps > 1 {
			t.follow(s, h) // it holds pointers to the memory, and is no part of it
			return
		}
		if i == 0 {
			break
		}
		// The source: its elements are copied, and may be pointers themselves.
		leads := true
		if name == "copy" || e.Ellipsis.IsValid() {
			h, leads = copied(elementType(t.typeOf(e.Args[i])), h.element())
		}
		if !leads {
			return
		}
	}
	t.lose(e)
}

// receiver follows the receiver of the method that s selects.
func (t *tracker) receiver(s site, method *types.Func, h hold) {
	if e, ok := s.parent().node().(*ast.CallExpr); ok && e.Fun == s.node() {
		t.enter(s.parent(), method, method.Origin().Signature().Recv(), h)
	} else {
		t.lose(s.node())
	}
}

// enter follows a parameter through the function that s calls.
func (t *tracker) enter(s site, f *types.Func, param *types.Var, h hold) {
	d := t.sources.decls[f.Origin().Pos()]
	if d == nil || d.file.pkg.opaque() || d.node.(*ast.FuncDecl).Body == nil {
		t.lose(s.node())
		return
	}
	if !t.have(d) || param.Name() == "" || param.Name() == "_" {
		return
	}
	h.call = t.callAt(s, h.call)
	unchanged := !t.change.IsValid()
	t.variable(d, param, h)

	// A change inside a library is best shown at the call.
	if unchanged && t.change.IsValid() && s.decl.file.pkg.own() && !t.sources.fileAt(t.change).pkg.own() {
		t.change = s.node().Pos()
	}
}

// callAt notes a call from within outer. Each place has one record, so that recursion
// ends and the work does not grow with the number of chains of calls.
func (t *tracker) callAt(s site, outer *call) *call {
	c := t.calls[s.node()]
	if c == nil {
		c = &call{site: s}
		t.calls[s.node()] = c
	}
	if !slices.Contains(c.outer, outer) {
		c.outer = append(c.outer, outer)
		for _, r := range c.results {
			r.hold.call = outer
			t.result(s, r.index, r.hold)
		}
	}
	return c
}

// returned follows a result of the function around s to its callers.
func (t *tracker) returned(s site, index int, h hold) {
	inLiteral := slices.ContainsFunc(s.path, func(n ast.Node) bool {
		_, ok := n.(*ast.FuncLit)
		return ok
	})
	if inLiteral {
		t.lose(s.node())
		return
	}
	name := s.decl.names[0].Name
	if !t.first(visit{decl: s.decl, name: name, result: index, hold: h}) {
		return
	}

	// An argument goes back only to the call that passed it.
	if c := h.call; c != nil {
		c.results = append(c.results, result{index, h})
		for _, h.call = range c.outer {
			t.result(c.site, index, h)
		}
		return
	}
	t.uses(s.decl, name, func(use site) {
		if e, ok := use.parent().node().(*ast.CallExpr); ok && e.Fun == use.node() {
			t.result(use.parent(), index, h)
		} else {
			t.lose(use.node())
		}
	})
}

// result follows one result of a call.
func (t *tracker) result(s site, index int, h hold) {
	switch results := t.typeOf(s.node().(ast.Expr)).(type) {
	case *types.Tuple:
		if index < results.Len() && !plain(results.At(index).Type()) {
			t.deliver(s, index, h)
		}
	case nil:
		t.lose(s.node())
	default:
		t.follow(s, h)
	}
}
