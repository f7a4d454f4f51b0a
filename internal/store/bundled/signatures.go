package bundled

import (
	"errors"
	"slices"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/jsondoc"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Signatures are the parameters of each kernel. In JSON the types stand in a
// table and refer to earlier rows, so nested structs are written once.
type Signatures lang.Signatures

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
	types     []*jsondoc.Value
	byPointer map[*lang.Type]int
	byText    map[string]int
}

// MarshalJSON implements [encoding/json.Marshaler].
func (s Signatures) MarshalJSON() ([]byte, error) { return s.JSON().Bytes(), nil }

// JSON returns the signatures as they are stored.
func (s Signatures) JSON() *jsondoc.Value {
	e := encoder{byPointer: map[*lang.Type]int{}, byText: map[string]int{}}
	kernels, whole := jsondoc.Object(), jsondoc.Object()
	for _, name := range lists.SortedKeys(s) {
		var params []*jsondoc.Value
		for _, p := range s[name] {
			lists.Push(&params, e.member(p.Name, p.Type, 0, p.Accessors.Suffixes()))
		}
		kernels.Add(name, jsondoc.List(params))
	}
	whole.Add("types", jsondoc.List(e.types))
	whole.Add("kernels", kernels)
	return whole
}

// member returns a parameter or a field.
func (e *encoder) member(name string, t *lang.Type, offset int, accessors []string) *jsondoc.Value {
	o := jsondoc.Object()
	o.Add("name", jsondoc.Text(name))
	o.Add("type", jsondoc.Int(e.row(t)))
	o.AddNonzero("offset", jsondoc.Int(offset))
	o.AddNonzero("accessors", jsondoc.Texts(accessors))
	return o
}

// row returns a type's place in the table, to which it adds the type if it is new.
func (e *encoder) row(t *lang.Type) int {
	if i, ok := e.byPointer[t]; ok {
		return i
	}
	row := e.describe(t)
	text := row.Bytes()
	i, ok := e.byText[string(text)]
	if !ok {
		i = len(e.types)
		lists.Push(&e.types, row)
		e.byText[string(text)] = i
	}
	e.byPointer[t] = i
	return i
}

func (e *encoder) describe(t *lang.Type) *jsondoc.Value {
	row := jsondoc.Object()
	row.Add("kind", jsondoc.Text(kinds[t.Kind]))
	row.AddNonzero("name", jsondoc.Text(t.Name))
	row.AddNonzero("size", jsondoc.Int(t.Size))
	if t.Elem != nil {
		row.Add("elem", jsondoc.Int(e.row(t.Elem)))
	}
	row.AddNonzero("len", jsondoc.Int(t.Len))
	var fields []*jsondoc.Value
	for _, f := range t.Fields {
		lists.Push(&fields, e.member(f.Name, f.Type, f.Offset, nil))
	}
	row.AddNonzero("fields", jsondoc.List(fields))
	if t.Kind == lang.Pointer {
		row.AddNonzero("space", jsondoc.Text(spaces[t.Space]))
	}
	row.AddNonzero("const", jsondoc.Bool(t.Const))
	if t.Kind == lang.Image {
		row.AddNonzero("shape", jsondoc.Text(shapes[t.Shape]))
		row.AddNonzero("access", jsondoc.Text(accesses[t.Access]))
	}
	return row
}

// ReadSignatures reads what [Signatures.JSON] writes. If that is absent it returns nil.
func ReadSignatures(n jsondoc.Node) (s Signatures, err error) {
	if !n.Exists() {
		return nil, nil
	}
	var table decoder
	for i, row := range n.Get("types").List() {
		if err := table.add(row); err != nil {
			return nil, errs.Errorf("type %d: %w", i, err)
		}
	}
	s = Signatures{}
	n.Get("kernels").Each(func(name string, params jsondoc.Node) {
		if err == nil {
			s[name], err = table.params(name, params.List())
		}
	})
	return s, err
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
func (d *decoder) number(names []string, n jsondoc.Node) int {
	name := n.Text()
	i := slices.Index(names, name)
	if name == "" || i < 0 {
		d.err = errs.Errorf("%.40q is not one of %q", name, names)
	}
	return i
}

// earlier returns a type that is a part of the current row's.
func (d *decoder) earlier(i int) *lang.Type {
	if i < 0 || i >= len(d.types) {
		d.err = errs.Errorf("there is no earlier type %d", i)
		return nil
	}
	d.depth = max(d.depth, d.depths[i]+1)
	return d.types[i]
}

func (d *decoder) params(kernel string, members []jsondoc.Node) ([]lang.Param, error) {
	params := make([]lang.Param, len(members))
	for i, m := range members {
		row, accessors := m.Get("type").Int(), m.Get("accessors").Texts()
		if row < 0 || row >= len(d.types) {
			return nil, errs.Errorf("kernel %q: there is no type %d", kernel, row)
		}
		params[i] = lang.Param{Name: m.Get("name").Text(), Type: d.types[row]}
		for bit, suffix := range lang.AccessorSuffixes {
			if lists.Contains(accessors, suffix) {
				params[i].Accessors |= 1 << bit
			}
		}
	}
	return params, nil
}

func (d *decoder) add(row jsondoc.Node) error {
	d.depth = 0
	t := &lang.Type{
		Kind: lang.Kind(d.number(kinds, row.Get("kind"))), Name: row.Get("name").Text(),
		Size: row.Get("size").Int(), Len: row.Get("len").Int(), Const: row.Get("const").Bool(),
	}
	if elem := row.Get("elem"); elem.Exists() {
		t.Elem = d.earlier(elem.Int())
	}
	for _, f := range row.Get("fields").List() {
		t.Fields = append(t.Fields, lang.Field{Name: f.Get("name").Text(), Offset: f.Get("offset").Int(), Type: d.earlier(f.Get("type").Int())})
	}
	switch t.Kind {
	case lang.Pointer:
		t.Space = lang.Space(d.number(spaces, row.Get("space")))
	case lang.Image:
		t.Shape, t.Access = lang.ImageShape(d.number(shapes, row.Get("shape"))), lang.ImageAccess(d.number(accesses, row.Get("access")))
	}
	// The row's parts must suit each other.
	switch {
	case d.err != nil:
		return d.err
	case d.depth > maxNesting:
		return errs.Errorf("it is nested more than %d deep", maxNesting)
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
	return !lists.Any(t.Fields, func(f lang.Field) bool { return f.Offset < 0 || f.Offset > t.Size-f.Type.Size })
}
