// global: 524288
// args: u32[65536]=iota u32[524288]=rand u32[524288]=0 i32=65536

package main

import "github.com/cleat-go/cleat/kern"

// Search finds where each key belongs.
//
//cleat:kernel
func Search(it kern.Item, sorted, keys, out []uint32, n int) {
	key := keys[it.Global(0)] % 70000
	low, high := 0, n
	for low < high {
		middle := (low + high) / 2
		if sorted[middle] < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	out[it.Global(0)] = uint32(low)
}
