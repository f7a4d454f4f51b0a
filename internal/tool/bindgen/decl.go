package bindgen

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// A generator names a program's types and constants, and adds them to a file.
type generator struct {
	*file
	names   scope
	records map[*types.Record]*record
	enums   map[*types.Enum]*enum
	err     error

	// For finding what several translation units define alike:
	declared     map[string]bool // the constants, as NAME=VALUE
	namedRecords map[string][]*types.Record
	namedEnums   map[string][]*types.Enum
	matcher      types.Matcher
}

func newGenerator(f *file) *generator {
	g := &generator{file: f, names: fileScope(), records: map[*types.Record]*record{}, enums: map[*types.Enum]*enum{}}
	g.declared, g.namedRecords, g.namedEnums = map[string]bool{}, map[string][]*types.Record{}, map[string][]*types.Enum{}
	g.names.claim(f.Type)
	f.New = g.names.claim(constructorOf(f.Type))
	f.Source = g.names.claim("_" + f.Type + "Source")
	return g
}

type constant struct{ Name, CName, Value, Doc string }

type enum struct {
	Name, CName, Doc string
	Type             string
	Values           []constant
}

// declareAll declares every type and constant that has a name, used or not.
func (g *generator) declareAll(unit *ast.Unit) {
	for _, e := range unit.Enums {
		if g.earlierEnum(e) != e {
			continue
		}
		if e.Tag != "" || e.Typedef != "" {
			g.enum(e)
			continue
		}
		for _, v := range e.Values {
			g.Constants = append(g.Constants, constant{g.global(v.Name), v.Name, strconv.FormatInt(v.Value, 10), ""})
		}
	}
	for _, r := range unit.Records {
		if r.Tag != "" || r.Typedef != "" {
			g.record(r, "")
		}
	}
	for _, c := range unit.Constants {
		g.constant(c.Name, c.Doc, c.Value.Type.Kind, c.Value.Val)
	}
	for _, v := range unit.Globals {
		if v.Value != nil && v.Type.Kind.IsArithmetic() && v.Value.Base == nil {
			g.constant(v.Name, "", v.Type.Kind, v.Value.Lanes[0])
		}
	}
}

// constant declares an untyped constant, unless Go has none of that value.
func (g *generator) constant(name, doc string, kind types.Kind, bits uint64) {
	var value string
	switch f := math.Float64frombits(bits); {
	case kind.IsSigned():
		value = strconv.FormatInt(int64(bits), 10)
	case kind == types.Bool:
		value = strconv.FormatBool(bits != 0)
	case kind.IsInteger():
		value = strconv.FormatUint(bits, 10)
	case math.IsNaN(f) || math.IsInf(f, 0) || f == 0 && math.Signbit(f):
		return
	default:
		value = strconv.FormatFloat(f, 'g', -1, max(32, 8*kind.Size()))
		if !strings.ContainsAny(value, ".e") {
			value += ".0"
		}
	}
	// Translation units that share a header each have its constants.
	if key := name + "=" + value; len(g.Linked) == 0 || !g.declared[key] {
		g.declared[key] = true
		g.Constants = append(g.Constants, constant{g.global(name), name, value, doc})
	}
}

// typeName returns the name that a tagged type goes by, and its spelling in C.
func typeName(keyword, tag, typedef string) (name, spelling string) {
	return strings.TrimSuffix(cmp.Or(typedef, tag), "_t"), cmp.Or(typedef, keyword+" "+tag)
}

func (g *generator) enum(e *types.Enum) *enum {
	e = g.earlierEnum(e)
	if known := g.enums[e]; known != nil {
		return known
	}
	name, spelling := typeName("enum", e.Tag, e.Typedef)
	out := &enum{Name: g.global(name), CName: spelling, Doc: e.Doc, Type: scalarNames[e.Kind]}
	for _, v := range e.Values {
		out.Values = append(out.Values, constant{g.global(v.Name), v.Name, strconv.FormatInt(v.Value, 10), ""})
	}
	g.enums[e], g.Enums = out, append(g.Enums, out)
	return out
}

var scalarNames = map[types.Kind]string{
	types.Bool: "bool", types.Char: "int8", types.UChar: "uint8", types.Short: "int16", types.UShort: "uint16",
	types.Int: "int32", types.UInt: "uint32", types.Long: "int64", types.ULong: "uint64",
	types.Half: "cleat.Half", types.Float: "float32", types.Double: "float64",
	types.Pointer: "uint64", // an address on the device
}

// goType returns the Go type with t's layout, and its largest alignment on any
// platform. A record without a name is called by the hint.
func (g *generator) goType(t *types.Type, hint string) (name string, align int64) {
	switch {
	case t.IsRecord():
		r := g.record(t.Record, hint)
		return r.Name, r.align
	case t.Kind == types.Array:
		name, align = g.goType(t.Elem, hint)
		return fmt.Sprintf("[%d]%s", max(t.Len, 0), name), align
	case t.Kind == types.Vector:
		if name = t.Elem.Kind.String(); name[0] == 'u' {
			name = "u_" + name[1:]
		}
		return fmt.Sprintf("cleat.%s%d", camel(name), t.Len), t.Elem.Size()
	case t.Enum != nil && len(t.Enum.Values) > 0 && (t.Enum.Tag != "" || t.Enum.Typedef != ""):
		return g.enum(t.Enum).Name, t.Size()
	case scalarNames[t.Kind] == "":
		g.err = cmp.Or(g.err, fmt.Errorf("%s has the type %v, which Go cannot pass", hint, t))
	}
	return scalarNames[t.Kind], max(t.Size(), 1)
}

// paramType returns the Go type of a kernel's parameter.
func (g *generator) paramType(t *types.Type, hint string) string {
	switch t.Kind {
	case types.Image:
		return "cleat.AnyImage"
	case types.Sampler:
		return "cleat.Sampler"
	case types.Pointer:
		return g.pointerType(t.Elem, hint)
	}
	name, _ := g.goType(t, hint)
	return name
}

func (g *generator) pointerType(to *types.Type, hint string) string {
	opaque, local := !to.Complete() || to.Size() == 0, to.Space == lang.Local
	switch {
	case opaque && local:
		return "cleat.LocalMem[cleat.Raw]"
	case opaque:
		return "cleat.AnyMem"
	}
	name, _ := g.goType(to, hint)
	if local {
		return "cleat.LocalMem[" + name + "]"
	}
	return "cleat.Mem[" + name + "]"
}
