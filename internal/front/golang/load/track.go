package load

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A tracker follows every way to a variable's memory: from each use of the variable
// outwards through the expression around it, and on to the variables, parameters and
// results that get a pointer to it. It takes no notice of the order of statements.
// Whatever it does not understand counts as a change.
type tracker struct {
	*changes
	seen   map[visit]bool
	calls  map[ast.Node]*call
	change token.Pos // the first that was found
}

// A hold tells how an expression is related to the watched memory, which is the
// variable and all that it points to.
type hold struct {
	// steps counts the pointers, slices or maps that lie between the expression and that
	// memory, at least. With none, the expression is a part of it.
	steps int
	// flat is set when the part in question has no pointers. Types do not tell that
	// inside a generic function.
	flat bool
	// call is how the pointer came into the function, and nil if not as an argument.
	call *call
}

// maxSteps keeps the search finite. Fewer steps than there are can only find more changes.
const maxSteps = 4

func (h hold) address() hold {
	h.steps = min(h.steps+1, maxSteps)
	return h
}

func (h hold) element() hold {
	h.steps = max(h.steps-1, 0)
	return h
}

// A call is one that is passed a pointer to the memory.
type call struct {
	site    site
	outer   []*call  // how the pointer came to the caller
	results []result // those that lead to the memory
}

type result struct {
	index int
	hold  hold
}

// A site is a node with those around it, outermost first.
type site struct {
	decl *decl
	path []ast.Node
}

func (s site) node() ast.Node { return s.path[len(s.path)-1] }
func (s site) parent() site   { return site{s.decl, s.path[:len(s.path)-1]} }

// A visit is a name that has been followed.
type visit struct {
	decl   *decl
	name   string
	at     token.Pos // of a local variable
	result int
	hold   hold
}

// first reports whether a visit is new and still of use.
func (t *tracker) first(v visit) bool {
	seen := t.seen[v]
	t.seen[v] = true
	return !seen && !t.change.IsValid()
}

func (t *tracker) lose(n ast.Node) {
	if !t.change.IsValid() {
		t.change = n.Pos()
	}
}

// typeOf returns an underlying type, which is nil or invalid where the code has errors.
func (t *tracker) typeOf(e ast.Expr) types.Type {
	if typ := t.view.info.TypeOf(e); typ != nil {
		return typ.Underlying()
	}
	return nil
}

// identifiers calls f for each identifier in d that has the name.
func (d *decl) identifiers(name string, f func(*ast.Ident, site)) {
	ast.PreorderStack(d.node, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			f(id, site{d, append(slices.Clone(stack), n)})
		}
		return true
	})
}

// uses calls f for each expression that may stand for a name which d declares.
func (t *tracker) uses(d *decl, name string, f func(site)) {
	users, err := t.users(d, name)
	if err != nil {
		t.lose(d.node)
	}
	for _, p := range users {
		for _, user := range t.mentions(p, name) {
			if !t.have(user) {
				continue
			}
			user.identifiers(name, func(id *ast.Ident, s site) {
				if selector, ok := s.parent().node().(*ast.SelectorExpr); ok && selector.Sel == id {
					s = s.parent()
				}
				if t.mayMean(s, id, d) {
					f(s)
				}
			})
		}
	}
}

func (t *tracker) mayMean(s site, id *ast.Ident, d *decl) bool {
	_, selected := s.node().(*ast.SelectorExpr)
	obj := t.view.info.Uses[id]
	if d.receiver != "" {
		// Any method of the name may be this one, through an interface.
		_, field := obj.(*types.Var)
		return selected && !field
	}
	if obj != nil {
		return obj.Pkg() != nil && obj.Pkg().Path() == d.file.pkg.path() && obj.Parent() == obj.Pkg().Scope()
	}
	return !selected && s.decl.file.pkg == d.file.pkg && t.unresolved(s, id)
}

