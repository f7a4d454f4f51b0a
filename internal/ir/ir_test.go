package ir

import (
	"math"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
)

func TestOpTableIsComplete(t *testing.T) {
	names := map[string]Op{}
	for op := range NumOps {
		info := ops[op]
		if other, taken := names[info.name]; taken || info.name == "" || typeRule(op) == nil {
			t.Errorf("op %d (%q) lacks a rule or a name of its own (see op %d)", op, info.name, other)
		}
		names[info.name] = op
		if op.Is(Wrapping|HighProduct|Division|Logic|Shift|Extreme|Floating|Comparison|Conversion) && (info.eval == nil || !op.Pure()) {
			t.Errorf("%v is arithmetic, so it must be pure and have an evaluator", op)
		}
		if info.eval != nil && (!op.Pure() || info.args < 1 || info.args > 3) {
			t.Errorf("%v has an evaluator, so it must be pure and take one to three arguments", op)
		}
		if !op.Commutes() {
			continue
		}
		for _, typ := range []Type{I32, I64} { // an evaluator looks only at the width
			x, y := uint64(0xc0091eb8c0490fdb)&typ.Mask(), uint64(0x3ff400003fa00000)&typ.Mask()
			if eval := op.Eval(typ); eval(x, y, x) != eval(y, x, x) {
				t.Errorf("%v does not commute", op)
			}
		}
	}
}

// The engines are tested against the evaluator, so it needs values from elsewhere.
func TestEval(t *testing.T) {
	const minus1 = math.MaxUint64
	nan := b32(float32(math.NaN()))
	for _, c := range []struct {
		op            Op
		result, arg   Type
		x, y, z, want uint64
	}{
		{OpSub, I32, I32, 0, 1, 0, 0xffffffff},
		{OpMulHiS, I32, I32, 0x80000000, 3, 0, 0xfffffffe},
		{OpMulHiS, I64, I64, 1 << 63, minus1, 0, 0},
		{OpMulHiU, I64, I64, minus1, minus1, 0, minus1 - 1},
		{OpDivS, I32, I32, 0xfffffff9, 2, 0, 0xfffffffd},
		{OpRemS, I32, I32, 0xfffffff9, 2, 0, 0xffffffff},
		{OpShrS, I32, I32, 0x80000000, 33, 0, 0xc0000000},
		{OpRotl, I64, I64, 1<<63 | 1, 65, 0, 3},
		{OpClz, I32, I32, 0, 0, 0, 32},
		{OpCtz, I64, I64, 0, 0, 0, 64},
		{OpLtS, Bool, I32, 0x80000000, 0, 0, 1},
		{OpLtU, Bool, I32, 0x80000000, 0, 0, 0},
		{OpFMin, F32, F32, b32(1), nan, 0, nan},
		{OpFMax, F32, F32, nan, b32(1), 0, b32(1)},
		{OpFNe, Bool, F32, nan, nan, 0, 1},
		{OpRint, F32, F32, b32(2.5), 0, 0, b32(2)},
		// The product is a tie, which a double would not see the addend break.
		{OpFMA, F32, F32, b32(1 + 0x1p-12), b32(1 + 0x1p-12), b32(0x1p-100), b32(1 + 0x1p-11 + 0x1p-23)},
		{OpSToF, F32, I64, 1<<60 + 1<<36 + 1, 0, 0, b32(0x1p60 + 0x1p37)},
		{OpUToF, F32, I64, minus1, 0, 0, b32(0x1p64)},
		{OpFToU, I32, F64, b64(0x1p32 - 0.5), 0, 0, 0xffffffff},
		{OpToHalf, I32, F32, b32(65520), 0, 0, 0x7c00},
		{OpToHalf, I32, F32, b32(0x3p-25), 0, 0, 2},
		{OpFromHalf, F32, I32, 0x8001, 0, 0, b32(-0x1p-24)},
	} {
		if got := ops[c.op].eval(c.result, c.arg)(c.x, c.y, c.z); got != c.want {
			t.Errorf("%v of %#x, %#x, %#x is %#x, want %#x", c.op, c.x, c.y, c.z, got, c.want)
		}
	}
}

// diamond is a valid function that stores one of two values.
type diamond struct {
	*Func
	head, yes, end     *Block
	test, product, phi *Value
}

func newDiamond() diamond {
	d := diamond{Func: NewFunc("k")}
	b, x := NewBuilder(d.Func), d.NewVar(I32)
	arg := b.Emit(OpArg, I32, 0)
	d.head, d.test = b.Block, b.Imm(OpLtS, arg, 5)
	b.If(d.test, func() {
		d.yes, d.product = b.Block, b.Op(OpMul, arg, arg)
		b.Set(x, d.product)
	})
	b.Store(B32, b.Base(d.AddRegion(Region{Space: lang.Global, Origin: Argument})), b.Get(x), 0)
	d.Finish()
	d.end, d.phi = b.Block, b.Block.Values[0]
	return d
}

func TestVerify(t *testing.T) {
	if d := newDiamond(); d.Verify() != nil || d.Clone().Verify() != nil {
		t.Fatalf("%v\n%v", d.Verify(), d.Func.Listing())
	}
	store := func(d diamond) *Value { return d.end.Values[1] }
	for i, c := range []struct {
		want  string
		spoil func(d diamond)
	}{
		{"bad successors", func(d diamond) { d.head.Succs[1] = d.head.Succs[0] }},
		{"bad condition", func(d diamond) { d.head.Cond = nil }},
		{"bad condition", func(d diamond) { d.head.Cond = d.test.Args[0] }},
		{"only one end", func(d diamond) { d.yes.Succs = nil }},
		{"misplaced", func(d diamond) { d.product.Block = d.head }},
		{"misplaced", func(d diamond) { d.end.Values = append(d.end.Values, store(d)) }},
		{"misplaced", func(d diamond) {
			d.end.Values[0], d.end.Values[1] = store(d), d.phi
			d.end.Values[0].Args[2] = d.test.Args[0]
		}},
		{"wrong types", func(d diamond) { d.product.Type = I64 }},
		{"wrong types", func(d diamond) { d.product.Op = OpFMul }},
		{"wrong types", func(d diamond) { d.product.Args = d.product.Args[:1] }},
		{"wrong types", func(d diamond) { d.product.Op, d.product.Args = OpBitcast, []*Value{d.test} }},
		{"wrong types", func(d diamond) { store(d).Aux = uint64(B64) }},
		{"does not dominate", func(d diamond) { store(d).Args[2] = d.product }},
		{"does not dominate", func(d diamond) { d.product.Args[0] = d.product }},
		{"does not dominate", func(d diamond) { d.test.ReplaceWith(d.Const(Bool, 1)) }},
		{"no value from", func(d diamond) { d.phi.Args[0], d.phi.Args[1] = d.product, d.product }},
	} {
		d := newDiamond()
		c.spoil(d)
		if err := d.Verify(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}
