package spirv

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// integerDot writes the sum of products out, which suits integers of every size and
// needs no extension of a driver.
func (s *scope) integerDot(t *types.Type, in *spv.Instruction) *value {
	unsigned := in.Op == spv.OpUDot || in.Op == spv.OpUDotAccSat
	bothSigned := in.Op == spv.OpSDot || in.Op == spv.OpSDotAccSat
	x, y := s.value(in.Args[0]), s.value(in.Args[1])
	isVector := x.typ.Kind == types.Vector
	isPacked := !isVector && x.typ.Size() == 4
	if !t.Kind.IsInteger() || !isInteger(x.typ) || !sameShape(x.typ, y.typ) || !isVector && !isPacked {
		damaged("line %d has a dot product of what are not two like vectors of integers", spv.Line(s.index))
	}
	vector := x.typ
	if isPacked {
		vector = types.Vec(types.UChar, 4)
	}

	// The arithmetic is unsigned, so that it wraps.
	wide := max(t.Kind.Unsigned(), types.UInt)
	factor := func(v *value, signed bool, i int) string {
		kind := vector.Lane().Unsigned()
		if signed {
			kind = kind.Signed()
		}
		return fmt.Sprintf("(%v)(%s)%s", wide, reinterpret(kind, vector, v.text), component(uint64(i)))
	}
	products := make([]string, vector.Lanes())
	for i := range products {
		products[i] = factor(x, !unsigned, i) + " * " + factor(y, bothSigned, i)
	}
	sum := result(t, strings.Join(products, " + "))
	switch in.Op {
	case spv.OpUDotAccSat:
		return result(t, "add_sat("+sum.text+", "+result(t, s.value(in.Args[2]).text).text+")")
	case spv.OpSDotAccSat, spv.OpSUDotAccSat:
		return result(t, "add_sat("+sum.signed()+", "+s.value(in.Args[2]).signed()+")")
	}
	return sum
}
