package spirv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// site is a call of a built-in function, with its arguments evaluated.
type site struct {
	*writer
	*ast.Expr
	callee  string
	params  []*types.Type
	args    []id
	returns id // the type of the result
}

// family is the functions whose names have a prefix.
type family struct {
	prefix string
	emit   func(*site) id
}

// families is searched in order. As a variable it would link this package into
// every program that only reads modules.
func families() [24]family {
	return [...]family{
		{"convert_", (*site).convertTo}, {"vload", (*site).vectorAccess}, {"vstore", (*site).vectorAccess},
		{"printf", (*site).printf}, {"prefetch", func(*site) id { return 0 }},
		{"get_image_", (*site).imageQuery}, {"read_image", (*site).readImage}, {"write_image", (*site).writeImage},
		{"barrier", (*site).barrier}, {"work_group_barrier", (*site).barrier}, {"sub_group_barrier", (*site).barrier},
		{"mem_fence", (*site).fence}, {"read_mem_fence", (*site).fence}, {"write_mem_fence", (*site).fence},
		{"atomic_work_item_fence", (*site).fence}, {"atom", (*site).atomic},
		{"work_group_", (*site).collective}, {"sub_group_", (*site).collective},
		{"async_", (*site).groupCopy}, {"wait_group_events", (*site).waitForCopies},
		{"to_", (*site).toSpace}, {"get_fence", (*site).pointerFence}, {"get_", (*site).workItem},
		{"", (*site).compute},
	}
}

func (w *writer) builtin(e *ast.Expr) id {
	s := &site{writer: w, Expr: e, callee: e.Builtin.Name, params: e.Builtin.Params, returns: w.typ(e.Type)}
	for _, a := range e.Args {
		s.args = append(s.args, w.value(a))
	}
	w.pos = e.Pos
	for _, f := range families() {
		if strings.HasPrefix(s.callee, f.prefix) {
			if f.prefix != "" && f.prefix != "get_" && f.prefix != "convert_" { // it may fault
				w.line(e.Pos)
			}
			return f.emit(s)
		}
	}
	return 0
}

// widen makes each scalar from argument first on a vector of n components.
func (s *site) widen(first, n int) {
	for i, p := range s.params[first:] {
		if n > 1 && p.Kind.IsArithmetic() {
			s.args[first+i] = s.splat(types.Vec(p.Kind, n), s.args[first+i])
		}
	}
}

// extended emits the first of the named instructions that OpenCL.std has.
func (s *site) extended(args []uint32, names ...string) id {
	for _, name := range names {
		if n, ok := spv.StdNumber(name); ok {
			return s.op(spv.OpExtInst, s.returns, append([]uint32{s.std, n}, args...)...)
		}
	}
	return s.fail("SPIR-V has no instruction for '%s'", s.callee)
}

var predicates = map[string]spv.Op{
	"isequal": spv.OpFOrdEqual, "isnotequal": spv.OpFUnordNotEqual, "isless": spv.OpFOrdLessThan,
	"islessequal": spv.OpFOrdLessThanEqual, "isgreater": spv.OpFOrdGreaterThan, "isgreaterequal": spv.OpFOrdGreaterThanEqual,
	"islessgreater": spv.OpFOrdNotEqual, "isordered": spv.OpOrdered, "isunordered": spv.OpUnordered,
	"isnan": spv.OpIsNan, "isinf": spv.OpIsInf, "isfinite": spv.OpIsFinite, "isnormal": spv.OpIsNormal, "signbit": spv.OpSignBitSet,
}

var floatNames = map[string]string{"clamp": "fclamp", "max": "fmax_common", "min": "fmin_common"}

// compute emits a function of numbers.
func (s *site) compute() id {
	first, n := s.params[0], 1
	for _, p := range s.params {
		if p.Kind == types.Pointer {
			p = p.Elem
		}
		n = max(n, p.Lanes())
	}
	s.widen(0, n)
	switch reduce := map[string]spv.Op{"any": spv.OpAny, "all": spv.OpAll}[s.callee]; {
	case predicates[s.callee] != 0:
		return s.fromBool(s.Type, s.op(predicates[s.callee], s.boolType(s.Type), s.args...))
	case reduce != 0 && n == 1:
		return s.fromBool(s.Type, s.negative(first, s.args[0]))
	case reduce != 0:
		return s.fromBool(s.Type, s.op(reduce, s.boolType(s.Type), s.negative(first, s.args[0])))
	case s.callee == "dot" && n == 1:
		return s.op(spv.OpFMul, s.returns, s.args...)
	case s.callee == "dot":
		return s.op(spv.OpDot, s.returns, s.args...)
	case first.Lane().IsFloat():
		return s.extended(s.args, cmp.Or(floatNames[s.callee], s.callee))
	case first.Lane().IsSigned():
		return s.extended(s.args, "s_"+s.callee, s.callee)
	}
	return s.extended(s.args, "u_"+s.callee, s.callee)
}

// cutRounding splits off a suffix such as _rte, and gives its FPRoundingMode or -1.
func cutRounding(name string) (string, int) {
	mode := slices.IndexFunc([]string{"_rte", "_rtz", "_rtp", "_rtn"}, func(s string) bool { return strings.HasSuffix(name, s) })
	if mode >= 0 {
		name = name[:len(name)-len("_rte")]
	}
	return name, mode
}

