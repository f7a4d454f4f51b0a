package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// renamed has the instructions of OpenCL.std whose function has another name,
// apart from the s_ or u_ that gives the sign of integers.
var renamed = map[string]string{"fclamp": "clamp", "fmax_common": "max", "fmin_common": "min"}

// takeInts lists the functions of floats that take, or point to, signed integers.
var takeInts = []string{"ldexp", "pown", "rootn", "frexp", "lgamma_r", "remquo"}

func (s *scope) extended(t *types.Type, in *spv.Instruction) *value {
	set := s.text(in.Args[0])
	s.spend(len(set))
	if strs.HasPrefix(set, "NonSemantic.") || lists.Contains(debugSets, set) {
		return nil
	}
	if _, known := spv.StdName(in.Args[1]); set != spv.OpenCLStd || !known {
		lacks("instruction %d of the set %q", in.Args[1], set)
	}
	return s.standard(t, in.Args[1], in.Args[2:])
}

var debugSets = []string{"DebugInfo", "OpenCL.DebugInfo.100", "SPIRV.debug"}

// standard translates an instruction of OpenCL.std.
func (s *scope) standard(t *types.Type, number uint32, args []uint32) *value {
	name, _ := spv.StdName(number)
	pointee := t // of the last operand, if that is a pointer
	switch {
	case name == "printf":
		return s.printf(t, args)
	case name == "prefetch":
		return nil
	case name == "mad" && !s.exact: // as the source that it most likely came from
		return written(t, s.fill("$0 * $1 + $2", args))
	case name == "ilogb":
		return s.ilogb(t, args)
	case strs.HasPrefix(name, "vload") || strs.HasPrefix(name, "vstore"):
		name, args, pointee = s.vectorAccess(name, t, args)
	case lists.Contains(takeInts, name):
		pointee = types.Vec(types.Int, t.Lanes())
	}

	// The signs of the arguments choose the overload.
	name, signed := strs.CutPrefix(strs.TrimPrefix(name, "u_"), "s_")
	if other, ok := renamed[name]; ok {
		name = other
	}
	texts, last := make([]string, len(args)), len(args)-1
	for i, id := range args {
		texts[i] = s.value(id).text
		isLowHalf := name == "upsample" && i == 1 // which never has a sign
		if signed && !isLowHalf || lists.Contains(takeInts, name) {
			texts[i] = s.value(id).signed()
		}
	}
	if s.value(args[last]).typ.Kind != types.Pointer {
		return result(t, name+"("+list(texts)+")")
	}
	return result(t, s.callWithPointer(name, texts[:last], args[last], pointee))
}

// callWithPointer calls a function whose last argument points to an elem. LLVM's
// pointers have no types, so the one that the module gives is only a guess.
func (s *scope) callWithPointer(name string, others []string, pointer spv.ID, elem *types.Type) string {
	return s.anywhere(s.pointer(pointer), func(p *value) string {
		last := s.cast(p, elem.Named(plain(elem)), p.text).text
		return name + "(" + list(append(slices.Clip(others), last)) + ")"
	})
}

// ilogb gives clang's FP_ILOGB0 and FP_ILOGBNAN, which the module was compiled
// with. Drivers differ in theirs.
func (s *scope) ilogb(t *types.Type, args []spv.ID) *value {
	const formula = "select(select(ilogb($0), (intn)INT_MIN, convert_intn($0 == 0)), (intn)INT_MAX, convert_intn(isnan($0)))"
	return result(t, s.fill(strings.ReplaceAll(formula, "intn", spell(types.Int, t)), args))
}

// vectorAccess returns the function for an instruction such as vstorea_halfn_r,
// its operands without the literal, and the type of the elements in memory.
func (s *scope) vectorAccess(name string, t *types.Type, args []uint32) (string, []spv.ID, *types.Type) {
	name, rounds := strs.CutSuffix(name, "_r")
	name, hasLanes := strs.CutSuffix(name, "n")
	count := 2
	if strs.HasPrefix(name, "vstore") {
		t, count = s.value(args[0]).typ, 3
	}
	if t.Lanes() == 1 {
		name = strings.Replace(name, "a_half", "_half", 1)
	} else if hasLanes {
		name += fmt.Sprint(t.Lanes())
	}
	if rounds {
		name += roundings[args[3]%4]
	}
	if strs.Contains(name, "_half") {
		return name, args[:count], types.Scalar(types.Half)
	}
	if !t.Lane().IsArithmetic() {
		damaged("line %d loads or stores something other than numbers", spv.Line(s.index))
	}
	return name, args[:count], types.Scalar(t.Lane())
}

// printf needs its strings as literals.
func (s *scope) printf(t *types.Type, args []spv.ID) *value {
	texts := make([]string, len(args))
	for i, id := range args {
		v := s.value(id)
		literal, ok := s.literal(v)
		switch texts[i] = v.text; {
		case ok:
			texts[i] = literal
		case i == 0 && !s.builtin:
			lacks("a printf whose format is chosen at run time")
		case i == 0:
			texts[i] = s.cast(s.specific(v), types.Scalar(types.Char).Named("char"), s.specific(v).text).text
		}
	}
	return result(t, "printf("+list(texts)+")")
}
