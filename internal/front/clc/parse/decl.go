package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// external-declaration = declaration | function-definition | ";"
func (p *parser) externalDeclaration() {
	if p.keyword() == kwExtension {
		p.next()
	}
	if p.keyword() == kwAsm {
		p.syntaxError("inline assembly is not supported")
	}
	if !p.accept(pp.Semicolon) && !p.staticAssertion() {
		p.declaration(nil, attributes{})
	}
}

// static-assertion = "_Static_assert" "(" constant [ "," string ] ")" ";"
func (p *parser) staticAssertion() bool {
	if p.keyword() != kwStaticAssert {
		return false
	}
	at := p.next().Pos
	p.expect(pp.LParen)
	v, ok := p.integerConstant()
	message := ""
	if p.accept(pp.Comma) {
		message = ": " + p.stringText()
	}
	p.expect(pp.RParen)
	if ok && v == 0 {
		p.log.Errorf(at, "static assertion failed%s", message)
	}
	p.semicolon("static assertion")
	return true
}

// declaration = specifiers [ declarator [ "=" initializer ] { "," ... } ] ";"
//
// It appends to block the statements that initialise private variables. The
// leading attributes have been read.
func (p *parser) declaration(block *ast.Stmt, leading attributes) {
	s := p.specifiersAfter(leading)
	if p.accept(pp.Semicolon) {
		return
	}
	for first := true; first || p.accept(pp.Comma); first = false {
		d := p.declarator(&s)
		switch {
		case d.id.Sym == nil:
			p.log.Errorf(d.id.Pos, "expected identifier")
			p.unwind()
		case s.storage == kwTypedef:
			p.typedef(&d)
		case d.typ.Kind == types.Func:
			f := p.declareFunction(&s, &d)
			p.noteFunction(f, &s)
			if first && block == nil && p.tok.Kind == pp.LBrace {
				p.functionBody(f, &d)
				return
			}
		default:
			if v := p.variable(&s, &d); block != nil && !v.Static() {
				stmt := p.stmt(ast.Declare, v.Pos)
				stmt.Var = v
				lists.Push(&block.List, stmt)
			}
		}
	}
	p.semicolon("declaration")
}

func (p *parser) typedef(d *declarator) {
	if d.typ.Kind == types.Func {
		p.log.Errorf(d.id.Pos, "a typedef of a function type is not allowed")
		d.typ = invalidType
	}
	p.checkUnpacked(d)
	t := d.typ.Named(d.id.Text())
	if d.attrs.align != 0 {
		t = t.Aligned(d.attrs.align)
	}
	if old := p.inScope(d.id); old != nil && old.typ != nil && types.Identical(old.typ, t) {
		return
	}
	p.declare(d.id, &object{typ: t})
	if t.Record != nil && t.Record.Typedef == "" {
		t.Record.Typedef = t.Name
	}
	if t.Enum != nil && t.Enum.Typedef == "" {
		t.Enum.Typedef = t.Name
	}
}

// variable declares a variable and reads its initializer.
func (p *parser) variable(s *specifiers, d *declarator) *ast.Var {
	if s.kernel {
		p.log.Errorf(s.pos, "only a function can be a kernel")
	}
	p.checkUnpacked(d)
	t := p.storageType(s, d)
	p.portableVariable(s, d, t.Space)
	if d.attrs.align > t.Align() {
		t = t.Aligned(d.attrs.align)
	}
	hasInit := p.tok.Kind == pp.Assign
	v := p.redeclared(s, d.id, t, hasInit)
	if v == nil {
		v = p.newVar(d.id.Text(), d.id.Pos, t)
		p.declare(d.id, &object{variable: v})
		p.noteVariable(v, s)
	} else if hasInit || s.storage != kwExtern && !v.Defined {
		v.Pos = d.id.Pos // that of its definition
	}
	if hasInit {
		if at := p.next().Pos; t.Space == lang.Local {
			p.log.Errorf(at, "a 'local' variable cannot have an initializer")
		}
		folded := p.bitOperations
		if p.initialize(v); v.Static() && folded != p.bitOperations {
			p.unportable(v.Pos, `as_type, NAN or a vector's component in this initializer; write the value out, or __builtin_nanf("")`)
		}
	} else if s.storage == kwExtern || v.Defined {
		return v
	} else if t.Space == lang.Constant && t.Kind != types.Invalid {
		p.log.Errorf(v.Pos, "a variable in the constant address space must be initialized")
	}
	p.define(v)
	return v
}

