package spirv

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// formulas gives the C for simple instructions. $0 is the first operand, and #0
// the same with a sign.
var formulas = map[spv.Op]string{
	spv.OpSNegate: "-$0", spv.OpNot: "~$0", spv.OpBitCount: "popcount($0)",
	spv.OpIAdd: "$0 + $1", spv.OpISub: "$0 - $1", spv.OpIMul: "$0 * $1",
	spv.OpUDiv: "$0 / $1", spv.OpSDiv: "#0 / #1", spv.OpUMod: "$0 % $1", spv.OpSRem: "#0 % #1",
	spv.OpSMod:       "#0 % #1 + ((#0 % #1 != (#1 ^ #1)) & ((#0 ^ #1) < (#1 ^ #1)) ? #1 : #1 ^ #1)",
	spv.OpBitwiseAnd: "$0 & $1", spv.OpBitwiseOr: "$0 | $1", spv.OpBitwiseXor: "$0 ^ $1",

	spv.OpFNegate: "-$0", spv.OpFAdd: "$0 + $1", spv.OpFSub: "$0 - $1", spv.OpFDiv: "$0 / $1", spv.OpFRem: "fmod($0, $1)",
	spv.OpFMod: "copysign((fmod($0, $1) != 0) & (signbit($0) != signbit($1)) ? fmod($0, $1) + $1 : fmod($0, $1), $1)",

	spv.OpAny: "any($0)", spv.OpAll: "all($0)", spv.OpLogicalNot: "!$0", spv.OpLogicalAnd: "$0 & $1", spv.OpLogicalOr: "$0 | $1",
	spv.OpLogicalEqual: "$0 == $1", spv.OpLogicalNotEqual: "$0 != $1", spv.OpIEqual: "$0 == $1", spv.OpINotEqual: "$0 != $1",
	spv.OpULessThan: "$0 < $1", spv.OpULessThanEqual: "$0 <= $1", spv.OpUGreaterThan: "$0 > $1", spv.OpUGreaterThanEqual: "$0 >= $1",
	spv.OpSLessThan: "#0 < #1", spv.OpSLessThanEqual: "#0 <= #1", spv.OpSGreaterThan: "#0 > #1", spv.OpSGreaterThanEqual: "#0 >= #1",
	spv.OpPtrEqual: "$0 == $1", spv.OpPtrNotEqual: "$0 != $1", spv.OpPtrDiff: "$0 - $1",

	spv.OpIsNan: "isnan($0)", spv.OpIsInf: "isinf($0)", spv.OpIsFinite: "isfinite($0)", spv.OpIsNormal: "isnormal($0)",
	spv.OpSignBitSet: "signbit($0)", spv.OpOrdered: "isordered($0, $1)", spv.OpUnordered: "isunordered($0, $1)",
	spv.OpLessOrGreater: "islessgreater($0, $1)", spv.OpFOrdNotEqual: "islessgreater($0, $1)", spv.OpFUnordEqual: "!islessgreater($0, $1)",
	spv.OpFOrdEqual: "$0 == $1", spv.OpFUnordNotEqual: "$0 != $1",
	spv.OpFOrdLessThan: "$0 < $1", spv.OpFUnordGreaterThanEqual: "!($0 < $1)",
	spv.OpFOrdLessThanEqual: "$0 <= $1", spv.OpFUnordGreaterThan: "!($0 <= $1)",
	spv.OpFOrdGreaterThan: "$0 > $1", spv.OpFUnordLessThanEqual: "!($0 > $1)",
	spv.OpFOrdGreaterThanEqual: "$0 >= $1", spv.OpFUnordLessThan: "!($0 >= $1)",

	spv.OpImageQueryOrder: "get_image_channel_order($0) - CLK_R", spv.OpImageQueryFormat: "get_image_channel_data_type($0) - CLK_SNORM_INT8",
}

