package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A frame is one inlined call, or one inlined body of a loop over a function.
type frame struct {
	name     string
	node     ast.Node // the function
	call     trail    // that it came from; the kernel's own has none
	outer    *frame   // whose variables it can see
	instance *instance

	variables map[*types.Var]value
	labels    map[*types.Label]*jumps
	hoisted   map[ast.Expr]value

	results *results
	jumps   jumps      // of the innermost statements that break and continue refer to
	body    *rangeBody // if it is one
}

func newFrame(name string) *frame {
	return &frame{name: name, variables: map[*types.Var]value{}, labels: map[*types.Label]*jumps{}, hoisted: map[ast.Expr]value{}}
}

// results says where a call's return statements lead.
type results struct {
	types  *types.Tuple
	values []value // variables, unless direct
	end    *label
	loop   *loop // that the call is in
	// direct says that the only return is the last statement, which supplies values itself.
	direct bool
}

// maxNesting is how often a function may be among the calls that led to it. It can be
// there without recursion, through a function argument, as in nested loops over an iterator.
const maxNesting = 16

// inline translates a call in a new frame. The arguments start with any receiver.
func (k *kernel) inline(f *frame, sig *types.Signature, args []value) []value {
	if k.active[f.node] >= maxNesting {
		k.refuse(noRecursion, f.name)
		k.active[f.node] += 2 * maxNesting // so that no further call of it is followed
		return k.zero(f.instance.concrete(sig.Results())).parts
	}
	if k.ctx.Err() != nil {
		panic(abandoned{})
	}
	f.call = k.here()
	k.active[f.node]++
	k.frame = f
	out := k.run(f.node, sig, args)
	k.frame, k.pos = f.call.frame, f.call.pos
	k.active[f.node]--
	return out
}

// run translates a function's body in the current frame.
func (k *kernel) run(fn ast.Node, sig *types.Signature, args []value) []value {
	var body *ast.BlockStmt
	switch fn := fn.(type) {
	case *ast.FuncDecl:
		body = fn.Body
		k.survey(fn)
	case *ast.FuncLit:
		body = fn.Body
		k.survey(fn)
	}
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	for i, p := range params {
		k.define(p, args[i])
	}

	r := &results{types: k.frame.instance.concrete(sig.Results()).(*types.Tuple), end: k.newLabel("return"), loop: k.loop}
	named := sig.Results().Len() > 0 && sig.Results().At(0).Name() != ""
	r.direct = !named && returnsOnlyAtEnd(body)
	for i := range r.types.Len() {
		result := sig.Results().At(i)
		k.pos = result.Pos()
		k.supports(r.types.At(i).Type())
		if !r.direct {
			v := k.newVariable("result", r.types.At(i).Type())
			k.clear(v) // also for an item that has panicked, and comes to the end
			k.frame.variables[result], r.values = v, append(r.values, v)
		}
	}
	k.frame.results = r
	k.statements(body.List)
	k.pos = body.Rbrace
	k.mark(r.end)
	if named { // a pointer or a closure may go on to change them
		return k.stable(value{parts: r.values}).parts
	}
	return value{parts: r.values}.frozen().parts
}

func returnsOnlyAtEnd(body *ast.BlockStmt) bool {
	var returns []ast.Stmt
	ast.Inspect(body, func(n ast.Node) bool {
		if r, ok := n.(*ast.ReturnStmt); ok {
			returns = append(returns, r)
		}
		_, isFunc := n.(*ast.FuncLit)
		return !isFunc
	})
	return len(returns) == 1 && returns[0] == body.List[len(body.List)-1]
}

func (k *kernel) returnStmt(s *ast.ReturnStmt) {
	r := k.frame.results
	values := k.values(s.Results)
	k.pos = s.Pos()
	for i, v := range values {
		values[i] = k.stable(k.coerce(v, r.types.At(i).Type()))
	}
	if r.direct {
		r.values = values
		return
	}
	k.returning = r
	for i, v := range values {
		k.assign(r.values[i], v)
	}
	k.returning = nil
	k.jump(r.end)
}

// closure returns the value of a function literal.
func (k *kernel) closure(e *ast.FuncLit) value {
	outer, t := k.frame, k.newTarget("a function literal")
	t.call = func(args []value) []value {
		f := newFrame("a function literal in " + outer.name)
		f.node, f.outer, f.instance = e, outer, outer.instance
		return k.inline(f, k.info.TypeOf(e).(*types.Signature), args)
	}
	return reference(k.typeOf(e), t)
}

// function returns the value of a declared function, which name refers to.
func (k *kernel) function(name *ast.Ident, fn *types.Func, t types.Type) value {
	k.pos = name.Pos()
	if known := k.functions[fn]; known != nil {
		return reference(t, known)
	}
	var typeArgs []types.Type
	if in, generic := k.info.Instances[name]; generic {
		typeArgs, t = k.frame.instance.list(in.TypeArgs), k.frame.instance.concrete(in.Type)
	}
	if !k.callable(fn) {
		return k.zero(t)
	}
	to := k.newTarget(fn.Name())
	to.loop = nil
	to.call = func(args []value) []value {
		return k.callDeclared(fn, t.Underlying().(*types.Signature), typeArgs, args)
	}
	if typeArgs == nil {
		k.functions[fn] = to
	}
	return reference(t, to)
}

