package front

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// An image has no address, so a function can only hand it straight to another. That
// makes it easy to find which built-in functions each parameter can reach.

// An accessorSearch remembers, for each function, the accessors of its parameters.
type accessorSearch map[*ast.Func][]lang.Accessors

func hasImage(f *ast.Func) bool {
	return lists.Any(f.Params, func(p *ast.Var) bool { return p.Type.Kind == types.Image })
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
			arg = arg.Unconverted()
			switch param := slices.Index(f.Params, arg.Var); {
			case arg.Type.Kind != types.Image || param < 0:
			case e.Op == ast.Builtin:
				found[param] |= accessorOf(e.Builtin.Elem)
			case i < len(e.Func.Params):
				found[param] |= s.of(e.Func)[i]
			}
		}
	})
	return found
}

// accessorOf returns the family of the built-in functions that handle an image's
// channels as a kind. One that asks for a size or the format names no kind.
func accessorOf(channel types.Kind) lang.Accessors {
	switch channel {
	case types.Float, types.Half:
		return lang.FloatAccessors
	case types.Int:
		return lang.SignedAccessors
	case types.UInt:
		return lang.UnsignedAccessors
	}
	return 0
}

// signless widens accessors that were found in a module, whose integers have no sign.
func signless(a lang.Accessors) lang.Accessors {
	if a&^lang.FloatAccessors != 0 {
		a |= lang.SignedAccessors | lang.UnsignedAccessors
	}
	return a
}
