// global: 16384
// args: u8[16777216]=rand u8[16777216]=0 i32=1024

package main

import "github.com/cleat-go/cleat/kern"

// Lower turns a line of text to lower case.
//
//cleat:kernel
func Lower(it kern.Item, in, out []byte, n int) {
	base := it.Global(0) * n
	line := out[base : base+n]
	for i, c := range in[base : base+n] {
		if 'A' <= c && c <= 'Z' {
			c += 32
		}
		line[i] = c
	}
}
