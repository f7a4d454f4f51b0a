package parse

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// declarator is one declared name, with its whole type.
type declarator struct {
	id     pp.Token // without a Sym if abstract, but always with a position
	typ    *types.Type
	params []parameter // if typ is a function
	attrs  attributes
}

type parameter struct {
	id pp.Token
	v  *ast.Var
}

// derivation is one step from a type to a pointer, an array or a function.
type derivation struct {
	kind   types.Kind
	pos    source.Pos
	quals  qualifiers
	length int64
	params []parameter

	qualified bool // an array's brackets hold a qualifier or "static"
}

// declarator = { "*" qualifiers } [ identifier | "(" declarator ")" ] { suffix } attributes
func (p *parser) declarator(s *specifiers) declarator {
	d := declarator{typ: s.typ, attrs: s.attrs}
	var buf [2]derivation
	steps := p.derivations(&d, buf[:0])
	p.attributes(&d.attrs)
	d.typ = p.vectorOf(d.id.Pos, d.typ, &d.attrs)
	for _, step := range steps {
		d.typ, d.params = p.derive(d.typ, step), step.params
	}
	p.portableDeclarator(s, &d, steps)
	return d
}

// derivations appends a declarator's steps in the order in which they apply.
func (p *parser) derivations(d *declarator, steps []derivation) []derivation {
	p.enter()
	defer p.leave()
	for p.attributes(&d.attrs); p.tok.Kind == pp.Star; {
		step := derivation{kind: types.Pointer, pos: p.next().Pos}
		for p.attributes(&d.attrs); p.qualifier(&step.quals); {
			p.attributes(&d.attrs)
		}
		steps = p.addStep(steps, step)
	}
	var inner []derivation
	d.id.Pos = p.tok.Pos
	switch {
	case p.tok.Kind == pp.Ident:
		d.id = p.identifier()
	case p.tok.Kind == pp.LParen && p.peek().Kind != pp.RParen && !p.isTypeStart(p.peek()):
		p.next()
		inner = p.derivations(d, nil)
		p.expect(pp.RParen)
	}
	first := len(steps)
	for p.tok.Kind == pp.LBracket || p.tok.Kind == pp.LParen {
		if p.tok.Kind == pp.LBracket {
			steps = p.addStep(steps, p.arraySuffix())
		} else {
			steps = p.addStep(steps, p.parameterList())
		}
	}
	slices.Reverse(steps[first:])
	for _, step := range inner {
		steps = p.addStep(steps, step)
	}
	return steps
}

//go:noinline
func (p *parser) addStep(steps []derivation, step derivation) []derivation {
	p.checkTypeDepth(step.pos, len(steps))
	return append(steps, step)
}

// depthOf returns how many pointers, arrays and records lie within each other in t.
func (p *parser) depthOf(t *types.Type) (depth int) {
	byValue := true
	for ; t.Elem != nil; t = t.Elem {
		byValue = byValue && t.Kind != types.Pointer
		depth++
	}
	if byValue && t.Record != nil {
		depth += p.depths[t.Record]
	}
	return depth
}

func (p *parser) checkTypeDepth(at source.Pos, depth int) {
	if depth >= MaxTypeDepth {
		p.log.Limitf(at, "type nesting exceeds the limit of %d levels", MaxTypeDepth)
	}
}

// array-suffix = "[" { qualifier | "static" } [ constant ] "]"
func (p *parser) arraySuffix() derivation {
	step := derivation{kind: types.Array, pos: p.next().Pos, length: -1}
	for p.qualifier(&step.quals) || p.keyword() == kwStatic && p.accept(pp.Ident) {
		step.qualified = true
	}
	if at := p.tok.Pos; p.tok.Kind != pp.RBracket {
		folded := p.bitOperations + p.floatOperations
		e := p.folded(p.rvalue(p.assignment()))
		step.length = 1
		switch {
		case isBad(e):
		case !e.Type.Kind.IsInteger():
			p.log.Errorf(at, "size of array has non-integer type '%v'", e.Type)
		case e.Op != ast.Const:
			p.log.Errorf(at, "variable length arrays are not supported in OpenCL")
		case e.Type.Kind.IsSigned() && int64(e.Val) < 0:
			p.log.Errorf(at, "array has a negative size")
		default:
			if folded != p.bitOperations+p.floatOperations {
				p.unportable(at, "this size as not constant; compute it from integer constants alone")
			}
			step.length = int64(min(e.Val, MaxTypeBytes+1))
		}
	}
	p.expect(pp.RBracket)
	return step
}