// unresolved reports whether an identifier may be a use that errors kept the checker from.
func (t *tracker) unresolved(s site, id *ast.Ident) bool {
	switch parent := s.parent().node().(type) {
	case *ast.KeyValueExpr:
		if parent.Key == id {
			return false
		}
	case *ast.SelectorExpr:
		if parent.Sel == id {
			return false
		}
	}
	_, declares := t.view.info.Defs[id]
	return !declares && t.view.info.Uses[id] == nil
}

// global follows the uses of a package-level variable.
func (t *tracker) global(d *decl, name string, h hold) {
	h.call = nil
	if t.first(visit{decl: d, name: name, hold: h}) {
		t.uses(d, name, func(s site) { t.follow(s, h) })
	}
}

// variable follows the uses of a variable that is given a pointer in d.
func (t *tracker) variable(d *decl, v types.Object, h hold) {
	if home := t.sources.decls[v.Pos()]; home != nil {
		t.global(home, v.Name(), h)
		return
	}
	if !t.first(visit{at: v.Pos(), hold: h}) {
		return
	}
	d.identifiers(v.Name(), func(id *ast.Ident, s site) {
		// The variables of a type switch's clauses all have the same position.
		if used := t.view.info.Uses[id]; used != nil && used.Pos() == v.Pos() || t.unresolved(s, id) {
			t.follow(s, h)
		}
		if id.Pos() == v.Pos() {
			t.namedResult(s, h)
		}
	})
}

// namedResult follows a variable out of its function, if s declares it as a result.
func (t *tracker) namedResult(s site, h hold) {
	if _, ok := s.parent().node().(*ast.Field); !ok {
		return
	}
	list := s.parent().parent()
	signature, ok := list.parent().node().(*ast.FuncType)
	if !ok || signature.Results != list.node() {
		return
	}
	var names []*ast.Ident
	for _, field := range signature.Results.List {
		names = append(names, field.Names...)
	}
	t.returned(s, slices.Index(names, s.node().(*ast.Ident)), h)
}

// follow looks at what is done with an expression.
func (t *tracker) follow(s site, h hold) {
	e := s.node().(ast.Expr)
	if h.steps > 0 && plain(t.typeOf(e)) {
		return
	}

	// Go outwards for as long as the expression leads to a place.
	up := s.parent()
	written := false
	switch parent := up.node().(type) {
	case *ast.ParenExpr:
		t.follow(up, h)
		return
	case *ast.StarExpr:
		t.follow(up, h.element())
		return
	case *ast.SelectorExpr:
		t.selected(up, h)
		return
	case *ast.IndexExpr:
		if parent.X == e {
			t.follow(up, t.elementOf(e, h))
			return
		}
	case *ast.SliceExpr:
		if limit, ok := parent.Max.(*ast.BasicLit); ok && limit.Value == "0" {
			return // s[:0:0] has room for nothing, and is how a slice is cloned
		}
		if parent.X == e {
			t.follow(up, t.elementOf(e, h).address())
			return
		}
	case *ast.UnaryExpr:
		if parent.Op == token.AND {
			t.follow(up, h.address())
			return
		}
	case *ast.IncDecStmt:
		written = true
	case *ast.AssignStmt:
		written = slices.Contains(parent.Lhs, e)
	case *ast.RangeStmt:
		written = parent.X != e
	}

	// To overwrite what only points to the memory does no harm.
	switch {
	case !written:
		t.read(s, h)
	case h.steps == 0:
		t.lose(e)
	}
}

// elementOf returns the hold of an element of e.
func (t *tracker) elementOf(e ast.Expr, h hold) hold {
	if _, array := t.typeOf(e).(*types.Array); array {
		return h
	}
	return h.element()
}

// copied returns the hold of a copy of a value, and whether that leads to the memory at all.
func copied(typ types.Type, h hold) (hold, bool) {
	if plain(typ) || h.steps == 0 && h.flat {
		return h, false
	}
	h.steps = max(h.steps, 1)
	return h, true
}

