package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

// site is a call of a built-in function, with its arguments evaluated.
type site struct {
	*writer
	*ast.Expr
	callee  *lib.Func
	params  []*types.Type
	args    []id
	returns id // the type of the result
}

func (w *writer) builtin(e *ast.Expr) id {
	s := &site{writer: w, Expr: e, callee: e.Builtin.Func, params: e.Builtin.Params, returns: w.typ(e.Type)}
	for _, a := range e.Args {
		s.args = append(s.args, w.value(a))
	}
	w.pos = e.Pos
	switch op := s.callee.Op; {
	case computations[op] != nil:
		return computations[op].write(s)
	case clenv.Queries[op] != clenv.Query{}:
		return s.workItem(clenv.Queries[op])
	case extendsSubGroups(s.callee):
		w.line(e.Pos)
		return s.subGroup(clenv.SubGroupForms[op])
	case effects[op] != nil:
		w.line(e.Pos)
		return effects[op].write(s)
	case clenv.Atomics[op] != clenv.Atomic{}:
		w.line(e.Pos)
		return s.atomic(clenv.Atomics[op])
	}
	return forFloats(s.callee.Name).write(s)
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
	return s.fail("SPIR-V has no instruction for '%s'", s.callee.Name)
}

// level makes all the arguments as long as the longest, and returns that length.
func (s *site) level() (n int) {
	for _, p := range s.params {
		if p.Kind == types.Pointer {
			p = p.Elem
		}
		n = max(n, p.Lanes())
	}
	s.widen(0, n)
	return n
}

// forFloats is the instruction of OpenCL.std that a function is on floating numbers.
// That for integers has the function's name, perhaps after their sign.
type forFloats string

func (name forFloats) write(s *site) id {
	s.level()
	switch k := s.params[0].Lane(); {
	case k.IsFloat():
		return s.extended(s.args, string(name))
	case k.IsSigned():
		return s.extended(s.args, "s_"+s.callee.Name, s.callee.Name)
	}
	return s.extended(s.args, "u_"+s.callee.Name, s.callee.Name)
}

type predicate spv.Op

func (op predicate) write(s *site) id {
	s.level()
	return s.fromBool(s.Type, s.op(spv.Op(op), s.boolType(s.Type), s.args...))
}

// topBits is the instruction that combines the signs of a vector's components.
type topBits spv.Op

func (op topBits) write(s *site) id {
	if s.params[0].Kind != types.Vector {
		return s.fromBool(s.Type, s.negative(s.params[0], s.args[0]))
	}
	return s.fromBool(s.Type, s.op(spv.Op(op), s.boolType(s.Type), s.negative(s.params[0], s.args[0])))
}

func (s *site) dot() id {
	if s.Type.Kind.IsInteger() {
		return s.integerDot()
	}
	if s.level() == 1 {
		return s.op(spv.OpFMul, s.returns, s.args...)
	}
	return s.op(spv.OpDot, s.returns, s.args...)
}

// rounding returns the function's FPRoundingMode, if it names one.
func (s *site) rounding() (mode uint32, ok bool) {
	return uint32(s.callee.Rounding - lib.ToEven), s.callee.Rounding != lib.Natural
}

func (s *site) convertTo() id {
	from, to, x := s.params[0].Lane(), s.Type.Lane(), s.args[0]
	saturates, integers := s.callee.Saturate, from.IsInteger() && to.IsInteger()
	switch {
	case saturates && integers && from.IsSigned() != to.IsSigned():
		return s.op(clenv.Choice{spv.OpSatConvertSToU, spv.OpSatConvertUToS}.On(from), s.returns, x)
	case s.typeOf[x] == s.returns:
		return x
	}
	result := s.op(conversion(from, to), s.returns, x)
	if saturates {
		s.mark(result, spv.DecorationSaturatedConversion)
	}
	if mode, ok := s.rounding(); ok && !integers {
		s.mark(result, spv.DecorationFPRoundingMode, mode)
	}
	return result
}

// vectorAccess is the instructions of OpenCL.std that move one number, and several.
type vectorAccess struct{ scalar, vector string }

func (v vectorAccess) write(s *site) id {
	name, lanes := v.vector, s.callee.Lanes
	switch {
	case lanes == 1:
		name = v.scalar
	case s.Type.Kind != types.Void: // a load is told its length
		s.args = append(s.args, uint32(lanes))
	case s.params[0].Kind != types.Vector:
		s.args[0] = s.splat(types.Vec(s.params[0].Kind, lanes), s.args[0])
	}
	if mode, ok := s.rounding(); ok {
		return s.extended(append(s.args, mode), name+"_r")
	}
	return s.extended(s.args, name)
}

// printf promotes its arguments as clang does, since drivers expect that.
func (s *site) printf() id {
	for i, p := range s.params {
		switch {
		case p.Kind.IsFloat():
			s.args[i] = s.number(s.args[i], p, types.Scalar(max(p.Kind, s.widest)))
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
	return s.op(spv.OpShiftRightLogical, s.returns, s.op(spv.OpGenericPtrMemSemantics, s.returns, s.generic(0)), s.word(clenv.FenceShift))
}

// workItem reads a built-in variable, which is declared at its first use.
func (s *site) workItem(q clenv.Query) id {
	typ := s.vectorType(s.returns, int(q.Lanes))
	if q.IsMask() {
		s.need(spv.CapabilityGroupNonUniformBallot)
	}
	if s.builtIns[q.BuiltIn] == 0 {
		v := s.variable(s.global(spv.OpTypePointer, 0, spv.StorageClassInput, typ), spv.StorageClassInput)
		name := "__spirv_BuiltIn" + spv.KindBuiltIn.Name(q.BuiltIn)
		s.builtIns[q.BuiltIn] = v
		s.decorate(v, spv.DecorationBuiltIn, q.BuiltIn)
		s.decorate(v, spv.DecorationConstant)
		s.decorate(v, append(spv.AppendString([]uint32{spv.DecorationLinkageAttributes}, name), spv.LinkageTypeImport)...)
		s.name(v, name)
	}
	switch all := s.op(spv.OpLoad, typ, s.builtIns[q.BuiltIn]); {
	case len(s.args) == 0:
		return all
	case s.Args[0].Op == ast.Const && s.Args[0].Val < 3:
		return s.op(spv.OpCompositeExtract, s.returns, all, uint32(s.Args[0].Val))
	default:
		exists := s.op(spv.OpULessThan, s.boolType(intType), s.args[0], s.word(3))
		return s.op(spv.OpSelect, s.returns, exists, s.op(spv.OpVectorExtractDynamic, s.returns, all, s.args[0]), s.integer(s.Type, uint64(q.Beyond)))
	}
}
