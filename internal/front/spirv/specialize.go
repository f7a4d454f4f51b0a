package spirv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Constant is a specialisation constant.
type Constant struct {
	ID   uint32
	Name string // may be empty
	Type *types.Type

	def int
}

// Specialize returns the module with other default values for its
// specialisation constants, which any driver then uses.
func (m *Module) Specialize(settings []lang.SpecConstant) (*Module, error) {
	if len(settings) == 0 {
		return m, nil
	}
	b := *m.binary
	b.Instructions = slices.Clone(b.Instructions)
	for _, s := range settings {
		var others []string
		for _, c := range m.Constants {
			if c.ID != s.ID {
				lists.Push(&others, strconv.Itoa(int(c.ID)))
			} else if !setDefault(&b.Instructions[c.def], c.Type.Kind, s.Value) {
				return nil, errs.Errorf("specialisation constant %d has the type %v, which cannot represent %v", s.ID, c.Type, s.Value)
			}
		}
		if len(others) == len(m.Constants) {
			return nil, errs.Errorf("the module has no specialisation constant %d; it has [%s]", s.ID, strings.Join(others, ", "))
		}
	}
	return Parse(b.Encode())
}

func setDefault(in *spv.Instruction, k types.Kind, value lang.Number) bool {
	bits, ok := value.Bits(k, true) // a module's integers have no sign
	switch {
	case k != types.Bool:
		in.Args = spv.Literal(bits, k.Size())
	case bits != 0:
		in.Op, in.Args = spv.OpSpecConstantTrue, nil
	default:
		in.Op, in.Args = spv.OpSpecConstantFalse, nil
	}
	return ok && value.IsBool() == (k == types.Bool)
}

// unsigned cuts bits to the size of kind k.
func unsigned(k types.Kind, bits uint64) uint64 { return constant.Wrap(k.Unsigned(), bits) }

// readConstant notes the value of an integer or bool constant, which may be the
// length of an array.
func (m *Module) readConstant(in *spv.Instruction) {
	t := m.typeOf(in.Type)
	if id, ok := m.decoration(in.Result, spv.DecorationSpecId); ok && t.Kind.IsArithmetic() &&
		in.Op >= spv.OpSpecConstantTrue && in.Op <= spv.OpSpecConstant {
		m.Constants = append(m.Constants, Constant{id[0], m.names[in.Result], publicNumber(t), m.defs[in.Result]})
	}
	if !t.Kind.IsInteger() || m.has(in.Result, spv.DecorationSaturatedConversion) || m.refusals[m.defs[in.Result]] != nil {
		return
	}
	var bits uint64
	switch in.Op {
	case spv.OpConstantFalse, spv.OpSpecConstantFalse, spv.OpConstantNull, spv.OpUndef:
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		bits = 1
	case spv.OpConstant, spv.OpSpecConstant:
		bits = spv.Bits(in.Args)
	case spv.OpSpecConstantOp:
		var ok bool
		if bits, ok = m.evaluate(spv.Op(in.Args[0]), in.Args[1:]); !ok {
			return
		}
	default:
		return
	}
	m.numbers[in.Result] = unsigned(t.Kind, bits)
}

// folds gives the IR operation that computes an instruction on 64 bits.
var folds = map[spv.Op]struct {
	op              ir.Op
	signed, swapped bool
}{
	spv.OpIAdd: {op: ir.OpAdd}, spv.OpISub: {op: ir.OpSub}, spv.OpIMul: {op: ir.OpMul},
	spv.OpUDiv: {op: ir.OpDivU}, spv.OpUMod: {op: ir.OpRemU},
	spv.OpSDiv: {op: ir.OpDivS, signed: true}, spv.OpSRem: {op: ir.OpRemS, signed: true},
	spv.OpShiftLeftLogical: {op: ir.OpShl}, spv.OpShiftRightLogical: {op: ir.OpShrU},
	spv.OpShiftRightArithmetic: {op: ir.OpShrS, signed: true},
	spv.OpBitwiseAnd:           {op: ir.OpAnd}, spv.OpBitwiseOr: {op: ir.OpOr}, spv.OpBitwiseXor: {op: ir.OpXor},
	spv.OpLogicalAnd: {op: ir.OpAnd}, spv.OpLogicalOr: {op: ir.OpOr},
	spv.OpLogicalEqual: {op: ir.OpEq}, spv.OpLogicalNotEqual: {op: ir.OpNe},
	spv.OpIEqual: {op: ir.OpEq}, spv.OpINotEqual: {op: ir.OpNe},
	spv.OpULessThan: {op: ir.OpLtU}, spv.OpUGreaterThan: {op: ir.OpLtU, swapped: true},
	spv.OpULessThanEqual: {op: ir.OpLeU}, spv.OpUGreaterThanEqual: {op: ir.OpLeU, swapped: true},
	spv.OpSLessThan: {ir.OpLtS, true, false}, spv.OpSGreaterThan: {ir.OpLtS, true, true},
	spv.OpSLessThanEqual: {ir.OpLeS, true, false}, spv.OpSGreaterThanEqual: {ir.OpLeS, true, true},
	// These have one operand, and the second is zero.
	spv.OpUConvert: {op: ir.OpOr}, spv.OpSConvert: {op: ir.OpOr, signed: true},
	spv.OpSNegate: {op: ir.OpSub, swapped: true}, spv.OpLogicalNot: {op: ir.OpEq},
}

func (m *Module) evaluate(op spv.Op, args []spv.ID) (bits uint64, ok bool) {
	fold, known := folds[op]
	if !known && op != spv.OpSelect && op != spv.OpNot {
		return 0, false
	}
	var x [3]uint64
	for i, id := range args {
		if x[i], ok = m.numbers[id]; !ok {
			return 0, false
		}
		if fold.signed {
			x[i] = constant.Wrap(m.typeOf(m.def(id).Type).Kind.Signed(), x[i])
		}
	}
	switch {
	case op == spv.OpNot:
		return ^x[0], true
	case op == spv.OpSelect:
		return x[2-x[0]&1], true
	case fold.swapped:
		x[0], x[1] = x[1], x[0]
	}
	return fold.op.Eval(ir.I64)(x[0], x[1], 0), true
}
