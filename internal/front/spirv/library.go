package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// renamed has the instructions of OpenCL.std whose function has another name,
// apart from the s_ or u_ that gives the sign of integers.
var renamed = map[string]string{"fclamp": "clamp", "fmax_common": "max", "fmin_common": "min"}

// takeInts lists the functions of floats that take, or point to, signed integers.
var takeInts = []string{"ldexp", "pown", "rootn", "frexp", "lgamma_r", "remquo"}

func (s *scope) extended(t *types.Type, in *spv.Instruction) *value {
	set, args := s.text(in.Args[0]), in.Args[2:]
	s.spend(len(set))
	if strings.HasPrefix(set, "NonSemantic.") || strings.Contains(set, "DebugInfo") || set == "SPIRV.debug" {
		return nil
	}
	name, ok := spv.StdName(in.Args[1])
	switch {
	case set != spv.OpenCLStd || !ok:
		fail(unsupported("instruction %d of the set %q is not supported on this device", in.Args[1], set))
	case name == "printf":
		return s.printf(t, args)
	case name == "prefetch":
		return nil
	case name == "mad" && !s.exact: // as the source that it most likely came from
		return &value{typ: t, text: s.fill("$0 * $1 + $2", args)}
	case name == "ilogb": // drivers differ in FP_ILOGB0 and FP_ILOGBNAN, and a module has clang's
		return result(t, s.fill(strings.ReplaceAll(
			"select(select(ilogb($0), (intn)INT_MIN, convert_intn($0 == 0)), (intn)INT_MAX, convert_intn(isnan($0)))",
			"intn", spell(types.Int, t)), args))
	case strings.HasPrefix(name, "vload") || strings.HasPrefix(name, "vstore"):
		name, args = s.vectorAccess(name, t, args)
	}
	name, signed := strings.CutPrefix(strings.TrimPrefix(name, "u_"), "s_")
	if other, ok := renamed[name]; ok {
		name = other
	}
	texts, last := make([]string, len(args)), len(args)-1
	for i, id := range args {
		if texts[i] = s.value(id).text; signed && (name != "upsample" || i == 0) || slices.Contains(takeInts, name) {
			texts[i] = s.value(id).signed()
		}
	}
	call := func() string { return name + "(" + list(texts) + ")" }
	if s.value(args[last]).typ.Kind != types.Pointer {
		return result(t, call())
	}
	return result(t, s.anywhere(s.pointer(args[last]), func(p *value) string {
		if texts[last] = p.text; slices.Contains(takeInts, name) {
			texts[last] = s.cast(p, p.typ.Elem.Named(spell(types.Int, p.typ.Elem)), p.text).text
		}
		return call()
	}))
}

// vectorAccess returns the function for an instruction such as vstorea_halfn_r,
// and its operands without the literal.
func (s *scope) vectorAccess(name string, t *types.Type, args []uint32) (string, []spv.ID) {
	name, rounds := strings.CutSuffix(name, "_r")
	name, hasLanes := strings.CutSuffix(name, "n")
	count := 2
	if strings.HasPrefix(name, "vstore") {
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
	return name, args[:count]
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
			fail(unsupported("a printf whose format is chosen at run time is not supported on this device"))
		case i == 0:
			texts[i] = s.cast(s.specific(v), types.Scalar(types.Char).Named("char"), s.specific(v).text).text
		}
	}
	return result(t, "printf("+list(texts)+")")
}
