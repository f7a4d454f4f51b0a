package spv

import (
	"errors"
	"slices"

	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// FromCall returns the instruction that LLVM's tools spell as a call of the
// function __spirv_NAME, and its operands. An instruction of OpenCL.std has a
// name that starts with ocl_, and becomes an OpExtInst whose set is 0.
//
// A call passes a literal operand as a constant, whose value literal gives.
func FromCall(name string, args []ID, literal func(ID) uint32) (*Instruction, []Operand, error) {
	list, wanted := instructions, "Op"+name
	std, isStd := strs.CutPrefix(name, "ocl_")
	if isStd {
		list, wanted = openCLStd, std
	}
	e, ok := list.named(wanted)
	if !ok {
		return nil, nil, errors.New("no instruction has that name")
	}

	// The walker puts the literals' values in place of their IDs.
	in := &Instruction{Op: Op(e.number), Args: slices.Clone(args)}
	w := walker{in: in, words: in.Args, literal: literal}
	if err := w.whole(e, true); err != nil {
		return nil, nil, errs.Errorf("as an instruction it %w", err)
	}
	if isStd {
		in.Op, in.Args = OpExtInst, append([]uint32{0, e.number}, in.Args...)
	}
	return in, w.operands, nil
}