// fill puts the operands into a formula.
func (s *scope) fill(formula string, args []spv.ID) string {
	var b bytes.Buffer
	for i := 0; i < len(formula); i++ {
		switch c := formula[i]; c {
		case '$':
			i++
			b.WriteString(s.value(args[formula[i]-'0']).text)
		case '#':
			i++
			b.WriteString(s.value(args[formula[i]-'0']).signed())
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

func (s *scope) formula(t *types.Type, in *spv.Instruction) *value {
	text, operand := s.fill(formulas[in.Op], in.Args), s.value(in.Args[0]).typ
	switch {
	case t.Lane() == types.Bool:
		return truth(t, operand, text)
	case in.Op == spv.OpBitCount:
		return written(t, "convert_"+plain(t)+"("+text+")")
	}
	return result(t, text)
}

// wrapping is signed arithmetic where the module promises no overflow, which
// lets a compiler see through indices.
func (s *scope) wrapping(t *types.Type, in *spv.Instruction) *value {
	formula := formulas[in.Op]
	switch {
	case t.Lane().Size() >= 4 && s.has(in.Result, spv.DecorationNoSignedWrap):
		formula = strings.ReplaceAll(formula, "$", "#")
	case t.Kind == types.UShort: // their product as ints could overflow
		formula = "(uint)" + formula
	}
	return result(t, s.fill(formula, in.Args))
}

func (s *scope) shift(t *types.Type, in *spv.Instruction) *value {
	x, count := s.value(in.Args[0]), s.value(in.Args[1])
	n, known := s.numbers[count.id]
	by := count.text
	if count.typ.Lane() != t.Lane() && t.Kind == types.Vector {
		by = "convert_" + plain(t) + "(" + by + ")"
	}
	switch {
	case in.Op == spv.OpShiftRightLogical:
		return result(t, x.text+" >> "+by)
	case in.Op == spv.OpShiftLeftLogical && known && n < 31 && t.Size() >= 4 && s.has(in.Result, spv.DecorationNoSignedWrap):
		return result(t, fmt.Sprintf("%s * %d", x.signed(), 1<<n))
	case in.Op == spv.OpShiftLeftLogical:
		return result(t, x.text+" << "+by)
	}
	if high, ok := s.highHalf(x.id, 4); ok && n == 32 && t.Kind == types.ULong {
		return result(t, "(int)"+high)
	}
	return result(t, x.signed()+" >> "+by)
}

// highHalf returns the uint that id holds above 32 zeros. LLVM extends the sign
// of a narrowed index by computing it up there and shifting it down, which would
// hide the index from a vectoriser.
func (s *scope) highHalf(id spv.ID, depth int) (string, bool) {
	in := s.def(id)
	if n, ok := s.numbers[id]; ok || depth == 0 {
		return fmt.Sprintf("%du", n>>32), ok && uint32(n) == 0
	}
	switch in.Op {
	case spv.OpShiftLeftLogical:
		n := s.numbers[in.Args[1]]
		return fmt.Sprintf("((uint)%s << %d)", s.value(in.Args[0]).text, n-32), n >= 32 && n < 64
	case spv.OpIMul:
		y, ok := s.highHalf(in.Args[1], 0)
		return fmt.Sprintf("((uint)%s * %s)", s.value(in.Args[0]).text, y), ok
	case spv.OpIAdd, spv.OpISub, spv.OpBitwiseOr:
		x, ok1 := s.highHalf(in.Args[0], depth-1)
		y, ok2 := s.highHalf(in.Args[1], depth-1)
		operator := strings.Trim(formulas[in.Op], "$01")
		return "(" + x + operator + y + ")", ok1 && ok2
	}
	return "", false
}

// and undoes the like for an index that is extended with zeros.
func (s *scope) and(t *types.Type, in *spv.Instruction) *value {
	if t.Kind == types.ULong && s.numbers[in.Args[1]] == 1<<32-1 {
		return result(t, s.fill("(uint)$0", in.Args))
	}
	return s.formula(t, in)
}

func (s *scope) mayFuse(in *spv.Instruction) bool {
	return !s.exact && s.values != nil && !s.has(in.Result, spv.DecorationNoContraction)
}

func (s *scope) multiply(t *types.Type, in *spv.Instruction) *value {
	v := written(t, s.fill("$0 * $1", in.Args))
	if s.mayFuse(in) {
		v.product = v.text
	}
	return v
}

// sum repeats a product within its own expression, where C may fuse the two.
func (s *scope) sum(t *types.Type, in *spv.Instruction) *value {
	formula := formulas[in.Op]
	for i, id := range in.Args {
		if product := s.value(id).product; product != "" && s.mayFuse(in) && s.defs[id] > s.defs[s.block] && s.defs[id] < s.index {
			formula = strings.Replace(formula, fmt.Sprint("$", i), product, 1)
			break
		}
	}
	return written(t, s.fill(formula, in.Args))
}

func (s *scope) dot(t *types.Type, in *spv.Instruction) *value {
	formula := "dot($0, $1)"
	switch s.value(in.Args[0]).typ.Lanes() {
	case 8:
		formula = "dot($0.lo, $1.lo) + dot($0.hi, $1.hi)"
	case 16:
		formula = "dot($0.s0123, $1.s0123) + dot($0.s4567, $1.s4567) + dot($0.s89ab, $1.s89ab) + dot($0.scdef, $1.scdef)"
	}
	return written(t, s.fill(formula, in.Args))
}

// twoWords gives a struct of the low and the high word.
func (s *scope) twoWords(t *types.Type, in *spv.Instruction) *value {
	word := member(t, 0)
	carry := "(" // a comparison gives 1 for scalars and -1 for vectors
	if word.Kind == types.Vector {
		carry = "-("
	}
	low, high := "$0 * $1", "mul_hi($0, $1)"
	switch in.Op {
	case spv.OpIAddCarry:
		low, high = "$0 + $1", carry+result(word, "$0 + $1").text+" < $0)"
	case spv.OpISubBorrow:
		low, high = "$0 - $1", carry+"$0 < $1)"
	case spv.OpSMulExtended:
		high = "mul_hi(#0, #1)"
	}
	return aggregate(t, []string{result(word, s.fill(low, in.Args)).text, result(word, s.fill(high, in.Args)).text})
}

func (s *scope) choose(t *types.Type, in *spv.Instruction) *value {
	if isOpaque(t) {
		failChoice()
	}
	formula := "$0 ? $1 : $2"
	if s.value(in.Args[0]).typ.Kind == types.Vector && t.Kind == types.Vector && t.Lane() != types.Bool {
		formula = "select($2, $1, convert_" + spell(t.Lane().Signed(), t) + "($0))"
	}
	return written(t, s.fill(formula, in.Args))
}

// conversion says which sides of one are signed, and whether it saturates.
type conversion struct{ from, to, saturates, valid bool }

// conversionOf is zero for an instruction that is no conversion.
func conversionOf(op spv.Op) conversion {
	switch op {
	case spv.OpUConvert, spv.OpFConvert, spv.OpConvertFToU, spv.OpConvertUToF:
		return conversion{valid: true}
	case spv.OpSConvert:
		return conversion{from: true, to: true, valid: true}
	case spv.OpConvertFToS:
		return conversion{to: true, valid: true}
	case spv.OpConvertSToF:
		return conversion{from: true, valid: true}
	case spv.OpSatConvertSToU:
		return conversion{from: true, saturates: true, valid: true}
	case spv.OpSatConvertUToS:
		return conversion{to: true, saturates: true, valid: true}
	}
	return conversion{}
}

// roundings is indexed by FPRoundingMode.
var roundings = [...]string{"_rte", "_rtz", "_rtp", "_rtn"}

func (s *scope) convert(t *types.Type, in *spv.Instruction) *value {
	rounding := ""
	if mode, ok := s.decoration(in.Result, spv.DecorationFPRoundingMode); ok {
		rounding = roundings[mode[0]%4]
	}
	return s.convertAs(t, in, s.has(in.Result, spv.DecorationSaturatedConversion), rounding)
}

func (s *scope) convertAs(t *types.Type, in *spv.Instruction, saturates bool, rounding string) *value {
	c, x, k, suffix := conversionOf(in.Op), s.value(in.Args[0]), t.Lane(), rounding
	if !k.IsArithmetic() {
		damaged("line %d converts to something other than numbers", spv.Line(s.index))
	}
	text := x.text
	if c.from {
		text = x.signed()
	}
	if c.to && isInteger(t) {
		k = k.Signed()
	}
	if saturates || c.saturates {
		if !isInteger(t) {
			lacks("a SaturatedConversion to a floating type")
		}
		suffix = "_sat" + rounding
	}
	if suffix == "" && t.Kind != types.Vector {
		return result(t, "("+k.String()+")"+text)
	}
	return result(t, "convert_"+spell(k, t)+suffix+"("+text+")")
}
