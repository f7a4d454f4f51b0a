package bundled

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// Signatures are the parameters of each kernel. In JSON the types stand in a
// table and refer to earlier rows, so nested structs are written once.
type Signatures map[string][]driver.Param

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
	Name   string `json:"name"`
	Type   int    `json:"type"`
	Offset int    `json:"offset,omitempty"`
}

// The stored names, by the seam's numbers.
var (
	kinds = []string{
		driver.Unknown: "unknown", driver.Void: "void", driver.Bool: "bool", driver.Char: "char", driver.UChar: "uchar",
		driver.Short: "short", driver.UShort: "ushort", driver.Int: "int", driver.UInt: "uint", driver.Long: "long",
		driver.ULong: "ulong", driver.Half: "half", driver.Float: "float", driver.Double: "double", driver.Vector: "vector",
		driver.Array: "array", driver.Struct: "struct", driver.Union: "union", driver.Pointer: "pointer",
		driver.Image: "image", driver.SamplerType: "sampler",
	}
	spaces   = []string{driver.Private: "private", driver.Global: "global", driver.Constant: "constant", driver.Local: "local"}
	accesses = []string{driver.ReadOnly: "read_only", driver.WriteOnly: "write_only", driver.ReadWrite: "read_write"}
	shapes   = []string{
		driver.Image1D: "1d", driver.Image1DArray: "1d_array", driver.Image1DBuffer: "1d_buffer",
		driver.Image2D: "2d", driver.Image2DArray: "2d_array", driver.Image3D: "3d",
	}
)

type encoder struct {
	types     []typeJSON
	byPointer map[*driver.Type]int
	byText    map[string]int
}

// MarshalJSON implements [json.Marshaler].
func (s Signatures) MarshalJSON() ([]byte, error) {
	e := encoder{types: []typeJSON{}, byPointer: map[*driver.Type]int{}, byText: map[string]int{}}
	kernels := map[string][]memberJSON{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		kernels[name] = []memberJSON{}
		for _, p := range s[name] {
			kernels[name] = append(kernels[name], memberJSON{Name: p.Name, Type: e.row(p.Type)})
		}
	}
	return json.Marshal(signaturesJSON{e.types, kernels})
}

func (e *encoder) row(t *driver.Type) int {
	if i, ok := e.byPointer[t]; ok {
		return i
	}
	row := typeJSON{Kind: kinds[t.Kind], Name: t.Name, Size: t.Size, Len: t.Len, Const: t.Const}
	if t.Elem != nil {
		row.Elem = new(e.row(t.Elem))
	}
	for _, f := range t.Fields {
		row.Fields = append(row.Fields, memberJSON{f.Name, e.row(f.Type), f.Offset})
	}
	switch t.Kind {
	case driver.Pointer:
		row.Space = spaces[t.Space]
	case driver.Image:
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
		params := make([]driver.Param, len(members))
		for i, m := range members {
			if m.Type < 0 || m.Type >= len(table.types) {
				return fmt.Errorf("kernel %q: there is no type %d", name, m.Type)
			}
			params[i] = driver.Param{Name: m.Name, Type: table.types[m.Type]}
		}
		(*s)[name] = params
	}
	return nil
}

// maxNesting bounds the recursion of whatever walks a type.
const maxNesting = 1024

type decoder struct {
	types  []*driver.Type
	depths []int
}

func (d *decoder) add(row typeJSON) (err error) {
	number := func(names []string, name string) int {
		if !slices.Contains(names, name) {
			err = fmt.Errorf("%.40q is not one of %q", name, names)
		}
		return slices.Index(names, name)
	}
	depth := 0
	earlier := func(i int) *driver.Type {
		if i < 0 || i >= len(d.types) {
			err = fmt.Errorf("there is no earlier type %d", i)
			return nil
		}
		depth = max(depth, d.depths[i]+1)
		return d.types[i]
	}
	t := &driver.Type{Kind: driver.Kind(number(kinds, row.Kind)), Name: row.Name, Size: row.Size, Len: row.Len, Const: row.Const}
	if row.Elem != nil {
		t.Elem = earlier(*row.Elem)
	}
	for _, f := range row.Fields {
		t.Fields = append(t.Fields, driver.Field{Name: f.Name, Offset: f.Offset, Type: earlier(f.Type)})
	}
	switch t.Kind {
	case driver.Pointer:
		t.Space = driver.Space(number(spaces, row.Space))
	case driver.Image:
		t.Shape, t.Access = driver.ImageShape(number(shapes, row.Shape)), driver.Access(number(accesses, row.Access))
	}
	switch {
	case err != nil:
		return err
	case depth > maxNesting:
		return fmt.Errorf("it is nested more than %d deep", maxNesting)
	case !consistent(t):
		return errors.New("its size and its parts disagree")
	}
	d.types, d.depths = append(d.types, t), append(d.depths, depth)
	return nil
}

// consistent checks what the argument checks take for granted.
func consistent(t *driver.Type) bool {
	switch {
	case t.Size < 0 || t.Len < 0:
		return false
	case t.Kind == driver.Void || t.Kind.IsScalar():
		return t.Size == driver.Scalar(t.Kind).Size
	case t.Kind == driver.Vector:
		return t.Elem != nil && t.Elem.Kind.IsScalar() && slices.Contains([]int{2, 3, 4, 8, 16}, t.Len) &&
			t.Size == driver.VectorOf(t.Elem.Kind, t.Len).Size
	case t.Kind == driver.Array:
		return t.Elem != nil && (t.Elem.Size == 0 || t.Size/t.Elem.Size == t.Len)
	case t.Kind == driver.Pointer:
		return t.Elem != nil
	}
	return !slices.ContainsFunc(t.Fields, func(f driver.Field) bool { return f.Offset < 0 || f.Offset > t.Size-f.Type.Size })
}
