package gokernels

import (
	"iter"

	"github.com/cleat-go/cleat/kern"
)

//cleat:kernel
func Jumps(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	n, sum := int(uint64(a)%9), 0
outer:
	for i := range n {
		for j := 0; ; j++ {
			switch {
			case j > i:
				continue outer
			case i+j == 11:
				break outer
			case j == 2:
				if sum%2 == 0 {
					break
				}
				sum++
			case j == 3:
				sum += 100
				fallthrough
			default:
				sum += j
			}
		}
	}
	put(r, sum)

	steps, x := 0, uint64(b)%50+1
again:
	if x == 1 {
		goto done
	}
	if steps++; x%2 == 0 {
		x /= 2
	} else {
		x = 3*x + 1
	}
	goto again
done:
	var last uint8
	for last = range uint8(steps) {
		last += 7
	}
	for steps > 5 {
		steps /= 2
	}
	put(r, steps, int(last))
}

func divide(a, b int64) (quotient, remainder int64, ok bool) {
	if b == 0 {
		return
	}
	quotient = a / b
	return quotient, a - quotient*b, true
}

func pick(quotient, _ int64, ok bool) int64 {
	if ok {
		return quotient
	}
	return -1
}

func fold[T, A any](list []T, total A, f func(A, T) A) A {
	for _, v := range list {
		total = f(total, v)
	}
	return total
}

func counter(step int64) func() int64 {
	var n int64
	return func() int64 { n += step; return n }
}

func twice(n int64) int64 { return 2 * n }

type adder[T any] interface{ add(T) T }

func triple[T adder[T]](v T) T {
	type pair struct{ a, b T }
	p := pair{v, v.add(v)}
	return p.a.add(p.b)
}

//cleat:kernel
func Functions(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	q, rest, _ := divide(a, b)
	put(r, q, rest, pick(divide(b, a)))
	put(r, fold(in[:5], a, func(total, v int64) int64 { return total*b + v }))
	put(r, triple(vec{int32(a), 1}).X)

	// Calls are made from left to right, and places are found before any is assigned.
	next, other := counter(a), counter(1)
	list := [4]int64{next(), next() - 2*next(), other()}
	i := 0
	i, list[i] = 3, other()
	list[other()%4] += next()
	r.flags(a > 0 && other() > 0, a > 0 || other() > 0)
	put(r, list[0], list[1], list[i], other())

	f := twice
	if b > 0 {
		f = func(n int64) int64 { b++; return n + b }
	}
	put(r, f(1), f(2))
}

func upTo(n int, cleanups *int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := range n {
			if !yield(i, i*i) {
				break
			}
		}
		*cleanups++
	}
}

func firstSquareOver(limit int, cleanups *int) int {
	for _, square := range upTo(10, cleanups) {
		if square > limit {
			return square
		}
	}
	return -1
}

//cleat:kernel
func Iterators(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	cleanups, sum := 0, 0
outer:
	for i := range upTo(int(a&7), &cleanups) {
		for j, square := range upTo(6, &cleanups) {
			switch {
			case j == 1:
				continue
			case j > i:
				continue outer
			case square == int(b&31):
				break outer
			}
			sum += square
		}
	}
	put(r, sum, firstSquareOver(int(b&127), &cleanups))
	put(r, cleanups)
}

func halve[T int64 | float32 | vec](v T) T {
	switch x := any(v).(type) {
	case int64:
		return any(x >> 1).(T)
	case float32, bool:
		break
	default:
		w, _ := any(v).(vec)
		return any(vec{w.X / 2, w.Y}).(T)
	}
	return any(any(v).(float32) / 2).(T)
}

var corner = func() *[2]int32 { return &[2]int32{3, 4} }()

// firstEven returns what Go would put on the heap.
func firstEven(list []int64) *vec {
	for i, v := range list {
		if v%2 == 0 {
			return &vec{int32(i), int32(v)}
		}
	}
	return nil
}

//cleat:kernel
func Generics(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	put(r, halve(a), int64(halve(float32(b%100))), int64(halve(vec{int32(b), 1}).X), int64(corner[a&1]))
	if v := firstEven(in[a&7:][:2]); v != nil {
		put(r, v.X, v.Y)
	}
}
