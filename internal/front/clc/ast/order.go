package ast

import "github.com/cleat-go/cleat/internal/front/clc/types"

// C leaves open the order of operands, and which operations fuse. This file settles
// both as clang does, so that every target computes the same.

// Operands evaluates both sides of an operator. A compound assignment reads its
// target last.
func Operands[V any](e *Expr, value func(*Expr) V) (x, y V) {
	if e.X.Unconverted().Op == Old {
		y = value(e.Y)
		return value(e.X), y
	}
	return value(e.X), value(e.Y)
}

// A Fusion is a sum or a difference as one operation: ±x * y ± z.
type Fusion struct {
	Product, Addend             *Expr
	AddendFirst                 bool // it is evaluated before the factors
	NegateProduct, NegateAddend bool
}

// Fusion reports whether e is fused, and how. Of two products it takes the left.
func (e *Expr) Fusion() (f Fusion, ok bool) {
	if e.Flags&Contract == 0 || e.Type.Lane() == types.Half {
		return f, false
	}
	if mul, negated := e.X.product(); mul.Op == Mul {
		return Fusion{Product: mul, Addend: e.Y, NegateProduct: negated, NegateAddend: e.Op == Sub}, true
	}
	mul, negated := e.Y.product()
	return Fusion{Product: mul, Addend: e.X, AddendFirst: e.X.Unconverted().Op != Old, NegateProduct: negated != (e.Op == Sub)}, mul.Op == Mul
}

// product strips the negation that a fused product may have.
func (e *Expr) product() (_ *Expr, negated bool) {
	if e.Op == Neg {
		return e.X, true
	}
	return e, false
}

// FusedOperands evaluates the factors and the addend.
func FusedOperands[V any](f Fusion, value func(*Expr) V, operands func(*Expr) (x, y V)) (x, y, z V) {
	if f.AddendFirst {
		z = value(f.Addend)
		x, y = operands(f.Product)
		return x, y, z
	}
	x, y = operands(f.Product)
	return x, y, value(f.Addend)
}
