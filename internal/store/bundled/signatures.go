package bundled

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cleat-go/cleat/internal/lang"
)

// Signatures are the parameters of each kernel. In JSON the types stand in a
// table and refer to earlier rows, so nested structs are written once.
type Signatures lang.Signatures

type signaturesJSON struct {
	Types   []typeJSON              `json:"types"`
	Kernels map[string][]memberJSON `json:"kernels"`
}

type typeJSON struct {
	Kind   string       `json:"kind"`
	Name   string       `json:"name,omitempty"`
	Size   int          `json:"size,omitempty"`
	Elem   *int         `json:"elem,omitempty"`
	Len    int          `json:"len,omitempty"`
	Fields []memberJSON `json:"fields,omitempty"`
	Space  string       `json:"space,omitempty"`
	Const  bool         `json:"const,omitempty"`
	Shape  string       `json:"shape,omitempty"`
	Access string       `json:"access,omitempty"`
}

// A memberJSON is a parameter or a field.
type memberJSON struct {
	Name      string   `json:"name"`
	Type      int      `json:"type"`
	Offset    int      `json:"offset,omitempty"`
	Accessors []string `json:"accessors,omitempty"`
}

// The stored names, by their numbers in package lang.
var (
	kinds = []string{
		lang.Unknown: "unknown", lang.Void: "void", lang.Bool: "bool", lang.Char: "char", lang.UChar: "uchar",
		lang.Short: "short", lang.UShort: "ushort", lang.Int: "int", lang.UInt: "uint", lang.Long: "long",
		lang.ULong: "ulong", lang.Half: "half", lang.Float: "float", lang.Double: "double", lang.Vector: "vector",
		lang.Array: "array", lang.Struct: "struct", lang.Union: "union", lang.Pointer: "pointer",
		lang.Image: "image", lang.Sampler: "sampler",
	}
	spaces   = []string{lang.Private: "private", lang.Global: "global", lang.Constant: "constant", lang.Local: "local"}
	accesses = []string{lang.ReadOnly: "read_only", lang.WriteOnly: "write_only", lang.ReadWrite: "read_write"}
	shapes   = []string{
		lang.Image1D: "1d", lang.Image1DArray: "1d_array", lang.Image1DBuffer: "1d_buffer",
		lang.Image2D: "2d", lang.Image2DArray: "2d_array", lang.Image3D: "3d",
	}
)

type encoder struct {
	types     []typeJSON
	byPointer map[*lang.Type]int
	byText    map[string]int
}

// MarshalJSON implements [json.Marshaler].
func (s Signatures) MarshalJSON() ([]byte, error) {
	e := encoder{types: []typeJSON{}, byPointer: map[*lang.Type]int{}, byText: map[string]int{}}
	kernels := map[string][]memberJSON{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		kernels[name] = []memberJSON{}
		for _, p := range s[name] {
			kernels[name] = append(kernels[name], memberJSON{Name: p.Name, Type: e.row(p.Type), Accessors: p.Accessors.Suffixes()})
		}
	}
	return json.Marshal(signaturesJSON{e.types, kernels})
}

