package parse

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// rvalue prepares e for use as a value: an array decays to a pointer, and a
// constant scalar variable becomes its value.
func (p *parser) rvalue(e *ast.Expr) *ast.Expr {
	if e.Flags&ast.LValue != 0 {
		p.needHalf(e.Pos, e.Type)
	}
	switch t := e.Type; {
	case t.Kind == types.Array:
		return p.address(e.Pos, e, t.Elem)
	case e.Op == ast.Ref && e.Var.Value != nil && t.Kind <= types.Sampler:
		return p.constant(e.Pos, t.Plain(), e.Var.Value.Lanes[0])
	case t.IsRecord() && !t.Record.Complete:
		return p.fail(e.Pos, "incomplete type '%v' where a value is required", t.Plain())
	case t.IsRecord() && t.Size() > MaxPrivateBytes:
		p.log.Limitf(e.Pos, "a value of type '%v' exceeds the limit of %d bytes of private memory", t.Plain(), MaxPrivateBytes)
	}
	return e
}

// folded tries harder to make a scalar constant of e: through vectors and
// addresses too.
func (p *parser) folded(e *ast.Expr) *ast.Expr {
	if e.Op != ast.Const && e.Type.Kind.IsArithmetic() {
		if v := constant.Eval(e); v != nil {
			return p.constant(e.Pos, e.Type.Plain(), v.Lanes[0])
		}
	}
	return e
}

// convert converts a value, when the conversion is known to be valid.
func (p *parser) convert(e *ast.Expr, to *types.Type) *ast.Expr {
	// Types that differ only in alignment are the same, but an access must go by the new one.
	realigns := e.Type.Kind == types.Pointer && to.Kind == types.Pointer && e.Type.Elem.Align() != to.Elem.Align()
	switch {
	case isBad(e) || types.Same(e.Type, to) && !realigns:
		return e
	case to.Kind == types.Vector && e.Type.Kind != types.Vector:
		if e.Type.Kind == types.Bool { // true fills a vector with -1
			e = p.negate(ast.Neg, e.Pos, p.convert(e, intType))
		}
		e = p.convert(e, to.Elem)
	case e.Op == ast.Const && to.Kind != types.Void:
		return p.constant(e.Pos, to.Plain(), constant.Convert(to.Kind, e.Type.Kind, e.Val))
	}
	return p.node(ast.Convert, e.Pos, to.Plain(), e, nil)
}

func promoted(k types.Kind) types.Kind {
	if k.IsInteger() {
		return max(k, types.Int)
	}
	return k
}

// promote applies the integer promotions, which leave vectors alone.
func (p *parser) promote(e *ast.Expr) *ast.Expr {
	if k := e.Type.Kind; k.IsInteger() && k < types.Int {
		return p.convert(e, intType)
	}
	return e
}

// condition converts a scalar to bool.
func (p *parser) condition(e *ast.Expr) *ast.Expr {
	if e = p.rvalue(e); !isBad(e) && !e.Type.Kind.IsScalar() {
		return p.fail(e.Pos, "a condition must have scalar type ('%v' is invalid)", e.Type.Plain())
	}
	return p.convert(e, boolType)
}

// isNull reports whether e is a null pointer constant.
//
//go:noinline
func isNull(e *ast.Expr) bool {
	t := e.Type
	return e.Op == ast.Const && e.Val == 0 && (t.Kind.IsInteger() || t.Kind == types.Pointer && t.Elem.Kind == types.Void)
}

// encloses reports whether a pointer into one space converts to the other.
func (p *parser) encloses(to, from lang.Space) bool {
	return to == from || to == lang.Generic && from != lang.Constant ||
		p.cfg.Mixed && to == lang.Private && from == lang.Generic
}

// implicit reports whether e converts to a type without a cast.
func (p *parser) implicit(e *ast.Expr, to *types.Type) bool {
	switch from := e.Type; {
	case to.Kind == types.Pointer:
		return isNull(e) || from.Kind == types.Pointer && p.encloses(to.Elem.Space, from.Elem.Space)
	case from.Kind.IsArithmetic() && to.Lane().IsArithmetic():
		return true
	case to.Kind == types.Bool:
		return from.Kind == types.Pointer
	case to.Kind == types.Sampler && from.Kind.IsInteger():
		return true
	case to.Kind == types.Event && isNull(e):
		return true
	}
	return to.Kind != types.Void && types.Same(e.Type, to)
}

