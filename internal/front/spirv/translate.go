package spirv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Translation is a module as OpenCL C. No name or string from the module is in
// it as it was, so none can change its meaning.
type Translation struct {
	Text string
	// Modern is set if the text needs OpenCL C 2.0 or later, or is better with it.
	Modern bool
	// Variables is set if it has writable variables at program scope.
	Variables bool
	// Symbols gives the name in the text of each kernel and initializer.
	Symbols map[string]string
	// Errors says why each of the other kernels cannot run.
	Errors map[string]error
}

// Translate writes the module in OpenCL C 1.2, as far as that can express it.
func (m *Module) Translate() (*Translation, error) { return m.translate(false) }

type translator struct {
	*Module
	// builtin is set if the text is for the front end, which has generic
	// pointers and gets the index of each instruction as its line.
	builtin bool
	// These are for the Translation's fields.
	modern, variables bool

	numbers  map[spv.ID]uint64 // the module's, and those with a fresh ID
	fresh    uint32            // how many of those IDs are taken
	volatile [lang.Generic + 1]bool

	head, body bytes.Buffer // what functions need, and the functions
	written    int          // bytes of text, anywhere
	helpers    map[string]bool
	constants  map[spv.ID]*value
	routines   map[variant]*routine
	depth      int // of calls
}

