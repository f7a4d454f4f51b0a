// Package lib has what random kernels call, and the data that they run on.
package lib

import (
	"iter"
	"math"

	"github.com/cleat-go/cleat/kern"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Number returns x, or 1 for a NaN, whose bits Go does not define.
func Number[T Float](x T) T {
	if x != x {
		return 1
	}
	return x
}

// Bits returns the same bits for all NaNs. It folds them, so that the low ones tell floats apart.
func Bits[T Float](x T) uint64 {
	if x != x {
		return 7
	}
	b := math.Float64bits(float64(x))
	return b ^ b>>32
}

// Bit returns 1 for true.
func Bit[T ~bool](b T) uint64 {
	if b {
		return 1
	}
	return 0
}

// Within returns x if it lies strictly between lo and hi, or else 1.
func Within[T Float](x, lo, hi T) T {
	if lo < x && x < hi {
		return x
	}
	return 1
}

// NotZero returns x, or all ones for 0.
func NotZero[T Integer](x T) T {
	if x == 0 {
		x--
	}
	return x
}

// First returns the first of two results.
func First[A, B any](a A, _ B) A { return a }

// Second returns the second of two results.
func Second[A, B any](_ A, b B) B { return b }

// Both mixes two results.
func Both[T Integer](a, b T) T { return 3*a + b }

// Choose returns a if first is true, or else b.
func Choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// Curry returns a function that gives x or the zero value.
func Curry[T any](x T) func(keep bool) T {
	return func(keep bool) (result T) {
		if keep {
			result = x
		}
		return
	}
}

// Last returns the last element of s, if there is one.
func Last[S ~[]T, T any](otherwise T, s S) T {
	if len(s) == 0 {
		return otherwise
	}
	return s[len(s)-1]
}

// A Pair is two values.
type Pair[A, B any] struct {
	A A
	B B
}

// PairOf returns a pair.
func PairOf[A, B any](a A, b B) Pair[A, B] { return Pair[A, B]{a, b} }

// Swapped returns the pair the other way round.
func (p Pair[A, B]) Swapped() Pair[B, A] { return Pair[B, A]{p.B, p.A} }

// A cursor walks along a slice.
type cursor[T any] struct{ rest []T }

func (c *cursor[T]) exchange(x T) (old T) {
	old, c.rest[0], c.rest = c.rest[0], x, c.rest[1:]
	return old
}

// Rotate moves each element of s up by one, and puts x first.
func Rotate[T any](s []T, x T) {
	for c := (cursor[T]{s}); len(c.rest) > 0; {
		x = c.exchange(x)
	}
}

// Count yields the integers below n.
func Count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

// Twice yields the first and the last integer below n, from two places.
func Twice(n int) func(func(int) bool) {
	return func(yield func(int) bool) { _ = n > 0 && yield(0) && yield(n-1) }
}

// Wait is a barrier in another package.
func Wait(it kern.Item) { it.Barrier() }

// A Clock depends on the order of the calls that it has seen.
type Clock uint64

// Next returns a small number that depends on the calls so far.
func (c *Clock) Next() int {
	*c = *c*5 + 1
	return int(*c % 11)
}

// Tick notes a call, and returns x.
func Tick[T any](c *Clock, call Clock, x T) T {
	*c = *c*101 + call
	return x
}
