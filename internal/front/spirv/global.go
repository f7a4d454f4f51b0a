package spirv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// declareGlobals gives each constant and variable its value. One that cannot be
// translated fails only the kernels that use it.
func (t *translator) declareGlobals() {
	for _, i := range t.globals {
		in := t.at(i)
		if in.Type == 0 {
			continue
		}
		s := &scope{translator: t, index: i, needs: map[spv.ID]bool{}}
		v := &value{}
		if err := t.attempt(func() { *v = *s.constant(in) }); err != nil {
			v.err = err
		}
		if v.needs == nil {
			v.needs = slices.Collect(maps.Keys(s.needs))
		}
		v.subGroups = s.subGroups
		t.spend(len(v.text) + len(v.init))
		v.id, t.constants[in.Result] = in.Result, v
	}
}

func (s *scope) constant(in *spv.Instruction) *value {
	s.permit(s.index)
	typ := s.usable(in.Type)
	if bits, ok := s.numbers[in.Result]; ok {
		return number(typ, bits)
	}
	switch in.Op {
	case spv.OpConstant, spv.OpSpecConstant:
		return number(typ, spv.Bits(in.Args))
	case spv.OpConstantNull, spv.OpUndef:
		return zero(typ)
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return s.compose(typ, in.Args, (*value).initializer)
	case spv.OpConstantSampler:
		return s.sampler(typ, in.Args)
	case spv.OpVariable:
		return s.globalVariable(typ, in)
	case spv.OpSpecConstantOp:
		op := spv.Op(in.Args[0])
		if rule := expressionRule(op); rule != nil {
			return s.asDeclared(typ, enclose(rule(s, typ, &spv.Instruction{Op: op, Type: in.Type, Result: in.Result, Args: in.Args[1:]})))
		}
		lacks("%v in a constant", op)
	}
	lacks("%v", in.Op)
	return nil
}

func enclose(v *value) *value {
	c := *v
	c.text = "(" + c.text + ")"
	return &c
}

func (s *scope) sampler(typ *types.Type, args []uint32) *value {
	modes := [...]string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}
	if args[0] >= uint32(len(modes)) || args[1] > 1 || args[2] > 1 {
		damaged("a sampler has an unknown mode")
	}
	return written(typ, s.helper(fmt.Sprintf("sampler_%d%d%d", args[0], args[1], args[2]),
		"constant sampler_t NAME = CLK_ADDRESS_%s | CLK_NORMALIZED_COORDS_%s | CLK_FILTER_%s;",
		modes[args[0]], [...]string{"FALSE", "TRUE"}[args[1]], [...]string{"NEAREST", "LINEAR"}[args[2]]))
}

// aligned returns the attribute that a variable's alignment needs.
func (t *translator) aligned(id spv.ID, typ *types.Type) string {
	const most = 1 << 16
	var align uint64
	if n, ok := t.decoration(id, spv.DecorationAlignment); ok {
		align = uint64(n[0])
	} else if n, ok := t.decoration(id, spv.DecorationAlignmentId); ok {
		if align, ok = t.numbers[n[0]]; !ok {
			lacks("an AlignmentId that cannot be computed")
		}
	}
	switch align &= -align; {
	case align > most:
		fail(unsupported("an Alignment of %d exceeds the limit of %d", align, most))
	case int64(align) > typ.Align():
		return fmt.Sprintf(" __attribute__((aligned(%d)))", align)
	}
	return ""
}

// imports returns the name by which id is linked, and whether it is defined in
// some other module.
func (m *Module) imports(id spv.ID) (name string, ok bool) {
	linkage, ok := m.decoration(id, spv.DecorationLinkageAttributes)
	name, linkage = spv.CutString(linkage)
	return name, ok && linkage[0] == spv.LinkageTypeImport
}

