package kern

import (
	"sync/atomic"
	"unsafe"
)

type word interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64
}

// AtomicAdd adds delta to *p in one step, and returns the new value. The order of the
// additions, and so their rounding, may differ from run to run. For integers, use
// package sync/atomic.
func AtomicAdd[T float](p *T, delta T) (new T) {
	return update(p, func(old T) T { return old + delta }) + delta
}

// AtomicMin sets *p to min(*p, v) in one step, and returns the old value. As with min,
// a NaN wins.
func AtomicMin[T word](p *T, v T) (old T) {
	return update(p, func(old T) T { return min(old, v) })
}

// AtomicMax sets *p to max(*p, v) in one step, and returns the old value. As with max,
// a NaN wins.
func AtomicMax[T word](p *T, v T) (old T) {
	return update(p, func(old T) T { return max(old, v) })
}

// update replaces *p with f(*p) in one step, and returns the old value.
func update[T word](p *T, f func(T) T) T {
	if unsafe.Sizeof(*p) == 4 {
		return updateBits(p, f, atomic.LoadUint32, atomic.CompareAndSwapUint32)
	}
	return updateBits(p, f, atomic.LoadUint64, atomic.CompareAndSwapUint64)
}

// updateBits is update for a B that has the size of T.
func updateBits[T word, B uint32 | uint64](p *T, f func(T) T, load func(*B) B, swap func(p *B, old, new B) bool) T {
	bits := (*B)(unsafe.Pointer(p))
	for {
		seen := load(bits)
		old := *(*T)(unsafe.Pointer(&seen))
		next := f(old)
		if swap(bits, seen, *(*B)(unsafe.Pointer(&next))) {
			return old
		}
	}
}
