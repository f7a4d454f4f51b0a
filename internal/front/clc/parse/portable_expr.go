package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// portableOperands checks the operands of an operator.
func (p *parser) portableOperands(at source.Pos, x, y *types.Type) {
	isAtomic := func(t *types.Type) bool { return t.Qual&types.Atomic != 0 && t.Kind != types.Array }
	if isAtomic(x) || isAtomic(y) {
		p.unportable(at, "an operator on an atomic object; use atomic_load and atomic_store")
	}
}

// portableComma checks the operands of a comma.
func (p *parser) portableComma(at source.Pos, x, y *types.Type) {
	p.portableOperands(at, x, y)
	if x.Kind == types.Image || x.Kind == types.Sampler || y.Kind == types.Image || y.Kind == types.Sampler {
		p.unportable(at, "a comma operator on an image or a sampler; pass those only to functions")
	}
}

// portableLogic checks an operand of !, && or ||.
func (p *parser) portableLogic(at source.Pos, t *types.Type) {
	if p.cfg.Version < 120 && t.Lane().IsFloat() {
		p.unportable(at, "a logical operator on '%v' before OpenCL C 1.2; compare it with 0", t.Plain())
	}
}

// portableChoice checks c ? x : y.
func (p *parser) portableChoice(c, x *ast.Expr) {
	switch {
	case c.Type.Kind.IsFloat():
		p.unportable(c.Pos, "a condition of type '%v' before '?'; compare it with 0", c.Type.Plain())
	case x.Type.Kind == types.Image || x.Type.Kind == types.Sampler || x.Type.Kind == types.Event:
		p.unportable(x.Pos, "'?' between two of type '%v'; use 'if'", x.Type.Plain())
	}
}

// portableAssignment checks x = y.
func (p *parser) portableAssignment(at source.Pos, x, y *ast.Expr) {
	t := x.Type
	p.needHalf(at, t)
	p.portableOperands(at, t, y.Type)
	switch {
	case t.IsRecord() && p.readOnly[t.Record] != "":
		p.unportable(at, "an assignment to a struct whose member '%s' is const; remove that 'const'", p.readOnly[t.Record])
	case t.Kind == types.Event && y.Type.Kind != types.Event:
		p.unportable(at, "an assignment of 0 to an event; write it in the event's declaration")
	case x.Op == ast.Swizzle && repeatsComponent(x.X):
		p.unportable(at, "an assignment through a swizzle that repeats a component; name the component itself")
	}
}

// portableConversion checks an implicit conversion that is valid here.
func (p *parser) portableConversion(e *ast.Expr, to *types.Type) {
	from := e.Type
	switch {
	case to.Kind == types.Sampler && from.Kind.IsInteger() && from.Size() != 4:
		p.unportable(e.Pos, "a sampler made from '%v'; use the CLK_ constants", from.Plain())
	case from.Kind != types.Pointer:
	case to.Kind == types.Event:
		p.unportable(e.Pos, "a pointer as an event; write 0")
	case to.Kind != types.Pointer:
	case from.Elem.Space != lang.Private && from.Elem.Space != lang.Generic && !p.encloses(to.Elem.Space, from.Elem.Space):
		p.unportable(e.Pos, "a null pointer of another address space; write 0")
	case !p.cfg.Mixed:
		// Only the outermost pointer may become generic.
		for a, b := from.Elem, to.Elem; a.Kind == types.Pointer && b.Kind == types.Pointer; a, b = a.Elem, b.Elem {
			if a.Elem.Space != b.Elem.Space {
				p.unportable(e.Pos, "'%v' as '%v'; give the inner pointers one address space", from.Plain(), to.Plain())
			}
		}
	}
}

// portableCast checks a cast's type.
func (p *parser) portableCast(at source.Pos, to *types.Type) {
	p.needHalf(at, to)
	if to.Kind == types.Sampler || to.Qual&types.Atomic != 0 {
		p.unportable(at, "a cast to '%v'; remove it", to)
	}
}