func (s *site) convertTo() id {
	s.widen(0, s.Type.Lanes())
	name, mode := cutRounding(s.callee)
	from, to, x := s.params[0].Lane(), s.Type.Lane(), s.args[0]
	saturates, integers := strings.HasSuffix(name, "_sat"), from.IsInteger() && to.IsInteger()
	switch {
	case saturates && integers && from.IsSigned() != to.IsSigned():
		return s.op(choices{signed: spv.OpSatConvertSToU, unsigned: spv.OpSatConvertUToS}.on(from), s.returns, x)
	case s.typeOf[x] == s.returns:
		return x
	}
	result := s.op(conversion(from, to), s.returns, x)
	if saturates {
		s.mark(result, spv.DecorationSaturatedConversion)
	}
	if mode >= 0 && !integers {
		s.mark(result, spv.DecorationFPRoundingMode, uint32(mode))
	}
	return result
}

func (s *site) vectorAccess() id {
	full, mode := cutRounding(s.callee)
	name, args := strings.TrimRight(full, "0123456789"), s.args
	lanes := map[string]int{"2": 2, "3": 3, "4": 4, "8": 8, "16": 16}[full[len(name):]]
	switch {
	case lanes == 0:
		name = strings.Replace(name, "a_half", "_half", 1)
	case strings.HasPrefix(name, "vload"):
		name, args = name+"n", append(args, uint32(lanes))
	case s.params[0].Kind != types.Vector:
		args[0] = s.splat(types.Vec(s.params[0].Kind, lanes), args[0])
		fallthrough
	default:
		name += "n"
	}
	if mode >= 0 {
		name, args = name+"_r", append(args, uint32(mode))
	}
	return s.extended(args, name)
}

// printf promotes its arguments as clang does, since drivers expect that.
func (s *site) printf() id {
	for i, p := range s.params {
		switch {
		case p.Kind.IsFloat():
			s.args[i] = s.number(s.args[i], p, types.Scalar(types.Double))
		case p.Kind.IsInteger() && p.Size() < 4:
			s.args[i] = s.number(s.args[i], p, intType)
		}
	}
	return s.extended(s.args, "printf")
}

// generic returns pointer argument i as a generic pointer.
func (s *site) generic(i int) id {
	elem := s.params[i].Elem
	return s.movePointer(s.args[i], elem.Space, types.PointerTo(elem.In(lang.Generic)))
}

func (s *site) toSpace() id {
	return s.op(spv.OpGenericCastToPtrExplicit, s.returns, s.generic(0), classes[s.Type.Elem.Space])
}

func (s *site) pointerFence() id {
	return s.op(spv.OpShiftRightLogical, s.returns, s.op(spv.OpGenericPtrMemSemantics, s.returns, s.generic(0)), s.word(spv.FenceShift))
}

// queries gives the built-in variable for each work-item function, and its
// result for a dimension past the third.
var queries = map[string]struct {
	builtIn uint32
	beyond  uint64
}{
	"get_global_id": {spv.BuiltInGlobalInvocationId, 0}, "get_local_id": {spv.BuiltInLocalInvocationId, 0},
	"get_group_id": {spv.BuiltInWorkgroupId, 0}, "get_global_offset": {spv.BuiltInGlobalOffset, 0},
	"get_global_size": {spv.BuiltInGlobalSize, 1}, "get_local_size": {spv.BuiltInWorkgroupSize, 1},
	"get_enqueued_local_size": {spv.BuiltInEnqueuedWorkgroupSize, 1}, "get_num_groups": {spv.BuiltInNumWorkgroups, 1},
	"get_work_dim":        {builtIn: spv.BuiltInWorkDim},
	"get_local_linear_id": {builtIn: spv.BuiltInLocalInvocationIndex}, "get_global_linear_id": {builtIn: spv.BuiltInGlobalLinearId},
	"get_sub_group_size": {builtIn: spv.BuiltInSubgroupSize}, "get_max_sub_group_size": {builtIn: spv.BuiltInSubgroupMaxSize},
	"get_sub_group_id": {builtIn: spv.BuiltInSubgroupId}, "get_sub_group_local_id": {builtIn: spv.BuiltInSubgroupLocalInvocationId},
	"get_num_sub_groups": {builtIn: spv.BuiltInNumSubgroups}, "get_enqueued_num_sub_groups": {builtIn: spv.BuiltInNumEnqueuedSubgroups},
}

func (s *site) workItem() id {
	q, typ := queries[s.callee], s.vectorType(s.returns, 1+2*len(s.args))
	if s.builtIns[q.builtIn] == 0 {
		v := s.variable(s.global(spv.OpTypePointer, 0, spv.StorageClassInput, typ), spv.StorageClassInput)
		name := "__spirv_BuiltIn" + spv.KindBuiltIn.Name(q.builtIn)
		s.builtIns[q.builtIn] = v
		s.decorate(v, spv.DecorationBuiltIn, q.builtIn)
		s.decorate(v, spv.DecorationConstant)
		s.decorate(v, append(spv.AppendString([]uint32{spv.DecorationLinkageAttributes}, name), spv.LinkageTypeImport)...)
		s.name(v, name)
	}
	switch all := s.op(spv.OpLoad, typ, s.builtIns[q.builtIn]); {
	case len(s.args) == 0:
		return all
	case s.Args[0].Op == ast.Const && s.Args[0].Val < 3:
		return s.op(spv.OpCompositeExtract, s.returns, all, uint32(s.Args[0].Val))
	default:
		exists := s.op(spv.OpULessThan, s.boolType(intType), s.args[0], s.word(3))
		return s.op(spv.OpSelect, s.returns, exists, s.op(spv.OpVectorExtractDynamic, s.returns, all, s.args[0]), s.integer(s.Type, q.beyond))
	}
}
