package spirv

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Khronos's LLVM translator can keep a kernel's parameter types and qualifiers
// in strings: one of these, the kernel's name, a dot, and a list with commas.
const (
	typeListPrefix      = "kernel_arg_type."
	qualifierListPrefix = "kernel_arg_type_qual."
)

func (m *Module) readEntries() {
	modes, argLists, taken := m.readModes(), map[string][]string{}, map[string]bool{}
	for _, in := range m.binary.Instructions {
		if in.Op == spv.OpString {
			s := m.text(in.Result)
			if dot := strings.LastIndexByte(s, '.'); dot > 0 && strs.HasPrefix(s, "kernel_arg_type") {
				argLists[s[:dot]] = strings.Split(strs.TrimSuffix(s[dot+1:], ","), ",")
			}
		}
	}
	d, params := describer{}, 0
	for _, in := range m.binary.Instructions {
		if in.Op != spv.OpEntryPoint {
			continue
		}
		e := entry{function: in.Args[1], modes: modes[in.Args[1]]}
		e.name, _ = spv.CutString(in.Args[2:])
		f := m.functions[e.function]
		if in.Args[0] != spv.ExecutionModelKernel || f == nil || taken[e.name] || e.name == "" {
			damaged("the entry point %q is not a kernel function with a name of its own", e.name)
		}
		if params += len(f.params); params > m.size {
			damaged("its entry points share functions too often")
		}
		k := &ast.Func{Name: e.name, Kernel: true, Attributes: ast.Attributes{WorkGroupSize: e.localSize, SubGroupSize: e.subGroupSize}}
		listed := func(prefix string, i int) string {
			if list := argLists[prefix+e.name]; len(list) == len(f.params) {
				return list[i]
			}
			return ""
		}
		for i, def := range f.params {
			t := m.paramType(d, m.at(def), listed(typeListPrefix, i), listed(qualifierListPrefix, i))
			k.Params = append(k.Params, &ast.Var{Name: cmp.Or(m.names[m.at(def).Result], "arg"+strconv.Itoa(i)), Type: t})
		}
		taken[e.name] = true
		m.enlist(&e, k)
	}
}

// paramType returns a kernel parameter's type as a caller sees it.
func (m *Module) paramType(d describer, param *spv.Instruction, spelling, qualifiers string) *types.Type {
	id, t := param.Result, m.typeOf(param.Type)
	switch {
	case t.Kind == types.Pointer && t.Elem.Space == lang.Private: // a struct passed by value
		return d.describe(t.Elem)
	case t.Kind.IsInteger() && m.hasAttribute(id, spv.FunctionParameterAttributeSext):
		return types.Scalar(t.Kind.Signed())
	case t.Kind.IsInteger() && m.hasAttribute(id, spv.FunctionParameterAttributeZext):
		return types.Scalar(t.Kind.Unsigned())
	case t.Kind != types.Pointer:
		if exact := numberSpelled(spelling); exact != nil && sameShape(exact, t) {
			return exact
		}
		return d.describe(t)
	}

	// Since LLVM 17 a pointer has no type, and the module's is a guess from its
	// uses. Bytes, alone or in an array, are how compilers write an unknown one.
	elem := cmp.Or(numberSpelled(strs.TrimSuffix(spelling, "*")), d.describe(t.Elem))
	if isBytes(elem) {
		elem = types.Scalar(types.Void)
	}
	var q types.Qual
	if strs.Contains(qualifiers, "const") || m.hasAttribute(id, spv.FunctionParameterAttributeNoWrite) {
		q = types.Const
	}
	return types.PointerTo(elem.With(q, t.Elem.Space))
}

func isBytes(t *types.Type) bool {
	if t.Kind == types.Array {
		t = t.Elem
	}
	return t.Kind == types.UChar && t.Signless
}

// numberSpelled returns the scalar or vector that the source's spelling names, or nil.
func numberSpelled(spelling string) *types.Type {
	t := types.Builtin(strings.Replace(spelling, "unsigned ", "u", 1))
	if t != nil && t.Lane().IsArithmetic() && t.Kind != types.Bool {
		return t
	}
	return nil
}

// publicNumber returns the likelier of the C types that a scalar or vector of
// the module may have been.
func publicNumber(t *types.Type) *types.Type {
	k := t.Lane()
	if k == types.UInt || k == types.ULong {
		k = k.Signed()
	}
	c := *types.Vec(k, t.Lanes())
	c.Signless = k.IsInteger() && k != types.Bool
	return &c
}

// A describer strips types of what concerns generated code. It remembers
// records, which nesting could otherwise multiply.
type describer map[*types.Record]*types.Type

func (d describer) describe(t *types.Type) *types.Type {
	switch {
	case t.Lane().IsArithmetic():
		return publicNumber(t)
	case t.Kind == types.Pointer:
		return types.PointerTo(types.Scalar(types.Void).In(t.Elem.Space))
	case t.Kind == types.Array:
		return types.ArrayOf(d.describe(t.Elem), t.Len)
	case t.Kind == types.Struct:
		if d[t.Record] == nil {
			d[t.Record] = d.record(*t.Record)
		}
		return d[t.Record]
	case t.Kind == types.Invalid:
		return t
	}
	return t.Named("").In(lang.NoSpace)
}

// record goes by clang's names, which start with "struct." or "union.".
func (d describer) record(r types.Record) *types.Type {
	t := &types.Type{Kind: types.Struct, Record: &r}
	if r.Tag, r.Union = strs.CutPrefix(strs.TrimPrefix(r.Tag, "struct."), "union."); r.Union {
		t.Kind = types.Union
	}
	fields := r.Fields
	r.Fields = nil
	for i, f := range fields {
		name := "field"
		if f.Type.Kind == types.Array && f.Type.Elem.Kind == types.UChar {
			name = "_field" // it may be the compiler's padding
		}
		lists.Push(&r.Fields, &types.Field{Name: cmp.Or(f.Name, name+strconv.Itoa(i)), Type: d.describe(f.Type), Offset: f.Offset})
	}
	return t
}
