package bindgen

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
)

// Translation units that share a header each define its types. The bindings declare
// each once, so that one buffer suits the kernels of all the units.

// earlierRecord returns the Go type for another unit's definition of r, or nil.
func (g *generator) earlierRecord(r *types.Record) *record {
	name := cmp.Or(r.Tag, r.Typedef)
	if len(g.Linked) == 0 || name == "" {
		return nil
	}
	typeOf := func(r *types.Record) *types.Type { return &types.Type{Kind: types.Struct, Record: r} }
	for _, other := range g.namedRecords[name] {
		if other.Union == r.Union && other.Complete == r.Complete && g.matcher.Compatible(typeOf(other), typeOf(r)) {
			return g.records[other]
		}
	}
	g.namedRecords[name] = append(g.namedRecords[name], r)
	return nil
}

// earlierEnum returns another unit's definition of e, or else e.
func (g *generator) earlierEnum(e *types.Enum) *types.Enum {
	if len(g.Linked) == 0 {
		return e
	}
	name := cmp.Or(e.Tag, e.Typedef, e.Values[0].Name)
	if i := slices.IndexFunc(g.namedEnums[name], e.Matches); i >= 0 {
		return g.namedEnums[name][i]
	}
	g.namedEnums[name] = append(g.namedEnums[name], e)
	return e
}
