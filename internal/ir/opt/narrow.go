package opt

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/ir"
)

// narrow uses the ranges of values to decide comparisons, to drop masks and
// clamps that do nothing, and to choose cheaper forms: 32 bits for 64, an
// unsigned division for a signed one, a signed comparison for an unsigned one.
//
//	min(x & 15, 15) / 4   =>   (x & 15) >> 2
func narrow(f *ir.Func, _ *Config) bool {
	k := factsForRewrite(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.OpStore:
			v.Args[2] = unextended(v.Args[2], 8*v.Cell().Size())
		case !v.Op.Pure() || len(v.Args) == 0 || !v.Args[0].Type.IsInt():
		case len(v.Args) == 1:
			return k.narrowUnary(b, v, v.Args[0])
		default:
			if w := k.redundant(b, v, v.Args[0], v.Args[1]); w != nil {
				return w
			}
			return k.narrowBinary(b, v.Op, v.Args[0], v.Args[1])
		}
		return nil
	})
	return true
}

// unextended returns a simpler value that has the same low bits as x.
func unextended(x *ir.Value, bits int64) *ir.Value {
	switch {
	case bits > 16:
	case x.HasImm(ir.OpAnd) && x.Args[1].Is(1<<bits-1):
		return x.Args[0]
	case isSignExtension(x) && x.Args[1].Is(32-bits):
		return x.Args[0].Args[0]
	}
	return x
}

func isSignExtension(v *ir.Value) bool {
	return v.HasImm(ir.OpShrS) && v.Args[0].Op == ir.OpShl && v.Args[0].Args[1] == v.Args[1]
}

func (k *Facts) narrowUnary(b *ir.Builder, v, x *ir.Value) *ir.Value {
	r := k.Range(x)
	toFloat := v.Op == ir.OpSToF || v.Op == ir.OpUToF && r.Lo >= 0
	switch {
	case toFloat && x.Type.Wide() && r.Within(Int32):
		return b.Convert(ir.OpSToF, v.Type, b.Convert(ir.OpTrunc, ir.I32, x))
	case toFloat && v.Op == ir.OpUToF:
		return b.Convert(ir.OpSToF, v.Type, x)
	case v.Op == ir.OpSExt && r.Lo >= 0:
		return b.Convert(ir.OpZExt, ir.I64, x)
	case v.Op == ir.OpAbs && r.Lo >= 0:
		return x
	}
	return nil
}

// redundant returns the constant or the argument that v always equals, or nil.
func (k *Facts) redundant(b *ir.Builder, v, x, y *ir.Value) *ir.Value {
	r, s := k.Range(x), k.Range(y)
	natural := r.Lo >= 0 && s.Lo >= 0
	op := v.Op
	if signed := signedForms[op]; signed != ir.OpInvalid && natural {
		op = signed
	}
	// Neither of these changes a number that is small enough.
	remainder := natural && (op == ir.OpRemS || op == ir.OpRemU)
	lowMask := natural && v.HasImm(ir.OpAnd) && y.Aux&(y.Aux+1) == 0
	switch {
	case op == ir.OpLtS && (r.Hi < s.Lo || r.Lo >= s.Hi):
		return b.Bool(r.Hi < s.Lo)
	case op == ir.OpLeS && (r.Hi <= s.Lo || r.Lo > s.Hi):
		return b.Bool(r.Hi <= s.Lo)
	case op.Is(ir.Equality) && (r.Hi < s.Lo || r.Lo > s.Hi):
		return b.Bool(op == ir.OpNe)
	case op == ir.OpMinS && r.Hi <= s.Lo, op == ir.OpMaxS && r.Lo >= s.Hi, remainder && r.Hi < s.Lo, lowMask && r.Hi <= s.Lo:
		return x
	case op == ir.OpMinS && s.Hi <= r.Lo, op == ir.OpMaxS && s.Lo >= r.Hi:
		return y
	case isSignExtension(v) && k.of(x).exact:
		return x.Args[0]
	}
	if whole := k.Range(v); v.Type.IsInt() && whole.Lo == whole.Hi {
		return b.Int(v.Type, whole.Lo)
	}
	return nil
}

var (
	signedForms   = [ir.NumOps]ir.Op{ir.OpLtU: ir.OpLtS, ir.OpLeU: ir.OpLeS, ir.OpMinU: ir.OpMinS, ir.OpMaxU: ir.OpMaxS}
	unsignedForms = [ir.NumOps]ir.Op{ir.OpDivS: ir.OpDivU, ir.OpRemS: ir.OpRemU, ir.OpShrS: ir.OpShrU}
)

// halves reports whether the low half of an I64 is cheap, or is computed once.
func halves(v *ir.Value) bool { return v.Block == nil || v.Narrows() }

func (k *Facts) narrowBinary(b *ir.Builder, op ir.Op, x, y *ir.Value) *ir.Value {
	r, s := k.Range(x), k.Range(y)
	natural := r.Lo >= 0 && s.Lo >= 0
	better := op
	if other := cmp.Or(signedForms[op], unsignedForms[op]); other != ir.OpInvalid && natural {
		better = other
	}
	// Sums and products are left, since offsets are matched in 64 bits.
	shrinks := op.Is(ir.Division|ir.Logic|ir.Extreme) || better == ir.OpShrU && s.Hi < 32
	sameResult := op.IsCompare() || natural && shrinks
	fits := x.Type.Wide() && r.Within(Int32) && s.Within(Int32)
	pays := op.Is(ir.Division) || halves(x) && halves(y)
	if sameResult && fits && pays {
		low := b.Op(better, b.Convert(ir.OpTrunc, ir.I32, x), b.Convert(ir.OpTrunc, ir.I32, y))
		if op.IsCompare() {
			return low
		}
		return b.Convert(ir.OpZExt, ir.I64, low)
	}
	if better != op {
		return b.Op(better, x, y)
	}
	return nil
}