// parameter-list = "(" [ "void" | parameter { "," parameter } ] ")"
func (p *parser) parameterList() derivation {
	step := derivation{kind: types.Func, pos: p.next().Pos}
	if t := p.typeNamed(p.tok); (p.keyword() == kwVoid || t != nil && t.Kind == types.Void) && p.peek().Kind == pp.RParen {
		p.next()
	}
	scope := p.openScope()
	for more := p.tok.Kind != pp.RParen; more; more = p.accept(pp.Comma) {
		if p.tok.Kind == pp.Ellipsis {
			p.syntaxError("variadic functions are not allowed in OpenCL")
		}
		step.params = append(step.params, p.parameter())
	}
	p.closeScope(scope)
	p.expect(pp.RParen)
	return step
}

func (p *parser) parameter() parameter {
	s := p.specifiers()
	s.isParameter = true
	d := p.declarator(&s)
	t := d.typ
	switch {
	case t.Kind == types.Array:
		t = p.pointerTo(t.Elem)
	case t.Kind == types.Func:
		p.log.Errorf(d.id.Pos, "pointers to functions are not allowed")
		t = invalidType
	case t.Kind == types.Void:
		p.log.Errorf(d.id.Pos, "a parameter may not have type 'void'")
		t = invalidType
	case t.Space > lang.Private && t.Kind != types.Image && t.Kind != types.Invalid:
		p.log.Errorf(d.id.Pos, "a parameter may not be qualified with an address space")
	}
	if s.storage != notKeyword {
		p.log.Errorf(s.pos, "invalid storage class for a parameter")
	}
	p.count(2)
	v := &ast.Var{Pos: d.id.Pos, Type: t.In(lang.NoSpace), Defined: true}
	if d.id.Sym != nil {
		v.Name = d.id.Text()
		p.declare(d.id, &object{variable: v})
	}
	return parameter{d.id, v}
}

// pointerTo returns the pointer that a declaration means by "elem *".
func (p *parser) pointerTo(elem *types.Type) *types.Type {
	if elem.Kind == types.Invalid {
		return invalidType
	}
	if p.cfg.Version >= 200 {
		elem = elem.In(cmp.Or(elem.Space, lang.Generic))
	}
	return types.PointerTo(elem)
}

func (p *parser) derive(t *types.Type, step derivation) *types.Type {
	depth := p.depthOf(t)
	p.checkTypeDepth(step.pos, depth)
	p.count(2 + depth)
	switch {
	case step.kind == types.Func:
		return p.functionType(t, step)
	case t.Kind == types.Invalid:
	case t.Kind == types.Func:
		p.log.Errorf(step.pos, "pointers to functions are not allowed")
	case t.Kind == types.Image || t.Kind == types.Sampler:
		p.log.Errorf(step.pos, "a pointer to or an array of '%v' is invalid in OpenCL", t)
	case step.kind == types.Pointer:
		return p.qualify(step.pos, p.pointerTo(t), step.quals)
	case !t.Complete():
		p.log.Errorf(step.pos, "array has incomplete element type '%v'", t)
	default:
		return p.arrayOf(step.pos, t, step.length)
	}
	return invalidType
}

func (p *parser) arrayOf(at source.Pos, elem *types.Type, n int64) *types.Type {
	if n > MaxTypeBytes/max(elem.Size(), 1) {
		p.log.Limitf(at, "array exceeds the limit of %d bytes", int64(MaxTypeBytes))
	}
	return types.ArrayOf(elem, n)
}

func (p *parser) functionType(result *types.Type, step derivation) *types.Type {
	if result.Kind == types.Array || result.Kind == types.Func || result.Kind == types.Image {
		p.log.Errorf(step.pos, "a function cannot return '%v'", result)
		result = invalidType
	}
	if result.Space > lang.Private && result.Kind != types.Invalid {
		p.log.Errorf(step.pos, "a return value cannot be qualified with an address space")
	}
	t := &types.Type{Kind: types.Func, Elem: result.Plain(), Params: make([]*types.Type, len(step.params))}
	for i, param := range step.params {
		t.Params[i] = param.v.Type
	}
	return t
}
