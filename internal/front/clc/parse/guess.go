package parse

import (
	"fmt"
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// OpenCL C has no reading for an ambiguous call, nor for a vector beside a
// scalar of higher rank. This file lets one pass if the obvious reading changes
// no value, and otherwise says what to write.

// checkAmbiguous judges a call for which c is the likeliest of several overloads.
func (p *parser) checkAmbiguous(at source.Pos, c *lib.Call, args []*ast.Expr) {
	doubt := p.doubtAbout(c, args)
	if doubt == "" {
		p.log.Warnf(at, "call to '%s' is ambiguous; drivers may refuse this", c.Name)
		return
	}
	p.log.Errorf(at, "call to '%s' with arguments (%s) is ambiguous: %s", c.Name, types.List(typesOf(args)), doubt)
}

// doubtAbout says why the overload c would be a guess, and gives the cure. It
// returns "" if c is no guess.
func (p *parser) doubtAbout(c *lib.Call, args []*ast.Expr) string {
	first, last := args[0].Type, args[len(args)-1].Type
	hasFloat := false
	for i, a := range args {
		hasFloat = hasFloat || a.Type.Lane().IsFloat() && c.Params[i].Lane().IsFloat()
	}
	switch {
	case c.Op == lib.Abs && first.Kind.IsFloat():
		return "it takes only integers; use 'fabs'"
	case c.Op == lib.Select && c.Result.Kind == types.Vector && last.Kind != types.Vector:
		return "vectors are selected by the top bits of a vector; for one condition, write 'c ? b : a'"
	case c.DependsOnTypes():
		return "the result depends on the types; cast each argument to the type that you mean"
	case c.Result.Lane().IsFloat() && !hasFloat:
		return "it could compute in float or in double; cast an argument, or write a constant as in 2.0f"
	}
	for i, a := range args {
		if to := c.Params[i].Kind; a.Type.Kind.IsArithmetic() && to.IsArithmetic() && !p.keepsValue(a, to) {
			return fmt.Sprintf("argument %d could change its value as '%v'; cast each argument to the type that you mean", i+1, to)
		}
	}
	return ""
}

// checkOutranking judges a scalar whose rank is above that of a vector's components.
func (p *parser) checkOutranking(at source.Pos, scalar *ast.Expr, vector *types.Type) {
	from, lane := scalar.Type.Plain(), vector.Lane()
	if p.keepsValue(scalar, lane) {
		p.log.Warnf(at, "the scalar operand ('%v') outranks the components of '%v'; drivers may refuse this", from, vector)
		return
	}
	cure := fmt.Sprintf("cast it to '%v'", lane)
	if scalar.Op == ast.Const && lane.IsFloat() {
		cure += fmt.Sprintf(" or give it the suffix '%c'", lane.String()[0])
	}
	p.log.Errorf(at, "the scalar operand ('%v') has greater rank than the components of '%v', and could change its value; %s, or use convert_%v on the vector",
		from, vector, cure, types.Vec(from.Kind, vector.Lanes()))
}

// keepsValue reports whether a scalar is sure to be the same number in another kind.
func (p *parser) keepsValue(e *ast.Expr, to types.Kind) bool {
	from := e.Type.Kind
	if from.IsFloat() && !to.IsFloat() {
		return false // even a whole number would then be divided as an integer
	}
	if c := p.folded(e); c.Op == ast.Const {
		return fits(from, c.Val, to)
	}
	switch {
	case from == types.Bool || e.Op >= ast.Less && e.Op <= ast.OrOr:
		return true
	case from.IsFloat():
		return to >= from
	case to.IsFloat(), to.IsSigned() && !from.IsSigned():
		return from.Size() < to.Size()
	}
	return from.IsSigned() == to.IsSigned() && from.Size() <= to.Size()
}

// fits reports whether a constant converts to another kind exactly. A floating
// one goes only to a floating kind.
func fits(from types.Kind, v uint64, to types.Kind) bool {
	converted, negative := constant.Convert(to, from, v), from.IsSigned() && int64(v) < 0
	switch f := math.Float64frombits(converted); {
	case from.IsFloat():
		return converted == v || math.IsNaN(f)
	case !to.IsFloat():
		return converted == v && negative == (to.IsSigned() && int64(v) < 0)
	case negative:
		return f >= math.MinInt64 && int64(f) == int64(v)
	default:
		return f < 1<<64 && uint64(f) == v
	}
}
