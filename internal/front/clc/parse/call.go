package parse

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// call = identifier arguments
//
// The object is the program's own declaration of the name, or nil.
func (p *parser) call(id pp.Token, o *object) *ast.Expr {
	if o == nil && strs.HasPrefix(id.Text(), "__builtin_") {
		return p.intrinsic(id)
	}
	args := p.arguments()
	switch {
	case lists.Any(args, isBad):
		return p.bad(id.Pos)
	case o == nil:
		return p.builtinCall(id, id.Text(), args)
	case len(o.overloads) == 1 && !o.overloads[0].overloadable:
		return p.userCall(id, o.overloads[0], args)
	}
	// The program may have added overloads to a built-in function.
	overloads, builtin := o.overloads, p.builtinOverload(id.Text(), o.overloads, args)
	if builtin != nil {
		overloads = append(slices.Clip(overloads), builtin)
	}
	switch f := p.chooseOverload(id, overloads, args); f {
	case nil:
		return p.fail(id.Pos, "no matching function for call to '%s'", id.Text())
	case builtin:
		return p.builtinCall(id, id.Text(), args)
	default:
		return p.userCall(id, f, args)
	}
}

// builtinOverload returns the signature that a built-in function has for args.
// It returns nil if there is none, or if the program's own takes its place.
func (p *parser) builtinOverload(name string, declared []*function, args []*ast.Expr) *function {
	if lib.Lookup(name) == nil {
		return nil
	}
	c, err := p.resolve(name, args)
	if err != nil {
		return nil
	}
	t := &types.Type{Kind: types.Func, Elem: c.Result, Params: c.Params}
	fits := func(a *ast.Expr, param *types.Type) bool { return p.rankOf(a, param) <= qualifiedRank }
	for _, f := range declared {
		if types.SameParams(f.Type, t) || slices.EqualFunc(args, f.Type.Params, fits) {
			return nil
		}
	}
	return &function{Func: ast.Func{Name: name, Type: t}}
}

func typesOf(args []*ast.Expr) []*types.Type {
	ts := make([]*types.Type, len(args))
	for i, a := range args {
		ts[i] = a.Type.Plain()
	}
	return ts
}

func (p *parser) userCall(id pp.Token, f *function, args []*ast.Expr) *ast.Expr {
	params := f.Type.Params
	if len(args) != len(params) {
		p.log.Errorf(id.Pos, "'%s' takes %d arguments, but %d were given", f.Name, len(params), len(args))
		p.log.Notef(f.Pos, "'%s' is declared here", f.Name)
		return p.bad(id.Pos)
	}
	for i, a := range args {
		args[i] = p.assignable(a, params[i], passing)
	}
	e := p.list(ast.Call, id.Pos, f.Type.Elem, args)
	e.Func = &f.Func
	if p.fn != nil && p.discard == 0 {
		p.fn.calls = append(p.fn.calls, callSite{f, e})
	}
	return p.rvalue(e)
}

func (p *parser) builtinCall(id pp.Token, name string, args []*ast.Expr) *ast.Expr {
	if rest, ok := strs.CutPrefix(name, "as_"); ok && len(args) == 1 && rest != "" {
		if t := builtinType(rest); t != nil {
			p.countBitOperation()
			return p.reinterpret(id.Pos, args[0], t)
		}
	}
	c, err := p.resolve(name, args)
	if err != nil {
		return p.fail(id.Pos, "%v", err)
	}
	if c.Ambiguous {
		p.checkAmbiguous(id.Pos, c, args)
	}
	if name == id.Text() { // or else it stands in for a __builtin_ function
		p.portableCall(id.Pos, c, args)
	}
	return p.resolvedCall(id.Pos, c, args)
}

func (p *parser) resolvedCall(at source.Pos, c *lib.Call, args []*ast.Expr) *ast.Expr {
	for i, a := range args {
		args[i] = p.convert(p.widen(a, c.Params[i]), c.Params[i])
	}
	e := p.list(ast.Builtin, at, c.Result, args)
	e.Builtin = c
	return e
}

// callKey identifies a call of a built-in function that has been resolved.
type callKey struct {
	name string
	args [5]*types.Type
}

func (p *parser) resolve(name string, args []*ast.Expr) (*lib.Call, error) {
	key := callKey{name: name}
	for i := range min(len(args), len(key.args)) {
		key.args[i] = args[i].Type.Plain()
	}
	if c := p.resolved[key]; c != nil && len(args) <= len(key.args) {
		return c, nil
	}
	f := lib.Lookup(name)
	if f == nil {
		return nil, errs.Errorf("call to undeclared function '%s'%s", name, p.suggestion(name))
	}
	p.count(32)
	c, err := f.Resolve(typesOf(args))
	if len(args) <= len(key.args) {
		p.resolved[key] = c
	}
	return c, err
}

// rank orders implicit conversions, from the best.
type rank uint8

const (
	exactRank rank = iota
	qualifiedRank
	promotionRank
	conversionRank
	splatRank
	mismatchRank
	impossibleRank
)

func (p *parser) rankOf(e *ast.Expr, to *types.Type) rank {
	switch from := e.Type; {
	case types.Same(from, to):
		return exactRank
	case !p.implicit(e, to):
		return impossibleRank
	case from.Kind == types.Pointer && to.Kind == types.Pointer && !isNull(e):
		switch {
		case from.Elem.Qual&^to.Elem.Qual != 0:
			return mismatchRank
		case types.Same(from.Elem, to.Elem) && from.Elem.Space == to.Elem.Space:
			return qualifiedRank
		case types.Same(from.Elem, to.Elem):
			return promotionRank
		case to.Elem.Kind != types.Void:
			return mismatchRank
		}
	case to.Kind == types.Vector:
		return splatRank
	case promoted(from.Kind) == to.Kind, from.Kind.IsFloat() && to.Kind > from.Kind:
		return promotionRank
	}
	return conversionRank
}

// chooseOverload returns the function that is no worse than any other for each
// argument, or nil if none takes them.
func (p *parser) chooseOverload(id pp.Token, overloads []*function, args []*ast.Expr) (best *function) {
	p.count(len(overloads) * len(args) / 16)
	var viable []*function
	for _, f := range overloads {
		if slices.EqualFunc(args, f.Type.Params, func(a *ast.Expr, t *types.Type) bool { return p.rankOf(a, t) != impossibleRank }) {
			lists.Push(&viable, f)
		}
	}
	for _, f := range viable {
		if best == nil || p.noWorse(args, f, best) {
			best = f
		}
	}
	if lists.Any(viable, func(g *function) bool { return g != best && (!p.noWorse(args, best, g) || p.noWorse(args, g, best)) }) {
		p.log.Errorf(id.Pos, "call to '%s' is ambiguous; cast each argument to the type that you mean", id.Text())
	}
	return best
}

// noWorse reports whether f suits each argument at least as well as g does.
func (p *parser) noWorse(args []*ast.Expr, f, g *function) bool {
	for i, a := range args {
		if p.rankOf(a, f.Type.Params[i]) > p.rankOf(a, g.Type.Params[i]) {
			return false
		}
	}
	return true
}
