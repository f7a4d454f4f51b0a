package gokernels

import (
	"encoding/binary"
	"math/bits"

	"github.com/cleat-go/cleat/kern"
)

// PanicCases is how many ways Panics has.
const PanicCases = 33

// huge is an index whose offset in bytes wraps to 0.
const huge = 1 << (bits.UintSize - 2)

func goesOn(yield func() bool) {
	yield()
	yield()
}

// Panics panics in the way that which chooses. Zero is 0.
//
//cleat:kernel
func Panics(_ kern.Item, which, zero int, x []int32) {
	var array [4]int32
	var nothing *vec
	var noFunc func()
	switch which {
	case 0:
		x[len(x)+zero] = 1
	case 1:
		x[0] = x[zero-1]
	case 2:
		x[0] = x[zero+huge]
	case 3:
		x[0] = x[uint64(zero)-1]
	case 4:
		x[0] = x[:2][zero+2]
	case 5:
		x[0] = array[zero+4]
	case 6:
		_ = x[:zero+99]
	case 7:
		_ = x[zero+3 : 2]
	case 8:
		_ = array[:zero+5]
	case 9:
		_ = x[1 : 2 : zero+99]
	case 10:
		_ = x[1 : zero+4 : 3]
	case 11:
		x[0] = [99]int32(x)[0]
	case 12:
		x[0] /= int32(zero)
	case 13:
		x[0] = int32(uint8(x[1]) % uint8(zero))
	case 14:
		x[0] <<= zero - 1
	case 15:
		x[0] = nothing.Y
	case 16:
		noFunc()
	case 17:
		panic("50% \"off\"??/ ñ")
	case 18:
		panic(zero - 7)
	case 19:
		for i := uint(3); ; i-- {
			x[i]++
		}
	case 20:
		x[0] = int32(binary.BigEndian.Uint16(make([]byte, zero, 2)))
	case 21:
		_, _ = bits.Div64(5, 0, uint64(zero+5))
	case 22:
		for range goesOn {
			break
		}
	case 23:
		_ = &x[zero+99]
	case 24:
		for range [2]bool{zero == 0 && x[zero+99] > 0} { // Go evaluates an array only if it has a call
		}
		for range [2]int32{x[min(zero, 1)+99]} {
		}
	default:
		panicsInLoop(which-25, zero, x)
	}
}

// panicsInLoop has loops whose indices might be taken for being in bounds.
func panicsInLoop(which, zero int, x []int32) {
	switch which {
	case 0:
		for i := 0; i <= len(x); i++ {
			x[i]++
		}
	case 1:
		for i := 0; i < len(x); i++ {
			i += 5
			x[i]++
		}
	case 2:
		for i := int8(4); i < 7; i += int8(zero + 125) {
			x[i]++
		}
	case 3:
		for i := range 4 {
			x[i*(zero+huge)]++
		}
	case 4:
		for i := uint8(3); i >= uint8(zero); i-- {
			x[i]++
		}
	case 5:
		for i := range 4 {
			x[i]++
			x = x[:2]
		}
	case 6:
		first, other := 0, 0
		p := &other
		if zero == 0 {
			p = &first
		}
		for i := range 4 {
			x[first+i]++
			*p += 3
		}
	case 7:
		for i := 3; i < 6; i += zero - 1 {
			x[i]++
		}
	}
}

// PanicsInGroup has one item panic, while the others wait for it in a loop without end.
//
//cleat:kernel
func PanicsInGroup(it kern.Item, tile kern.Local[int32], x []int32) {
	for round := 0; ; round++ {
		if it.Local(0) == 5 {
			tile[0] += x[round]
		}
		it.Barrier()
	}
}

// PanicsBeforeBarrier has one item panic, for want of whose result the others would too.
//
//cleat:kernel
func PanicsBeforeBarrier(it kern.Item, tile kern.Local[int32], x []int32) {
	if it.Local(0) == 5 {
		tile[0] = int32(len(x[:8+it.Local(0)]))
	}
	it.Barrier()
	_ = 1 / tile[0]
}

// DivergentCases is how many ways Diverges has.
const DivergentCases = 7

// Diverges has only the first n items of a group reach a barrier. Each then writes its element.
//
//cleat:kernel
func Diverges(it kern.Item, which, n int, x []int32) {
	i := it.Local(0)
	switch which {
	case 0:
		if i >= n {
			return
		}
		it.Barrier()
	case 1:
		if i < n {
			it.Barrier()
		} else {
			it.Barrier()
		}
	case 2:
		for j := i; j < 2*GroupSize; j += GroupSize {
			it.Barrier()
			if j >= n {
				break
			}
		}
	case 3:
		rounds := 0
		for p := &rounds; i < n && *p < 2; {
			*p++
		}
		for range rounds {
			it.Barrier()
		}
	case 4:
		x[i] = int32(min(max(n-i, 0), 1))
		for range x[i] {
			it.Barrier()
		}
	case 5:
		for round := range 3 {
			if round == 1 && i >= n {
				continue
			}
			it.Barrier()
		}
	case 6:
		round := 0
	again:
		if round++; round != 2 && (round < 3 || i < n) {
			it.Barrier()
		}
		if round < 3 {
			goto again
		}
	}
	x[i] = 7
}

// Guarded has the guard that a rounded grid invites.
//
//cleat:kernel
func Guarded(it kern.Item, x []int32) {
	i := it.Global(0)
	if i >= len(x) {
		return
	}
	it.Barrier()
	x[i] = 7
}

// Races lacks a barrier.
//
//cleat:kernel
func Races(it kern.Item, x []int32) {
	tile := kern.Shared[[GroupSize]int32](it)
	tile[it.Local(0)] = 1
	x[it.Local(0)] = tile[8]
}
