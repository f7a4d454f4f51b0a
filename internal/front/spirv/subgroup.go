package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

func extendsSubGroups(instruction spv.Op) bool {
	_, ok := clenv.SubGroupOp(instruction)
	return ok
}

// subGroup translates an instruction that has a row in [clenv.SubGroupForms].
func (s *scope) subGroup(t *types.Type, in *spv.Instruction) *value {
	op, _ := clenv.SubGroupOp(in.Op)
	form, operands := clenv.SubGroupForms[op], in.Args
	s.useScope(lib.SubGroup)
	if !form.Intel() {
		if s.group(operands[0]) != "sub_group_" {
			lacks("%v across a work-group", in.Op)
		}
		operands = operands[1:]
	}
	scan, block := lib.Reduce, types.Scalar(types.UInt)
	switch {
	case form.Scans:
		scan, operands = lib.Scan(slices.Index(clenv.GroupOperations, operands[0])), operands[1:]
	case op == lib.LaneRotate && len(operands) == 3:
		scan = lib.Clustered
	case op == lib.BlockRead:
		block = t
	case op == lib.BlockWrite:
		block = s.value(operands[len(operands)-1]).typ
	}
	if !block.Lane().IsInteger() {
		lacks("a block of anything but integers")
	}

	args := make([]string, len(operands))
	for i, id := range operands {
		switch v := s.value(id); {
		case v.typ.Kind == types.Bool:
			args[i] = "(int)" + v.text
		case v.typ.Kind == types.Pointer:
			args[i] = s.wordPointer(id, block.Lane())
		case i == 0 && form.Choice[1] != 0 && in.Op == form.Choice[0], // the signed one of three
			i == 1 && s.value(operands[0]).typ.Kind == types.Image:
			args[i] = v.signed()
		default:
			args[i] = v.text
		}
	}

	// Of the names that mean this, a non-uniform one is last, as is a block's plain one.
	for _, f := range slices.Backward(op.Funcs()) {
		if f.Scan == scan && f.Lanes == block.Lanes() && f.BlockElem() == block.Lane() {
			return result(t, f.Name+"("+list(args)+")")
		}
	}
	lacks("%v with these operands", in.Op)
	return nil
}

// wordPointer returns the pointer of a block's read or write.
func (s *scope) wordPointer(id spv.ID, word types.Kind) string {
	p := s.specific(s.pointer(id))
	return s.cast(p, types.Scalar(word).Named(word.String()), p.text).text
}
