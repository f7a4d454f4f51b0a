// Package constant evaluates OpenCL C expressions at compile time. A scalar is
// encoded as in [ast.Const].
package constant

import (
	"cmp"
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// Wrap reduces v to the range of an integer kind.
//
//go:noinline
func Wrap(k types.Kind, v uint64) uint64 {
	spare := 64 - 8*k.Size()
	if k.IsSigned() {
		return uint64(int64(v) << spare >> spare)
	}
	return v << spare >> spare
}

// Float rounds f to a floating kind.
func Float(k types.Kind, f float64) uint64 {
	switch k {
	case types.Half:
		return FromBits(k, uint64(lang.HalfBits(f)))
	case types.Float:
		f = float64(float32(f))
	}
	return math.Float64bits(f)
}

// Bool encodes a truth value as 1 or 0.
func Bool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// IsTrue reports whether a scalar is not zero.
//
//go:noinline
func IsTrue(k types.Kind, v uint64) bool {
	if k.IsFloat() {
		return math.Float64frombits(v) != 0
	}
	return v != 0
}

// Convert converts a scalar. A float beyond an integer's range saturates.
func Convert(to, from types.Kind, v uint64) uint64 {
	switch {
	case to == types.Bool:
		return Bool(IsTrue(from, v))
	case from.IsFloat() && to.IsFloat():
		return Float(to, math.Float64frombits(v))
	case from.IsFloat():
		return truncate(to, math.Float64frombits(v))
	case !to.IsFloat():
		return Wrap(to, v)
	case to == types.Float && from.IsSigned(): // directly, so as to round once
		return Float(to, float64(float32(int64(v))))
	case to == types.Float:
		return Float(to, float64(float32(v)))
	case from.IsSigned():
		return Float(to, float64(int64(v)))
	}
	return Float(to, float64(v))
}

func truncate(to types.Kind, f float64) uint64 {
	bits, least := 8*to.Size(), 0.0
	if to.IsSigned() {
		bits--
		least = -math.Ldexp(1, bits)
	}
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.Ldexp(1, bits):
		return 1<<bits - 1
	case f < 0:
		return uint64(int64(max(f, least)))
	}
	return uint64(f)
}

// Unary applies Neg or Complement.
func Unary(op ast.Op, k types.Kind, v uint64) uint64 {
	switch {
	case k.IsFloat():
		return v ^ 1<<63
	case op == ast.Neg:
		return Wrap(k, -v)
	}
	return Wrap(k, ^v)
}

// Binary applies one of Mul to OrOr to operands of kind k. A truth value is 1
// or 0. It fails on an integer division by zero.
func Binary(op ast.Op, k types.Kind, a, b uint64) (v uint64, ok bool) {
	switch {
	case op == ast.AndAnd:
		return Bool(IsTrue(k, a) && IsTrue(k, b)), true
	case op == ast.OrOr:
		return Bool(IsTrue(k, a) || IsTrue(k, b)), true
	case k.IsFloat():
		return floatBinary(op, k, math.Float64frombits(a), math.Float64frombits(b)), true
	case op.IsComparison() && k.IsSigned():
		return compare(op, int64(a), int64(b)), true
	case op.IsComparison():
		return compare(op, a, b), true
	case (op == ast.Div || op == ast.Rem) && b == 0:
		return 0, false
	case op == ast.Shl || op == ast.Shr:
		b &= uint64(8*k.Size() - 1)
	}
	if k.IsSigned() {
		return Wrap(k, uint64(intBinary(op, int64(a), int64(b)))), true
	}
	return Wrap(k, intBinary(op, a, b)), true
}

func intBinary[T int64 | uint64](op ast.Op, a, b T) T {
	switch op {
	case ast.Div:
		return a / b
	case ast.Rem:
		return a % b
	case ast.Shl:
		return a << b
	case ast.Shr:
		return a >> b
	}
	return [...]T{ast.Mul: a * b, ast.Add: a + b, ast.Sub: a - b, ast.And: a & b, ast.Xor: a ^ b, ast.Or: a | b}[op]
}

// floatBinary computes in float64, which is wide enough that rounding again to
// a narrower kind gives the correctly rounded result.
func floatBinary(op ast.Op, k types.Kind, a, b float64) uint64 {
	if op.IsComparison() {
		return compare(op, a, b)
	}
	return Float(k, [...]float64{ast.Mul: a * b, ast.Div: a / b, ast.Add: a + b, ast.Sub: a - b}[op])
}

func compare[T cmp.Ordered](op ast.Op, a, b T) uint64 {
	return Bool([...]bool{a < b, a > b, a <= b, a >= b, a == b, a != b}[op-ast.Less])
}

// Bits returns a scalar as it lies in memory.
func Bits(k types.Kind, v uint64) uint64 {
	f := math.Float64frombits(v)
	switch {
	case k == types.Half:
		return uint64(lang.HalfBits(f))
	case k == types.Float && math.IsNaN(f): // a conversion could change the payload
		return v>>63<<31 | 0x7f800000 | v>>29&0x7fffff
	case k == types.Float:
		return uint64(math.Float32bits(float32(f)))
	}
	return Wrap(k.Unsigned(), v)
}

// FromBits is the inverse of [Bits].
func FromBits(k types.Kind, bits uint64) uint64 {
	if k == types.Half {
		k, bits = types.Float, uint64(lang.HalfToFloatBits(uint16(bits)))
	}
	switch f := lang.NumberOf(k, bits).Float(); {
	case k != types.Float:
		return Wrap(k, bits)
	case math.IsNaN(f): // the conversion could change the payload
		return bits>>31<<63 | 0x7ff<<52 | bits&0x7fffff<<29
	default:
		return math.Float64bits(f)
	}
}
