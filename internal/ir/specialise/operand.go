package specialise

import "github.com/cleat-go/cleat/internal/ir"

// A threshold, a gain or a bias is an int, but is nearly always as small as the pixels or
// samples that it meets. Only if that is known can they be computed in narrow lanes.

// The bits that such an operand is given, in turn. Only the first has no sign among them.
const (
	plainByte  = 8
	signedStep = 10
	signedHalf = 16
)

// operandsOf returns the I32 arguments that f combines with bytes or shorts.
func operandsOf(f *ir.Func) (operands []Quantity) {
	const narrow, met = 1, 2
	marks := make([]uint8, f.NumValues())
	computes := func(v *ir.Value) bool { return v.Op.Pure() && (v.Type == ir.I32 || v.Type == ir.Bool) }
	var meet func(v *ir.Value)
	meet = func(v *ir.Value) {
		if marks[v.ID] != 0 || !computes(v) || v.Type != ir.I32 {
			return
		}
		marks[v.ID] = met
		if v.Op == ir.OpArg {
			operands = append(operands, Quantity{Op: v.Op, Index: int(v.Aux)})
		}
		for _, x := range v.Args {
			meet(x)
		}
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpLoad && v.Cell() < ir.B32 {
				marks[v.ID] = narrow
			}
			for _, x := range v.Args {
				if marks[x.ID] == narrow && (computes(v) || v.Op == ir.OpPhi) {
					marks[v.ID] = narrow
				}
			}
			for i := 0; marks[v.ID] == narrow && computes(v) && i < len(v.Args); i++ {
				meet(v.Args[i])
			}
		}
	}
	return operands
}

// operandBits returns the fewest bits that an operand is given for the value x.
func operandBits(x int32) uint64 {
	switch {
	case x>>plainByte == 0:
		return plainByte
	case x == x<<(32-signedStep)>>(32-signedStep):
		return signedStep
	case x == int32(int16(x)):
		return signedHalf
	}
	return Signed
}

// Confine returns the operand x in a form which shows that it has so many bits.
func Confine(b *ir.Builder, x *ir.Value, bits int) *ir.Value {
	if bits == plainByte {
		return b.Extend(ir.U8, x)
	}
	return b.Imm(ir.OpShrS, b.Imm(ir.OpShl, x, int64(32-bits)), int64(32-bits))
}