// portableParentheses checks (f)(x), where o is the program's own f or nil. To clang
// that takes the address of f, unless there are overloads to choose from.
func (p *parser) portableParentheses(id pp.Token, o *object) {
	f := lib.Lookup(id.Text())
	single := f != nil && !f.Overloaded() || strs.HasPrefix(id.Text(), "as_")
	if o != nil {
		single = len(o.overloads) == 1
	}
	if single {
		p.unportable(id.Pos, "parentheses around the function's name '%s'; remove them", id.Text())
	}
}

// portableCall checks a call of a built-in function, before its arguments are converted.
func (p *parser) portableCall(at source.Pos, c *lib.Call, args []*ast.Expr) {
	p.needVersion(at, versionOfFunction(c.Func), c.Name)
	if cure := cureForCall(c, args); cure != "" {
		p.unportable(at, "this call to '%s'; %s", c.Name, cure)
	} else if c.Op == lib.ReadImage && len(args) == 2 {
		p.needVersion(at, 120, c.Name+"(image, coordinates)")
	} else if c.Op == lib.GroupBarrier && len(args) == 2 {
		p.needVersion(at, 200, c.Name+"(flags, scope)")
	}
}

// cureForCall says what to write if OpenCL lacks the overload c, or returns "".
func cureForCall(c *lib.Call, args []*ast.Expr) string {
	if (c.Op == lib.VloadaHalf || c.Op == lib.VstoreaHalf) && c.Lanes == 1 {
		return "for one value, use vload_half or vstore_half"
	}
	// The others differ in what an argument points to, which is nearly always the first pointer.
	var first *types.Type
	for _, a := range args {
		if first == nil && a.Type.Kind == types.Pointer {
			first = a.Type.Elem
		}
	}
	if first == nil {
		return ""
	}
	switch c.Op {
	case lib.AsyncCopy, lib.AsyncStridedCopy:
		to, from, event := first.Space, args[1].Type.Elem.Space, args[len(args)-1]
		if (to != lang.Local || from != lang.Global) && (to != lang.Global || from != lang.Local) {
			return "copy from global memory to local, or from local to global"
		}
		if !types.Same(first, args[1].Type.Elem) {
			return "cast the pointers to one type"
		}
		if event.Type.Kind != types.Event && !isNull(event) {
			return "end it with an event or 0"
		}
	case lib.Prefetch:
		if first.Space != lang.Global || !first.Lane().IsArithmetic() {
			return "pass a pointer to numbers in global memory"
		}
	case lib.Printf:
		if first.Space != lang.Constant {
			return "make the format a string literal"
		}
	case lib.ToSpace, lib.GetFence:
		if first.Space == lang.Constant {
			return "pass a pointer that is not to constant memory"
		}
		return ""
	}
	switch {
	case strs.HasPrefix(c.Name, "atom"):
		return cureForAtomic(c, first)
	case first.Qual&(types.Volatile|types.Atomic) != 0:
		return "cast the pointer to one that is neither volatile nor atomic"
	}
	return ""
}

// cureForAtomic is cureForCall for an atomic operation on an object of type t.
func cureForAtomic(c *lib.Call, t *types.Type) string {
	isC11, isAtomic := c.Ordered || c.Op == lib.AtomicInit, t.Qual&types.Atomic != 0
	hasShortName := strs.HasPrefix(c.Name, "atom_")
	switch {
	case isC11 && !isAtomic:
		return "declare the object with an atomic type, such as 'atomic_int'"
	case isC11:
		return ""
	case isAtomic:
		return "on an atomic type, use atomic_fetch_add and its kin"
	case t.Space != lang.Global && t.Space != lang.Local:
		return "declare the pointer 'global' or 'local'"
	case t.Size() == 8 && !hasShortName:
		return "for 64 bits, begin its name with 'atom_'"
	case t.Kind == types.Float && hasShortName:
		return "for a float, use atomic_xchg"
	}
	return ""
}