func (e *encoder) row(t *lang.Type) int {
	if i, ok := e.byPointer[t]; ok {
		return i
	}
	row := typeJSON{Kind: kinds[t.Kind], Name: t.Name, Size: t.Size, Len: t.Len, Const: t.Const}
	if t.Elem != nil {
		row.Elem = new(e.row(t.Elem))
	}
	for _, f := range t.Fields {
		row.Fields = append(row.Fields, memberJSON{Name: f.Name, Type: e.row(f.Type), Offset: f.Offset})
	}
	switch t.Kind {
	case lang.Pointer:
		row.Space = spaces[t.Space]
	case lang.Image:
		row.Shape, row.Access = shapes[t.Shape], accesses[t.Access]
	}
	text, _ := json.Marshal(row) // it holds only strings and numbers
	i, ok := e.byText[string(text)]
	if !ok {
		i = len(e.types)
		e.types, e.byText[string(text)] = append(e.types, row), i
	}
	e.byPointer[t] = i
	return i
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Signatures) UnmarshalJSON(data []byte) error {
	var in signaturesJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	var table decoder
	for i, row := range in.Types {
		if err := table.add(row); err != nil {
			return fmt.Errorf("type %d: %w", i, err)
		}
	}
	*s = Signatures{}
	for name, members := range in.Kernels {
		params := make([]lang.Param, len(members))
		for i, m := range members {
			if m.Type < 0 || m.Type >= len(table.types) {
				return fmt.Errorf("kernel %q: there is no type %d", name, m.Type)
			}
			params[i] = lang.Param{Name: m.Name, Type: table.types[m.Type]}
			for bit, suffix := range lang.AccessorSuffixes {
				if slices.Contains(m.Accessors, suffix) {
					params[i].Accessors |= 1 << bit
				}
			}
		}
		(*s)[name] = params
	}
	return nil
}

// maxNesting bounds the recursion of whatever walks a type.
const maxNesting = 1024

type decoder struct {
	types  []*lang.Type
	depths []int

	depth int   // of the current row
	err   error // in it
}

// number returns the number of a stored name.
func (d *decoder) number(names []string, name string) int {
	i := slices.Index(names, name)
	if name == "" || i < 0 {
		d.err = fmt.Errorf("%.40q is not one of %q", name, names)
	}
	return i
}

// earlier returns a type that is a part of the current row's.
func (d *decoder) earlier(i int) *lang.Type {
	if i < 0 || i >= len(d.types) {
		d.err = fmt.Errorf("there is no earlier type %d", i)
		return nil
	}
	d.depth = max(d.depth, d.depths[i]+1)
	return d.types[i]
}

func (d *decoder) add(row typeJSON) error {
	d.depth = 0
	t := &lang.Type{Kind: lang.Kind(d.number(kinds, row.Kind)), Name: row.Name, Size: row.Size, Len: row.Len, Const: row.Const}
	if row.Elem != nil {
		t.Elem = d.earlier(*row.Elem)
	}
	for _, f := range row.Fields {
		t.Fields = append(t.Fields, lang.Field{Name: f.Name, Offset: f.Offset, Type: d.earlier(f.Type)})
	}
	switch t.Kind {
	case lang.Pointer:
		t.Space = lang.Space(d.number(spaces, row.Space))
	case lang.Image:
		t.Shape, t.Access = lang.ImageShape(d.number(shapes, row.Shape)), lang.ImageAccess(d.number(accesses, row.Access))
	}
	switch {
	case d.err != nil:
		return d.err
	case d.depth > maxNesting:
		return fmt.Errorf("it is nested more than %d deep", maxNesting)
	case !consistent(t):
		return errors.New("its size and its parts disagree")
	}
	d.types, d.depths = append(d.types, t), append(d.depths, d.depth)
	return nil
}

// consistent checks what the argument checks take for granted.
func consistent(t *lang.Type) bool {
	switch {
	case t.Size < 0 || t.Len < 0:
		return false
	case t.Kind == lang.Void || t.Kind.IsArithmetic():
		return t.Size == lang.Scalar(t.Kind).Size
	case t.Kind == lang.Vector:
		return t.Elem != nil && t.Elem.Kind.IsArithmetic() && slices.Contains([]int{2, 3, 4, 8, 16}, t.Len) &&
			t.Size == lang.VectorOf(t.Elem.Kind, t.Len).Size
	case t.Kind == lang.Array:
		return t.Elem != nil && (t.Elem.Size == 0 || t.Size/t.Elem.Size == t.Len)
	case t.Kind == lang.Pointer:
		return t.Elem != nil
	}
	return !slices.ContainsFunc(t.Fields, func(f lang.Field) bool { return f.Offset < 0 || f.Offset > t.Size-f.Type.Size })
}