// callable refuses a function that is neither built in nor there to be inlined.
func (k *kernel) callable(fn *types.Func) bool {
	if _, ok := intrinsics[intrinsicName(fn)]; ok {
		return true
	}
	if decl := k.program.Func(fn); decl != nil && decl.Body != nil {
		return k.reach(fn.Origin())
	}
	name := k.funcName(fn)
	switch fn.Pkg().Path() {
	case "fmt", "log", "log/slog":
		k.refuse("%s cannot run on a device; use println, or panic", name)
	case "sync":
		k.refuse("%s cannot run on a device; use Barrier within a group, and sync/atomic between groups", name)
	default:
		k.refuse("%s cannot run on a device, as it is written in assembly or C, or needs Go's run time; compute it before the launch, and pass the result", name)
	}
	return false
}

func (k *kernel) funcName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		return k.typeName(baseType(recv.Type())) + "." + fn.Name()
	}
	if fn.Pkg() == k.program.Package {
		return fn.Name()
	}
	return fn.Pkg().Name() + "." + fn.Name()
}

func baseType(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

// callDeclared calls a function or a method that is callable. The signature is concrete.
func (k *kernel) callDeclared(fn *types.Func, sig *types.Signature, typeArgs []types.Type, args []value) []value {
	if intrinsic, ok := intrinsics[intrinsicName(fn)]; ok {
		return intrinsic(k, sig.Results(), args)
	}
	if k.sortInstead(fn, typeArgs, args) {
		return nil
	}
	f, declared := newFrame(k.funcName(fn)), fn.Origin().Signature()
	f.node, f.instance = k.program.Func(fn), k.newInstance(cmp.Or(declared.RecvTypeParams(), declared.TypeParams()), typeArgs)
	return k.inline(f, declared, args)
}

// method returns the value of a method, bound to the receiver that a place leads to. It
// is looked up anew, as the source may know the place's type only as a type parameter.
func (k *kernel) method(p place, named types.Object, t types.Type) value {
	found, path, _ := types.LookupFieldOrMethod(p.typ, true, named.Pkg(), named.Name())
	fn := found.(*types.Func)
	p = k.follow(p, path[:len(path)-1])
	want := fn.Signature().Recv().Type()
	if !k.supports(want) || !k.callable(fn) {
		return k.zero(t)
	}

	var receiver value
	switch {
	case isPointer(want) == isPointer(p.typ):
		receiver = k.stable(k.load(p))
	case isPointer(want):
		receiver = k.address(p, want)
	default:
		receiver = k.stable(k.load(k.dereference(k.load(p))))
	}
	typeArgs := slices.Collect(baseType(want).(*types.Named).TypeArgs().Types())
	to := k.newTarget("the method value " + fn.Name())
	to.call = func(args []value) []value {
		return k.callDeclared(fn, fn.Signature(), typeArgs, append([]value{receiver}, args...))
	}
	return reference(t, to)
}

// methodExpression returns T.M, whose first argument is the receiver.
func (k *kernel) methodExpression(named types.Object, t types.Type) value {
	to := k.newTarget(named.Name())
	to.loop = nil
	to.call = func(args []value) []value { return k.invoke(k.method(placeOf(args[0]), named, t), args[1:]) }
	return reference(t, to)
}

// call translates a call that is neither a conversion nor of a built-in of the language.
func (k *kernel) call(e *ast.CallExpr) value {
	k.hoist(e.Fun)
	k.hoist(e.Args...)
	refusals := k.refusals
	f := k.expr(e.Fun)
	if k.refusals > refusals || len(f.parts) == 0 { // its arguments would only add noise
		return k.zero(k.typeOf(e))
	}
	sig := f.typ.Underlying().(*types.Signature)
	if k.onlyReads(e, sig) {
		k.viewsAreSafe(e.Args...)
	}
	args := k.evaluated(e.Args)
	k.pos = e.Lparen
	if sig.Variadic() && e.Ellipsis == token.NoPos {
		fixed := sig.Params().Len() - 1
		args = append(args[:fixed:fixed], k.pack(sig.Params().At(fixed).Type(), args[fixed:]))
	}
	for i, a := range args {
		if param := sig.Params().At(i).Type(); types.TypeString(param, nil) == "math/rand/v2.Source" {
			return k.refused(k.typeOf(e), "a rand.Rand holds an interface, which a kernel cannot use; take Uint64 from the source itself, and float64(n>>11) / (1<<53) for a Float64")
		}
		args[i] = k.stable(k.coerce(a, sig.Params().At(i).Type()))
	}
	results := k.invoke(f, args)
	if len(results) == 1 {
		return results[0]
	}
	return value{typ: sig.Results(), parts: results}
}

// invoke calls a function value with stable arguments, and returns stable results.
func (k *kernel) invoke(f value, args []value) []value {
	results := f.typ.Underlying().(*types.Signature).Results()
	return k.dispatch(f, results, func(t *target) []value { return k.stable(value{parts: t.call(args)}).parts })
}

// pack returns the slice for a variadic parameter.
func (k *kernel) pack(t types.Type, args []value) value {
	if len(args) == 0 {
		return k.zero(t)
	}
	array := k.newVariable("a list of arguments", types.NewArray(elemOf(t), int64(len(args))))
	for i, a := range args {
		k.store(k.inArray(placeOf(array), intValue(int64(i))), a)
	}
	return k.whole(t, array)
}