// assignable converts e as assignment does.
func (p *parser) assignable(e *ast.Expr, to *types.Type, how action) *ast.Expr {
	e = p.rvalue(e)
	from := e.Type
	pointers := from.Kind == types.Pointer && to.Kind == types.Pointer && !isNull(e)
	switch {
	case isBad(e) || to.Kind == types.Invalid:
		return p.bad(e.Pos)
	case p.implicit(e, to):
		p.portableConversion(e, to)
	case pointers:
		return p.fail(e.Pos, "%s changes the address space of the pointer", how.describe(from, to))
	default:
		return p.fail(e.Pos, "incompatible types: %s", how.describe(from, to))
	}
	switch {
	case !pointers:
	case !pointeesMatch(from.Elem, to.Elem):
		p.log.Warnf(e.Pos, "incompatible pointer types: %s", how.describe(from, to))
	case from.Elem.Qual&^to.Elem.Qual&(types.Const|types.Volatile) != 0 && to.Elem.Space != lang.Constant:
		p.log.Warnf(e.Pos, "%s discards qualifiers", how.describe(from, to))
	}
	return p.convert(e, to)
}

func pointeesMatch(a, b *types.Type) bool {
	for a.Kind == types.Pointer && b.Kind == types.Pointer {
		a, b = a.Elem, b.Elem
	}
	return a.Kind == types.Void || b.Kind == types.Void || types.Same(a, b) ||
		a.Kind.IsInteger() && b.Kind.IsInteger() && a.Size() == b.Size()
}

// An action is what converts a value implicitly: a format for its two types.
type action string

const (
	assigning    action = "assigning to '%[2]v' from '%[1]v'"
	initializing action = "initializing '%[2]v' with an expression of type '%[1]v'"
	passing      action = "passing '%v' to a parameter of type '%v'"
	returning    action = "returning '%v' from a function with result type '%v'"
)

func (a action) describe(from, to *types.Type) string {
	return fmt.Sprintf(string(a), from.Plain(), to.Plain())
}

func (p *parser) cast(at source.Pos, e *ast.Expr, to *types.Type) *ast.Expr {
	switch from := e.Type; {
	case isBad(e) || to.Kind == types.Invalid:
		return p.bad(at)
	case to.Kind == types.Void, p.implicit(e, to):
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		if !p.encloses(from.Elem.Space, to.Elem.Space) {
			return p.fail(at, "casting '%v' to '%v' changes the address space of the pointer", from.Plain(), to.Plain())
		}
	case from.Kind == types.Pointer && to.Kind.IsInteger(), from.Kind.IsInteger() && to.Kind == types.Pointer:
	case from.Kind == types.Vector && to.Kind == types.Vector:
		return p.fail(at, "cannot cast '%v' to '%v'; use convert_%[2]v or as_%[2]v", from.Plain(), to.Plain())
	default:
		return p.fail(at, "cannot cast '%v' to '%v'", from.Plain(), to.Plain())
	}
	p.portableCast(at, to)
	return p.detach(p.convert(e, to))
}

// detach returns e as a value that cannot be assigned to.
func (p *parser) detach(e *ast.Expr) *ast.Expr {
	if e.Flags&ast.LValue != 0 {
		return p.node(ast.Convert, e.Pos, e.Type.Plain(), e, nil)
	}
	return e
}

// vector builds a vector from scalars and shorter vectors.
func (p *parser) vector(at source.Pos, t *types.Type, parts []*ast.Expr) *ast.Expr {
	lanes := 0
	for i, part := range parts {
		if part.Type.Kind != types.Vector || part.Type.Lane() != t.Lane() {
			parts[i] = p.assignable(part, t.Elem, initializing)
		}
		if lanes += part.Type.Lanes(); isBad(parts[i]) {
			return parts[i]
		}
	}
	if lanes != t.Lanes() {
		return p.fail(at, "'%v' needs %d components, but %d were given", t, t.Lanes(), lanes)
	}
	return p.list(ast.Vector, at, t, parts)
}

// reinterpret is as_type.
func (p *parser) reinterpret(at source.Pos, e *ast.Expr, to *types.Type) *ast.Expr {
	if e.Type.Kind == types.Pointer {
		e = p.convert(e, sizeType)
	}
	switch from := e.Type; {
	case isBad(e) || to.Kind == types.Invalid:
		return p.bad(at)
	case !from.Lane().IsArithmetic() || !to.Lane().IsArithmetic() || from.Kind == types.Bool || to.Kind == types.Bool:
		return p.fail(at, "cannot reinterpret '%v' as '%v'", from.Plain(), to.Plain())
	case from.Size() != to.Size():
		return p.fail(at, "cannot reinterpret '%v' as '%v': their sizes differ", from.Plain(), to.Plain())
	case e.Op == ast.Const && to.Kind != types.Vector:
		return p.constant(at, to.Plain(), constant.FromBits(to.Kind, constant.Bits(from.Kind, e.Val)))
	}
	return p.node(ast.Bitcast, at, to.Plain(), e, nil)
}
