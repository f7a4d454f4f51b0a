package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// innermost returns the type of an array's elements, through all its dimensions, or else t.
func innermost(t *types.Type) *types.Type {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t
}

// portableDeclarator checks what all declarators have in common.
func (p *parser) portableDeclarator(s *specifiers, d *declarator, steps []derivation) {
	t, at := d.typ, d.id.Pos
	for i, step := range steps {
		if step.qualified && (!s.isParameter || i < len(steps)-1 || step.quals.space != lang.NoSpace) {
			p.unportable(step.pos, "a qualifier within these brackets; remove it")
		}
	}
	switch {
	case t.Kind == types.Invalid:
	case t.Kind != types.Func && s.forFunction != "":
		p.unportable(s.pos, "'%s' on what is not a function; remove it", s.forFunction)
	case t.Kind != types.Func && d.attrs.Attributes != ast.Attributes{}:
		p.unportable(at, "a kernel's attribute on what is not a function; remove it")
	case t.Enum != nil && t.Enum.Values == nil && s.storage != kwTypedef:
		p.unportable(at, "an enumeration that is not yet defined; define it first")
	case s.isParameter && t.Kind == types.Image && t.Space > lang.Private:
		p.unportable(at, "an address space on an image; remove '%v'", t.Space)
	case s.isParameter:
		p.needHalf(at, t)
	case t.Kind == types.Func && len(steps) == 1 && s.typ.Space == lang.Private:
		p.unportable(at, "an address space on a function's result; remove 'private'")
	case s.storage == kwTypedef && d.id.Sym != nil:
		p.sizeNames[d.id.Text()] = p.hasDeviceSize(t)
	}
}

// portableFunction checks a declaration of f.
func (p *parser) portableFunction(f *function, s *specifiers, d *declarator) {
	at, isFirst := d.id.Pos, f.Pos == d.id.Pos
	f.static = f.static || isFirst && s.storage == kwStatic
	p.needHalf(at, d.typ.Elem)
	switch {
	case f.Name == "main", strs.HasPrefix(f.Name, "as_") && types.Builtin(f.Name[len("as_"):]) != nil:
		p.unportable(at, "a function called '%s'; choose another name", f.Name)
	case d.typ.Elem.Kind == types.Sampler:
		p.unportable(at, "a function that returns a sampler; pass the sampler as an argument")
	case s.storage == kwStatic && (!f.static || p.fn != nil):
		p.unportable(at, "'static' here; declare '%s' static the first time, outside any function", f.Name)
	case !f.Kernel && d.attrs.Attributes != ast.Attributes{}:
		p.unportable(at, "a kernel's attribute on a function that is no kernel; remove it")
	case f.overloadable && !d.attrs.overloadable:
		p.unportable(at, "a declaration of '%s' without its attribute 'overloadable'; repeat it", f.Name)
	}
}

// hasDeviceSize reports whether t is size_t, one of its kin, or a typedef of one.
func (p *parser) hasDeviceSize(t *types.Type) bool {
	if is, declared := p.sizeNames[t.Name]; declared {
		return is
	}
	return t.Name == "size_t" || t.Name == "ptrdiff_t" || t.Name == "intptr_t" || t.Name == "uintptr_t"
}

// portableKernelParameter checks a parameter whose type is otherwise valid.
func (p *parser) portableKernelParameter(v *ast.Var) {
	t := v.Type
	switch {
	case p.hasDeviceSize(t):
		p.unportable(v.Pos, "a kernel parameter of type '%s', whose size depends on the device; use 'long' or 'ulong'", t.Name)
	case t.IsRecord() && p.unpassable[t.Record] != "":
		p.unportable(v.Pos, "a kernel parameter with the member '%s'; give that a type of fixed size, such as 'uchar', 'ulong' or 'float', "+
			"or pass the struct in a buffer", p.unpassable[t.Record])
	case t.Kind == types.Pointer && t.Elem.Kind == types.Pointer && p.cfg.Version < 200:
		p.unportable(v.Pos, "a kernel parameter that points to a pointer before OpenCL C 2.0; store offsets instead")
	}
	for ; t.Kind == types.Pointer; t = t.Elem {
		if t.Elem.Space == lang.Private || t.Elem.Space == lang.Generic {
			p.unportable(v.Pos, "a kernel parameter that leads to %v memory; write 'global' on each pointer", t.Elem.Space)
		}
	}
}

// portableMember checks a member that is about to be added to r, and notes what it
// keeps r from being used for.
func (p *parser) portableMember(r *types.Record, at source.Pos, f *types.Field) {
	if f.Type.Kind == types.Array && f.Type.Len < 0 && (r.Union || len(r.Fields) == 0) {
		p.unportable(at, "an array without a length, unless it follows another member of a struct; give it one")
	}
	t := innermost(f.Type)
	unpassable, readOnly := p.unpassable[t.Record], p.readOnly[t.Record]
	hasNoFixedForm := t.Kind == types.Bool || t.Kind == types.Pointer || t.Kind == types.Event || p.hasDeviceSize(t)
	if hasNoFixedForm || t.Kind == types.Half && !p.pp.HalfEnabled {
		unpassable = f.Name
	}
	if t.Qual&types.Const != 0 {
		readOnly = f.Name
	}
	if unpassable != "" && p.unpassable[r] == "" {
		p.unpassable[r] = unpassable
	}
	if readOnly != "" && p.readOnly[r] == "" {
		p.readOnly[r] = readOnly
	}
}

// portableVariable checks a variable before its initializer is read.
func (p *parser) portableVariable(s *specifiers, d *declarator, space lang.Space) {
	t, at, hasInit := innermost(d.typ), d.id.Pos, p.tok.Kind == pp.Assign
	p.needHalf(at, t)
	switch {
	case p.fn != nil && s.storage == kwStatic && p.cfg.Version < 200:
		p.unportable(at, "a static variable in a function before OpenCL C 2.0; move it to program scope")
	case p.fn != nil && s.storage == kwExtern && hasInit:
		p.unportable(at, "an extern variable with an initializer; remove 'extern'")
	case t.Kind == types.Sampler && (t.Space == lang.Global || t.Space == lang.Local || p.fn == nil && !isReadOnly(t)):
		p.unportable(at, "this sampler; declare it 'constant sampler_t'")
	case d.typ.Kind == types.Event && space > lang.Private:
		p.unportable(at, "an event in %v memory; make it a private variable", space)
	case d.typ.Qual&types.Atomic != 0 && d.typ.Kind != types.Array && hasInit && space != lang.Global:
		p.unportable(at, "an initializer for an atomic variable that is not global; call atomic_init")
	}
}