func (s *scope) globalVariable(typ *types.Type, in *spv.Instruction) *value {
	if typ.Kind != types.Pointer {
		damaged("the variable %%%d is not a pointer", in.Result)
	}
	elem, name := typ.Elem, global(in.Result)
	v := &value{typ: typ, text: "(&" + name + ")", start: in.Result}
	var init *value
	if len(in.Args) > 1 {
		init = retyped(elem, s.value(in.Args[1]))
	}
	if which, ok := s.builtInOf(in.Result); ok {
		init = s.builtInVariable(which, elem)
		v.object = init.text
	} else if name, ok := s.imports(in.Result); ok {
		fail(unsupported("the variable %q is imported, and modules are not linked", name))
	} else if in.Args[0] == spv.StorageClassInput {
		fail(unsupported("the Input variable %s is not a built-in one, so nothing gives it a value", s.nameOf(in.Result)))
	}
	declaration := fmt.Sprintf("%v %s %s%s", elem.Space, elem.Name, name, s.aligned(in.Result, elem))
	switch {
	case isOpaque(elem):
		v.held = init
	case len(s.needs) > 0 || elem.Space == lang.Generic:
		lacks("a variable that starts with the address of a local one")
	case elem.Space == lang.Global || elem.Space == lang.Constant:
		s.variables = s.variables || elem.Space == lang.Global
		s.write(&s.head, "%s = %s;", declaration, cmp.Or(init, zero(elem)).initializer())
	default:
		// C declares these in a kernel, which hands their addresses down.
		if init != nil && elem.Space == lang.Private {
			declaration += " = " + init.initializer()
		} else if s.initializesLocal(in) {
			v.shared = init.text
		}
		v.text, v.declaration, v.needs = name, declaration, []spv.ID{in.Result}
	}
	return v
}

// initializesLocal reports whether in is a local variable with a first value,
// which OpenCL C cannot give one.
func (m *Module) initializesLocal(in *spv.Instruction) bool {
	return in.Op == spv.OpVariable && in.Args[0] == spv.StorageClassWorkgroup && len(in.Args) > 1 && m.def(in.Args[1]).Op != spv.OpUndef
}

// builtInOf returns the built-in variable that a decoration or an import names.
func (m *Module) builtInOf(id spv.ID) (which uint32, ok bool) {
	if d, ok := m.decoration(id, spv.DecorationBuiltIn); ok {
		return d[0], true
	}
	symbol, imported := m.imports(id)
	name, prefixed := strs.CutPrefix(symbol, "__spirv_BuiltIn")
	which, ok = spv.KindBuiltIn.Value(name)
	return which, ok && imported && prefixed
}

// workItemQuery returns the C for a built-in variable; $ is the dimension. What
// OpenCL C 1.2 lacks is computed.
func (s *scope) workItemQuery(which uint32) string {
	f := clenv.QueryOf(which)
	if f == nil {
		lacks("the built-in variable %s", spv.KindBuiltIn.Name(which))
	}
	s.useScope(f.Scope)
	switch {
	case f.Op == lib.EnqueuedLocalSize:
		return s.helper("enqueued_size", "#if __OPENCL_C_VERSION__ >= 200\n#define NAME get_enqueued_local_size\n#else\n#define NAME get_local_size\n#endif") + "($)"
	case f.Op == lib.LocalLinearID:
		return "(get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0)"
	case f.Op == lib.GlobalLinearID:
		return "((get_global_id(2) - get_global_offset(2)) * get_global_size(1) + get_global_id(1) - get_global_offset(1))" +
			" * get_global_size(0) + get_global_id(0) - get_global_offset(0)"
	case clenv.Queries[f.Op].IsMask():
		return f.Name + "().s$"
	case clenv.Queries[f.Op].Lanes > 1:
		return f.Name + "($)"
	}
	return f.Name + "()"
}

func (s *scope) builtInVariable(which uint32, typ *types.Type) *value {
	query := s.workItemQuery(which)
	if !isInteger(typ) || typ.Space != lang.Private {
		fail(unsupported("the built-in variable %s is not supported on this device with this type or storage class", spv.KindBuiltIn.Name(which)))
	}
	parts := make([]string, typ.Lanes())
	for i := range parts {
		parts[i] = fmt.Sprintf("(%v)(%s)", typ.Lane(), strings.ReplaceAll(query, "$", fmt.Sprint(i)))
	}
	return vector(typ, parts)
}

// literal returns the string literal that a pointer points to, if it does.
func (s *scope) literal(p *value) (string, bool) {
	variable := s.def(p.start)
	if variable.Op != spv.OpVariable || len(variable.Args) < 2 || variable.Args[0] != spv.StorageClassUniformConstant {
		return "", false
	}
	init := s.def(variable.Args[1])
	if t := s.typeOf(init.Type); t.Kind != types.Array || t.Elem.Kind != types.UChar {
		return "", false
	}
	var data []byte
	for _, id := range init.Args {
		if s.numbers[id] == 0 {
			break
		}
		data = append(data, byte(s.numbers[id]))
	}
	s.spend(len(data))
	return source.Quote(string(data)), true
}
