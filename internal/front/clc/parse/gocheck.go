package parse

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The names of the functions of [ast.Intrinsic], and their parameters: a bool, a
// long, a pointer or a string literal.
var (
	goIntrinsics = [...]string{ast.GoCheck: "cleat_check", ast.GoIndex: "cleat_index", ast.GoLen: "cleat_len", ast.GoZero: "cleat_zero"}
	goParameters = [...]string{ast.GoCheck: "bsll", ast.GoIndex: "lls", ast.GoLen: "p", ast.GoZero: "p"}
)

func (p *parser) goIntrinsic(id pp.Token) *ast.Expr {
	which, given := slices.Index(goIntrinsics[:], intrinsicName(id)), p.arguments()
	valid := p.fn != nil && len(given) == len(goParameters[which])
	var args []*ast.Expr
	var site *ast.Var
	for i := 0; valid && i < len(given); i++ {
		switch a := given[i]; goParameters[which][i] {
		case 'b':
			lists.Push(&args, p.assignable(a, types.Scalar(types.Bool), passing))
		case 'l':
			lists.Push(&args, p.assignable(a, longType, passing))
		case 'p':
			lists.Push(&args, a)
			valid = a.Type.Kind == types.Pointer
		default:
			valid = a.Op == ast.AddrOf && a.X.Op == ast.Ref && a.X.Var.IsString
			if valid {
				site = a.X.Var
			}
		}
	}
	if !valid {
		return p.fail(id.Pos, "invalid arguments to '%s'", id.Text())
	}
	e := p.list(ast.Intrinsic, id.Pos, voidType, args)
	e.Val, e.Var = uint64(which), site
	if which == ast.GoLen {
		e.Type = longType
	}
	return e
}
