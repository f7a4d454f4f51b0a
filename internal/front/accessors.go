package front

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// An image has no address, so a function can only hand it straight to another. That
// makes it easy to find which built-in functions each parameter can reach.

// An accessorSearch remembers, for each function, the accessors of its parameters.
type accessorSearch map[*ast.Func][]lang.Accessors

func hasImage(f *ast.Func) bool {
	return slices.ContainsFunc(f.Params, func(p *ast.Var) bool { return p.Type.Kind == types.Image })
}

func (s accessorSearch) of(f *ast.Func) []lang.Accessors {
	if found, ok := s[f]; ok {
		return found
	}
	found := make([]lang.Accessors, len(f.Params))
	s[f] = found // before the search, since dead code may recurse
	if !hasImage(f) {
		return found
	}
	ast.Walk(f.Body, func(e *ast.Expr) {
		if e.Op != ast.Call && e.Op != ast.Builtin {
			return
		}
		for i, arg := range e.Args {
			for arg.Op == ast.Convert {
				arg = arg.X
			}
			switch param := slices.Index(f.Params, arg.Var); {
			case arg.Type.Kind != types.Image || param < 0:
			case e.Op == ast.Builtin:
				found[param] |= accessorOf(e)
			case i < len(e.Func.Params):
				found[param] |= s.of(e.Func)[i]
			}
		}
	})
	return found
}

// accessorOf returns the family of a built-in function that takes an image.
func accessorOf(call *ast.Expr) lang.Accessors {
	colour := call.Type
	if colour.Kind == types.Void {
		colour = call.Builtin.Params[len(call.Args)-1]
	}
	switch channel := colour.Lane(); {
	case len(call.Args) == 1: // it asks for a size or the format
		return 0
	case channel.IsFloat():
		return lang.FloatAccessors
	case channel.IsSigned():
		return lang.SignedAccessors
	}
	return lang.UnsignedAccessors
}

// signless widens accessors that were found in a module, whose integers have no sign.
func signless(a lang.Accessors) lang.Accessors {
	if a&^lang.FloatAccessors != 0 {
		a |= lang.SignedAccessors | lang.UnsignedAccessors
	}
	return a
}