// selected follows a field or a method of an expression with the given hold.
func (t *tracker) selected(s site, h hold) {
	selection := t.view.info.Selections[s.node().(*ast.SelectorExpr)]
	if selection == nil {
		t.lose(s.node())
		return
	}

	// Go through the embedded fields that lead to it.
	typ := selection.Recv()
	through := func() {
		if pointer, ok := typ.Underlying().(*types.Pointer); ok {
			typ, h = pointer.Elem(), h.element()
		}
	}
	path := selection.Index()
	for _, i := range path[:len(path)-1] {
		through()
		typ = typ.Underlying().(*types.Struct).Field(i).Type()
	}
	through()
	method, ok := selection.Obj().(*types.Func)
	if !ok {
		t.follow(s, h)
		return
	}

	if _, byPointer := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer); byPointer {
		typ, h = types.NewPointer(typ), h.address()
	}
	if h, leads := copied(typ, h); leads {
		t.receiver(s, method, h)
	}
}

// read follows the value of an expression to where it is put.
func (t *tracker) read(s site, h hold) {
	e := s.node().(ast.Expr)
	h, leads := copied(t.typeOf(e), h)
	if !leads {
		return
	}
	up := s.parent()
	switch parent := up.node().(type) {
	case *ast.BinaryExpr, *ast.SwitchStmt, *ast.CaseClause, *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		// It is compared or dropped.
	case *ast.UnaryExpr:
		if parent.Op == token.ARROW { // any other takes a number
			t.lose(e)
		}
	case *ast.CallExpr:
		t.argument(up, slices.Index(parent.Args, e), h)
	case *ast.TypeAssertExpr:
		t.follow(up, h)
	case *ast.KeyValueExpr:
		t.literal(up.parent(), h)
	case *ast.CompositeLit:
		t.literal(up, h)
	case *ast.RangeStmt:
		t.ranged(up, h)
	default:
		t.deliver(s, 0, h)
	}
}

// deliver follows an expression, or one of its several results, that is assigned or returned.
func (t *tracker) deliver(s site, result int, h hold) {
	e := s.node().(ast.Expr)
	switch parent := s.parent().node().(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, e) + result; i < len(parent.Lhs) {
			t.store(s.decl, parent.Lhs[i], h)
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, e) + result; 0 <= i && i < len(parent.Names) {
			t.store(s.decl, parent.Names[i], h)
		}
	case *ast.ReturnStmt:
		t.returned(s, slices.Index(parent.Results, e)+result, h)
	case *ast.ExprStmt:
	default:
		t.lose(e)
	}
}

// literal follows a composite literal that has a pointer among its elements.
func (t *tracker) literal(s site, h hold) {
	switch t.typeOf(s.node().(ast.Expr)).(type) {
	case *types.Slice, *types.Map, *types.Pointer:
		h = h.address()
	}
	t.follow(s, h)
}

// ranged follows the elements of what a loop ranges over.
func (t *tracker) ranged(s site, h hold) {
	loop := s.node().(*ast.RangeStmt)
	for _, variable := range []ast.Expr{loop.Key, loop.Value} {
		if variable == nil {
			continue
		}
		if h, leads := copied(t.typeOf(variable), t.elementOf(loop.X, h)); leads {
			t.store(s.decl, variable, h)
		}
	}
}

// store follows a pointer into a variable or a part of one. What is stored through
// another pointer is lost from sight.
func (t *tracker) store(d *decl, target ast.Expr, h hold) {
	switch e := ast.Unparen(target).(type) {
	case *ast.Ident:
		if v := t.view.info.ObjectOf(e); v != nil && e.Name != "_" {
			t.variable(d, v, h)
			return
		}
		if e.Name == "_" {
			return
		}
	case *ast.SelectorExpr:
		if selection := t.view.info.Selections[e]; selection != nil && !selection.Indirect() {
			t.store(d, e.X, h)
			return
		}
	case *ast.IndexExpr:
		if _, array := t.typeOf(e.X).(*types.Array); array {
			t.store(d, e.X, h)
			return
		}
	}
	t.lose(target)
}
