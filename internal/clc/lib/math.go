package lib

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/mathgen"
)

func (t table) addMath() {
	for name, op := range map[string]ir.Op{
		"fabs": ir.OpFAbs, "sqrt": ir.OpSqrt, "rsqrt": ir.OpRSqrt,
		"floor": ir.OpFloor, "ceil": ir.OpCeil, "trunc": ir.OpFTrunc, "rint": ir.OpRint,
	} {
		t.add(name, "T T", floats, direct(op))
	}
	t.add("mad", "T T T T", floats, direct(ir.OpFMA))
	t.add("fma", "T T T T", floats, direct(ir.OpFMA))
	t.add("fmin", "T T T", floats, binary(mathgen.Gen.Fmin))
	t.add("fmax", "T T T", floats, binary(mathgen.Gen.Fmax))
}

func (t table) addImage()  {}
func (t table) addPrintf() {}