func (m *Module) translate(builtin bool) (*Translation, error) {
	if m.refusal != nil {
		return nil, m.refusal
	}
	t := &translator{
		Module: m, builtin: builtin, numbers: maps.Clone(m.numbers), volatile: m.volatileSpaces(),
		helpers: map[string]bool{}, constants: map[spv.ID]*value{}, routines: map[variant]*routine{},
	}
	out := &Translation{Symbols: map[string]string{}, Errors: map[string]error{}}
	err := try(func() {
		t.prologue()
		t.declareTypes()
		t.declareGlobals()
		for i, e := range m.entries {
			if err := t.attempt(func() { out.Symbols[e.name] = t.kernel(i, e) }); err != nil {
				out.Errors[e.name] = err
			}
		}
		if len(out.Symbols) == 0 && len(m.entries) > 0 {
			fail(errs.Errorf("kernel %s: %w", m.entries[0].name, out.Errors[m.entries[0].name]))
		}
		// No kernel is right unless every initializer has run.
		for i, e := range m.initializers {
			if err := t.attempt(func() { out.Symbols[e.name] = t.kernel(len(m.entries)+i, e) }); err != nil {
				fail(errs.Errorf("the initializer %s: %w", e.name, err))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	out.Text, out.Modern, out.Variables = t.head.String()+t.body.String(), t.modern || t.variables, t.variables
	return out, nil
}

// attempt runs f, and returns its failure if that is only something unsupported.
func (t *translator) attempt(f func()) error {
	err := try(f)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		fail(err)
	}
	return err
}

// spend counts text. Constants that repeat each other could double it with
// each instruction.
func (t *translator) spend(n int) {
	const factor = 64
	if t.written += n; t.written > 1<<20+factor*t.size {
		fail(errs.Errorf("as OpenCL C, the module exceeds the limit of %d times its size", factor))
	}
}

func (t *translator) write(to *bytes.Buffer, format string, args ...any) {
	n, _ := fmt.Fprintf(to, format+"\n", args...)
	t.spend(n)
}

// helper defines name, once, and returns it.
func (t *translator) helper(name, definition string, args ...any) string {
	if !t.helpers[name] {
		t.helpers[name] = true
		t.write(&t.head, strings.ReplaceAll(definition, "NAME", name), args...)
	}
	return name
}

// Any pointer in a module may alias any other, whatever their types.
const mayAlias = "__attribute__((may_alias))"

// extensionsFor gives the extensions of OpenCL C that a capability stands for.
func extensionsFor(capability string) string {
	switch capability {
	case "Float16":
		return "cl_khr_fp16"
	case "Float64":
		return "cl_khr_fp64"
	case "Int64Atomics":
		return "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"
	case "Groups", "SubgroupDispatch":
		return "cl_khr_subgroups"
	case "ImageBasic":
		return "cl_khr_3d_image_writes"
	}
	return ""
}

func (t *translator) enable(capability string) {
	for _, name := range strings.Fields(extensionsFor(capability)) {
		t.helper(name, "#ifdef NAME\n#pragma OPENCL EXTENSION NAME : enable\n#endif")
	}
}

func (t *translator) prologue() {
	for _, c := range t.Capabilities {
		t.enable(c)
	}
	t.modern = lists.Contains(t.Capabilities, "ImageReadWrite")
	for _, k := range [...]types.Kind{types.UChar, types.UShort, types.UInt, types.ULong} {
		t.declareNumber(numberType(k, 1))
	}
}

func (t *translator) declareNumber(typ *types.Type) string {
	return t.helper(typ.Name, "typedef %s NAME %s;", plain(typ), mayAlias)
}

// declareTypes wraps each array in a struct, which makes it a value. The
// structs' names come first, for pointers that are declared forward.
func (t *translator) declareTypes() {
	var list []*types.Type
	for _, i := range t.globals {
		if in := t.at(i); in.Type == 0 && in.Result != 0 && in.Op != spv.OpTypeSampledImage {
			lists.Push(&list, t.types[in.Result])
		}
	}
	for _, typ := range list {
		if typ.IsAggregate() {
			t.write(&t.head, "typedef struct s%s %[1]s %s;", typ.Name, mayAlias)
		} else if typ.Lane().IsArithmetic() && typ.Lane() != types.Bool {
			t.declareNumber(typ)
		}
	}
	for _, typ := range list {
		if typ.Kind == types.Pointer {
			t.write(&t.head, "typedef %s%s %s;", t.pointerTo(typ.Elem, typ.Elem.Space).Name, typ.Name, mayAlias)
		}
	}
	for _, typ := range list {
		if typ.Kind == types.Array {
			t.write(&t.head, "struct s%s { %s e[%d]; };", typ.Name, typ.Elem.Name, typ.Len)
		} else if typ.Kind == types.Struct && typ.Complete() {
			t.declareStruct(typ)
		}
	}
}

func (t *translator) declareStruct(typ *types.Type) {
	var fields bytes.Buffer
	packed := ""
	for i, f := range typ.Record.Fields {
		if fmt.Fprintf(&fields, " %s m%d;", f.Type.Name, i); f.Packed {
			packed = " __attribute__((packed))"
		}
	}
	t.write(&t.head, "struct s%s {%s }%s;", typ.Name, fields.String(), packed)
}

// kernel writes the function that owns an entry point's local variables.
func (t *translator) kernel(index int, e *entry) string {
	if e.refusal != nil {
		fail(e.refusal)
	}
	t.permit(t.defs[e.function])
	r := t.routine(variant{t.forwarded(e.function), e.exact})
	attribute := ""
	if r.subGroups {
		attribute = e.subGroupAttribute()
	}

	// A struct arrives as a value, and the function takes its address.
	var params, args []string
	for _, i := range t.functions[e.function].params {
		t.permit(i)
		param := t.at(i)
		typ, name := t.usable(param.Type), local(param.Result)
		switch {
		case typ.Kind == types.Pointer && typ.Elem.Space == lang.Private:
			lists.Push(&params, typ.Elem.Name+" "+name)
			lists.Push(&args, "&"+name)
			continue
		case typ.Kind == types.Pointer && t.hasAttribute(param.Result, spv.FunctionParameterAttributeNoAlias):
			lists.Push(&params, typ.Name+" restrict "+name)
		default:
			lists.Push(&params, typ.Name+" "+name)
		}
		lists.Push(&args, name)
	}
	for _, id := range r.needs {
		lists.Push(&args, "&"+global(id))
	}
	symbol := "k" + strconv.Itoa(index) + "_" + identifier(e.name)
	if n := e.localSize; n[0] != 0 {
		attribute += fmt.Sprintf("__attribute__((reqd_work_group_size(%d, %d, %d))) ", n[0], n[1], n[2])
	}
	t.write(&t.body, "%skernel %svoid %s(%s) {\n%s\t%s(%s);\n}", t.line(t.defs[e.function]), attribute, symbol,
		cmp.Or(list(params), "void"), t.declareLocals(r.needs), r.name, list(args))
	return symbol
}

// declareLocals returns the start of a kernel, which declares the variables that
// C cannot have at program scope. One work-item initialises the shared ones.
func (t *translator) declareLocals(needs []spv.ID) string {
	var text, fill bytes.Buffer
	for _, id := range needs {
		v := t.constants[id]
		t.write(&text, "\t%s;", v.declaration)
		if v.shared != "" {
			t.write(&fill, "\t\t%s = %s;", global(id), v.shared)
		}
	}
	if fill.Len() > 0 {
		t.write(&text, "\tif ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) {\n%s\t}\n\tbarrier(CLK_LOCAL_MEM_FENCE);", fill.String())
	}
	return text.String()
}

// forwarded returns the function to which id does nothing but hand its
// parameters, or id. Going straight there spares copies of structs.
func (t *translator) forwarded(id spv.ID) spv.ID {
	f := t.functions[id]
	if len(f.blocks) != 1 || f.blocks[0].end-f.blocks[0].label != 3 {
		return id
	}
	call := t.at(f.blocks[0].label + 1)
	if call.Op != spv.OpFunctionCall || !slices.EqualFunc(call.Args[1:], f.params, func(arg spv.ID, i int) bool { return arg == t.at(i).Result }) {
		return id
	}
	if callee := t.functions[call.Args[0]]; callee != nil && callee.blocks == nil { // it may be built in
		return id
	}
	return call.Args[0]
}

// line returns the directive that ties the next line to an instruction.
func (t *translator) line(index int) string {
	if !t.builtin {
		return ""
	}
	return "#line " + strconv.Itoa(spv.Line(index)) + "\n"
}

// usable returns the type that id names, if it can be translated.
func (t *translator) usable(id spv.ID) *types.Type {
	typ := t.typeOf(id)
	if typ.Kind == types.Invalid {
		fail(unsupported("%s", typ.Name))
	}
	return typ
}

//go:noinline
func local(id spv.ID) string { return "v" + strconv.Itoa(int(id)) }

//go:noinline
func global(id spv.ID) string { return "g" + strconv.Itoa(int(id)) }

func list(items []string) string { return strings.Join(items, ", ") }

// identifier keeps enough of a name to recognise it in a profiler.
func identifier(name string) string {
	const longest = 40 // drivers name files after kernels
	return strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, name[:min(len(name), longest)])
}
