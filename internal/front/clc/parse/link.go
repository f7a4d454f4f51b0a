package parse

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Each translation unit has its own parser, and so its own macros, types and static
// names. This file joins the rest: it points each call of a function, and each use of a
// variable, that its own unit does not define at the definition in another.

// linkage is what a parser notes for that.
type linkage struct {
	// Offered has the functions whose bodies other units may call. One that is only
	// ever declared inline, and never extern, keeps its body to its own unit.
	offered   map[*function]bool
	variables []*ast.Var // those with external linkage
}

// noteFunction notes a declaration of f.
func (p *parser) noteFunction(f *function, s *specifiers) {
	if p.level == 0 && (!s.inline || s.storage == kwExtern || f.Kernel) {
		p.offered[f] = true
	}
}

// noteVariable notes the first declaration of v. To drivers a sampler is a number and
// no object, so each unit may define its own.
func (p *parser) noteVariable(v *ast.Var, s *specifiers) {
	external := s.storage == kwExtern || p.fn == nil && s.storage != kwStatic
	if external && v.Type.Kind != types.Sampler {
		lists.Push(&p.variables, v)
	}
}

// joinUnits is nil until [EnableLinking].
var joinUnits atomic.Pointer[func([]*parser)]

// EnableLinking lets [Program] take several units. An executable that never calls it
// has no linker.
func EnableLinking() { joinUnits.Store(new(link)) }

type linker struct {
	log *source.Log
	types.Matcher
}

// link gives the first parser the functions of all, so that it can check the program.
func link(units []*parser) {
	whole := units[0]
	l := &linker{log: whole.log}
	functions, variables := l.joinFunctions(units), l.joinVariables(units)
	for _, p := range units {
		whole.unit.Linkages = append(whole.unit.Linkages, p.describeLinkage(variables))
	}
	for _, p := range units[1:] {
		whole.functions, whole.externs = append(whole.functions, p.functions...), append(whole.externs, p.externs...)
	}

	redirect := func(v **ast.Var) { *v = cmp.Or(variables[*v], *v) }
	visit := func(e *ast.Expr) {
		redirect(&e.Var)
		if e.Var != nil && e.Var.Value != nil { // a constant pointer has been folded
			redirect(&e.Var.Value.Base)
		}
	}
	for _, f := range whole.functions {
		ast.Walk(f.Body, visit)
		for i, call := range f.calls {
			f.calls[i].callee = cmp.Or(functions[call.callee], call.callee)
			call.expr.Func = &f.calls[i].callee.Func
		}
	}
	for _, v := range whole.unit.Globals {
		ast.Walk(&ast.Stmt{Kind: ast.Declare, Var: v}, visit)
		visit(&ast.Expr{Var: v})
	}
	for i := range whole.externs {
		redirect(&whole.externs[i].variable)
	}
	l.log.Unjoined = l.log.Errors > 0
}

// describeLinkage is given the definition of each variable that is only declared.
func (p *parser) describeLinkage(definitions map[*ast.Var]*ast.Var) (l ast.Linkage) {
	// A name is the unit's own only if all its overloads are.
	shared := map[string]bool{}
	for _, f := range p.functions {
		shared[f.Name] = shared[f.Name] || !f.static && (f.Body == nil || p.offered[f]) || lib.Lookup(f.Name) != nil
	}
	for _, f := range p.functions {
		if !f.static && !shared[f.Name] {
			l.Inline, shared[f.Name] = append(l.Inline, f.Name), true
		}
	}
	listed := map[string]bool{}
	for _, use := range p.externs {
		if name := use.variable.Name; definitions[use.variable] != nil && !listed[name] {
			l.Imported, listed[name] = append(l.Imported, name), true
			if t := use.variable.Type; t.Kind == types.Array && !t.Complete() {
				l.Unsized = append(l.Unsized, name)
			}
		}
	}
	return l
}

