// global: 131072
// args: u32[131072]=0

package main

import "github.com/cleat-go/cleat/kern"

// Collatz counts the steps from each number to 1.
//
//cleat:kernel
func Collatz(it kern.Item, out []uint32) {
	steps := 0
	for n := it.Global(0) + 1; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	out[it.Global(0)] = uint32(steps)
}
