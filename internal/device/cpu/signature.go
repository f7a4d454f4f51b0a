package cpu

import (
	"context"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// Signatures returns the parameters of each kernel in a source, without
// generating any code.
func Signatures(ctx context.Context, src *driver.Source, opts *driver.Options) (map[string][]driver.Param, error) {
	if m, err := driver.LoadModule(src, opts); err != nil {
		return nil, err
	} else if m != nil {
		return signatures(m.Kernels), nil
	}
	checked, err := compile(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	return signatures(checked.Kernels), nil
}

func signatures(kernels []*ast.Func) map[string][]driver.Param {
	all := make(map[string][]driver.Param, len(kernels))
	for _, k := range kernels {
		all[k.Name] = params(k)
	}
	return all
}

func params(k *ast.Func) []driver.Param {
	list := make([]driver.Param, len(k.Params))
	d := describer{}
	for i, p := range k.Params {
		list[i] = driver.Param{Name: p.Name, Type: d.describe(p.Type)}
		if p.Type.Kind == types.Pointer {
			list[i].Type.Elem = d.describe(p.Type.Elem)
		}
	}
	return list
}

var (
	spaces = map[types.Space]driver.Space{types.Global: driver.Global, types.Constant: driver.Constant, types.Local: driver.Local}
	shapes = map[types.ImageKind]driver.ImageShape{
		types.Image1D: driver.Image1D, types.Image1DArray: driver.Image1DArray, types.Image1DBuffer: driver.Image1DBuffer,
		types.Image2D: driver.Image2D, types.Image2DArray: driver.Image2DArray, types.Image3D: driver.Image3D,
		types.Image2DDepth: driver.Image2D, types.Image2DArrayDepth: driver.Image2DArray,
	}
)

// A describer turns the front end's types into the seam's. It remembers the
// fields of records, which nesting could otherwise multiply.
type describer map[*types.Record][]driver.Field

// describe gives a pointer the element type void, so that it ends on any type.
func (d describer) describe(t *types.Type) *driver.Type {
	switch t.Kind {
	case types.Sampler:
		return &driver.Type{Kind: driver.SamplerType}
	case types.Image:
		return &driver.Type{Kind: driver.Image, Shape: shapes[t.Shape], Access: driver.Access(t.Access)}
	case types.Pointer:
		return &driver.Type{Kind: driver.Pointer, Size: int(t.Size()), Elem: driver.Scalar(driver.Void),
			Space: spaces[t.Elem.Space], Const: t.Elem.Qual&types.Const != 0}
	case types.Vector:
		v := driver.VectorOf(scalarKind(t.Lane()), t.Lanes())
		v.Elem.Signless = t.Signless
		return v
	case types.Array:
		return &driver.Type{Kind: driver.Array, Size: int(max(t.Size(), 0)), Elem: d.describe(t.Elem), Len: int(max(t.Len, 0))}
	case types.Struct, types.Union:
		return d.record(t)
	}
	if t.Kind.IsArithmetic() || t.Kind == types.Void {
		s := driver.Scalar(scalarKind(t.Kind))
		s.Signless = t.Signless
		return s
	}
	return &driver.Type{Name: t.String()}
}

// scalarKind relies on both packages listing void and the numbers in one order.
func scalarKind(k types.Kind) driver.Kind { return driver.Void + driver.Kind(k-types.Void) }

func (d describer) record(t *types.Type) *driver.Type {
	r, name := t.Record, t.With(0, types.NoSpace).String()
	if !r.Complete {
		return &driver.Type{Name: name}
	}
	fields, ok := d[r]
	if !ok {
		for _, f := range r.Fields {
			fields = append(fields, driver.Field{Name: f.Name, Offset: int(f.Offset), Type: d.describe(f.Type)})
		}
		d[r] = fields
	}
	out := &driver.Type{Kind: driver.Struct, Name: name, Size: int(r.Size), Fields: fields}
	if r.Union {
		out.Kind = driver.Union
	}
	return out
}
