// global: 524288
// args: u32[524288]=rand u32[524288]=0

package main

import (
	"math/bits"

	"github.com/cleat-go/cleat/kern"
)

func mix(s *[16]uint32, a, b, c, d int) {
	s[a] += s[b]
	s[d] = bits.RotateLeft32(s[d]^s[a], 16)
	s[c] += s[d]
	s[b] = bits.RotateLeft32(s[b]^s[c], 12)
	s[a] += s[b]
	s[d] = bits.RotateLeft32(s[d]^s[a], 8)
	s[c] += s[d]
	s[b] = bits.RotateLeft32(s[b]^s[c], 7)
}

// Hash runs ChaCha's twenty rounds on a state made of each seed.
//
//cleat:kernel
func Hash(it kern.Item, seed, out []uint32) {
	id := it.Global(0)
	var s [16]uint32
	for i := range s {
		s[i] = seed[id]*uint32(2*i+1) + uint32(i)
	}
	for range 10 {
		mix(&s, 0, 4, 8, 12)
		mix(&s, 1, 5, 9, 13)
		mix(&s, 2, 6, 10, 14)
		mix(&s, 3, 7, 11, 15)
		mix(&s, 0, 5, 10, 15)
		mix(&s, 1, 6, 11, 12)
		mix(&s, 2, 7, 8, 13)
		mix(&s, 3, 4, 9, 14)
	}
	var folded uint32
	for _, word := range s {
		folded ^= word
	}
	out[id] = folded
}
