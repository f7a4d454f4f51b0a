// global: 2097152
// args: u8[6291456]=rand u8[8388608]=0

// This folder has some of the cases of bench/more in Go, in a variety of styles.
package main

import "github.com/cleat-go/cleat/kern"

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// Base64 encodes three bytes as four.
//
//cleat:kernel
func Base64(it kern.Item, in, out []byte) {
	i := it.Global(0)
	from, to := in[3*i:3*i+3], out[4*i:4*i+4]
	bits := int(from[0])<<16 | int(from[1])<<8 | int(from[2])
	for k := range to {
		to[k] = digits[bits>>(18-6*k)&63]
	}
}

// The package is a command only so that no program can import it.
func main() {}
