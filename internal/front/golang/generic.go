package golang

import (
	"go/ast"
	"go/types"
	"slices"
)

// An instance gives the type parameters of one call their arguments.
type instance struct {
	context *types.Context
	args    map[*types.TypeParam]types.Type
	done    map[types.Type]types.Type
}

func (t *translator) newInstance(params *types.TypeParamList, args []types.Type) *instance {
	if params.Len() == 0 {
		return nil
	}
	in := &instance{context: t.instances, args: map[*types.TypeParam]types.Type{}, done: map[types.Type]types.Type{}}
	for i, arg := range args {
		in.args[params.At(i)] = arg
	}
	return in
}

// typeOf returns the type that an expression has in this call.
func (k *kernel) typeOf(e ast.Expr) types.Type {
	t := k.info.TypeOf(e)
	if t == nil {
		return types.Typ[types.Invalid]
	}
	return k.frame.instance.concrete(types.Default(t))
}

// concrete returns t without type parameters. The instance may be nil.
func (in *instance) concrete(t types.Type) types.Type {
	if in == nil {
		return t
	}
	if known, ok := in.done[t]; ok {
		return known
	}
	out := in.substitute(types.Unalias(t))
	in.done[t] = out
	return out
}

func (in *instance) substitute(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.TypeParam:
		if arg, ok := in.args[t]; ok {
			return arg
		}
	case *types.Pointer:
		return types.NewPointer(in.concrete(t.Elem()))
	case *types.Slice:
		return types.NewSlice(in.concrete(t.Elem()))
	case *types.Array:
		return types.NewArray(in.concrete(t.Elem()), t.Len())
	case *types.Tuple:
		return types.NewTuple(in.variables(slices.Collect(t.Variables()))...)
	case *types.Struct:
		return types.NewStruct(in.variables(slices.Collect(t.Fields())), nil)
	case *types.Signature:
		params, results := in.concrete(t.Params()).(*types.Tuple), in.concrete(t.Results()).(*types.Tuple)
		return types.NewSignatureType(nil, nil, nil, params, results, t.Variadic())
	case *types.Named:
		return in.named(t)
	}
	return t // what is left has no parameters, or is refused
}

func (in *instance) variables(list []*types.Var) []*types.Var {
	for i, v := range list {
		list[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), in.concrete(v.Type()), v.Embedded())
	}
	return list
}

func (in *instance) named(t *types.Named) types.Type {
	obj := t.Obj()
	if obj.Pkg() != nil && obj.Parent() != nil && obj.Parent() != obj.Pkg().Scope() {
		// A type that a generic function declares is another one in each instance.
		fresh := types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
		in.done[t] = fresh
		fresh.SetUnderlying(in.concrete(t.Underlying()).Underlying())
		return fresh
	}
	if t.TypeArgs().Len() == 0 {
		return t
	}
	out, _ := types.Instantiate(in.context, t.Origin(), in.list(t.TypeArgs()), false) // it fails only when asked to validate
	return out
}

func (in *instance) list(args *types.TypeList) []types.Type {
	list := slices.Collect(args.Types())
	for i, t := range list {
		list[i] = in.concrete(t)
	}
	return list
}
