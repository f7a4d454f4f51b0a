package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir/builtin/printf"
)

func (t table) addPrintf() {
	t["printf"] = &Func{name: "printf", derive: func(args []*types.Type) []form {
		sig := "int &char"
		for i, a := range args {
			switch {
			case i == 0:
			case a.Kind == types.Bool:
				sig += " int"
			case a.Lane().IsScalar():
				sig += " ="
			default:
				return nil
			}
		}
		return []form{{sig: sig, emit: emitPrintf}}
	}}
}

func emitPrintf(s *site) Value {
	var args []Value
	for a := 1; a < len(s.args); a++ {
		switch k := s.Params[a].Lane(); {
		case k == types.Pointer:
			args = append(args, Value{s.B.Address(s.pointer(a))})
		case k.IsFloat():
			args = append(args, convertAll(s.B, s.args[a], k, types.Double))
		default:
			args = append(args, convertAll(s.B, s.args[a], k, types.Long))
		}
	}
	return Value{printf.Emit(s.B, s.pointer(0), args)}
}
