package bindgen

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// bundleUnit describes a bundle by its most telling part. Only the source has
// comments and constants, and SPIR-V loses the signs of integers.
func (p *Program) bundleUnit(data []byte) (*ast.Unit, error) {
	b, err := bundled.Parse(data)
	if err != nil {
		return nil, err
	}
	err = errors.New("the bundle does not describe its kernels")
	if b.Source != nil {
		p.LinkedBundle = len(lang.SplitUnits(b.Name, string(b.Source))) > 1
		front.EnableLinking()
		var checked *front.Program
		if checked, err = front.CheckWithMacros(b.SourceEntry()); err == nil {
			return checked.Unit, nil
		}
	}
	switch {
	case len(b.Signatures) > 0:
		return signatureUnit(b.Signatures), nil
	case b.SPIRV != nil:
		return moduleUnit(b.SPIRV)
	}
	for _, binary := range b.Binaries {
		if len(binary.Signatures) > 0 {
			return signatureUnit(binary.Signatures), nil
		}
	}
	return nil, err
}

func signatureUnit(signatures bundled.Signatures) *ast.Unit {
	unit, c := new(ast.Unit), converter{}
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		k := &ast.Func{Name: name}
		for _, p := range signatures[name] {
			k.Params = append(k.Params, &ast.Var{Name: p.Name, Type: c.convert(p.Type)})
		}
		unit.Kernels = append(unit.Kernels, k)
	}
	return unit
}

// A converter turns a signature's types into the front end's, as far as
// bindings look at them. A bundle holds equal types once.
type converter map[*lang.Type]*types.Type

func (c converter) convert(t *lang.Type) *types.Type {
	switch t.Kind {
	case lang.Unknown:
		return &types.Type{Kind: types.Void, Name: t.Name}
	case lang.Image:
		return types.ImageOf(lang.Image2D, lang.ReadOnly)
	case lang.Vector:
		return types.Vec(c.convert(t.Elem).Kind, t.Len)
	case lang.Array:
		return types.ArrayOf(c.convert(t.Elem), int64(t.Len))
	case lang.Pointer:
		return types.PointerTo(c.convert(t.Elem).In(t.Space))
	case lang.Struct, lang.Union:
		if c[t] == nil {
			c[t] = c.record(t)
		}
		return c[t]
	}
	return types.Scalar(t.Kind)
}

func (c converter) record(t *lang.Type) *types.Type {
	r := &types.Record{Union: t.Kind == lang.Union, Complete: true, Size: int64(t.Size)}
	if _, tag, tagged := strings.Cut(t.Name, " "); !tagged {
		r.Typedef = t.Name
	} else if tag != "(unnamed)" {
		r.Tag = tag
	}
	for _, f := range t.Fields {
		r.Fields = append(r.Fields, &types.Field{Name: f.Name, Offset: int64(f.Offset), Type: c.convert(f.Type)})
	}
	return &types.Type{Kind: t.Kind, Record: r}
}