// joinFunctions returns the definition for each prototype that has one.
func (l *linker) joinFunctions(units []*parser) map[*function]*function {
	// A symbol is one function of the program.
	type symbol struct{ first, definition *function }
	named, symbolOf := map[string][]*symbol{}, map[*function]*symbol{}
	for _, p := range units {
		for _, f := range p.functions {
			if f.static {
				continue
			}
			p.count(len(named[f.Name]) / 16)
			i := slices.IndexFunc(named[f.Name], func(s *symbol) bool { return l.sameFunction(s.first, f) })
			if i < 0 {
				i, named[f.Name] = len(named[f.Name]), append(named[f.Name], &symbol{first: f})
			}
			s := named[f.Name][i]
			symbolOf[f] = s
			if f.Body == nil || !p.offered[f] {
				continue
			}
			if s.definition != nil {
				l.duplicate(f.Name, f.Pos, s.definition.Pos)
			}
			s.definition = cmp.Or(s.definition, f)
		}
	}

	// Each is compared with the definition, since a type that one unit leaves incomplete
	// is compatible with others that are not with each other.
	definitions := map[*function]*function{}
	for _, p := range units {
		for _, f := range p.functions {
			if s := symbolOf[f]; s != nil {
				l.checkFunction(f, cmp.Or(s.definition, s.first))
				if f.Body == nil {
					definitions[f] = s.definition
				}
			}
		}
	}
	return definitions
}

// sameFunction reports whether two declarations of a name are of one function.
func (l *linker) sameFunction(f, g *function) bool {
	if !f.overloadable && !g.overloadable || f.Kernel && g.Kernel {
		return true
	}
	params := func(f *function) *types.Type {
		return &types.Type{Kind: types.Func, Elem: voidType, Params: f.Type.Params}
	}
	return l.Compatible(params(f), params(g))
}

func (l *linker) checkFunction(f, model *function) {
	switch {
	case f == model:
	case !l.Compatible(f.Type, model.Type):
		l.conflict(f.Name, f.Pos, model.Pos, f.Type, model.Type)
	case f.Kernel != model.Kernel:
		l.log.Errorf(f.Pos, "'%s' is a kernel in one unit and not in another; declare it alike in both", f.Name)
		l.log.Notef(model.Pos, "the other declaration is here")
	case f.overloadable != model.overloadable:
		l.log.Errorf(f.Pos, "'%s' is overloadable in one unit and not in another; declare it alike in both", f.Name)
		l.log.Notef(model.Pos, "the other declaration is here")
	}
}

// joinVariables returns the definition for each variable that is only declared.
func (l *linker) joinVariables(units []*parser) map[*ast.Var]*ast.Var {
	functions, models := map[string]*function{}, map[string]*ast.Var{}
	var all []*ast.Var
	for _, p := range units {
		all = append(all, p.variables...)
		for _, f := range p.functions {
			if !f.static && !f.overloadable {
				functions[f.Name] = f
			}
		}
	}
	for _, v := range all {
		switch model := models[v.Name]; {
		case model == nil, v.Defined && !model.Defined:
			models[v.Name] = v
		case v.Defined:
			l.duplicate(v.Name, v.Pos, model.Pos)
		}
	}

	definitions := map[*ast.Var]*ast.Var{}
	for _, v := range all {
		model := models[v.Name]
		if f := functions[v.Name]; f != nil {
			l.log.Errorf(v.Pos, "'%s' is a variable here, and a function in another unit", v.Name)
			l.log.Notef(f.Pos, "the other declaration is here")
		} else if !l.Compatible(v.Type, model.Type) || v.Type.Qual != model.Type.Qual || v.Type.Space != model.Type.Space {
			l.conflict(v.Name, v.Pos, model.Pos, v.Type, model.Type)
		} else if model.Defined && model != v {
			definitions[v] = model
			model.Addressed, model.Changes = model.Addressed || v.Addressed, model.Changes+v.Changes
		}
	}
	return definitions
}

func (l *linker) duplicate(name string, at, previous source.Pos) {
	l.log.Errorf(at, "'%s' is defined in two units; define it in one, or make it static", name)
	l.log.Notef(previous, "the other definition is here")
}

// conflict reports the types that were compared last.
func (l *linker) conflict(name string, at, other source.Pos, here, there *types.Type) {
	if l.Differing != nil {
		l.log.Errorf(at, "conflicting types for '%s': another unit has something else for '%v'", name, l.Differing.With(0, 0))
	} else {
		l.log.Errorf(at, "conflicting types for '%s': '%v' here, and '%v' in another unit", name, here, there)
	}
	l.log.Notef(other, "the other declaration is here")
}
