package front

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Params returns the parameters of a kernel or an initializer.
func (p *Program) Params(name string) []lang.Param {
	return p.params(p.declaration(name), accessorSearch{})
}

// Signatures returns the parameters of each kernel.
func (p *Program) Signatures() lang.Signatures {
	all, search := make(lang.Signatures, len(p.Kernels)), accessorSearch{}
	for _, k := range p.Kernels {
		all[k.Name] = p.params(k, search)
	}
	return all
}

// Signatures returns the parameters of each kernel.
func (m *Module) Signatures() lang.Signatures {
	p := &Program{Unit: &ast.Unit{Kernels: m.Kernels}, declared: m.declared}
	// Only accessors are worth the time that it takes to check the functions. If that
	// fails, they stay unknown.
	if lists.Any(m.Kernels, hasImage) {
		if built, err := m.Build(m.Name, false); err == nil {
			p.Module = built
		}
	}
	return p.Signatures()
}

func (p *Program) params(k *ast.Func, search accessorSearch) []lang.Param {
	list, body := declaredParams(k), k
	if p.Module != nil {
		body = p.Module.Translated(k)
	}
	if body == nil {
		return list
	}
	for i, found := range search.of(body)[:len(list)] {
		if p.Module != nil {
			found = signless(found)
		}
		if declared := p.declared[k.Name]; len(declared) == len(list) {
			found = cmp.Or(declared[i].Accessors, found)
		}
		list[i].Accessors = found
	}
	return list
}

func declaredParams(k *ast.Func) []lang.Param {
	list := make([]lang.Param, len(k.Params))
	d := describer{}
	for i, p := range k.Params {
		list[i] = lang.Param{Name: p.Name, Type: d.describe(p.Type)}
		if p.Type.Kind == types.Pointer {
			list[i].Type.Elem = d.describe(p.Type.Elem)
		}
	}
	return list
}

// withoutDepth gives the shape of the argument for a depth image.
var withoutDepth = [...]lang.ImageShape{lang.Image2DDepth: lang.Image2D, lang.Image2DArrayDepth: lang.Image2DArray}

// A describer turns the front end's types into those of a signature. It remembers the
// fields of records, which nesting could otherwise multiply.
type describer map[*types.Record][]lang.Field

// describe gives a pointer the element type void, so that it ends on any type.
func (d describer) describe(t *types.Type) *lang.Type {
	switch t.Kind {
	case types.Sampler:
		return &lang.Type{Kind: lang.Sampler}
	case types.Image:
		return &lang.Type{Kind: lang.Image, Shape: cmp.Or(withoutDepth[t.Shape], t.Shape), Access: t.Access}
	case types.Pointer:
		return &lang.Type{Kind: lang.Pointer, Size: int(t.Size()), Elem: lang.Scalar(lang.Void),
			Space: storedSpace(t.Elem.Space), Const: t.Elem.Qual&types.Const != 0}
	case types.Vector:
		v := lang.VectorOf(t.Lane(), t.Lanes())
		v.Elem.Signless = t.Signless
		return v
	case types.Array:
		return &lang.Type{Kind: lang.Array, Size: int(max(t.Size(), 0)), Elem: d.describe(t.Elem), Len: int(max(t.Len, 0))}
	case types.Struct, types.Union:
		return d.record(t)
	}
	if t.Kind.IsArithmetic() || t.Kind == types.Void {
		s := lang.Scalar(t.Kind)
		s.Signless = t.Signless
		return s
	}
	return &lang.Type{Name: t.String()}
}

func (d describer) record(t *types.Type) *lang.Type {
	r, name := t.Record, t.With(0, lang.NoSpace).String()
	if !r.Complete {
		return &lang.Type{Name: name}
	}
	fields, ok := d[r]
	if !ok {
		for _, f := range r.Fields {
			fields = append(fields, lang.Field{Name: f.Name, Offset: int(f.Offset), Type: d.describe(f.Type)})
		}
		d[r] = fields
	}
	return &lang.Type{Kind: t.Kind, Name: name, Size: int(r.Size), Fields: fields}
}

// storedSpace names the space of a pointer within a struct as a bundle can.
func storedSpace(s lang.Space) lang.Space {
	if s == lang.Generic {
		return lang.Private
	}
	return s
}