func (p *parser) newVar(name string, at source.Pos, t *types.Type) *ast.Var {
	p.count(2)
	v := &ast.Var{Name: name, Pos: at, Type: t}
	if p.fn != nil && t.Space <= lang.Private {
		v.Index = int32(p.fn.Locals)
		p.fn.Locals++
	}
	return v
}

// redeclared returns the program-scope variable that id declares again, or nil.
func (p *parser) redeclared(s *specifiers, id pp.Token, t *types.Type, hasInit bool) *ast.Var {
	old := p.lookup(id.Sym).object
	if old == nil || old.variable == nil || old.level != 0 || p.level > 0 && s.storage != kwExtern {
		return nil
	}
	v := old.variable
	if !types.Identical(v.Type, t) || hasInit && v.Initialised {
		return nil
	}
	if !v.Type.Complete() {
		v.Type = t
	}
	return v
}

// storageType returns a variable's type with the address space that it lives in.
func (p *parser) storageType(s *specifiers, d *declarator) *types.Type {
	t, at := d.typ, d.id.Pos
	static := p.fn == nil || s.storage != notKeyword
	switch {
	case t.Kind == types.Invalid:
	case t.Kind == types.Image:
		p.log.Errorf(at, "the type '%v' can only be used as a function parameter", t)
	case t.Kind == types.Sampler && static:
		return t.In(lang.Constant)
	case t.Space == lang.Generic:
		p.log.Errorf(at, "a variable cannot be in the generic address space")
	case static && t.Space != lang.Constant && p.cfg.Version < 200:
		p.log.Errorf(at, "a program-scope or static variable must reside in the constant address space")
	case static && (t.Space == lang.Local || t.Space == lang.Private):
		p.log.Errorf(at, "a program-scope or static variable must reside in the global or constant address space")
	case static && t.Space == lang.NoSpace:
		return t.In(lang.Global)
	case static:
		return t
	case t.Space == lang.Global:
		p.log.Errorf(at, "a function-scope variable cannot be declared in the global address space")
	case t.Space == lang.Local && !p.fn.Kernel:
		p.log.Errorf(at, "a variable in the local address space can only be declared in a kernel")
	case t.Space > lang.Private && (p.level > 1 || !p.fn.Kernel):
		p.log.Warnf(at, "OpenCL allows '%v' variables only in the outermost scope of a kernel; drivers may refuse this", t.Space)
		return t
	default:
		return t
	}
	return invalidType
}

// define checks a variable once its type and initializer are known.
func (p *parser) define(v *ast.Var) {
	t := v.Type
	limit, space := int64(MaxStaticBytes), t.Space
	if space <= lang.Private {
		limit, space = MaxPrivateBytes, lang.Private
	}
	switch {
	case !t.Complete():
		p.log.Errorf(v.Pos, "variable '%s' has incomplete type '%v'", v.Name, t)
		v.Type = invalidType
	case t.Size() > limit:
		p.log.Limitf(v.Pos, "'%s' takes %d bytes, which exceeds the limit of %d for a %v variable", v.Name, t.Size(), limit, space)
	}
	if v.Static() {
		for _, init := range v.Inits {
			if x := init.X; x.Op != ast.Const && !isBad(x) && constant.Eval(x) == nil {
				p.log.Errorf(x.Pos, "initializer element is not a compile-time constant")
			}
		}
		if !v.Defined {
			lists.Push(&p.unit.Globals, v)
		}
	}
	v.Defined = true
	if isReadOnly(t) && t.Qual&types.Volatile == 0 && !t.IsAggregate() && len(v.Inits) == 1 {
		v.Value = constant.Eval(v.Inits[0].X)
	}
}

func isReadOnly(t *types.Type) bool { return t.Qual&types.Const != 0 || t.Space == lang.Constant }

// macroConstants finds the object-like macros that stand for a number, by
// parsing each as an expression and dropping whatever that reports.
func (p *parser) macroConstants() {
	before := *p.log
	for _, m := range p.pp.Macros() {
		if m.Function || len(m.Tokens) == 0 {
			continue
		}
		var e *ast.Expr
		p.log.Run(func() {
			p.unwinds(func() {
				p.pp.Replay(m)
				p.peeked, p.nesting = false, 0
				p.next()
				e = p.folded(p.rvalue(p.conditional()))
			})
		})
		if e != nil && e.Op == ast.Const && e.Type.Kind.IsArithmetic() && p.tok.Kind == pp.EOF && p.log.Errors == 0 {
			doc := p.log.Set.Comment(m.Pos - source.Pos(len("#define ")))
			p.unit.Constants = append(p.unit.Constants, ast.Constant{Name: m.Name, Pos: m.Pos, Doc: doc, Value: e})
		}
		*p.log = before
	}
}
