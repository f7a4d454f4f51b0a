package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir/builtin/printf"
)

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
