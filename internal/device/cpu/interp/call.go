package interp

import "github.com/cleat-go/cleat/internal/ir"

// No function is ever entered twice at once, and none stops at a barrier. So each
// has registers of its own, and one of them holds the place to return to. Arguments
// and results pass through registers that all functions share.

// callee is where the code of one starts, and the register that it returns by.
type callee struct{ start, link int32 }

// callees assembles those of the kernel, and aims the calls at them.
func (a *assembler) callees() error {
	all := make([]callee, len(a.fn.Callees))
	for i, g := range a.fn.Callees {
		a.register, a.link = make([]int32, g.NumValues()), a.fresh(0)
		all[i] = callee{int32(len(a.code)), a.link}
		if err := a.function(g); err != nil {
			return err
		}
	}
	for i := range a.code {
		if in := &a.code[i]; in.op == opCall {
			in.dst, in.c = all[in.value.Aux].start, all[in.value.Aux].link
		}
	}
	return nil
}

// passing returns the register of argument or result i.
//
//go:noinline
func (a *assembler) passing(i int) int32 {
	for len(a.passed) <= i {
		a.passed = append(a.passed, a.fresh(0))
	}
	return a.passed[i]
}

//go:noinline
func (a *assembler) move(dst, src int32) {
	a.emit(instr{op: opMove, dst: dst, a: src})
}

// pass assembles one of the operations that make up a call.
func (a *assembler) pass(v *ir.Value) {
	for i, x := range v.Args {
		a.move(a.passing(i), a.reg(x))
	}
	switch v.Op {
	case ir.OpCall:
		a.emit(instr{op: opCall, value: v})
	case ir.OpParam, ir.OpResult:
		a.move(a.reg(v), a.passing(int(v.Aux)))
	}
}
